//! The table of jobs, and the ways to look one up.

use std::{
    collections::HashSet,
    ops::ControlFlow::{self, Break, Continue},
};

use rusqlite::Params;
use sideband_events::{
    Address, Author, Connection, Delivery, Effect, Error, HostKind, Job, ProjectId, Result, Scope, State,
    Time, needed_host, next,
};

use crate::{
    refusal::Refusal,
    viewer::{Participant, Viewer},
};

/// What an unfinished job waits for. It is indexed, so that start-up and inboxes never scan history.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    /// The engine has work to do on it.
    Working,
    Review,
    /// In an inbox.
    Waiting,
    /// In an inbox, and the target is owed a turn.
    Waking,
    Claimed,
}

impl Phase {
    fn of(job: &Job) -> Option<Self> {
        match (next(job), job.state) {
            (Some(Effect::Summarize | Effect::Deliver | Effect::ServeRoom), _) => Some(Self::Working),
            (Some(Effect::Wake), _) => Some(Self::Waking),
            (Some(Effect::CheckRecord | Effect::AwaitWord), _) => Some(Self::Claimed),
            (None, State::Review) => Some(Self::Review),
            (None, State::Delivered) => Some(Self::Waiting),
            (None, _) => None,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Working => "working",
            Self::Review => "review",
            Self::Waiting => "waiting",
            Self::Waking => "waking",
            Self::Claimed => "claimed",
        }
    }
}

pub(crate) fn put(db: &Connection, job: &Job) -> Result<()> {
    db.prepare_cached(
        "INSERT INTO jobs VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (first_seq) DO UPDATE SET phase = ?5, job = ?6",
    )?
    .execute((
        job.first_seq,
        &job.id,
        job.handoff.source.to_string(),
        job.addressee().to_string(),
        Phase::of(job).map(Phase::name),
        rmp_serde::to_vec(job).map_err(damaged)?,
    ))?;
    // Apart from the rest, which then leaves the index on targets alone.
    if *job.addressee() != job.handoff.target {
        db.prepare_cached("UPDATE jobs SET target = ? WHERE first_seq = ?")?
            .execute((job.addressee().to_string(), job.first_seq))?;
    }
    Ok(())
}

fn damaged(why: impl std::fmt::Display) -> Error {
    Error::Damaged(format!("a job's projection cannot be read: {why}"))
}

/// Shows `each` the jobs whose state is the first column of `sql`, until it breaks.
pub(crate) fn visit(
    db: &Connection,
    sql: &str,
    params: impl Params,
    mut each: impl FnMut(Job) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let mut statement = db.prepare_cached(sql)?;
    let mut rows = statement.query(params)?;
    while let Some(row) = rows.next()? {
        let stored = row.get_ref(0)?.as_bytes().map_err(damaged)?;
        if each(rmp_serde::from_slice(stored).map_err(damaged)?)?.is_break() {
            break;
        }
    }
    Ok(())
}

pub(crate) fn select(db: &Connection, sql: &str, params: impl Params) -> Result<Vec<Job>> {
    let mut jobs = Vec::new();
    visit(db, sql, params, |job| {
        jobs.push(job);
        Ok(Continue(()))
    })?;
    Ok(jobs)
}

pub fn get(db: &Connection, id: &str) -> Result<Option<Job>> {
    Ok(select(db, "SELECT job FROM jobs WHERE id = ?", [id])?.pop())
}

/// Some of the jobs that were queued after event `seq`, oldest first.
pub(crate) fn page(db: &Connection, seq: u64) -> Result<Vec<Job>> {
    select(db, "SELECT job FROM jobs WHERE first_seq > ? ORDER BY first_seq LIMIT 512", [seq])
}

/// Up to `limit` of the jobs that `viewer` sees and that `fits` accepts, newest first.
pub fn newest(
    db: &Connection,
    viewer: &Viewer,
    limit: usize,
    fits: impl Fn(&Job) -> bool,
) -> Result<Vec<Job>> {
    let mut jobs = Vec::new();
    let keep = |job: Job| {
        // A job between two addresses of one participant comes twice.
        let is_repeat = jobs.last().is_some_and(|last: &Job| last.id == job.id);
        if !is_repeat && viewer.sees(&job) && fits(&job) {
            jobs.push(job);
        }
        Ok(if jobs.len() < limit { Continue(()) } else { Break(()) })
    };
    match viewer {
        Viewer::Owner => visit(db, "SELECT job FROM jobs ORDER BY first_seq DESC", [], keep)?,
        Viewer::Participant(Participant { conversation, agent, .. }) => visit(
            db,
            "SELECT job, first_seq FROM jobs WHERE source = ?1 UNION ALL SELECT job, first_seq FROM jobs WHERE target = ?1
             UNION ALL SELECT job, first_seq FROM jobs WHERE source = ?2
             UNION ALL SELECT job, first_seq FROM jobs WHERE target = ?2 ORDER BY 2 DESC",
            [conversation, agent].map(|address| address.as_ref().map(Address::to_string)),
            keep,
        )?,
    }
    Ok(jobs)
}

