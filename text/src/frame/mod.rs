//! Keeps text inside the frame that it is put in: a header line, a tag, a size limit, a terminal.

mod forgery;

use std::borrow::Cow;

use unicode_segmentation::GraphemeCursor;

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

/// Text that is safe on a terminal: no control code but `\n` and `\t`, and no direction override.
///
/// Every kind of line break becomes `\n`, colour codes and overrides go, and other codes become `�`.
pub fn printable(text: &str) -> Cow<'_, str> {
    let mut clean = String::new();
    let mut rest = text;
    while let Some((at, c)) = rest.char_indices().find(|&(_, c)| is_unprintable(c)) {
        clean.push_str(&rest[..at]);
        rest = &rest[at + c.len_utf8()..];
        match c {
            '\r' if rest.starts_with('\n') => {}
            '\r' | '\x0b' | '\x0c' | '\u{85}' | '\u{2028}' | '\u{2029}' => clean.push('\n'),
            '\x1b' if after_control_sequence(rest).map(|after| rest = after).is_some() => {}
            c if c.is_control() => clean.push(char::REPLACEMENT_CHARACTER),
            _ => {}
        }
    }
    if rest.len() == text.len() { Cow::Borrowed(text) } else { Cow::Owned(clean + rest) }
}

fn is_unprintable(c: char) -> bool {
    matches!(c, '\0'..='\x08' | '\x0b'..='\x1f' | '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// What follows a terminal sequence such as `[1;31m`, given the text after its escape character.
fn after_control_sequence(text: &str) -> Option<&str> {
    text.strip_prefix('[')?
        .trim_start_matches(|c| matches!(c, '0'..='9' | ';' | ':' | '?'))
        .strip_prefix(|c: char| c.is_ascii_alphabetic())
}
