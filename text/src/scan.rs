//! Small steps that the scanners of this crate share.

pub(crate) use sideband_redact::name_parts;

use std::ops::Range;

use crate::frame::truncate;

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
    &text[..text.floor_char_boundary(max_bytes)]
}

/// The end of `text`, within `max_bytes`.
pub(crate) fn tail(text: &str, max_bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(max_bytes))..]
}

/// Whether `word`, in any letter case, is in `list`, whose words are separated by spaces.
pub(crate) fn listed(list: &str, word: &str) -> bool {
    list.as_bytes().split(|&b| b == b' ').any(|other| other.eq_ignore_ascii_case(word.as_bytes()))
}

pub(crate) fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

/// The lines of `text`, without their breaks.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]).map(move |end| {
        let line = start..end;
        start = end + 1;
        line
    })
}

/// `range` of `text` without the space at its ends.
pub(crate) fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let rest = text[range.clone()].trim_start();
    let start = range.end - rest.len();
    start..start + rest.trim_end().len()
}

/// What follows the bullet or the number that `line` starts with.
pub(crate) fn list_item(line: &str) -> Option<&str> {
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[&str] =
        if unnumbered.len() < line.len() { &[". ", ") ", "、"] } else { &["- ", "* ", "• "] };
    marks.iter().find_map(|mark| unnumbered.strip_prefix(mark))
}

/// The sentences of `text`. A line break ends one, unless a long line goes on in lower case.
pub(crate) fn sentences(text: &str) -> impl Iterator<Item = Range<usize>> {
    const CLOSERS: [char; 8] = ['"', '\'', '”', '’', '」', ')', '）', '*'];
    let mut start = 0;
    let stops = text.match_indices(['.', '!', '?', '。', '！', '？', '\n']);
    stops.chain([(text.len(), "")]).filter_map(move |(at, stop)| {
        let before = text.get(start..at)?;
        let after = &text[at + stop.len()..];
        let after = if stop == "\n" { after } else { after.trim_start_matches(CLOSERS) };
        let ends = match stop {
            "\n" => before.len() < 50 || !after.trim_start_matches(' ').starts_with(char::is_lowercase),
            "." | "!" | "?" => {
                let word = tail(before, 5).rsplit([' ', '(', '\n']).next().unwrap_or_default();
                let numbers_an_item = before.len() <= 6 && before.trim().parse::<u8>().is_ok();
                after.starts_with(|c: char| c.is_whitespace() || is_han(c))
                    && !numbers_an_item
                    && !listed("e.g i.e vs cf", word)
            }
            _ => true,
        };
        if !ends {
            return None;
        }
        let end = text.len() - after.len();
        let sentence = trimmed(text, start..end);
        start = end;
        (!sentence.is_empty()).then_some(sentence)
    })
}

/// The length of the start of `text` that ends best within `max_bytes`: after a paragraph, a sentence, a line
/// or a word, if one ends in the second half. It holds at least one character.
pub(crate) fn best_cut(text: &str, max_bytes: usize) -> usize {
    let start = head(text, max_bytes);
    if start.len() == text.len() {
        return text.len();
    }
    let half = start.floor_char_boundary(start.len() / 2);
    let stops = ["\n\n", ".\n", "。\n", "\n", "。", ". ", "? ", "；", "; ", "，", " "];
    let stop = stops.iter().find_map(|stop| Some(half + start[half..].rfind(stop)? + stop.len()));
    stop.unwrap_or_else(|| {
        // One character fewer lets `truncate` see whether the cut would split an emoji.
        let whole = truncate(start, start.chars().count().saturating_sub(1)).len();
        if whole > 0 { whole } else { text.ceil_char_boundary(start.len().max(1)) }
    })
}
