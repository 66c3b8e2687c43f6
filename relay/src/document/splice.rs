//! What the two formats share: replacing ranges of a text, and writing a value on one line.

use std::ops::Range;

use serde_json::Value;

/// A range of the text, and what takes its place. New text ends its lines with `\n`.
pub(super) type Splice = (Range<usize>, String);

/// The line end that `text` starts out with.
pub(super) fn newline(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" }
}

/// Applies `splices`. Those at one position keep their order.
pub(super) fn splice(text: &str, mut splices: Vec<Splice>) -> String {
    splices.sort_by_key(|(range, _)| range.start);
    let newline = newline(text);
    let (mut spliced, mut done) = (String::with_capacity(text.len()), 0);
    for (range, new) in splices {
        spliced.extend([&text[done..range.start.max(done)], &new.replace('\n', newline)]);
        done = range.end;
    }
    spliced + &text[done..]
}

/// Replaces the value at `old`, whose elements are at `items` if it is a list.
///
/// A list whose length stays the same keeps its layout and comments.
pub(super) fn replace(old: Range<usize>, items: Option<Vec<Range<usize>>>, new: &Value) -> Vec<Splice> {
    match (items, new.as_array()) {
        (Some(items), Some(new)) if items.len() == new.len() => {
            items.into_iter().zip(new.iter().map(print)).collect()
        }
        _ => vec![(old, print(new))],
    }
}

/// A string, a number or a list of them. With DEL escaped, their JSON is TOML too.
pub(super) fn print(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(print).collect::<Vec<_>>().join(", ")),
        scalar => scalar.to_string().replace('\u{7f}', "\\u007f"),
    }
}

pub(super) fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}

/// The indentation of the line that holds position `at`.
pub(super) fn indentation(text: &str, at: usize) -> &str {
    let line = &text[line_start(text, at)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
