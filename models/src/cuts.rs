//! Where a long transcript is cut into parts.
//!
//! A part's answer is reused only if the same part comes again. Cuts counted from the start would all move
//! when a scope slides on by a few messages, so the text on either side of a boundary decides.

use sha2::{Digest, Sha256};

/// The end of each part, as a count of `entries`. A part has at most `limit` characters, or one entry.
///
/// Every entry starts as a part. The boundaries are then visited in the order of their hashes, and each is
/// removed if the parts on its two sides fit together. Parts come out about two thirds full.
pub fn by_content(entries: &[String], limit: usize) -> Vec<usize> {
    let mut chars_before = vec![0];
    for entry in entries {
        chars_before.push(chars_before[chars_before.len() - 1] + entry.chars().count());
    }
    if chars_before[entries.len()] <= limit {
        return Vec::from_iter((!entries.is_empty()).then_some(entries.len()));
    }
    let hashes: Vec<_> = entries.iter().map(Sha256::digest).collect();
    let mut boundaries: Vec<usize> = (1..entries.len()).collect();
    // Both neighbours count, since a message such as "continue" comes again and again.
    boundaries.sort_by_cached_key(|&at| {
        <[u8; 32]>::from(Sha256::new_with_prefix(hashes[at - 1]).chain_update(hashes[at]).finalize())
    });

    // For each boundary that stands, the one before it and the one after it.
    let mut previous: Vec<usize> = (0..=entries.len()).map(|at| at.saturating_sub(1)).collect();
    let mut next: Vec<usize> = (1..=entries.len()).collect();
    let mut ends = vec![entries.len()];
    for at in boundaries {
        let (start, end) = (previous[at], next[at]);
        if chars_before[end] - chars_before[start] <= limit {
            (next[start], previous[end]) = (end, start);
        } else {
            ends.push(at);
        }
    }
    ends.sort_unstable();
    ends
}

/// The size of parts, which shrinks each time that the model finds one too long.
///
/// The steps depend on the setting alone, so a later job arrives at the same parts and reuses their answers.
#[derive(Clone, Copy, Debug)]
pub struct PartLimit {
    chars: usize,
    steps: u32,
}

impl PartLimit {
    /// The size of a trial part. No chat model finds it too long, and nothing smaller is cut again.
    pub const SMALL: usize = 2_000;

    pub fn new(max_input_chars: usize) -> Self {
        Self { chars: max_input_chars, steps: 0 }
    }

    pub fn chars(self) -> usize {
        self.chars
    }

    /// Goes well below `refused` characters; `false` if that is too small to be the cause.
    pub fn shrink_below(&mut self, refused: usize) -> bool {
        if refused <= Self::SMALL {
            return false;
        }
        // Halves first, then quarters: a server that calls everything too long costs five calls.
        let divisor = if self.steps < 2 { 2 } else { 4 };
        self.steps += 1;
        self.chars /= divisor;
        while self.chars > refused * 3 / 4 {
            self.chars /= 2;
        }
        true
    }
}
