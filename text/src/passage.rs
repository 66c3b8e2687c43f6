//! Splits a conversation into passages that can be quoted on their own.

use std::ops::Range;

use crate::scan::{best_cut, lines, trimmed};
use crate::{Message, Role, code, paste};

/// A size that holds nearly every paragraph whole.
pub const MAX_BYTES: usize = 800;

/// A paragraph, a list or a block of code, with the heading or the line that leads up to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Passage<'a> {
    /// The number of its message. The oldest is 1.
    pub position: usize,
    pub role: Role,
    pub text: &'a str,
    /// Where `text` lies in its message.
    pub range: Range<usize>,
}

/// The passages of `messages`, in order. They hold all the text but the space between them, and none holds
/// both typed and pasted words. One that would pass `max_bytes` is cut at sentences or lines.
pub fn split<'a>(messages: &[Message<'a>], max_bytes: usize) -> Vec<Passage<'a>> {
    let mut passages = Vec::new();
    for (index, message) in messages.iter().enumerate() {
        for (role, stretch) in paste::stretches(*message) {
            for paragraph in paragraphs(&message.text[stretch.clone()]) {
                let (mut start, end) = (stretch.start + paragraph.start, stretch.start + paragraph.end);
                while start < end {
                    let cut = start + best_cut(&message.text[start..end], max_bytes);
                    let range = trimmed(message.text, start..cut);
                    if !range.is_empty() {
                        let text = &message.text[range.clone()];
                        passages.push(Passage { position: index + 1, role, text, range });
                    }
                    start = cut;
                }
            }
        }
    }
    passages
}

/// The stretches between blank lines, other than those in code or after a line that leads up to more.
fn paragraphs(text: &str) -> Vec<Range<usize>> {
    let blocks = code::fenced_blocks(text);
    let mut paragraphs = Vec::new();
    let (mut start, mut leads_on) = (0, true);
    for range in lines(text) {
        let line = text[range.clone()].trim();
        if !line.is_empty() {
            let is_bold = line.starts_with("**") && line.ends_with("**") && line.len() < 80;
            leads_on = is_bold
                || line.starts_with('#')
                || line == "---"
                || line.trim_end_matches('*').ends_with([':', '：']);
        } else if !leads_on && !code::covers(&blocks, range.start) {
            paragraphs.push(start..range.start);
            (start, leads_on) = (range.end, true);
        }
    }
    paragraphs.push(start..text.len());
    paragraphs
}
