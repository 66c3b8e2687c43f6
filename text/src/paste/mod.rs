//! Tells what a user typed from what they pasted.
//!
//! Most pastes carry no mark, so this goes by what encloses a text, what its lines look like, and what the
//! user says before or after it.

mod enclosure;
mod lead;
mod line;

use std::ops::Range;

use self::line::{Kind, Line};
use crate::{Message, Role};

/// Past this many pastes in one message, the rest count as one, so that marking them cannot inflate a prompt.
const MOST_PASTES: usize = 24;
const LONG_LOG_LINES: usize = 12;

/// `message` in consecutive stretches that lose nothing. A user's pastes have the role [`Role::Pasted`].
pub(crate) fn stretches(message: Message<'_>) -> Vec<(Role, Range<usize>)> {
    let text = message.text;
    if message.role != Role::User {
        return vec![(message.role, 0..text.len())];
    }
    let mut stretches = Vec::new();
    let mut end = 0;
    for paste in pastes(text) {
        if !text[end..paste.start].trim().is_empty() {
            stretches.push((Role::User, end..paste.start));
            end = paste.start;
        }
        let after = text.len() - text[paste.end..].trim_start().len();
        stretches.push((Role::Pasted, end..after));
        end = after;
    }
    if end < text.len() || stretches.is_empty() {
        stretches.push((Role::User, end..text.len()));
    }
    stretches
}

/// The pastes in `text`, in order, with typed words between any two.
fn pastes(text: &str) -> Vec<Range<usize>> {
    let enclosed = joined(enclosure::find(text), text);
    let mut lines: Vec<Line> = line::classify(text, &enclosed);
    let mut found = lead::introduced(text, &mut lines);
    found.extend(program_output(&lines));
    found.extend(enclosed);
    let mut pastes = joined(found, text);
    if pastes.len() > MOST_PASTES {
        pastes[MOST_PASTES - 1].end = pastes[pastes.len() - 1].end;
        pastes.truncate(MOST_PASTES);
    }
    pastes
}

/// Each run of logs or code, with the scraps right after it.
///
/// Programs print sentences too. So a run goes on to the next line of output unless words and a blank line lie
/// between them, and in a long log unless a whole paragraph of words does.
fn program_output(lines: &[Line]) -> Vec<Range<usize>> {
    let is_long = lines.iter().filter(|line| line.kind == Kind::Output).count() >= LONG_LOG_LINES;
    let is_blank = |line: &Line| line.kind == Kind::Blank;
    let is_words = |line: &Line| line.kind == Kind::Words;
    let is_interruption = |between: &[Line]| {
        if !is_long {
            return between.iter().any(is_blank) && between.iter().any(is_words);
        }
        // The first and the last belong to the paragraphs of the output itself.
        let mut paragraphs = between.split(is_blank);
        paragraphs.next();
        paragraphs.next_back();
        paragraphs.any(|paragraph| !paragraph.is_empty() && paragraph.iter().all(is_words))
    };
    let mut runs = Vec::new();
    let mut last_output = None;
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| line.kind == Kind::Output) {
        let first = last_output.filter(|&last| !is_interruption(&lines[last + 1..index])).unwrap_or(index);
        let scraps = lines[index + 1..].iter().take_while(|next| next.kind == Kind::Scrap);
        runs.push(lines[first].range.start..scraps.last().unwrap_or(line).range.end);
        last_output = Some(index);
    }
    runs
}

/// `ranges` in order, with those that overlap or have only space between them made one.
fn joined(mut ranges: Vec<Range<usize>>, text: &str) -> Vec<Range<usize>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, last| {
        let touches = next.start <= last.end || text[last.end..next.start].trim().is_empty();
        if touches {
            last.end = last.end.max(next.end);
        }
        touches
    });
    ranges
}
