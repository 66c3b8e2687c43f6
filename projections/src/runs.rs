//! The table of runs, and a run as its client sees it.

use std::fmt;

use rusqlite::Params;
use serde::{Deserialize, Serialize};
use sideband_events::{
    Address, AskKind, Connection, Ending, Error, Record, Result, Run, RunEnd, RunEvent, RunState, TextRef,
    Time, texts,
};
use ts_rs::TS;

use crate::words::{counted, shorten};

pub(crate) fn apply(db: &Connection, record: &Record, event: &RunEvent) -> Result<()> {
    let run = Run::evolve(get(db, &record.stream)?, record, event)
        .ok_or_else(|| Error::Damaged(format!("event {} does not follow from its run", record.seq)))?;
    db.prepare_cached(
        "INSERT INTO runs VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (first_seq) DO UPDATE SET active = ?5, run = ?6",
    )?
    .execute((
        run.first_seq,
        &run.id,
        run.assignment.client.to_string(),
        &run.assignment.session,
        run.end.is_none(),
        serde_json::to_string(&run)?,
    ))?;
    Ok(())
}

fn select(db: &Connection, sql: &str, params: impl Params) -> Result<Vec<Run>> {
    let mut statement = db.prepare_cached(sql)?;
    let rows = statement.query_map(params, |row| row.get::<_, String>(0))?;
    rows.map(|json| Ok(serde_json::from_str(&json?)?)).collect()
}

pub fn get(db: &Connection, id: &str) -> Result<Option<Run>> {
    Ok(select(db, "SELECT run FROM runs WHERE id = ?", [id])?.pop())
}

/// The runs that have not ended, oldest first.
pub fn active(db: &Connection) -> Result<Vec<Run>> {
    select(db, "SELECT run FROM runs INDEXED BY active_runs WHERE active ORDER BY first_seq", [])
}

/// The newest run in a Session. Only one client ever has runs there, and only the newest can be active.
pub fn latest_in(db: &Connection, session: &str) -> Result<Option<Run>> {
    Ok(select(db, "SELECT run FROM runs WHERE session = ? ORDER BY first_seq DESC LIMIT 1", [session])?.pop())
}

/// Up to `limit` of a client's runs, newest first.
pub fn newest(db: &Connection, client: &Address, limit: usize) -> Result<Vec<Run>> {
    select(
        db,
        "SELECT run FROM runs WHERE client = ? ORDER BY first_seq DESC LIMIT ?",
        (client.to_string(), limit),
    )
}

/// The words for an ending.
fn ending(run: &Run, end: &RunEnd) -> &'static str {
    match end.ending {
        Ending::Completed => "the turn completed",
        Ending::Stopped if run.cancel_requested => "the client cancelled it",
        Ending::Stopped => "the user stopped it in DSH",
        Ending::Interrupted => {
            "DSH stopped in the middle of the turn; a new run with this sessionId goes on from there"
        }
        Ending::TokenLimit => "the model reached its output limit",
        Ending::Blocked => "a DSH plugin kept the turn from running",
        Ending::Error => "the turn failed",
        Ending::NeverStarted => "the model never got the task; start it again",
        Ending::Unreadable => "the Session's log cannot be read, so the outcome is unknown",
    }
}

/// A run's text; `None` once the run is erased.
fn text(db: &Connection, run: &Run, text: Option<TextRef>) -> Result<Option<String>> {
    text.filter(|_| !run.erased).map(|it| texts::require(db, it)).transpose()
}

/// Why a run ended as it did, with the host's own words.
fn reason(db: &Connection, run: &Run, end: &RunEnd) -> Result<String> {
    let mut reason = ending(run, end).to_owned();
    reason.extend(text(db, run, end.detail)?.map(|detail| format!(" ({})", shorten(&detail, 300))));
    if end.unread_steers > 0 {
        reason += &format!("; the model never read {}", counted(end.unread_steers, "steer"));
    }
    Ok(reason)
}

