//! Private key blocks, also when their first or last lines are missing.

use std::ops::Range;

use super::value::is_random;
use crate::scan::{head, runs, tail};

const SHORTEST_LINE: usize = 16;
/// What may lie between two lines of a key: line numbers, quotes, or headers such as `Proc-Type`.
const LONGEST_GAP: usize = 96;
const LONGEST_KEY: usize = 16 * 1024;

pub(super) fn private_key(text: &str, cue: Range<usize>, found: &mut Vec<Range<usize>>) -> usize {
    let label = tail(&text[..cue.start], 32);
    let label_at = |word| label.rfind(word).map(|at| cue.start - label.len() + at);
    let key = match (label_at("-----BEGIN "), label_at("-----END ")) {
        (Some(start), end) if end < Some(start) => {
            body_after(&text[cue.end..]).map(|len| start..cue.end + len)
        }
        (_, Some(end)) => body_before(&text[..end]).map(|start| start..cue.end),
        _ => None,
    };
    let end = key.as_ref().map_or(cue.end, |key| key.end);
    found.extend(key);
    end
}

fn is_base64(b: u8) -> bool {
    b.is_ascii_alphanumeric() || matches!(b, b'+' | b'/' | b'=')
}

/// The length of the key's lines at the start of `text`, with the closing line if there is one.
fn body_after(text: &str) -> Option<usize> {
    let mut end = 0;
    for run in runs(text, is_base64) {
        let gap = &text[end..run.start];
        if gap.len() > LONGEST_GAP || gap.contains("-----") {
            break;
        }
        let line = &text[run.clone()];
        let rest = &text[run.end..];
        let alone = (gap.trim_end_matches([' ', '\t']).ends_with('\n') || gap.ends_with('\\'))
            && (rest.is_empty() || rest.starts_with(['\n', '\r', '\\', '"', '.', '…']));
        let after_prose = !gap.contains(':') && gap.split(' ').filter(|word| is_plain_word(word)).count() > 1;
        let long = line.len() >= SHORTEST_LINE && (alone || is_random(line));
        if !after_prose && (long || (alone && !is_plain_word(line)) || line.starts_with("MII")) {
            end = run.end;
        }
    }
    let rest = head(&text[end..], LONGEST_GAP);
    let closing = rest.find("-----END ").and_then(|at| Some(at + rest[at..].find("KEY")?)).and_then(|at| {
        let dashes = rest[at..].find("-----")?;
        Some(at + dashes + "-----".len())
    });
    (end > 0).then(|| end + closing.unwrap_or(0))
}

/// Where the key's lines at the end of `text` start.
fn body_before(text: &str) -> Option<usize> {
    let lines = tail(text, LONGEST_KEY).split_inclusive('\n').rev();
    let body = &text[text.len()
        - lines.take_while(|line| line.trim().bytes().all(is_base64)).map(str::len).sum::<usize>()..];
    is_random(body).then(|| text.len() - body.trim_start().len())
}

fn is_plain_word(word: &str) -> bool {
    word.len() > 1 && word.bytes().skip(1).all(|b| b.is_ascii_lowercase())
}
