//! The files and names that a conversation is most about.

use rustc_hash::FxHashMap;

use crate::Role;
use crate::frame::units;
use crate::literal::{Kind, has_extension, literals};
use crate::passage::Passage;

/// A mention counts half as much when this many bytes of conversation follow it, and a third after twice that.
const HALF_WEIGHT_BYTES: f32 = 4_000.0;
/// A paste names many things that nobody discusses.
const PASTED_WEIGHT: f32 = 0.2;
/// More than any list can hold.
const MOST_NAMES: usize = 400;

/// File names and identifiers, by the passages that mention them, of which later ones count for more.
pub(super) fn most_discussed<'a>(passages: &[Passage<'a>]) -> Vec<&'a str> {
    // Each name's weight, and the last passage that added to it.
    let mut weights: FxHashMap<&str, (f32, usize)> = FxHashMap::default();
    let mut later_bytes = 0;
    for (index, passage) in passages.iter().enumerate().rev() {
        let voice = if passage.role == Role::Pasted { PASTED_WEIGHT } else { 1.0 };
        let weight = voice / (1.0 + later_bytes as f32 / HALF_WEIGHT_BYTES);
        for name in literals(passage.text).filter_map(|(at, kind)| name(&passage.text[at], kind)) {
            let (total, last) = weights.entry(name).or_insert((0.0, usize::MAX));
            if *last != index {
                (*total, *last) = (*total + weight, index);
            }
        }
        later_bytes += passage.text.len();
    }
    let mut names: Vec<(&str, f32)> = weights.into_iter().map(|(name, (weight, _))| (name, weight)).collect();
    names.sort_unstable_by(|one, other| other.1.total_cmp(&one.1).then(one.0.cmp(other.0)));
    names.into_iter().take(MOST_NAMES).map(|(name, _)| name).collect()
}

/// The name in a literal, without a line number. Hashes, versions and addresses are none.
fn name(literal: &str, kind: Kind) -> Option<&str> {
    let name = match kind {
        Kind::Path if has_extension(literal) => literal.trim_end_matches(|c: char| !c.is_ascii_alphabetic()),
        Kind::Path => literal,
        Kind::Identifier => literal.trim_start_matches(['$', '#', '%', '~']),
        Kind::Url | Kind::Number => return None,
    };
    let digits = name.bytes().filter(u8::is_ascii_digit).count();
    ((4..=72).contains(&name.len()) && digits * 5 <= name.len() && !name.contains(',')).then_some(name)
}

/// `heading` and as many of `names` as fit in `room`, other than those that `quotations` mention.
pub(super) fn list(heading: &str, names: &[&str], quotations: &str, room: usize) -> String {
    let mut listed: Vec<&str> = Vec::new();
    let mut used = units(heading);
    for name in names {
        if quotations.contains(name) || listed.iter().any(|other| other.contains(name)) {
            continue;
        }
        // A path takes the place of the bare file name.
        let shorter = listed.iter().position(|other| name.contains(other));
        let cost = shorter.map_or(name.len() + 2, |shorter| name.len() - listed[shorter].len());
        if used + cost <= room {
            used += cost;
            match shorter {
                Some(shorter) => listed[shorter] = name,
                None => listed.push(name),
            }
        }
    }
    if listed.is_empty() { String::new() } else { format!("{heading}{}", listed.join(", ")) }
}
