//! A run's state, and its legal transitions.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    record::Record,
    run_event::{Ask, Assignment, Ending, RunEnd, RunEvent},
    texts::{IdRanges, TextRef},
    time::Time,
};

/// The states that clients see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS, strum::Display)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "lowercase")]
pub enum RunState {
    Starting,
    Running,
    /// For the person at DSH.
    Waiting,
    Succeeded,
    Failed,
    Cancelled,
}

impl RunState {
    pub fn is_finished(self) -> bool {
        matches!(self, Self::Succeeded | Self::Failed | Self::Cancelled)
    }
}

/// A run, as its events leave it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub id: String,
    pub first_seq: u64,
    pub created_at: Time,
    pub updated_at: Time,
    pub assignment: Assignment,
    pub started: bool,
    /// For each steer, whether DSH accepted it; `None` while that is not known.
    pub steers: Vec<Option<bool>>,
    /// With the number of the event that recorded it.
    pub ask: Option<(u64, Ask)>,
    pub cancel_requested: bool,
    pub end: Option<RunEnd>,
    pub erased: bool,
}

/// What someone wants to happen to a run, or what DSH's log shows.
#[derive(Clone, Debug)]
pub enum RunCommand {
    Request(Box<Assignment>),
    Start,
    Steer(TextRef),
    SettleSteer { accepted: bool },
    SetAsk(Option<Ask>),
    Cancel,
    End(RunEnd),
    Erase(IdRanges),
}

/// Why a command changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum RunConflict {
    Unknown,
    State(RunState),
    Cancelling,
    Steering,
    Erased,
}

impl Run {
    pub fn state(&self) -> RunState {
        match self.end.map(|end| end.ending) {
            None if self.ask.is_some() => RunState::Waiting,
            None if self.started => RunState::Running,
            None => RunState::Starting,
            Some(Ending::Completed) => RunState::Succeeded,
            Some(Ending::Stopped) => RunState::Cancelled,
            Some(_) => RunState::Failed,
        }
    }

    /// The events that `command` causes, or why it is refused.
    pub fn decide(run: Option<&Self>, command: RunCommand) -> Result<Vec<RunEvent>, RunConflict> {
        use {RunCommand as C, RunEvent::*, RunState::*};
        let Some(run) = run else {
            let C::Request(assignment) = command else { return Err(RunConflict::Unknown) };
            return Ok(vec![RunRequested(assignment)]);
        };
        let steering = run.steers.last() == Some(&None);

        Ok(match (run.state(), command) {
            (Starting, C::Start) => vec![RunStarted],
            (Running | Waiting, C::Steer(_)) if run.cancel_requested => return Err(RunConflict::Cancelling),
            (Running | Waiting, C::Steer(_)) if steering => return Err(RunConflict::Steering),
            (Running | Waiting, C::Steer(text)) => vec![SteerRequested { text }],
            (Running | Waiting, C::SettleSteer { accepted }) if steering => vec![SteerSettled { accepted }],
            (Running | Waiting, C::SetAsk(ask)) if ask == run.ask.map(|(_, ask)| ask) => Vec::new(),
            (Running | Waiting, C::SetAsk(ask)) => vec![ask.map_or(AskClosed, PersonAsked)],
            (Starting | Running | Waiting, C::Cancel) if run.cancel_requested => Vec::new(),
            (Starting | Running | Waiting, C::Cancel) => vec![RunCancelRequested],
            (Starting | Running | Waiting, C::End(end)) => vec![RunEnded(end)],
            (_, C::Erase(_)) if run.erased => return Err(RunConflict::Erased),
            (Succeeded | Failed | Cancelled, C::Erase(texts)) => vec![TextErased { texts }],
            (state, _) => return Err(RunConflict::State(state)),
        })
    }

    /// The state after `event`, which `record` carries. `None` means that the run was never requested.
    pub fn evolve(run: Option<Self>, record: &Record, event: &RunEvent) -> Option<Self> {
        use RunEvent::*;
        let mut run = match (run, event) {
            (None, RunRequested(assignment)) => Self {
                id: record.stream.clone(),
                first_seq: record.seq,
                created_at: record.at,
                updated_at: record.at,
                assignment: (**assignment).clone(),
                started: false,
                steers: Vec::new(),
                ask: None,
                cancel_requested: false,
                end: None,
                erased: false,
            },
            (run, _) => run?,
        };
        run.updated_at = record.at;
        match event {
            RunRequested(_) => {}
            RunStarted => run.started = true,
            SteerRequested { .. } => run.steers.push(None),
            SteerSettled { accepted } => *run.steers.last_mut()? = Some(*accepted),
            PersonAsked(ask) => run.ask = Some((record.seq, *ask)),
            AskClosed => run.ask = None,
            RunCancelRequested => run.cancel_requested = true,
            RunEnded(end) => (run.end, run.ask) = (Some(*end), None),
            TextErased { .. } => run.erased = true,
        }
        Some(run)
    }
}
