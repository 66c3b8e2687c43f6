//! Shortens text that is not redacted yet, without making a secret unrecognizable.

/// Cuts between words, since redaction would not know half a key.
pub fn start(text: &str, max_bytes: usize) -> String {
    if text.len() <= max_bytes {
        return text.into();
    }
    let start = &text[..text.floor_char_boundary(max_bytes)];
    format!("{}…", start.trim_end_matches(|char: char| char.is_ascii_graphic()))
}

/// Cuts between lines, so that no value is parted from the name before it.
pub fn end(text: &str, max_bytes: usize) -> String {
    let text = text.trim_end();
    if text.len() <= max_bytes {
        return text.into();
    }
    let end = &text[text.ceil_char_boundary(text.len() - max_bytes)..];
    format!("…\n{}", end.split_once('\n').unwrap_or_default().1)
}
