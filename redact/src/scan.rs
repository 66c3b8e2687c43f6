//! Small steps that the scanners of this crate share.

use aho_corasick::{AhoCorasick, MatchKind};

/// Stands for a written `\n` in normalized text. It ends a line, but not a quoted string.
pub(crate) const ESCAPED_BREAK: char = '\r';
pub(crate) const BREAKS: [char; 2] = ['\n', ESCAPED_BREAK];
pub(crate) const BLANKS: [char; 2] = [' ', '\t'];
pub(crate) const QUOTES: [char; 3] = ['"', '\'', '`'];

/// Finds `cues` in any letter case.
pub(crate) fn searcher<'a>(cues: impl IntoIterator<Item = &'a str>) -> AhoCorasick {
    let mut builder = AhoCorasick::builder();
    builder.ascii_case_insensitive(true).match_kind(MatchKind::LeftmostLongest);
    builder.build(cues).expect("a few short cues fit any automaton")
}

/// Where `part`, a slice of `text`, starts in it.
pub(crate) fn offset(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// The longest stretches of `text` whose bytes all pass `belongs`, which must accept only ASCII.
pub(crate) fn runs(text: &str, belongs: impl Fn(u8) -> bool) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(|&b| belongs(b))?;
        end = bytes[start..].iter().position(|&b| !belongs(b)).map_or(bytes.len(), |len| start + len);
        Some(&text[start..end])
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

/// The first line of `text`, within `max_bytes`.
pub(crate) fn first_line(text: &str, max_bytes: usize) -> &str {
    let text = head(text, max_bytes);
    &text[..memchr::memchr2(b'\n', ESCAPED_BREAK as u8, text.as_bytes()).unwrap_or(text.len())]
}

/// The last line of `text`, within `max_bytes`.
pub(crate) fn last_line(text: &str, max_bytes: usize) -> &str {
    let text = tail(text, max_bytes);
    &text[memchr::memrchr2(b'\n', ESCAPED_BREAK as u8, text.as_bytes()).map_or(0, |at| at + 1)..]
}

/// Whether `rest` has at most a comment left on its line.
pub(crate) fn ends_line(rest: &str) -> bool {
    let rest = head(rest, 32).trim_start_matches(BLANKS);
    rest.is_empty() || rest.starts_with(BREAKS) || rest.starts_with(['#', '`']) || rest.starts_with("//")
}

/// What follows the first of `prefixes` that `text` starts with.
pub(crate) fn strip_any<'a>(text: &'a str, prefixes: &[&str]) -> Option<&'a str> {
    prefixes.iter().find_map(|prefix| text.strip_prefix(prefix))
}

/// The start of `text` up to the first character that fails `keep`.
pub(crate) fn take_while(text: &str, keep: impl Fn(char) -> bool) -> &str {
    &text[..text.len() - text.trim_start_matches(keep).len()]
}

/// The words and numbers of a name in any style: `parseHTTPBody_v2` gives `parse HTTP Body v 2`.
pub fn name_parts(name: &str) -> impl Iterator<Item = &str> {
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

/// Whether `word`, in any letter case, is in `list`: lower-case words, separated by spaces.
pub(crate) fn listed(list: &str, word: &str) -> bool {
    let (list, word) = (list.as_bytes(), word.as_bytes());
    let Some(first) = word.first().filter(|_| word.len() < 24) else { return false };
    memchr::memchr_iter(first.to_ascii_lowercase(), list).any(|at| {
        (at == 0 || list[at - 1] == b' ')
            && list.get(at + word.len()).is_none_or(|&b| b == b' ')
            && list.get(at..at + word.len()).is_some_and(|other| other.eq_ignore_ascii_case(word))
    })
}

pub(crate) fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

/// Whether `c` is Chinese, Japanese or Korean, which put no space between a name and its verb.
pub(crate) fn is_cjk(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}')
}