pub(crate) fn describe(db: &Connection, id: &str, event: &RunEvent) -> Result<String> {
    use RunEvent::*;
    let Some(run) = get(db, id)? else { return Ok("its run is missing from the projections".into()) };
    let quoted = |handle| {
        let text = text(db, &run, Some(handle))?;
        Result::<_>::Ok(text.map(|it| format!(": {}", shorten(&it, 80))).unwrap_or_default())
    };
    Ok(match event {
        RunRequested(it) => {
            format!(
                "{} asked for a {} run in session:{}{}",
                it.client,
                it.permission,
                it.session,
                quoted(it.task)?
            )
        }
        RunStarted => "the Session has the task".into(),
        SteerRequested { text } => format!("steer requested{}", quoted(*text)?),
        SteerSettled { accepted: true } => "the Session has the steer".into(),
        SteerSettled { accepted: false } => "the steer never reached the Session".into(),
        PersonAsked(ask) => format!("{} pending in DSH{}", ask.kind, quoted(ask.subject)?),
        AskClosed => "no longer waiting for the user".into(),
        RunCancelRequested => "cancel requested".into(),
        RunEnded(end) => format!("{}: {}", run.state(), reason(db, &run, end)?),
        TextErased { texts } => {
            format!("text erased ({} deleted)", counted(texts.ids().count(), "stored text"))
        }
    })
}

/// What a run waits for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Pending {
    /// Tells this one from the run's others.
    pub id: u64,
    pub kind: AskKind,
    pub subject: String,
    /// Where the user can answer it. The log does not hold it, since DSH's port can change.
    pub url: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RunStatus {
    pub run_id: String,
    pub state: RunState,
    pub session_id: String,
    pub workspace: Option<String>,
    pub permission: String,
    /// The start of the task.
    pub task: Option<String>,
    pub created_at: Time,
    pub updated_at: Time,
    pub pending: Option<Pending>,
    pub reason: Option<String>,
    pub answer: Option<String>,
}

impl RunStatus {
    /// Without the answer, as in a list.
    pub fn brief(db: &Connection, run: &Run) -> Result<Self> {
        let pending = run.ask.map(|(id, ask)| {
            let subject = texts::require(db, ask.subject)?;
            Result::<_>::Ok(Pending { id, kind: ask.kind, subject, url: None })
        });
        let reason = match &run.end {
            Some(RunEnd { ending: Ending::Completed, unread_steers: 0, .. }) => None,
            Some(end) => Some(reason(db, run, end)?),
            None => run.cancel_requested.then(|| "it is being cancelled".into()),
        };
        let erased = run.erased.then(|| "its text has been erased".to_owned());
        Ok(Self {
            run_id: run.id.clone(),
            state: run.state(),
            session_id: run.assignment.session.clone(),
            workspace: text(db, run, Some(run.assignment.workspace))?,
            permission: run.assignment.permission.clone(),
            task: text(db, run, Some(run.assignment.task))?.map(|task| shorten(&task, 120)),
            created_at: run.created_at,
            updated_at: run.updated_at,
            pending: pending.transpose()?,
            reason: reason.into_iter().chain(erased).reduce(|reason, erased| format!("{reason}; {erased}")),
            answer: None,
        })
    }

    pub fn of(db: &Connection, run: &Run) -> Result<Self> {
        Ok(Self { answer: text(db, run, run.end.and_then(|it| it.answer))?, ..Self::brief(db, run)? })
    }
}

/// One line: id, state, Session and reason. Then what the run waits for, or its answer.
impl fmt::Display for RunStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} · sessionId {} · {}", self.run_id, self.state, self.session_id, self.permission)?;
        self.task.iter().try_for_each(|task| write!(f, " · \"{task}\""))?;
        self.reason.iter().try_for_each(|reason| write!(f, " · {reason}"))?;
        if let Some(Pending { kind, subject, url, .. }) = &self.pending {
            let place = url.as_deref().unwrap_or("DSH");
            write!(f, "\nOnly the user can answer this {kind}; ask them to open {place}: {subject}")?;
        }
        self.answer.iter().try_for_each(|answer| write!(f, "\n\n{answer}"))
    }
}
