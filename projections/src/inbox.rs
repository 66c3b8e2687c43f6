//! Sideband's own inboxes: the capsules that wait for each target.

use std::ops::ControlFlow;

use rusqlite::OptionalExtension;
use sideband_events::{Address, Connection, Job, Result};

use crate::jobs::{Phase, select, visit};

/// What a Session's inbox asks of the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flags {
    /// A capsule waits, or is claimed and could come back.
    pub has_mail: bool,
    pub wants_wake: bool,
}

fn any(db: &Connection, phase: Phase, target: &str) -> Result<bool> {
    Ok(db
        .prepare_cached("SELECT 1 FROM jobs WHERE phase = ? AND target = ?")?
        .exists([phase.name(), target])?)
}

pub fn flags(db: &Connection, target: &Address) -> Result<Flags> {
    let target = target.to_string();
    let wants_wake = any(db, Phase::Waking, &target)?;
    let has_mail = wants_wake || any(db, Phase::Waiting, &target)? || any(db, Phase::Claimed, &target)?;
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

/// Shows `each` the capsules that wait for `target`, oldest first, until it breaks.
pub fn waiting(
    db: &Connection,
    target: &Address,
    each: impl FnMut(Job) -> Result<ControlFlow<()>>,
) -> Result<()> {
    visit(
        db,
        "SELECT job, first_seq FROM jobs WHERE phase = ?2 AND target = ?1
         UNION ALL SELECT job, first_seq FROM jobs WHERE phase = ?3 AND target = ?1 ORDER BY 2",
        [&target.to_string(), Phase::Waiting.name(), Phase::Waking.name()],
        each,
    )
}

/// The capsules for which `target` is owed a turn.
pub fn waking(db: &Connection, target: &Address) -> Result<Vec<Job>> {
    in_phase(db, Phase::Waking, target)
}

/// The capsules that `target` is taking in.
pub fn claimed(db: &Connection, target: &Address) -> Result<Vec<Job>> {
    in_phase(db, Phase::Claimed, target)
}

fn in_phase(db: &Connection, phase: Phase, target: &Address) -> Result<Vec<Job>> {
    let sql = "SELECT job FROM jobs WHERE phase = ? AND target = ? ORDER BY first_seq";
    select(db, sql, [phase.name(), &target.to_string()])
}
