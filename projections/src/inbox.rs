//! Sideband's own inboxes: the capsules that wait for each target.

use std::{
    collections::BTreeSet,
    ops::ControlFlow::{self, Break, Continue},
};

use rusqlite::OptionalExtension;
use sideband_events::{Address, Connection, HostKind, Job, Result};

use crate::{
    jobs::{Phase, select, visit},
    viewer::Participant,
};

/// What a conversation's inbox asks of its host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flags {
    /// A capsule waits, or is claimed and could come back.
    pub has_mail: bool,
    pub wants_wake: bool,
}

pub fn flags(db: &Connection, target: &Address) -> Result<Flags> {
    let target = target.to_string();
    let mut query = db.prepare_cached("SELECT 1 FROM jobs WHERE phase = ? AND target = ?")?;
    let mut any = |phase: Phase| query.exists([phase.name(), &target]);
    let wants_wake = any(Phase::Waking)?;
    let has_mail = wants_wake || any(Phase::Waiting)? || any(Phase::Claimed)?;
    Ok(Flags { has_mail, wants_wake })
}

/// Every target with a capsule in its inbox. It costs one index step per target, however many capsules wait.
pub fn targets(db: &Connection) -> Result<Vec<Address>> {
    let mut next =
        db.prepare_cached("SELECT target FROM jobs WHERE phase = ? AND target > ? ORDER BY target LIMIT 1")?;
    let mut targets = Vec::new();
    for phase in [Phase::Waiting, Phase::Waking, Phase::Claimed] {
        let mut last = String::new();
        while let Some(target) =
            next.query_row([phase.name(), &last], |row| row.get::<_, String>(0)).optional()?
        {
            targets.extend(target.parse::<Address>());
            last = target;
        }
    }
    targets.sort();
    targets.dedup();
    Ok(targets)
}

/// Shows `each` the capsules that wait for `reader`, oldest first, until it breaks.
pub fn waiting(
    db: &Connection,
    reader: &Participant,
    mut each: impl FnMut(Job) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let (own, shared) = (reader.conversation.as_ref(), reader.agent.as_ref());
    visit(
        db,
        "SELECT job, first_seq FROM jobs WHERE phase = ?3 AND target = ?1
         UNION ALL SELECT job, first_seq FROM jobs WHERE phase = ?4 AND target = ?1
         UNION ALL SELECT job, first_seq FROM jobs WHERE phase = ?3 AND target = ?2 ORDER BY 2",
        (
            own.map(Address::to_string),
            shared.map(Address::to_string),
            Phase::Waiting.name(),
            Phase::Waking.name(),
        ),
        |job| if reader.is_target_of(&job) { each(job) } else { Ok(Continue(())) },
    )
}

/// The first `limit` of the capsules that wait for `reader`.
pub fn oldest(db: &Connection, reader: &Participant, limit: usize) -> Result<Vec<Job>> {
    let mut jobs = Vec::new();
    waiting(db, reader, |job| {
        jobs.push(job);
        Ok(if jobs.len() < limit { Continue(()) } else { Break(()) })
    })?;
    Ok(jobs)
}

/// Every capsule in the inbox of `target`, claimed or not.
pub fn all(db: &Connection, target: &Address) -> Result<Vec<Job>> {
    let sql = "SELECT job FROM jobs WHERE phase IN (?, ?, ?) AND phase IS NOT NULL AND target = ?";
    select(db, sql, [Phase::Waiting.name(), Phase::Waking.name(), Phase::Claimed.name(), &target.to_string()])
}

/// The capsules that are being taken in, by any reader, oldest first. They are few: a claim lasts for a moment.
pub fn claimed(db: &Connection) -> Result<Vec<Job>> {
    let sql = "SELECT job FROM jobs INDEXED BY jobs_by_phase WHERE phase = ? ORDER BY first_seq";
    select(db, sql, [Phase::Claimed.name()])
}

/// The conversations of Claude Code and Codex whose transcripts are yet to show what became of a claim.
pub fn awaited_transcripts(db: &Connection) -> Result<BTreeSet<Address>> {
    let readers = claimed(db)?.into_iter().map(|job| job.reader().clone());
    Ok(readers.filter(|reader| reader.host().is_some_and(|host| host != HostKind::Dsh)).collect())
}
