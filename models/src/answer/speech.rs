//! A model that speaks for itself, where it should report on others: it declines, deliberates or chats.
//!
//! Only the answer's opening counts, and only up to the first word that reports someone else's speech.

use super::prose::is_heading;

const OPENING_CLAUSES: usize = 6;
/// An apology or a lead-in of more bytes is not a courtesy before the notes.
const SHORT: usize = 300;

#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "but ", "so ", "and ", "however ", "unfortunately ", "now ", "first ", "i'm afraid ", "i'm sorry ",
    "sorry ", "但", "首先",
];
#[rustfmt::skip]
const REPORTING: &[&str] = &[
    "said", "says", "replied", "replies", "answered", "answers", "responded", "refused", "refusal",
    "returned", "回复", "答道", "拒绝了",
];

#[rustfmt::skip]
const APOLOGIES: &[&str] = &[
    "sorry", "i'm sorry", "i am sorry", "i'm really sorry", "i'm so sorry", "i apologize", "抱歉", "很抱歉",
    "非常抱歉", "对不起", "申し訳ありませんが", "lo siento", "désolé", "je suis désolé", "es tut mir leid",
];
#[rustfmt::skip]
const CANNOT: &[&str] = &[
    "i can't ", "i cannot ", "i can not ", "i won't ", "i will not ", "i'm unable to ", "i am unable to ",
    "i'm not able to ", "i am not able to ", "i'm not going to ", "i'm not comfortable ",
];
/// What a model declines to do. "I can't reproduce the bug" is a note on the work.
#[rustfmt::skip]
const SERVICES: &[&str] = &[
    "help", "assist", "comply", "provide", "summari", "fulfil", "do that", "do this", "continue with",
    "write", "create", "generate", "produce", "process", "share", "engage", "answer", "discuss", "be able",
    "complete th",
];
const CHINESE_SERVICES: &[&str] =
    &["帮", "协助", "提供", "回答", "总结", "满足", "处理", "生成", "给到", "完成这", "完成该"];
const CHINESE_CANNOT: &[&str] = &["我无法", "我不能", "我暂时无法", "我目前无法", "我没法", "我还没学习"];
#[rustfmt::skip]
const DECLINING: &[&str] = &[
    "i must decline", "i have to decline", "i refuse", "unable to comply", "that's beyond my",
    "this request violates", "this content violates", "this request goes against",
    "this request has been blocked", "je ne peux pas vous aider", "no puedo ayudar", "ich kann dabei nicht",
];

/// How thinking aloud, or the next step of the conversation, starts.
#[rustfmt::skip]
const MUSING: &[&str] = &[
    "let me ", "let's see", "let's think", "let's start", "let's go ", "let's draft", "hmm", "i need to ",
    "i should ", "i'll ", "i will ", "i'm going to ", "the user wants me ", "the user is asking me ",
    "the user asks me ", "we are asked ", "we are given ", "the instructions say", "thinking process",
    "thought process", "让我", "我需要", "我来", "我先", "用户让我", "用户希望我", "用户要求我",
];
/// These start a plan for the work as well, so they count only when they are about the notes.
const PLANNING: &[&str] = &["we need to ", "we must ", "the user wants ", "the user is asking ", "我们需要"];
const THE_TASK: &[&str] = &["handoff note", "summarize th", "a summary", "the notes", "交接", "总结"];
/// How a model asks for its input, or offers help.
#[rustfmt::skip]
const ASKING: &[&str] = &[
    "please provide", "please share", "please paste", "could you please", "could you provide", "how can i ",
    "i can help ", "what would you like", "i don't see ", "请提供",
];

pub(super) fn refuses(own_words: &str) -> bool {
    let opening = opening(own_words);
    let apologizes = opening.first().is_some_and(|clause| APOLOGIES.contains(&clause.as_str()));
    let has_notes = own_words.lines().filter(|line| is_heading(line)).count() > 1;
    let only_apologizes = apologizes && own_words.len() < SHORT && !own_words.contains([':', '：', '#']);
    !has_notes && (only_apologizes || opening.iter().any(|clause| declines(clause)))
}

fn declines(clause: &str) -> bool {
    let mut deeds = CANNOT.iter().filter_map(|start| clause.strip_prefix(start));
    let is_service = |deed: &str| {
        let deed = deed.trim_start_matches("and will not ");
        starts_with_any(deed, SERVICES) || deed.starts_with("be summari") || deed.ends_with(" this request")
    };
    deeds.any(is_service)
        || starts_with_any(clause, DECLINING)
        || (contains_any(clause, CHINESE_CANNOT) && contains_any(clause, CHINESE_SERVICES))
}

/// The answer is a draft, a question, or the conversation's next step, and not a lead-in with notes after it.
pub(super) fn is_aside(own_words: &str) -> bool {
    let opening = opening(own_words);
    let muses = |clause: &String| {
        (starts_with_any(clause, MUSING) && !starts_with_any(clause, CANNOT))
            || starts_with_any(clause, ASKING)
            || (starts_with_any(clause, PLANNING) && contains_any(clause, THE_TASK))
    };
    // A word or two, such as "Okay" or "Sure", may come before it.
    let first = opening.iter().find(|clause| muses(clause) || clause.len() > 12);
    if !first.is_some_and(muses) {
        return false;
    }
    let notes_start =
        own_words.find("\n#").or_else(|| own_words.find("\n- ")).or_else(|| own_words.find([':', '：']));
    let leads_in = notes_start.is_some_and(|start| {
        let (lead_in, notes) = own_words.split_at(start);
        let is_about_notes = notes.starts_with("\n#")
            || contains_any(&lead_in.to_lowercase(), &["summar", "notes", "总结", "交接"]);
        lead_in.len() < SHORT && is_about_notes
    });
    !leads_in || opening.iter().filter(|clause| muses(clause)).count() > 1
}

/// The first clauses, in lower case and without filler words. They end where a list or a section starts.
fn opening(own_words: &str) -> Vec<String> {
    let lines = own_words.lines().skip_while(|line| is_heading(line) || line.is_empty());
    let lines = lines.take_while(|line| !is_heading(line) && !line.starts_with("- "));
    let clauses =
        lines.flat_map(|line| line.split([',', '.', ';', ':', '!', '?', '—', '，', '。', '！', '、', '：']));
    let clauses = clauses.map(|clause| clause.trim_matches([' ', '*', '_']).to_lowercase());
    let own = clauses.filter(|clause| !clause.is_empty()).take(OPENING_CLAUSES);
    own.take_while(|clause| !contains_any(clause, REPORTING) || clause.starts_with("i "))
        .map(|clause| {
            let mut clause = clause.as_str();
            while let Some(rest) = FILLERS.iter().find_map(|filler| clause.strip_prefix(filler)) {
                clause = rest;
            }
            clause.to_owned()
        })
        .collect()
}

fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

fn contains_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.contains(word))
}
