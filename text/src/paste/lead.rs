//! Finds the pastes that a user announces: "here is their page:", "the ticket says:", "summarize the above".

use std::ops::Range;

use super::line::{Kind, Line};
use crate::cues::Cues;
use crate::scan::{list_item, sentences, tail};

static DOCUMENT: Cues = Cues::new(
    "page|webpage|website|site|article|post|blog|email|e-mail|mail|doc|docs|document|documentation|readme|terms|\
    policy|clause|contract|license|text|excerpt|snippet|ticket|comment|comments|feedback|review|report|reply|thread|\
    wiki|guide|notice|message from|github issue|网页|页面|文章|邮件|文档|条款|协议|原文|评论|反馈|工单|帖子|内容",
);
static OUTPUT: Cues = Cues::new(
    "error|errors|log|logs|output|trace|warning|exception|fails with|failed with|prints|报错|错误|日志|输出",
);
static POINTING: Cues = Cues::new(
    "this|these|here|following|below|above|from|got|get|getting|see|found|with|这是|这个|这段|这篇|这封|以下|下面|如下|上面|以上|来自",
);
static PRESENTING: Cues = Cues::new("here is|here's|here are|below|following|this is|这是|以下|下面|如下");
static READING: Cues = Cues::new(
    "read|look at|summarize|summarise|translate|explain|think of|think about|make of|found this|got this|saw this|\
    received|看看|看一下|看下|读一下|总结|翻译|收到",
);
static REPORTING: Cues = Cues::new(
    "says|said|wrote|writes|reads|states|replied|sent me|sent us|sent this|paste|pasted|pasting|copied|forwarded|\
    forwarding|quote|quoting|写着|写道|他说|她说|他们说|对方说|里说|上说|粘贴|复制的|转发|发来",
);
/// The user is about to speak for themselves.
static OWN: Cues = Cues::new(
    "i said|we said|i wrote|my rules|our rules|my instructions|rules for|rule for|these rules|following rules|\
    ground rules|rules above|my feedback|my comments|my review|from now on|我的要求|我的规则|以下规则|以下要求",
);
/// "For this page:" says where a rule holds.
static SCOPING: Cues = Cues::new("for|when|whenever|on|in|to|对于|关于");
static LABELLING: Cues = Cues::new("the|their|his|her|a|an");
/// How a letter or a legal page starts.
static HEADING: Cues =
    Cues::new("from:|subject:|dear|terms of service|terms of use|privacy policy|发件人|尊敬的");
/// How the user turns back to the agent after a paste.
static ASKING: Cues = Cues::new(
    "can you|could you|what|why|is this|is that|thoughts|summarize|summarise|please summarize|please summarise|\
    please review|please check|please fix|please explain|explain|tell me|fix|implement|ok|okay|anyway|back to|\
    my rule|my rules|my own|from me|end of|that's|that was|帮我|请帮|请总结|总结|你觉得|你看|好了",
);

#[derive(PartialEq)]
enum Announced {
    Document,
    Output,
}

/// The announced documents. Announced output is marked in `lines`, since its own look tells where it ends.
pub(super) fn introduced(text: &str, lines: &mut [Line]) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let closing = closing_start(text, lines);
    let mut resume = 0;
    for index in 0..lines.len() {
        let range = lines[index].range.clone();
        if range.start < resume || !matches!(lines[index].kind, Kind::Words | Kind::Scrap) {
            continue;
        }
        let line = text[range.clone()].trim_end();
        let next = (index + 1..lines.len()).find(|&next| lines[next].kind != Kind::Blank);
        let (announced, start) = if HEADING.open(line.trim_start_matches(['#', ' '])) {
            (Announced::Document, range.start)
        } else if let Some((announced, length)) =
            lead(line, next.map(|next| &text[lines[next].range.start..]))
        {
            (announced, range.start + length)
        } else {
            continue;
        };
        let inline = &text[start..range.start + line.len()];
        if inline.is_empty() {
            let Some(next) = next.filter(|&next| lines[next].kind != Kind::Enclosed) else { continue };
            if announced == Announced::Output {
                lines[next].kind = Kind::Output;
            }
            if lines[next].kind == Kind::Output && is_all_output(&lines[next..], &announced) {
                continue;
            }
        } else if inline.trim_start().starts_with(['"', '“', '「', '`', '\'', '<']) {
            continue;
        } else if announced == Announced::Output {
            found.extend(sentences(inline).next().map(|sentence| start..start + sentence.end));
            continue;
        }
        resume = document_end(text, start, closing);
        found.push(start..resume);
    }
    let last_paragraph = text.trim_end().rfind("\n\n").map(|at| at + 2);
    found.extend(last_paragraph.filter(|&start| refers_back(&text[start..])).map(|start| 0..start));
    found
}

