//! The table of jobs, and the ways to look one up.

use std::{
    collections::HashSet,
    ops::ControlFlow::{self, Break, Continue},
};

use rusqlite::Params;
use sideband_events::{Address, Connection, Delivery, Error, Job, Result, Scope, State, Time};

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
        Some(match job.state {
            state if state.is_finished() => return None,
            State::Review => Self::Review,
            _ if job.claim.is_some() => Self::Claimed,
            _ if job.wants_wake() => Self::Waking,
            _ if job.is_waiting() => Self::Waiting,
            _ => Self::Working,
        })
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
        job.handoff.target.to_string(),
        Phase::of(job).map(Phase::name),
        rmp_serde::to_vec(job).map_err(damaged)?,
    ))?;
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

/// Who is asking. A sender sees its own jobs, and a receiver those that have reached it.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
#[serde(untagged)]
pub enum Viewer {
    Party(Address),
    /// The OS user, at the command line, who sees everything.
    Owner,
}

impl Viewer {
    pub fn sent(&self, job: &Job) -> bool {
        matches!(self, Self::Owner) || matches!(self, Self::Party(it) if *it == job.handoff.source)
    }

    pub fn receives(&self, job: &Job) -> bool {
        // A cancel that won leaves the receiver nothing to look at.
        let reached = job.arrived && !matches!(job.state, State::Cancelled | State::Failed);
        matches!(self, Self::Owner) || matches!(self, Self::Party(it) if *it == job.handoff.target && reached)
    }

    pub fn sees(&self, job: &Job) -> bool {
        self.sent(job) || self.receives(job)
    }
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
        if viewer.sees(&job) && fits(&job) {
            jobs.push(job);
        }
        Ok(if jobs.len() < limit { Continue(()) } else { Break(()) })
    };
    match viewer {
        Viewer::Owner => visit(db, "SELECT job FROM jobs ORDER BY first_seq DESC", [], keep)?,
        Viewer::Party(party) => visit(
            db,
            "SELECT job, first_seq FROM jobs WHERE source = ?1
             UNION ALL SELECT job, first_seq FROM jobs WHERE target = ?1 AND source <> ?1 ORDER BY 2 DESC",
            [party.to_string()],
            keep,
        )?,
    }
    Ok(jobs)
}

/// The one job that `viewer` sees whose id starts with `typed`, or a sentence that says why there is none.
pub fn resolve(db: &Connection, viewer: &Viewer, typed: &str) -> Result<Result<Job, String>> {
    let lower = typed.trim().to_lowercase();
    let prefix = format!("sb-{}", lower.strip_prefix("sb-").unwrap_or(&lower));
    let mut found = Vec::new();
    if prefix != "sb-" {
        visit(db, "SELECT job FROM jobs WHERE id >= ?1 AND id < ?1 || '~' ORDER BY id", [&prefix], |job| {
            found.extend(viewer.sees(&job).then_some(job));
            Ok(if found.len() < 5 { Continue(()) } else { Break(()) })
        })?;
    }
    let typed = sideband_text::frame::one_line(sideband_text::frame::truncate(typed, 80));
    Ok(match <[Job; 1]>::try_from(found) {
        Ok([job]) => Ok(job),
        Err(none) if none.is_empty() => Err(format!("no job matches \"{typed}\"; `status` lists them")),
        Err(several) => {
            let ids: Vec<_> = several.into_iter().map(|job| job.id).collect();
            Err(format!("\"{typed}\" matches several jobs; type more of the id:\n{}", ids.join("\n")))
        }
    })
}

/// The jobs with work to resume or an intent to settle, oldest first.
pub fn unsettled(db: &Connection) -> Result<Vec<Job>> {
    let phases = [Phase::Working, Phase::Claimed].map(Phase::name);
    select(
        db,
        "SELECT job FROM jobs INDEXED BY jobs_by_phase WHERE phase IN (?, ?) AND phase IS NOT NULL ORDER BY first_seq",
        phases,
    )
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
pub fn new_mark(db: &Connection, source: &Address, target: &Address) -> Result<Option<String>> {
    let mut sent = Vec::new();
    let sql = "SELECT job FROM jobs WHERE target = ? AND source = ? ORDER BY first_seq DESC";
    visit(db, sql, [target.to_string(), source.to_string()], |job| {
        if matches!(job.state, State::Failed | State::Cancelled | State::Dismissed) {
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

/// How many wakeups MCP clients have sent to `target` since `since`.
pub fn client_wakeups(db: &Connection, target: &Address, since: Time) -> Result<usize> {
    let mut count = 0;
    visit(
        db,
        "SELECT job FROM jobs WHERE target = ? ORDER BY first_seq DESC",
        [target.to_string()],
        |job| {
            if job.created_at < since {
                return Ok(Break(()));
            }
            count += usize::from(
                matches!(job.handoff.source, Address::Agent(_)) && job.handoff.delivery == Delivery::Wakeup,
            );
            Ok(Continue(()))
        },
    )?;
    Ok(count)
}
