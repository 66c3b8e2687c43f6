//! Replaces secrets with a marker.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// What stands where a secret was.
pub const MARKER: &str = "[redacted]";

/// Text without its secrets, and how many there were.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Redacted<'a> {
    pub text: Cow<'a, str>,
    pub count: u32,
}

static KEYS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u:\b)(?:sk-|gh[pousr]_|AKIA)[A-Za-z0-9_-]{16,}").expect("the pattern is valid")
});

/// Replaces each secret in `text` with [`MARKER`].
pub fn redact(text: &str) -> Redacted<'_> {
    Redacted { count: KEYS.find_iter(text).count() as u32, text: KEYS.replace_all(text, MARKER) }
}
