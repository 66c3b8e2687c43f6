//! Whether a capsule is in its target's own record. Every host's receipts are decided here, and only here.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// What one look at a conversation's record found. A host extracts this, and concludes nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Evidence {
    /// The jobs whose capsules are in the record, on disk, where every later request finds them.
    pub logged: Vec<String>,
    /// The jobs whose capsules the host has in hand, and may yet keep or drop.
    pub queued: Vec<String>,
    /// The host is in the middle of taking messages in.
    pub busy: bool,
    /// The record shows an end of the turn that made the claim, so a busy host is busy with a later one.
    pub attempt_ended: bool,
    /// Why the record, or a part of it, could not be read or has a shape that this version does not know.
    pub unreadable: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    /// It is not in the record, and no attempt so far will put it there.
    Absent,
    /// Nothing can be said, so it must not be offered again.
    Unknown,
    /// It may still be logged.
    Pending,
    Present,
}

/// Where the capsule of `job` stands, given a look by each process that could hold the conversation.
///
/// One that has it outweighs any that lack it, and it is absent only if every one of them says so.
pub fn presence(job: &str, looks: &[Evidence]) -> Presence {
    let has_it = |jobs: &[String]| jobs.iter().any(|other| other == job);
    let each = looks.iter().map(|evidence| {
        if has_it(&evidence.logged) {
            Presence::Present
        } else if has_it(&evidence.queued) || (evidence.busy && !evidence.attempt_ended) {
            Presence::Pending
        } else if evidence.unreadable.is_some() {
            Presence::Unknown
        } else {
            Presence::Absent
        }
    });
    each.max().unwrap_or(Presence::Unknown)
}
