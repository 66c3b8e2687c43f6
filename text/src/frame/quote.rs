//! Quotes foreign text behind a bar on every line, so that nothing in it can pass for what surrounds it.

use super::{truncate, units};

const BAR: &str = "| ";
const GAP: &str = "[… left out …]";
/// A longer line is wrapped, so that a cut between lines never loses much.
const LINE_CHARS: usize = 400;

/// All of `text`.
pub fn whole(text: &str) -> String {
    text.lines().map(|line| format!("{BAR}{line}")).collect::<Vec<_>>().join("\n")
}

/// As much of the end of `text` as fits in `room` UTF-16 units.
pub fn end(text: &str, room: usize) -> String {
    within(text, room, 0)
}

/// As much of the beginning and the end of `text` as fits in `room` UTF-16 units.
pub fn both_ends(text: &str, room: usize) -> String {
    within(text, room, room / 2)
}

fn within(text: &str, room: usize, start_room: usize) -> String {
    let all = whole(text.trim());
    if units(&all) <= room {
        return all;
    }
    let lines: Vec<String> =
        text.trim().lines().flat_map(wrapped).map(|line| format!("{BAR}{line}")).collect();
    let (start, used) = fitting(lines.iter(), start_room);
    let (end, _) = fitting(lines[start..].iter().rev(), room.saturating_sub(used + units(GAP)));
    [&lines[..start], &[GAP.into()], &lines[lines.len() - end..]].concat().join("\n")
}

/// How many of `lines` fit, and the room that they take.
fn fitting<'a>(lines: impl Iterator<Item = &'a String>, room: usize) -> (usize, usize) {
    let (mut count, mut used) = (0, 0);
    for cost in lines.map(|line| units(line) + 1) {
        if used + cost > room {
            break;
        }
        (count, used) = (count + 1, used + cost);
    }
    (count, used)
}

fn wrapped(mut line: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    loop {
        let mut piece = truncate(line, LINE_CHARS);
        if piece.len() < line.len() {
            piece = piece.rfind(' ').map_or(piece, |space| &piece[..=space]);
        }
        // One letter with hundreds of marks on it cannot be cut.
        if piece.is_empty() || piece.len() == line.len() {
            pieces.push(line);
            return pieces;
        }
        pieces.push(piece);
        line = &line[piece.len()..];
    }
}
