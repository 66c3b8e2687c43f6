//! The built-in summarizer.

use crate::Message;
use crate::frame::{defuse, truncate};

/// A body of at most `max_chars` characters, and never more than 6,000, made of the source's own text.
pub fn summarize(source: &[Message], _focus: Option<&str>, max_chars: usize) -> String {
    let lines: Vec<String> = source.iter().map(|message| format!("- {}", message.text)).collect();
    truncate(&defuse(&lines.join("\n")), max_chars.min(6000)).to_owned()
}
