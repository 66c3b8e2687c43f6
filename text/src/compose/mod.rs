//! From a model's answer to a capsule's body: the summary and its rules, checked, with nothing added.

mod answer;
mod quotes;
mod rules;
mod typed;
mod verify;

use self::answer::Answer;
use self::typed::Typed;
use self::verify::Source;
pub use self::verify::UNVERIFIED;
use crate::frame::{defuse, printable, truncate};
use crate::language::Language;
use crate::{Message, Role};
use sideband_redact::redact;

/// A capsule's body, with the counts that its header reports.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Body {
    pub text: String,
    /// The secrets that were redacted here, beyond those that the input had lost already.
    pub redacted: u32,
    /// The marks in `text`.
    pub unverified: u32,
}

/// The body for the model's final `answer`: redacted, defused and at most `max_chars` characters. It is empty
/// if the answer held nothing but rules that the user did not type.
pub fn body(answer: &str, source: &[Message], focus: Option<&str>, max_chars: usize) -> Body {
    let language = Language::of(source);
    let typed = Typed::new(source);
    let checker = Source::new(source, focus, &typed.letters);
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
    let summary = safe(&checker.mark(&answer.summary));
    let rules: Vec<String> = (rules::standing(&answer, &typed).iter())
        .map(|rule| {
            safe(&format!("- {}\"{}\"{}", checker.mark(&rule.before), rule.words, checker.mark(&rule.after)))
        })
        .collect();
    // The rules get what the summary leaves, and half of the room if they need it.
    let room = max_chars.saturating_sub(summary.chars().count() + 2).max(max_chars / 2);
    let rules = rules_section(&rules, language, room);
    let room = max_chars.saturating_sub(if rules.is_empty() { 0 } else { rules.chars().count() + 2 });
    let blocks = format!("{}\n\n{rules}", shorten(&summary, language, room));
    let text = shorten(&defuse(blocks.trim()), language, max_chars);
    Body { unverified: text.matches(UNVERIFIED).count() as u32, text, redacted }
}

/// The body for a sender's own notes or edit: redacted, defused and within `max_chars`, with no marks.
pub fn verbatim(text: &str, max_chars: usize) -> Body {
    let language = Language::of(&[Message { role: Role::User, text }]);
    let text = defuse(text);
    let clean = redact(text.trim());
    Body { text: shorten(&defuse(&clean.text), language, max_chars), redacted: clean.count, unverified: 0 }
}

/// As many of `rules` as fit in `room`. None is cut, since half a rule can say the opposite.
fn rules_section(rules: &[String], language: Language, room: usize) -> String {
    if rules.is_empty() {
        return String::new();
    }
    let mut section = language.pick("## User's rules", "## 用户的规则").to_owned();
    let whole = format!("{section}\n{}", rules.join("\n"));
    if whole.chars().count() <= room {
        return whole;
    }
    let more =
        language.pick("[More rules were left out to fit the size limit.]", "[因长度限制，省略了其余规则。]");
    let cost = |line: &str| line.chars().count() + 1;
    let Some(mut left) = room.checked_sub(section.chars().count() + cost(more)) else {
        return shorten(more, language, room);
    };
    for rule in rules {
        if cost(rule) <= left {
            left -= cost(rule);
            section.extend(["\n", rule]);
        }
    }
    section + "\n" + more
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
