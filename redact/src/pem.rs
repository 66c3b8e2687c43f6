//! Private key blocks, also when their first or last lines are missing.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use crate::looks::is_random;
use crate::scan::{BLANKS, BREAKS, head, offset, runs, searcher, tail};

const SHORTEST_LINE: usize = 16;
/// What may lie between two lines of a key: line numbers, quotes, or headers such as `Proc-Type`.
const LONGEST_GAP: usize = 96;

/// The ends of a key's first and last lines, then "PRIVATE KEY" in base64, at each of its three alignments.
static CUES: LazyLock<AhoCorasick> = LazyLock::new(|| {
    searcher([
        "private key-----",
        "private key block-----",
        "UFJJVkFURSBLRV",
        "BSSVZBVEUgS0VZ",
        "QUklWQVRFIEtFW",
    ])
});

pub(crate) fn find<'a>(text: &'a str, found: &mut Vec<&'a str>) {
    let mut read_until = 0;
    for cue in CUES.find_iter(text) {
        if cue.start() < read_until {
            continue;
        }
        let (before, after) = (&text[..cue.start()], &text[cue.end()..]);
        let label = tail(before, 32);
        let label_at = |word| label.rfind(word).map(|at| offset(text, label) + at);
        let key = match (label_at("-----BEGIN "), label_at("-----END ")) {
            _ if !text[cue.range()].ends_with('-') => {
                Some(encoded_start(before)..cue.end() + encoded_len(after))
            }
            (Some(start), end) if end < Some(start) => body_after(after).map(|len| start..cue.end() + len),
            (_, Some(end)) => body_before(&text[..end]).map(|start| start..cue.end()),
            _ => None,
        };
        if let Some(key) = key {
            read_until = key.end;
            found.push(&text[key]);
        }
    }
}

/// Where the base64 at the end of `text` starts.
fn encoded_start(text: &str) -> usize {
    text.bytes().rposition(|b| !is_base64(b) || b == b'=').map_or(0, |at| text.ceil_char_boundary(at + 1))
}

/// The length of the base64 at the start of `text`, which may be wrapped.
fn encoded_len(text: &str) -> usize {
    let mut end = text.bytes().take_while(|&b| is_base64(b)).count();
    loop {
        let next = text[end..].trim_start();
        let len = next.bytes().take_while(|&b| is_base64(b)).count();
        let fills_line = next[len..].is_empty() || next[len..].starts_with(BREAKS);
        if !fills_line
            || !(next[..len].ends_with('=') || is_random(&next[..len]))
            || text[..end].ends_with('=')
        {
            return end;
        }
        end = offset(text, next) + len;
    }
}

fn is_base64(b: u8) -> bool {
    b.is_ascii_alphanumeric() || matches!(b, b'+' | b'/' | b'=')
}

/// The length of the key's lines at the start of `text`, with the closing line if there is one.
fn body_after(text: &str) -> Option<usize> {
    let mut end = 0;
    for line in runs(text, is_base64) {
        let gap = &text[end..offset(text, line)];
        if gap.len() > LONGEST_GAP || gap.contains("-----") {
            break;
        }
        let rest = &text[offset(text, line) + line.len()..];
        let alone = gap.trim_end_matches(BLANKS).ends_with(BREAKS)
            && (rest.is_empty() || rest.starts_with(BREAKS) || rest.starts_with(['\t', '\\', '"', '.', '…']));
        let after_prose = !gap.contains(':') && gap.split(' ').filter(|word| is_plain_word(word)).count() > 1;
        let long = line.len() >= SHORTEST_LINE && (alone || is_random(line));
        if !after_prose && (long || (alone && !is_plain_word(line)) || line.starts_with("MII")) {
            end = offset(text, rest);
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
    let before =
        text.trim_end_matches(|c: char| c.is_ascii_whitespace() || u8::try_from(c).is_ok_and(is_base64));
    let lines = text[before.len()..].rsplit(BREAKS).map(str::trim).filter(|line| !line.is_empty());
    let first = lines.take_while(|line| !line.contains(' ')).filter(|line| is_random(line)).last()?;
    Some(offset(text, first))
}

fn is_plain_word(word: &str) -> bool {
    word.len() > 1 && word.bytes().skip(1).all(|b| b.is_ascii_lowercase())
}
