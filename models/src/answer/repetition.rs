//! Text that repeats itself, or its prompt.

use std::collections::HashMap;

use crate::call::ModelRequest;

/// Fewer repeated bytes are a rule in a table, or a short list.
const SHORTEST_LOOP: usize = 200;
/// A loop with a longer period has sentences, which are counted.
const LONGEST_PERIOD: usize = 120;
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

/// Some stretch is the same few bytes again and again, with something other than a table's rule among them.
fn repeats_bytes(bytes: &[u8]) -> bool {
    (1..=LONGEST_PERIOD.min(bytes.len())).any(|period| {
        let mut run = 0;
        bytes.iter().zip(&bytes[period..]).any(|(earlier, byte)| {
            run = if earlier == byte { run + 1 } else { 0 };
            run >= SHORTEST_LOOP.max(period * MANY_TIMES) && !b" -|=:".contains(byte)
        })
    })
}

/// The answer gives the prompt back: its instructions, or the transcript in its frames.
pub(super) fn echoes(text: &str, request: &ModelRequest) -> bool {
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
    copied * 2 > all || frames.iter().any(|frame| text.starts_with(frame))
}

fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let sentences = text.split(['\n', '。']).flat_map(|line| line.split(". "));
    let bare = sentences.map(|sentence| sentence.trim_start_matches(|c: char| !c.is_alphabetic()));
    bare.map(|sentence| sentence.trim_end_matches(['.', ' '])).filter(|sentence| !sentence.is_empty())
}