/// Whether what starts with a line of output is output, and not a document that merely opens with some.
fn is_all_output(lines: &[Line], announced: &Announced) -> bool {
    let mut paragraph = lines.iter().take_while(|line| line.kind != Kind::Blank).take(3);
    *announced == Announced::Output || paragraph.all(|line| line.kind != Kind::Words)
}

/// What `line` announces, and the length of the words that announce it. `next` is the text after the line.
fn lead(line: &str, next: Option<&str>) -> Option<(Announced, usize)> {
    let colons = line.match_indices([':', '：']).map(|(at, colon)| at + colon.len());
    let colons = colons
        .filter(|&end| line[..end].ends_with('：') || line[end..].chars().next().is_none_or(|c| c == ' '));
    colons.take(8).chain([line.len()]).find_map(|end| {
        let before = tail(&line[..end], 160);
        let clause = &before[sentences(before).last()?];
        if OWN.occur_in(clause)
            || (SCOPING.open(clause) && !REPORTING.occur_in(clause) && !READING.occur_in(clause))
        {
            return None;
        }
        let (names_output, names_document) = (OUTPUT.occur_in(clause), DOCUMENT.occur_in(clause));
        let announces = if clause.ends_with([':', '：']) {
            // People type lists of their own under a line like "Look at this:".
            let opens_a_list =
                end == line.len() && next.is_some_and(|next| list_item(next.trim_start()).is_some());
            let is_label = end == line.len()
                && !opens_a_list
                && (LABELLING.open(clause) || DOCUMENT.open(clause) || OUTPUT.open(clause));
            REPORTING.occur_in(clause)
                || (READING.occur_in(clause) && !opens_a_list)
                || ((names_output || names_document) && (is_label || POINTING.occur_in(clause)))
        } else {
            // With no colon it takes more: "Here is their page." or "What do you make of this?"
            let is_asked = READING.occur_in(clause) || REPORTING.occur_in(clause);
            end == line.len()
                && next.is_some_and(|next| next.len() >= 60)
                && !names_output
                && ((names_document && PRESENTING.occur_in(clause))
                    || (is_asked
                        && POINTING.occur_in(clause)
                        && (names_document || POINTING.occur_in(tail(clause, 8)))))
        };
        announces.then_some((if names_output { Announced::Output } else { Announced::Document }, end))
    })
}

/// A document between two `---` ends at the second. Any other runs until the user turns back to the agent.
fn document_end(text: &str, start: usize, closing: Option<usize>) -> usize {
    let document = text[start..].trim_start();
    let from = text.len() - document.len();
    let ruled = document.strip_prefix("---").and_then(|rest| rest.rfind("\n---")).map(|at| from + at + 7);
    let ruled = ruled.map(|end| text.len() - text[end..].trim_start_matches('-').len());
    ruled.or(closing.filter(|&closing| closing > from)).unwrap_or(text.len())
}

/// Where the user's closing words start: one of the last three lines, if it asks something of the agent.
fn closing_start(text: &str, lines: &[Line]) -> Option<usize> {
    let last = lines.iter().rev().filter(|line| line.kind != Kind::Blank).take(3).enumerate();
    let asks = |(nth, line): &(usize, &Line)| {
        let words = text[line.range.clone()].trim();
        let starts_a_paragraph = text[..line.range.start].trim_end_matches([' ', '\r']).ends_with("\n\n");
        let is_question = words.ends_with(['?', '？']);
        // A heading such as "What we collect" is no question.
        let is_request = ASKING.open(words) && (*nth == 0 || is_question || words.ends_with(['.', '。']));
        (is_request && (*nth == 0 || starts_a_paragraph)) || (*nth == 0 && is_question)
    };
    last.filter(asks).last().map(|(_, line)| line.range.start)
}

/// "Summarize the above", "that was copied from their site".
fn refers_back(closing: &str) -> bool {
    static BACK: Cues = Cues::new(
        "above|that was copied|that was pasted|that was from|that's from|that is from|上面|以上|上述",
    );
    let Some(sentence) = sentences(closing).next().map(|sentence| &closing[sentence]) else { return false };
    BACK.occur_in(sentence)
        && !OWN.occur_in(sentence)
        && (DOCUMENT.occur_in(sentence) || READING.occur_in(sentence) || REPORTING.occur_in(sentence))
}
