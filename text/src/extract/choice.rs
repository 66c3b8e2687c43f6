//! Keeps count of the passages that are taken, and of the room that they leave.

use rustc_hash::FxHashSet;

use crate::frame::units;
use crate::passage::Passage;

/// About what a message's label and the note on the gap before it take, and what a gap inside a message does.
const MESSAGE_UNITS: usize = 30;
const GAP_UNITS: usize = 6;
/// A repeat that is shorter than this, such as "yes", can mean something new.
const SHORTEST_REPEAT: usize = 40;

pub(super) struct Choice<'a> {
    passages: &'a [Passage<'a>],
    room: usize,
    left: usize,
    /// Indexes of passages, in the order of their claim on the room.
    taken: Vec<usize>,
    is_taken: Vec<bool>,
    positions: FxHashSet<usize>,
    texts: FxHashSet<&'a str>,
}

impl<'a> Choice<'a> {
    pub fn new(passages: &'a [Passage<'a>], room: usize) -> Self {
        let is_taken = vec![false; passages.len()];
        let (positions, texts) = Default::default();
        Self { passages, room, left: room, taken: Vec::new(), is_taken, positions, texts }
    }

    pub fn taken(&self) -> &[usize] {
        &self.taken
    }

    pub fn reserve(&mut self, units: usize) {
        self.left = self.left.saturating_sub(units);
    }

    /// Takes `wanted` in order, within `share` of the room, and stops at the first that does not fit.
    /// Says whether all did.
    pub fn take_run(&mut self, wanted: impl IntoIterator<Item = usize>, share: f32) -> bool {
        let floor = self.floor(share);
        wanted.into_iter().all(|index| self.take(index, floor))
    }

    /// Takes each of `wanted` that fits within `share` of the room, and repeats nothing.
    pub fn take_any(&mut self, wanted: impl IntoIterator<Item = usize>, share: f32) {
        let floor = self.floor(share);
        for index in wanted {
            let text = self.passages[index].text;
            if self.left > floor + GAP_UNITS && (text.len() < SHORTEST_REPEAT || !self.texts.contains(text)) {
                self.take(index, floor);
            }
        }
    }

    /// What must be left after a claim on `share` of the room.
    fn floor(&self, share: f32) -> usize {
        self.left.saturating_sub((self.room as f32 * share) as usize)
    }

    fn take(&mut self, index: usize, floor: usize) -> bool {
        if self.is_taken[index] {
            return true;
        }
        let passage = &self.passages[index];
        let has_neighbour =
            [index.wrapping_sub(1), index + 1].iter().any(|&other| self.is_taken.get(other) == Some(&true));
        let frame = match (self.positions.contains(&passage.position), has_neighbour) {
            (true, true) => 2,
            (true, false) => GAP_UNITS,
            (false, true) => MESSAGE_UNITS / 2,
            (false, false) => MESSAGE_UNITS,
        };
        let cost = units(passage.text) + frame;
        if self.left < floor + cost {
            return false;
        }
        self.left -= cost;
        self.taken.push(index);
        self.is_taken[index] = true;
        self.positions.insert(passage.position);
        self.texts.insert(passage.text);
        true
    }
}
