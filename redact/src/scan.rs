//! Small steps that the scanners of this crate share.

use std::ops::Range;

/// The longest stretches of `text` whose bytes all pass `belongs`, which must accept only ASCII.
pub(crate) fn runs(text: &str, belongs: impl Fn(u8) -> bool) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(|&b| belongs(b))?;
        end = bytes[start..].iter().position(|&b| !belongs(b)).map_or(bytes.len(), |len| start + len);
        Some(start..end)
    })
}

/// The start of `text`, within `max_bytes`. Looking only so far from each cue keeps a scan linear.
pub(crate) fn head(text: &str, max_bytes: usize) -> &str {
    let end = (0..=max_bytes.min(text.len())).rfind(|&at| text.is_char_boundary(at));
    &text[..end.unwrap_or(0)]
}

/// The end of `text`, within `max_bytes`.
pub(crate) fn tail(text: &str, max_bytes: usize) -> &str {
    let start = (text.len().saturating_sub(max_bytes)..text.len()).find(|&at| text.is_char_boundary(at));
    &text[start.unwrap_or(text.len())..]
}

/// The start of `text` up to the first character that fails `keep`.
pub(crate) fn take_while(text: &str, keep: impl Fn(char) -> bool) -> &str {
    &text[..text.len() - text.trim_start_matches(keep).len()]
}

/// The words and numbers of a name in any style: `parseHTTPBody_v2` gives `parse HTTP Body v 2`.
pub(crate) fn name_parts(name: &str) -> impl Iterator<Item = &str> {
    let bytes = name.as_bytes();
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(u8::is_ascii_alphanumeric)?;
        let continues = |at: usize| match (bytes[at - 1], bytes[at]) {
            (b'0'..=b'9', next) => next.is_ascii_digit(),
            (b'A'..=b'Z', b'A'..=b'Z') => !bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase),
            (_, next) => next.is_ascii_lowercase(),
        };
        end = (start + 1..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len());
        Some(&name[start..end])
    })
}

/// Whether `word`, in any letter case, is in `list`, whose words are separated by spaces.
pub(crate) fn listed(list: &str, word: &str) -> bool {
    list.as_bytes().split(|&b| b == b' ').any(|other| other.eq_ignore_ascii_case(word.as_bytes()))
}

pub(crate) fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}
