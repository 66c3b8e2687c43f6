//! From a model's answer to a capsule's body: the summary, checked, and the user's rules beside it.

mod answer;
mod quotes;
mod rules;
mod verify;

use self::answer::Answer;
use self::rules::{Gathered, Rule};
use self::verify::Source;
use crate::frame::{defuse, printable, truncate};
use crate::section::{Language, Section};
use crate::{Message, Role};
use sideband_redact::redact;

/// What follows a literal that the source does not contain.
pub const UNVERIFIED: &str = "[unverified]";

/// A capsule's body, with the counts that its header reports.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Body {
    pub text: String,
    /// The secrets that were redacted here, beyond those that the input had lost already.
    pub redacted: u32,
    /// The marks in `text`.
    pub unverified: u32,
}

/// The body for the model's final `answer`: redacted, defused and at most `max_chars` characters.
///
/// `part_answers` are the answers that were merged into it, if any; only their rules are used.
pub fn body(
    answer: &str,
    part_answers: &[&str],
    source: &[Message],
    focus: Option<&str>,
    max_chars: usize,
) -> Body {
    let language = Language::of(source);
    let checker = Source::new(source, focus);
    // Secrets go first: a mark put into the middle of one would hide it from the redactor.
    let answer = printable(answer);
    let answer = redact(&answer);
    let mut redacted = answer.count;
    let mut safe = |text: &str| {
        let text = defuse(text);
        let text = redact(&text);
        redacted += text.count;
        text.text.into_owned()
    };

    let answer = Answer::parse(&answer.text);
    let parts: Vec<Answer> = part_answers.iter().map(|part| Answer::parse(part)).collect();
    let Gathered { mut rules, incomplete, mut remarks } =
        rules::gather(&answer, &parts, source, focus.is_none());
    let summary = safe(&checker.mark(&answer.summary));
    // The rules get what the summary leaves, and half of the room if they need it.
    let room = max_chars.saturating_sub(summary.chars().count() + 2).max(max_chars / 2);
    rules.iter_mut().chain(&mut remarks).for_each(|rule| rule.line = safe(&rule.line));
    let rules = rules_section(rules, incomplete, language, room);
    let room = max_chars.saturating_sub(if rules.is_empty() { 0 } else { rules.chars().count() + 2 });
    let remarks = remarks_section(remarks, language, room.saturating_sub(summary.chars().count() + 2));
    let mut blocks = vec![shorten(&summary, language, room), rules, remarks];
    blocks.retain(|block| !block.is_empty());
    let text = shorten(&defuse(&blocks.join("\n\n")), language, max_chars);
    Body { unverified: text.matches(UNVERIFIED).count() as u32, text, redacted }
}

/// The body for a sender's own notes or edit: redacted, defused and within `max_chars`, with no marks.
pub fn verbatim(text: &str, max_chars: usize) -> Body {
    let language = Language::of(&[Message { role: Role::User, text }]);
    let text = defuse(text);
    let clean = redact(text.trim());
    Body { text: shorten(&defuse(&clean.text), language, max_chars), redacted: clean.count, unverified: 0 }
}

/// As many of the user's `remarks` as fit in `room`, in their order.
fn remarks_section(mut remarks: Vec<Rule>, language: Language, room: usize) -> String {
    let heading = language.pick("## Also from the user", "## 用户还提到");
    keep_within(&mut remarks, room.saturating_sub(heading.chars().count()));
    let lines: String = remarks.iter().flat_map(|remark| ["\n", &remark.line]).collect();
    if lines.is_empty() { lines } else { format!("{heading}{lines}") }
}

/// Keeps the first of `rules` that fit in `room`, a line each, and puts them in the user's order.
fn keep_within(rules: &mut Vec<Rule>, mut room: usize) {
    rules.retain(|rule| room.checked_sub(rule.line.chars().count() + 1).map(|left| room = left).is_some());
    rules.sort_by_key(|rule| rule.position);
}

/// The surest of `rules` that fit in `room`, in the order in which the user gave them.
fn rules_section(mut rules: Vec<Rule>, incomplete: bool, language: Language, room: usize) -> String {
    let heading = format!("## {}", Section::Rules.title(language));
    let more =
        language.pick("[More rules were left out to fit the size limit.]", "[因长度限制，省略了其余规则。]");
    let cost = |text: &str| text.chars().count() + 1;
    if rules.is_empty() {
        return String::new();
    }
    let all_fit = !incomplete
        && cost(&heading) + rules.iter().map(|rule| cost(&rule.line)).sum::<usize>()
            <= room.saturating_add(1);
    let Some(left) =
        room.saturating_add(1).checked_sub(cost(&heading) + if all_fit { 0 } else { cost(more) })
    else {
        return shorten(more, language, room);
    };
    keep_within(&mut rules, left);
    let lines = rules.iter().map(|rule| rule.line.as_str()).chain((!all_fit).then_some(more));
    lines.fold(heading, |section, line| section + "\n" + line)
}

/// `text` within `room`, with a note where it was cut.
fn shorten(text: &str, language: Language, room: usize) -> String {
    if truncate(text, room).len() == text.len() {
        return text.to_owned();
    }
    let note =
        language.pick("\n[The rest was cut to fit the size limit.]", "\n[因长度限制，其余内容已截断。]");
    let note = if room >= 2 * note.chars().count() { note } else { truncate("…", room) };
    let kept = truncate(text, room - note.chars().count());
    // A cut inside a line could leave half a path, or part a literal from its mark.
    let unmarked = |end: &usize| !text[*end..].trim_start().starts_with(UNVERIFIED);
    let ends = |stop| {
        kept.rmatch_indices(stop).map(|(end, _)| end).find(unmarked).filter(|&end| end >= kept.len() / 2)
    };
    let end = ends("\n").or_else(|| ends("。")).or_else(|| ends(" ")).unwrap_or(kept.len());
    format!("{}{note}", kept[..end].trim_end())
}
