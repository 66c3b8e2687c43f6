//! Takes out what a terminal would act on.

use std::borrow::Cow;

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
pub(crate) fn after_control_sequence(text: &str) -> Option<&str> {
    text.strip_prefix('[')?
        .trim_start_matches(|c| matches!(c, '0'..='9' | ';' | ':' | '?'))
        .strip_prefix(|c: char| c.is_ascii_alphabetic())
}
