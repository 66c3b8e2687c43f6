//! The built-in summarizer. It quotes whole passages, and says nothing of its own about them.

mod choice;
mod claims;
mod names;
mod page;

use self::choice::Choice;
use self::page::Page;
use crate::frame::units;
use crate::{Message, passage, search};

/// A passage that scores under this share of the best one has only a common word of the focus.
const LEAST_SHARE: f32 = 0.25;
/// The share of the room that the list of names can take.
const NAMES_SHARE: f32 = 0.12;

/// Quotations from `source` in at most `room` UTF-16 units, or `None` if `focus` matches nothing.
pub fn summarize(source: &[Message], focus: Option<&str>, room: usize) -> Option<String> {
    let passages = passage::split(source, passage::MAX_BYTES.min(room / 4));
    let page = Page::new(source, &passages, room);
    let mut choice = Choice::new(&passages, room.saturating_sub(page.fixed_units()));
    if let Some(focus) = focus {
        let hits = search::rank(passages.iter().map(|passage| passage.text), focus);
        let least = hits.first()?.score * LEAST_SHARE;
        choice.take_any(hits.iter().filter(|hit| hit.score >= least).map(|hit| hit.index), 1.0);
        return Some(page.within(choice.taken(), room));
    }
    if let Some(whole) = page.whole(room) {
        return Some(whole);
    }
    let names = names::most_discussed(&passages);
    let wanted: usize = names.iter().map(|name| name.len() + 2).sum();
    let names_room = (wanted + units(page.names_heading())).min((room as f32 * NAMES_SHARE) as usize);
    choice.reserve(names_room);
    claims::take_in_order(&mut choice, &passages);
    let quotations = page.within(choice.taken(), room - names_room);
    let list_room = (room - units(&quotations)).min(names_room);
    let list = names::list(page.names_heading(), &names, &quotations, list_room);
    Some(quotations + &list)
}
