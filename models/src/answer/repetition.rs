//! Text that repeats itself, or its prompt.

use std::collections::HashMap;

use crate::call::ModelRequest;

/// Fewer repeated bytes are a rule in a table, or a short list.
const SHORTEST_LOOP: usize = 200;
/// A loop with a longer period has sentences, which are counted.
const LONGEST_PERIOD: usize = 200;
const TAIL: usize = 8_000;
const MANY_TIMES: usize = 4;

pub(super) fn loops(text: &str) -> bool {
    repeats_sentences(text) || repeats_bytes(text.as_bytes())
}

/// Half of the text is sentences that come many times, whatever number or bullet they have.
fn repeats_sentences(text: &str) -> bool {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for sentence in sentences(text) {
        *counts.entry(sentence).or_default() += 1;
    }
    let bytes_of = |least_count: usize| -> usize {
        let often = counts.iter().filter(|(_, count)| **count >= least_count);
        often.map(|(sentence, count)| sentence.len() * count).sum()
    };
    let repeated = bytes_of(MANY_TIMES);
    repeated >= SHORTEST_LOOP && repeated * 2 >= bytes_of(1)
}

/// Some stretch near the end, where a loop always reaches, is the same bytes again and again.
fn repeats_bytes(bytes: &[u8]) -> bool {
    let bytes = &bytes[bytes.len().saturating_sub(TAIL)..];
    (1..=LONGEST_PERIOD.min(bytes.len() / MANY_TIMES)).any(|period| {
        let mut run = 0;
        (period..bytes.len()).any(|at| {
            run = if bytes[at - period] == bytes[at] { run + 1 } else { 0 };
            // The rules of a table and the sides of a drawn box repeat too, but have no words, and end.
            let has_words =
                || String::from_utf8_lossy(&bytes[at + 1 - run..=at]).contains(char::is_alphanumeric);
            (run == SHORTEST_LOOP.max(period * MANY_TIMES) && has_words()) || run >= TAIL / 4
        })
    })
}

/// The answer gives the prompt back: its instructions, or the transcript in its frames, copied or carried on.
pub(super) fn echoes(text: &str, own_words: &str, request: &ModelRequest) -> bool {
    let instructions = request.system.to_lowercase();
    let (mut copied, mut all) = (0, 0);
    for sentence in sentences(text) {
        all += sentence.len();
        // Shorter ones are the headings and the fixed answers that were asked for.
        if sentence.split(' ').count() >= 6 && instructions.contains(&sentence.to_lowercase()) {
            copied += sentence.len();
        }
    }
    let frames = ["<sideband_transcript>", "<sideband_user>", "<sideband_assistant>"];
    copied * 2 > all || own_words.lines().any(|line| frames.iter().any(|frame| line.starts_with(frame)))
}

fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let sentences = text.split(['\n', '。']).flat_map(|line| line.split(". "));
    let bare = sentences.map(|sentence| sentence.trim_start_matches(|c: char| !c.is_alphabetic()));
    bare.map(|sentence| sentence.trim_end_matches(['.', ' '])).filter(|sentence| !sentence.is_empty())
}
