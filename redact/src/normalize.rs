//! The text as a reader sees it, so that no rule has to know of disguises.

use std::borrow::Cow;
use std::ops::Range;

use crate::printable::after_control_sequence;
use crate::scan::ESCAPED_BREAK;

/// Text without colour codes and invisible marks, and with one form of each space, quote and letter.
pub(crate) struct Normalized<'a> {
    pub text: Cow<'a, str>,
    edits: Vec<Edit>,
}

/// One replacement: where it stands in the normalized text, and where the source goes on after it.
struct Edit {
    place: Range<usize>,
    source_end: usize,
}

impl<'a> Normalized<'a> {
    pub fn new(source: &'a str) -> Self {
        let (mut text, mut edits) = (String::new(), Vec::new());
        let (mut copied, mut rest) = (0, source);
        while let Some(at) =
            rest.bytes().position(|b| b == b'\\' || b == b'&' || !matches!(b, b' '..=b'~' | b'\n' | b'\t'))
        {
            let start = source.len() - rest.len() + at;
            let (reading, after) = read(&source[start..]);
            rest = after;
            if let Some(plain) = reading {
                text.push_str(&source[copied..start]);
                let place_start = text.len();
                text.extend(plain);
                copied = source.len() - rest.len();
                edits.push(Edit { place: place_start..text.len(), source_end: copied });
            }
        }
        let text =
            if edits.is_empty() { Cow::Borrowed(source) } else { Cow::Owned(text + &source[copied..]) };
        Self { text, edits }
    }

    /// Where `span` is in the source, with the invisible marks that touch it.
    pub fn in_source(&self, span: Range<usize>) -> Range<usize> {
        let shifted = |at: usize, edits_before: usize| {
            self.edits[..edits_before].last().map_or(at, |edit| edit.source_end + at - edit.place.end)
        };
        shifted(span.start, self.edits.partition_point(|edit| edit.place.start < span.start))
            ..shifted(span.end, self.edits.partition_point(|edit| edit.place.end <= span.end))
    }
}

/// What replaces the start of `text`, and what follows. `None` keeps it, and `Some(None)` drops it.
fn read(text: &str) -> (Option<Option<char>>, &str) {
    // JSON inside JSON doubles its backslashes at each level.
    let unescaped = text.trim_start_matches('\\');
    let mut chars = unescaped.chars();
    let (first, rest) = (chars.next().unwrap_or('\\'), chars.as_str());
    let plain = match (unescaped.len() < text.len(), first) {
        (true, 'n') => ESCAPED_BREAK,
        (true, 'r' | 't') => '\t',
        (true, '"') => '"',
        (true, _) => return (None, unescaped),
        (_, '&') => return rest.strip_prefix("quot;").map_or((None, rest), |rest| (Some(Some('"')), rest)),
        (_, '\x1b') => return (Some(None), after_control_sequence(rest).unwrap_or(rest)),
        (_, '\r') => return (Some(Some('\n')), rest.strip_prefix('\n').unwrap_or(rest)),
        (_, '\x0b' | '\x0c' | '\u{85}' | '\u{2028}' | '\u{2029}') => '\n',
        (_, '“' | '”' | '„' | '「' | '」' | '«' | '»') => '"',
        (_, '‘' | '’') => '\'',
        (_, '│' | '┃') => '|',
        // These end a clause in Chinese, where no space follows to show it.
        (_, '，' | '；' | '？' | '（' | '）') => return (None, rest),
        (_, '！'..='～') => char::from((u32::from(first) - 0xfee0) as u8),
        _ if is_invisible(first) => return (Some(None), rest),
        _ if first.is_whitespace() || first.is_control() => ' ',
        _ => return (None, rest),
    };
    (Some(Some(plain)), rest)
}

/// Unicode's default ignorable code points.
fn is_invisible(c: char) -> bool {
    matches!(
        c,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{3164}'
    ) || matches!(c, '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{206f}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}')
        || matches!(c, '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
}
