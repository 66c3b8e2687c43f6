//! From an id, a part of one or a title to exactly one conversation. A wrong one is a leak, so nothing is guessed.

use sideband_events::Address;
use sideband_projections::{Candidates, Party, Refusal};

use crate::directory::{Listed, Objection};

const MIN_PREFIX: usize = 6;

/// Titles compare without regard to letter case or to the spacing between words.
fn folded(title: &str) -> String {
    title.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

fn bare(id: &str) -> String {
    let id = id.to_lowercase();
    id.strip_prefix("session-").unwrap_or(&id).into()
}

/// The one of `listed` that `name` names, if `source` can send to it.
pub(super) fn find(
    listed: &[Listed],
    source: &Address,
    name: &str,
    by_title: bool,
) -> Result<Party, Box<Refusal>> {
    let (prefix, title) = (bare(name), folded(name));
    let is_open = |one: &&Listed| one.objection(Some(source)).is_none();
    let has_title = |one: &&Listed| one.info.title.as_deref().is_some_and(|own| folded(own) == title);
    let has_prefix = |one: &&Listed| bare(&one.info.id).starts_with(&prefix);

    let mut found: Vec<_> = listed.iter().filter(|one| bare(&one.info.id) == prefix).collect();
    if found.is_empty() {
        // A title names what the user can send to. An archived conversation or the source may share it.
        let titled = listed.iter().filter(|one| by_title && has_title(one));
        let any_open = titled.clone().any(|one| is_open(&one));
        found.extend(titled.filter(|one| !any_open || is_open(one)));
        if prefix.chars().count() >= MIN_PREFIX {
            found.extend(listed.iter().filter(has_prefix).filter(|one| !(by_title && has_title(one))));
        }
    }

    let likeliest = || -> Candidates {
        let has_words =
            |one: &Listed| one.info.title.as_deref().is_some_and(|own| folded(own).contains(&title));
        let mut open: Vec<_> = listed.iter().filter(is_open).collect();
        open.sort_by_cached_key(|one| !(has_prefix(one) || has_words(one)));
        open.into_iter().map(Listed::party).collect()
    };
    let typed = name.into();
    Err(Box::new(match found[..] {
        [one] => {
            let target = one.party();
            match one.objection(Some(source)) {
                None => return Ok(target),
                Some(Objection::IsSource) => Refusal::TargetIsSender { target, candidates: likeliest() },
                Some(Objection::IsSubagent) => Refusal::TargetIsSubagent { target, candidates: likeliest() },
                Some(Objection::IsArchived) => Refusal::TargetIsArchived { target, candidates: likeliest() },
            }
        }
        [_, _, ..] => {
            let candidates = found.iter().map(|one| one.party()).collect();
            Refusal::AmbiguousTarget { typed, count: found.len(), candidates }
        }
        [] if listed.iter().any(|one| has_title(&one)) => {
            Refusal::UnquotedTitle { typed, candidates: likeliest() }
        }
        [] if !prefix.is_empty() && listed.iter().any(|one| has_prefix(&one)) => {
            Refusal::PrefixTooShort { typed, min: MIN_PREFIX, candidates: likeliest() }
        }
        [] if by_title => Refusal::UnknownTitle { typed, candidates: likeliest() },
        [] => Refusal::UnknownId { typed, candidates: likeliest() },
    }))
}
