//! Finds the text that a user, or their agent's interface, set apart as someone else's.

use std::ops::Range;

use crate::code;
use crate::scan::{lines, listed};

/// Tags in which users and their commands put their own words.
const OWN_TAGS: &str = "command-args command-name command-message task goal rules instructions constraints \
    requirements important user_query";
/// Each search for a closing mark can read the rest of the message, so failed ones are counted.
const MOST_UNCLOSED: usize = 16;

/// Fenced blocks, `>` quotations, lines in quotation marks, and elements such as `<pasted_content>`.
pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = code::fenced_blocks(text);
    found.extend(wrapped_pastes(text));
    let (mut end, mut unclosed) = (0, 0);
    for range in lines(text) {
        if range.start < end {
            continue;
        }
        let line = text[range.clone()].trim_start();
        let start = range.end - line.len();
        if line.starts_with('>') {
            found.push(range);
        } else if let Some((opening, closing)) = marks(line).filter(|_| unclosed < MOST_UNCLOSED) {
            let Some(length) = text[start + opening..].find(&closing) else {
                unclosed += 1;
                continue;
            };
            end = start + opening + length + closing.len();
            // `"Save" must stay disabled` only starts with a quotation.
            if end >= range.start + text[range.clone()].trim_end().len() || line.starts_with('<') {
                found.push(start..end);
            }
        }
    }
    found
}

/// Claude Code's wrapper, wherever it starts. The paste can hold the closing tag too, so the last one counts.
fn wrapped_pastes(text: &str) -> Vec<Range<usize>> {
    let starts: Vec<usize> = text.match_indices("<pasted_content").map(|(start, _)| start).collect();
    let wrapped = |(nth, &start): (usize, &usize)| {
        let rest = &text[start..starts.get(nth + 1).copied().unwrap_or(text.len())];
        let closing = rest.rfind("</pasted_content").and_then(|at| Some(at + rest[at..].find('>')? + 1));
        start..start + closing.unwrap_or(rest.len())
    };
    starts.iter().enumerate().filter(|(_, start)| !text[..**start].ends_with('`')).map(wrapped).collect()
}

/// The length of the mark that `line` opens with, and the mark that closes it.
fn marks(line: &str) -> Option<(usize, String)> {
    if let Some(tag) = line.strip_prefix('<') {
        let name = tag.split(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c)).next()?;
        return (!name.is_empty() && !listed(OWN_TAGS, name)).then(|| (1, format!("</{name}>")));
    }
    [("\"\"\"", "\"\"\""), ("'''", "'''"), ("\"", "\""), ("“", "”"), ("「", "」"), ("«", "»")]
        .into_iter()
        .find(|(opening, _)| line.starts_with(opening))
        .map(|(opening, closing)| (opening.len(), closing.to_owned()))
}
