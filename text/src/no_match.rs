//! Recognizes a model's answer that nothing bears on the focus.

/// Whether `answer` says only that nothing bears on the focus: with the word that the prompt gives for that,
/// or in one sentence of the model's own.
pub fn found_nothing(answer: &str) -> bool {
    let lines = answer.lines().filter(|line| !line.trim_start().starts_with('#'));
    let lines: Vec<String> = lines
        .map(|line| line.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase())
        .filter(|line| !line.is_empty())
        .collect();
    let is_the_word = |line: &String| {
        line.replace("\\_", "_").starts_with("nothing_relevant") || line == "nothing relevant"
    };
    match &lines[..] {
        [] => false,
        [line] => is_the_word(line) || says_so(line),
        // The word and a reason. What the reason tells is outside the focus, so it must not be delivered.
        [first, second] if !answer.contains('#') => is_the_word(first) || is_the_word(second),
        lines => lines.iter().all(is_the_word),
    }
}

/// "Nothing here bears on the focus", "The conversation does not mention billing", and the like.
fn says_so(line: &str) -> bool {
    let line = format!(" {line}");
    let has = |cues: &str| cues.split('|').any(|cue| line.contains(cue));
    line.chars().count() <= 240
        && !has(". |;|:| but | except |。|；|：|但")
        && has(" nothing | no | none | not |n't |没有|无|未|不")
        && has(
            " nothing | the focus| transcript| conversation| notes| content| information|对话|记录|关注|重点|焦点|内容|信息",
        )
        && has(
            " the focus| relevant| bear| pertain| mention| discuss|conversation about|transcript about|相关|有关|涉及|提及|提到",
        )
}
