//! From an id, a part of one or a title to exactly one conversation. A wrong one is a leak, so nothing is guessed.

use sideband_events::{Address, HostKind};
use sideband_projections::{Candidates, Refusal};

use crate::directory::{Listed, Objection};

const MIN_PART: usize = 6;
/// Names the conversation that was last active in the project.
pub(super) const LATEST: &str = "latest";

/// Titles compare without regard to letter case or to the spacing between words.
fn folded(title: &str) -> String {
    title.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

fn bare(id: &str) -> String {
    let id = id.to_lowercase();
    id.strip_prefix("session-").unwrap_or(&id).into()
}

/// What is looked for among the conversations of one host.
pub(super) struct Search<'a> {
    pub host: HostKind,
    pub listed: &'a [Listed],
    /// The conversation at the other end, which a title does not name.
    pub other_end: Option<&'a Address>,
}

impl<'a> Search<'a> {
    /// The one conversation that `name` names, if it takes handoffs.
    pub fn target(&self, name: &str) -> Result<&'a Listed, Box<Refusal>> {
        let one = match self.find(name) {
            Err(_) if folded(name) == LATEST => {
                return Err(Refusal::LatestIsNoTarget { candidates: self.likeliest(name) }.into());
            }
            found => found?,
        };
        let Some(objection) = one.objection(self.other_end) else { return Ok(one) };
        let (target, candidates) = (one.party(), self.likeliest(name));
        Err(Box::new(match objection {
            Objection::Source => Refusal::TargetIsSender { target, candidates },
            Objection::Subagent => Refusal::TargetIsSubagent { target, candidates },
            Objection::Archived => Refusal::TargetIsArchived { target, candidates },
        }))
    }

    /// The one conversation that `name` names.
    pub fn find(&self, name: &str) -> Result<&'a Listed, Box<Refusal>> {
        let (part, title) = (bare(name), folded(name));
        let has_title = |one: &&Listed| one.info.title.as_deref().is_some_and(|own| folded(own) == title);
        let has_part = |one: &&Listed| has_part_of_id(one, &part);

        let mut found: Vec<_> = self.listed.iter().filter(|one| bare(&one.info.id) == part).collect();
        if found.is_empty() {
            // A title names what the user can send to. An archived conversation or the source may share it.
            let titled = self.listed.iter().filter(has_title);
            let any_open = titled.clone().any(|one| self.is_open(one));
            found.extend(titled.filter(|one| !any_open || self.is_open(one)));
            if part.chars().count() >= MIN_PART {
                found.extend(self.listed.iter().filter(has_part).filter(|one| !has_title(one)));
            }
        }
        let typed = name.into();
        Err(Box::new(match found[..] {
            [one] => return Ok(one),
            [_, _, ..] => {
                let candidates = found.iter().map(|one| one.candidate()).collect();
                Refusal::AmbiguousTarget { typed, count: found.len(), candidates }
            }
            [] if self.listed.iter().any(|one| has_part(&one)) => {
                Refusal::PrefixTooShort { typed, min: MIN_PART, candidates: self.likeliest(name) }
            }
            [] if self.host == HostKind::Dsh => {
                Refusal::UnknownSession { typed, candidates: self.likeliest(name) }
            }
            [] => Refusal::UnknownConversation { typed, host: self.host, candidates: self.likeliest(name) },
        }))
    }

    fn is_open(&self, one: &Listed) -> bool {
        one.objection(self.other_end).is_none()
    }

    /// The asker's host may keep a refusal, so it tells how a conversation begins only within the project.
    fn likeliest(&self, name: &str) -> Candidates {
        let (part, title) = (bare(name), folded(name));
        let has_words =
            |one: &Listed| one.info.title.as_deref().is_some_and(|own| folded(own).contains(&title));
        let mut open: Vec<_> = self.listed.iter().filter(|one| self.is_open(one)).collect();
        open.sort_by_cached_key(|one| !(has_part_of_id(one, &part) || has_words(one)));
        let describe = |one: &Listed| {
            let mut candidate = one.candidate();
            candidate.first_prompt.take_if(|_| !one.is_near);
            candidate
        };
        open.into_iter().map(describe).collect()
    }
}

/// Its end counts too, since Codex's ids begin with the time.
fn has_part_of_id(one: &Listed, part: &str) -> bool {
    let id = bare(&one.info.id);
    !part.is_empty() && (id.starts_with(part) || id.ends_with(part))
}
