//! Brings a run up to date with its Session's log. Nothing else starts or ends one.

use sideband_events::{Ask, Ending, HostKind, Run, RunCommand, RunEnd};
use sideband_projections::{runs, words::excerpt};
use sideband_redact::redact;

use crate::{
    background::{compute, patiently},
    error::{Error, Result},
    journal::{Request, Tx},
    ports::{HostError, Progress, Reached, RunQuery, RunView},
    services::Services,
};

/// Of a longer answer, the end is kept.
const MAX_ANSWER_CHARS: usize = 50_000;
const MAX_DETAIL_CHARS: usize = 1_000;

/// The task is prompt 0, and the steers follow.
pub(super) fn prompt_id(run: &str, index: usize) -> String {
    format!("{run}.{index}")
}

/// It runs in the Session's mailbox. `begin_error` is what DSH said when it was given the task.
pub(super) async fn update(services: &Services, session: &str, begin_error: Option<HostError>) -> Result<()> {
    let latest = services.reader.look_up(|db| runs::latest_in(db, session))?;
    let Some(run) = latest.filter(|run| run.end.is_none()) else { return Ok(()) };
    let mut view = loop {
        match patiently(async || look(services, &run).await).await {
            Err(Error::Host(HostError::Refused(why))) => break unreadable(why),
            // Silence proves nothing.
            Err(Error::Host(_)) => tracing::warn!("DSH does not say how a run stands"),
            view => break view?,
        }
    };
    view.detail = view.detail.or(begin_error.map(|error| error.to_string()));
    let view = compute(view.answer.as_ref().map_or(0, String::len), move || storable(view)).await?;
    services.journal.write_retrying(RecordView { run: run.id, view }).await
}

/// Leaves no prompt behind to run after the run has ended, and carries out a cancel.
async fn look(services: &Services, run: &Run) -> Result<RunView> {
    let (hosts, session) = (&services.hosts, &run.assignment.session);
    let host = match hosts.holder(HostKind::Dsh, session).await? {
        Some(holder) => holder,
        // To any other process, a turn that is running in the missing one looks interrupted.
        None if !hosts.is_complete(HostKind::Dsh) => return Err(Error::HostAbsent(HostKind::Dsh)),
        None => hosts.any(HostKind::Dsh)?,
    };
    let tasks = host.tasks.as_ref().ok_or(Error::HostAbsent(HostKind::Dsh))?;
    let prompts = (0..=run.steers.len()).map(|index| prompt_id(&run.id, index)).collect();
    let query = RunQuery { session: session.clone(), prompts };
    let view = tasks.look(query.clone()).await?;
    if view.progress == Progress::Over || (view.progress == Progress::Working && !run.cancel_requested) {
        return Ok(view);
    }
    tasks.stop(query.clone()).await?;
    Ok(tasks.look(query).await?)
}

fn unreadable(why: String) -> RunView {
    let (ending, detail) = (Some(Ending::Unreadable), Some(why));
    RunView { reached: Vec::new(), progress: Progress::Over, ending, detail, answer: None, ask: None }
}

/// The view with its texts redacted, then bounded.
fn storable(view: RunView) -> RunView {
    let line = |text: String| excerpt(&text, MAX_DETAIL_CHARS);
    let tail = |answer: String| {
        let answer = redact(&answer).text;
        match answer.chars().count().saturating_sub(MAX_ANSWER_CHARS) {
            0 => answer.into_owned(),
            cut => {
                let rest: String = answer.chars().skip(cut).collect();
                format!("[The first {cut} characters are left out; the Session has them.]\n{rest}")
            }
        }
    };
    RunView {
        detail: view.detail.map(line),
        answer: view.answer.map(tail),
        ask: view.ask.map(|(kind, subject)| (kind, line(subject))),
        ..view
    }
}

struct RecordView {
    run: String,
    view: RunView,
}

impl Request for RecordView {
    type Answer = ();

    fn apply(&self, tx: &mut Tx) -> Result<()> {
        let Self { run: id, view } = self;
        let Some(run) = runs::get(tx.db()?, id)? else { return Ok(()) };
        let accepted = |index: usize| view.reached.get(index).map(|reached| *reached != Reached::Nothing);
        // What the log already holds is a conflict, which is as it should be.
        if accepted(0) == Some(true) {
            let _ = tx.attempt_run(id, RunCommand::Start)?;
        }
        if let Some(accepted) = accepted(run.steers.len()) {
            let _ = tx.attempt_run(id, RunCommand::SettleSteer { accepted })?;
        }
        let command = match (view.progress, &view.ask) {
            (Progress::Working, None) => RunCommand::SetAsk(None),
            (Progress::Working, Some((kind, subject))) => {
                RunCommand::SetAsk(Some(Ask { kind: *kind, subject: tx.text(subject)? }))
            }
            _ => RunCommand::End(RunEnd {
                ending: ending(&run, view),
                answer: tx.optional_text(view.answer.as_deref())?,
                detail: tx.optional_text(view.detail.as_deref())?,
                unread_steers: view.reached.iter().skip(1).filter(|steer| **steer == Reached::Queue).count()
                    as u32,
            }),
        };
        tx.attempt_run(id, command).map(|_| ())
    }
}

fn ending(run: &Run, view: &RunView) -> Ending {
    match (view.reached.first(), view.ending) {
        (None | Some(Reached::Model), ending) => ending.unwrap_or(Ending::Interrupted),
        _ if run.cancel_requested => Ending::Stopped,
        (_, Some(ending @ (Ending::Stopped | Ending::Blocked | Ending::Error))) => ending,
        _ => Ending::NeverStarted,
    }
}
