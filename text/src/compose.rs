//! From a model's answer to a capsule's body.

use crate::Message;
use crate::frame::{defuse, truncate};
use crate::redact::redact;

/// A capsule's body, with the counts that its header reports.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Body {
    pub text: String,
    pub redacted: u32,
    pub unverified: u32,
}

/// The body for `answer`: redacted, defused and at most `max_chars` characters.
pub fn body(
    answer: &str,
    _parts: &[&str],
    _source: &[Message],
    _focus: Option<&str>,
    max_chars: usize,
) -> Body {
    let clean = redact(answer.trim());
    Body { text: truncate(&defuse(&clean.text), max_chars).to_owned(), redacted: clean.count, unverified: 0 }
}
