//! A run's events, as they are stored. A run is a task that an MCP client starts in DSH.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    address::Address,
    texts::{IdRanges, TextRef},
};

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
            Self::RunRequested(assignment) => vec![assignment.workspace, assignment.task],
            Self::SteerRequested { text } | Self::PersonAsked(Ask { subject: text, .. }) => vec![*text],
            Self::RunEnded(end) => end.answer.into_iter().chain(end.detail).collect(),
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