/// The one job that `viewer` sees whose id starts with `typed`.
pub fn resolve(db: &Connection, viewer: &Viewer, typed: &str) -> Result<Result<Job, Refusal>> {
    let lower = typed.trim().to_lowercase();
    let prefix = format!("sb-{}", lower.strip_prefix("sb-").unwrap_or(&lower));
    let mut found = Vec::new();
    if prefix != "sb-" {
        visit(db, "SELECT job FROM jobs WHERE id >= ?1 AND id < ?1 || '~' ORDER BY id", [&prefix], |job| {
            found.extend(viewer.sees(&job).then_some(job));
            Ok(if found.len() < 5 { Continue(()) } else { Break(()) })
        })?;
    }
    Ok(match <[Job; 1]>::try_from(found) {
        Ok([job]) => Ok(job),
        Err(none) if none.is_empty() => Err(Refusal::UnknownJob { typed: typed.into() }),
        Err(several) => Err(Refusal::AmbiguousJob {
            typed: typed.into(),
            ids: several.into_iter().map(|job| job.id).collect(),
        }),
    })
}

/// The jobs that need an effect other than a wake, oldest first.
pub fn under_way(db: &Connection) -> Result<Vec<Job>> {
    let phases = [Phase::Working, Phase::Claimed].map(Phase::name);
    select(
        db,
        "SELECT job FROM jobs INDEXED BY jobs_by_phase WHERE phase IN (?, ?) AND phase IS NOT NULL ORDER BY first_seq",
        phases,
    )
}

/// Whether an engine would find work that needs no host.
pub fn any_can_go_on(db: &Connection) -> Result<bool> {
    Ok(under_way(db)?.iter().any(|job| needed_host(job) != Some(HostKind::Dsh)))
}

/// The jobs for `target` that have not finished.
pub fn unfinished_to(db: &Connection, target: &Address) -> Result<Vec<Job>> {
    let sql = "SELECT job FROM jobs INDEXED BY jobs_by_phase WHERE phase IN (?, ?) AND phase IS NOT NULL AND target = ?";
    select(db, sql, [Phase::Working.name(), Phase::Waiting.name(), &target.to_string()])
}

/// How many jobs count against `maxPendingJobs`.
pub fn pending(db: &Connection) -> Result<usize> {
    let mut count = 0;
    let phases = [Phase::Working, Phase::Review].map(Phase::name);
    visit(db, "SELECT job FROM jobs WHERE phase IN (?, ?) AND phase IS NOT NULL", phases, |job| {
        count += usize::from(job.state.is_pending());
        Ok(Continue(()))
    })?;
    Ok(count)
}

/// The key of the message that `--new` starts after: the end of what `target` has from `source`, with no gap.
pub fn new_mark(
    db: &Connection,
    source: &Address,
    target: &Address,
    target_project: Option<&ProjectId>,
) -> Result<Option<String>> {
    let mut sent = Vec::new();
    let sql = "SELECT job FROM jobs WHERE target = ? AND source = ? ORDER BY first_seq DESC";
    visit(db, sql, [target.to_string(), source.to_string()], |job| {
        let went_elsewhere = job.handoff.target_project.as_ref() != target_project;
        // The user does not know how much of the conversation its model chose to send.
        let is_models = job.handoff.author == Author::Model;
        if went_elsewhere
            || is_models
            || matches!(job.state, State::Failed | State::Cancelled | State::Dismissed)
        {
            return Ok(Continue(()));
        }
        let coverage = &job.handoff.coverage;
        let Some(through) = coverage.through.clone() else { return Ok(Continue(())) };
        let after = coverage.after.clone().filter(|_| job.handoff.scope == Scope::New);
        let stands_alone = after.is_none();
        sent.push((after, through));
        Ok(if stands_alone { Break(()) } else { Continue(()) })
    })?;
    // A `--new` job that continues one which later failed leaves a gap, and the mark stays before the gap.
    let mut reached = HashSet::new();
    let mut mark = None;
    for (after, through) in sent.iter().rev() {
        if after.as_ref().is_none_or(|after| reached.contains(after)) {
            reached.insert(through);
            mark = Some(through.clone());
        }
    }
    Ok(mark)
}

/// The job that `update` goes on from with `--new`, if its capsule has reached the target.
pub fn earlier(db: &Connection, update: &Job) -> Result<Option<Job>> {
    let handoff = &update.handoff;
    let mut found = None;
    if handoff.coverage.after.is_some() {
        let sql =
            "SELECT job FROM jobs WHERE target = ? AND source = ? AND first_seq < ? ORDER BY first_seq DESC";
        visit(db, sql, (handoff.target.to_string(), handoff.source.to_string(), update.first_seq), |job| {
            let is_mark = job.handoff.coverage.through == handoff.coverage.after
                && job.handoff.target_project == handoff.target_project;
            found =
                Some(job).filter(|job| is_mark && matches!(job.state, State::Delivered | State::Received));
            Ok(if found.is_some() { Break(()) } else { Continue(()) })
        })?;
    }
    Ok(found)
}

/// Whether a capsule that was addressed to `target` has been received.
pub fn any_received(db: &Connection, target: &Address) -> Result<bool> {
    let mut is_found = false;
    let sql = "SELECT job FROM jobs WHERE target = ? ORDER BY first_seq DESC";
    visit(db, sql, [target.to_string()], |job| {
        is_found = job.state == State::Received;
        Ok(if is_found { Break(()) } else { Continue(()) })
    })?;
    Ok(is_found)
}

/// How many wakeups models have sent to `target` since `since`.
pub fn model_wakeups(db: &Connection, target: &Address, since: Time) -> Result<usize> {
    let mut count = 0;
    visit(
        db,
        "SELECT job FROM jobs WHERE target = ? ORDER BY first_seq DESC",
        [target.to_string()],
        |job| {
            if job.created_at < since {
                return Ok(Break(()));
            }
            count +=
                usize::from(job.handoff.author == Author::Model && job.handoff.delivery == Delivery::Wakeup);
            Ok(Continue(()))
        },
    )?;
    Ok(count)
}
