//! Keeps text inside the frame that it is put in: a header line, a tag, a size limit, a terminal.

mod forgery;
pub mod quote;

use std::borrow::Cow;

pub use sideband_redact::printable;
use unicode_segmentation::GraphemeCursor;

/// The length of `text` as JavaScript counts it, and so as the hosts' limits do.
pub fn units(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}

/// A header value: one line, free of control and direction characters, and defused.
pub fn one_line(text: &str) -> String {
    let line: String = printable(text)
        .chars()
        .filter(|c| !matches!(c, '\u{061c}' | '\u{200e}' | '\u{200f}'))
        .map(|c| if matches!(c, '\n' | '\t') { ' ' } else { c })
        .collect();
    defuse(&line).into_owned()
}

/// Printable text that can neither open nor close one of our frames, nor pass for a capsule's header.
///
/// Anything else stays byte for byte, and a second pass changes nothing.
pub fn defuse(text: &str) -> Cow<'_, str> {
    let text = printable(text);
    forgery::disarm(&text).map_or(text, Cow::Owned)
}

/// The longest start of `text` within `max_chars` characters that splits no emoji or accented letter.
pub fn truncate(text: &str, max_chars: usize) -> &str {
    if text.len() <= max_chars {
        return text;
    }
    let Some((end, _)) = text.char_indices().nth(max_chars) else { return text };
    let mut cursor = GraphemeCursor::new(end, text.len(), true);
    if cursor.is_boundary(text, 0) == Ok(true) {
        return &text[..end];
    }
    &text[..cursor.prev_boundary(text, 0).ok().flatten().unwrap_or(0)]
}
