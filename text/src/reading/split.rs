//! Cuts a message into sentences.

use std::ops::Range;

use crate::frame::truncate;
use crate::scan::{head, listed, tail};

/// A longer sentence is cut at a clause, so that one endless line is read like any other text.
const LONGEST_CHARS: usize = 360;
/// A line this long that ends without punctuation was probably wrapped by an editor.
const WRAPPED_BYTES: Range<usize> = 56..121;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    Prose,
    Item,
    Heading,
    /// A line of code, of a program's output, of a table or of a block quotation.
    Code,
}

pub(super) struct Piece {
    pub range: Range<usize>,
    pub layout: Layout,
    pub continues: bool,
}

pub(super) fn sentences(text: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut fenced = false;
    let mut lines = text.split_inclusive('\n').peekable();
    let mut end = 0;
    while let Some(mut line) = lines.next() {
        let trimmed = line.trim_start();
        let fence = trimmed.starts_with("```") && !trimmed[3..].trim_start_matches('`').contains("```");
        let (layout, content) =
            if fenced || fence || is_pasted(line) { (Layout::Code, trimmed) } else { layout_of(trimmed) };
        fenced ^= fence;
        end += line.len();
        let mut start = end - content.len();
        while let Some(next) = lines.next_if(|next| layout != Layout::Code && is_wrapped(line, next)) {
            end += next.len();
            line = next;
        }
        let mut continues = false;
        while !text[start..end].trim_start().is_empty() {
            let rest = text[start..end].trim_start();
            let len = first_sentence(rest);
            start = end - rest.len();
            pieces.push(Piece { range: start..start + rest[..len].trim_end().len(), layout, continues });
            start += len;
            continues = true;
        }
    }
    pieces
}

/// A line's layout, and the line without its bullet or heading mark.
fn layout_of(line: &str) -> (Layout, &str) {
    let digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let numbered = [". ", ") ", "、"].iter().find_map(|mark| digits.strip_prefix(mark));
    let bullet = ["- ", "* ", "+ ", "• "].iter().find_map(|mark| line.strip_prefix(mark));
    if let Some(item) = bullet.or(numbered.filter(|_| (1..3).contains(&(line.len() - digits.len())))) {
        (Layout::Item, item)
    } else if let Some(title) =
        line.strip_prefix('#').and_then(|rest| rest.trim_start_matches('#').strip_prefix(' '))
    {
        (Layout::Heading, title)
    } else if line.starts_with(['|', '>']) {
        (Layout::Code, line)
    } else {
        (Layout::Prose, line)
    }
}

/// Whether a line was copied from a terminal: padded to its width, drawn, a stack frame or a diff.
fn is_pasted(line: &str) -> bool {
    let text = line.trim();
    let is_drawing = |c| matches!(c, '←'..='⇿' | '─'..='▟' | '➜' | '❯' | '\u{2800}'..='\u{28ff}');
    line.trim_end_matches('\n').ends_with("   ")
        || (text.starts_with("+ ") && line.ends_with("  \n"))
        || text.starts_with(is_drawing)
        || (text.starts_with("at ") && line.starts_with([' ', '\t']))
        || ["$ ", "{\"", "[{"].iter().any(|start| text.starts_with(start))
        || (text.starts_with("'/") && text.ends_with('\''))
        || text.strip_prefix('+').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

fn is_wrapped(line: &str, next: &str) -> bool {
    WRAPPED_BYTES.contains(&line.len())
        && line.trim_end().ends_with(|c: char| c.is_ascii_alphabetic() || c == ',')
        && next.trim_start().starts_with(|c: char| c.is_ascii_lowercase())
}

/// The length of the first sentence of `text`, which is not empty.
fn first_sentence(text: &str) -> usize {
    let window = head(text, LONGEST_CHARS * 3);
    let bytes = window.as_bytes();
    let mut skip_to = 0;
    for (at, &byte) in bytes.iter().enumerate() {
        if byte.is_ascii_uppercase() && at > 12 && at >= skip_to && starts_anew(window, at) {
            return at;
        }
        if !matches!(byte, b'.' | b'!' | b'?' | b'`' | b'"' | 0xe3 | 0xef) || at < skip_to {
            continue;
        }
        if at > LONGEST_CHARS && window[..at].is_ascii() {
            break;
        }
        let mut chars = window[at..].chars();
        let (mark, rest) = (chars.next(), chars.as_str());
        let closers = if matches!(mark, Some('`' | '"')) { "" } else { rest };
        let after = closers.trim_start_matches(['"', '\'', ')', '*', '”', '’', '」', '）', '！', '？', '。']);
        let ends = match mark {
            Some('。' | '！' | '？') => true,
            // A stop inside code or a quotation ends nothing, unless it is the last thing there.
            Some(quote @ ('`' | '"')) => {
                let opens = quote == '`' || at == 0 || bytes[at - 1] == b' ';
                if let Some(len) = head(rest, 120).find(quote).filter(|_| opens) {
                    skip_to = if quote == '`' { at + len + 2 } else { at + len };
                }
                false
            }
            Some('.' | '!' | '?') => {
                after.starts_with(|c: char| c.is_whitespace() || !c.is_ascii())
                    && !is_abbreviation(&window[..at])
            }
            _ => false,
        };
        if ends {
            return window.len() - after.len();
        }
    }
    let fitting = truncate(window, LONGEST_CHARS);
    if fitting.len() == text.len() || fitting.is_empty() {
        return window.len();
    }
    let clause =
        ["; ", "；", ", ", "，", " "].iter().filter_map(|mark| Some(fitting.rfind(mark)? + mark.len()));
    { clause }.find(|&end| end > fitting.len() / 2).unwrap_or(fitting.len())
}

/// Whether a capital at `at` starts a sentence although the one before it has no stop, as in chat.
fn starts_anew(text: &str, at: usize) -> bool {
    const OPENERS: &str = "the we we'll we're our do don't never always please use let's from keep make all every \
        only no when before remember note for my you decision";
    let (before, rest) = text.split_at(at);
    before
        .strip_suffix(' ')
        .is_some_and(|before| before.ends_with(|c: char| c.is_ascii_lowercase() || c == '`' || c == ')'))
        && head(rest, 16).split_once(' ').is_some_and(|(word, next)| {
            let word = word.trim_end_matches([',', ':']);
            listed(OPENERS, word)
                && !word.ends_with(char::is_uppercase)
                && next.starts_with(char::is_lowercase)
        })
}

fn is_abbreviation(before: &str) -> bool {
    let word = tail(before, 8).rsplit([' ', '(']).next().unwrap_or("");
    word.is_empty() || listed("e.g i.e vs cf approx incl mr mrs ms dr fig", word) && word != "ms"
}
