//! Finds the capsules that prompt hooks have put into a conversation. It concludes nothing from them.

use chrono::{DateTime, Utc};

use crate::{
    entry::{Entry, Host},
    error::Result,
    marks::Kind,
};

/// How far back to look.
#[derive(Clone, Copy, Debug)]
pub enum Since {
    /// What [`crate::Transcript::end`] once gave.
    Position(u64),
    Time(DateTime<Utc>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sighting {
    pub job: String,
    pub standing: Standing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// No answer follows it, so Claude Code may yet drop it with its prompt.
    Unanswered,
    /// Every later request has it.
    Kept,
    /// The model had it, and now has a summary in its place.
    Compacted,
    /// It is in a kind of record that is not known to hold a hook's output.
    Misplaced,
}

/// `entries` are the marks of the live branch, newest first.
pub(crate) fn collect(
    host: Host,
    entries: impl Iterator<Item = Result<Entry>>,
    since: Since,
) -> Result<Vec<Sighting>> {
    // Codex keeps whatever it has recorded.
    let mut standing = if host == Host::Codex { Standing::Kept } else { Standing::Unanswered };
    let mut sightings = Vec::new();
    for entry in entries {
        let Entry::Mark(mark) = entry? else { continue };
        let is_too_old = match since {
            Since::Position(position) => mark.position < position,
            Since::Time(time) => DateTime::parse_from_rfc3339(&mark.time).is_ok_and(|at| at < time),
        };
        if is_too_old {
            break;
        }
        match mark.kind {
            Kind::Context(jobs) => sightings.extend(jobs.into_iter().map(|job| Sighting { job, standing })),
            Kind::Other(jobs) => {
                sightings.extend(jobs.into_iter().map(|job| Sighting { job, standing: Standing::Misplaced }));
            }
            Kind::Answer if standing == Standing::Unanswered => standing = Standing::Kept,
            Kind::Answer => {}
            Kind::Compaction => standing = Standing::Compacted,
        }
    }
    Ok(sightings)
}
