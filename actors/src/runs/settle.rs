//! Brings a run up to date with its Session's log. Nothing else starts or ends one.

use sideband_events::{Ask, Ending, Run, RunCommand, RunEnd};
use sideband_projections::{capsule::excerpt, runs};
use sideband_redact::redact;

use super::{
    Runner,
    port::{Progress, Reached, RunQuery, RunView},
};
use crate::{
    Result,
    journal::Tx,
    ports::{HostError, HostResult},
    shared::{compute, patiently},
};

/// Of a longer answer, the end is kept.
const MAX_ANSWER_CHARS: usize = 50_000;
const MAX_DETAIL_CHARS: usize = 1_000;

/// The task is prompt 0, and the steers follow.
pub(super) fn prompt_id(run: &str, index: usize) -> String {
    format!("{run}.{index}")
}

impl Runner {
    /// The caller holds the Session's lock. `trouble` is what DSH said when it was given the task.
    pub(super) async fn settle(&self, session: &str, trouble: Option<HostError>) -> Result<()> {
        let session = session.to_owned();
        let latest = self.shared.journal.read(move |db| Ok(runs::latest_in(db, &session)?)).await?;
        let Some(run) = latest.filter(|run| run.end.is_none()) else { return Ok(()) };
        let mut view = loop {
            match patiently(async || self.look(&run).await).await {
                Ok(view) => break view,
                Err(HostError::Refused(why)) => break unreadable(why),
                // Silence proves nothing.
                Err(HostError::Silent(_)) => tracing::warn!("DSH does not say how a run stands"),
            }
        };
        view.detail = view.detail.or(trouble.map(|it| it.to_string()));
        let view = compute(view.answer.as_ref().map_or(0, String::len), move || storable(view)).await?;
        self.shared.journal.insist(move |tx| record(tx, &run.id, &view)).await
    }

    /// Leaves no prompt behind to run after the run has ended, and carries out a cancel.
    async fn look(&self, run: &Run) -> HostResult<RunView> {
        let prompts = (0..=run.steers.len()).map(|index| prompt_id(&run.id, index)).collect();
        let query = RunQuery { session: run.assignment.session.clone(), prompts };
        let view = self.host.look(query.clone()).await?;
        if view.progress == Progress::Over || view.progress == Progress::Working && !run.cancel_requested {
            return Ok(view);
        }
        self.host.stop(query.clone()).await?;
        self.host.look(query).await
    }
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

fn record(tx: &mut Tx, id: &str, view: &RunView) -> Result<()> {
    let Some(run) = runs::get(tx.db()?, id)? else { return Ok(()) };
    let accepted = |index: usize| view.reached.get(index).map(|it| *it != Reached::Nothing);
    // What the log already holds is refused, which is as it should be.
    if accepted(0) == Some(true) {
        tx.attempt_run(id, RunCommand::Start)?.ok();
    }
    if let Some(accepted) = accepted(run.steers.len()) {
        tx.attempt_run(id, RunCommand::SettleSteer { accepted })?.ok();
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
            unread_steers: view.reached.iter().skip(1).filter(|it| **it == Reached::Queue).count() as u32,
        }),
    };
    tx.attempt_run(id, command).map(drop)
}

fn ending(run: &Run, view: &RunView) -> Ending {
    match (view.reached.first(), view.ending) {
        (None | Some(Reached::Model), ending) => ending.unwrap_or(Ending::Interrupted),
        _ if run.cancel_requested => Ending::Stopped,
        (_, Some(ending @ (Ending::Stopped | Ending::Blocked | Ending::Error))) => ending,
        _ => Ending::NeverStarted,
    }
}
