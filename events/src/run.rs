//! A run: a task that an MCP client starts in DSH. Its events, its state and its legal transitions.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Address, Record, TextRef, Time, texts::IdRanges};

/// What a run is asked to do: fixed when it is admitted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Assignment {
    pub client: Address,
    pub session: String,
    /// False when it continues the Session of an earlier run.
    pub creates_session: bool,
    /// The real path of the Session's folder.
    pub workspace: TextRef,
    /// The name of DSH's permission preset.
    pub permission: String,
    pub task: TextRef,
}

/// What happened to a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(tag = "type", content = "data", rename_all_fields = "camelCase")]
pub enum RunEvent {
    /// Intent: the Session is about to be prompted with the task.
    RunRequested(Box<Assignment>),
    RunStarted,
    /// Intent: the Session is about to be steered.
    SteerRequested {
        text: TextRef,
    },
    SteerSettled {
        accepted: bool,
    },
    PersonAsked(Ask),
    AskClosed,
    /// Intent: the run's turn is about to be stopped.
    RunCancelRequested,
    RunEnded(RunEnd),
    /// The run let go of its text. `texts` are those that nothing else held, and that are now gone.
    TextErased {
        texts: IdRanges,
    },
}

impl RunEvent {
    pub(crate) fn texts(&self) -> Vec<TextRef> {
        match self {
            Self::RunRequested(it) => vec![it.workspace, it.task],
            Self::SteerRequested { text } | Self::PersonAsked(Ask { subject: text, .. }) => vec![*text],
            Self::RunEnded(it) => it.answer.into_iter().chain(it.detail).collect(),
            _ => Vec::new(),
        }
    }
}

/// Something that only the person at DSH may answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ask {
    pub kind: AskKind,
    pub subject: TextRef,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS, strum::Display)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "lowercase")]
pub enum AskKind {
    Approval,
    Question,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunEnd {
    pub ending: Ending,
    /// The model's last words.
    pub answer: Option<TextRef>,
    /// The provider's or the host's own words.
    pub detail: Option<TextRef>,
    /// Steers that DSH accepted and that the model never read.
    pub unread_steers: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Ending {
    Completed,
    /// Stopped, by the client or by the person.
    Stopped,
    /// DSH went away in the middle of the turn.
    Interrupted,
    TokenLimit,
    /// Another plugin kept the turn from running.
    Blocked,
    Error,
    /// The model never got the task.
    NeverStarted,
    /// The Session's log cannot be read.
    Unreadable,
}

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
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RunRefusal {
    #[error("there is no such run")]
    Unknown,
    #[error("its state is {0}")]
    State(RunState),
    #[error("it is being cancelled")]
    Cancelling,
    #[error("it is not yet known whether its last steer arrived")]
    Steering,
    #[error("its text has been erased")]
    Erased,
}

impl Run {
    pub fn state(&self) -> RunState {
        match self.end.map(|it| it.ending) {
            None if self.ask.is_some() => RunState::Waiting,
            None if self.started => RunState::Running,
            None => RunState::Starting,
            Some(Ending::Completed) => RunState::Succeeded,
            Some(Ending::Stopped) => RunState::Cancelled,
            Some(_) => RunState::Failed,
        }
    }

    /// The events that `command` causes, or why it is refused.
    pub fn decide(run: Option<&Self>, command: RunCommand) -> Result<Vec<RunEvent>, RunRefusal> {
        use {RunCommand as C, RunEvent::*, RunState::*};
        let Some(run) = run else {
            let C::Request(assignment) = command else { return Err(RunRefusal::Unknown) };
            return Ok(vec![RunRequested(assignment)]);
        };
        let steering = run.steers.last() == Some(&None);

        Ok(match (run.state(), command) {
            (Starting, C::Start) => vec![RunStarted],
            (Running | Waiting, C::Steer(_)) if run.cancel_requested => return Err(RunRefusal::Cancelling),
            (Running | Waiting, C::Steer(_)) if steering => return Err(RunRefusal::Steering),
            (Running | Waiting, C::Steer(text)) => vec![SteerRequested { text }],
            (Running | Waiting, C::SettleSteer { accepted }) if steering => vec![SteerSettled { accepted }],
            (Running | Waiting, C::SetAsk(ask)) if ask == run.ask.map(|(_, ask)| ask) => Vec::new(),
            (Running | Waiting, C::SetAsk(ask)) => vec![ask.map_or(AskClosed, PersonAsked)],
            (Starting | Running | Waiting, C::Cancel) if run.cancel_requested => Vec::new(),
            (Starting | Running | Waiting, C::Cancel) => vec![RunCancelRequested],
            (Starting | Running | Waiting, C::End(end)) => vec![RunEnded(end)],
            (_, C::Erase(_)) if run.erased => return Err(RunRefusal::Erased),
            (Succeeded | Failed | Cancelled, C::Erase(texts)) => vec![TextErased { texts }],
            (state, _) => return Err(RunRefusal::State(state)),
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
