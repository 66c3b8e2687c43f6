//! What runs need from a host.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use sideband_events::{AskKind, Ending};
use sideband_relay::Permission;
use ts_rs::TS;

use super::error::HostResult;

/// Calls about one Session take effect in order, even across a restart of the engine.
#[async_trait(?Send)]
pub trait Tasks {
    /// Makes the Session ready, then prompts it.
    async fn begin(&self, begin: BeginRun) -> HostResult<()>;
    async fn steer(&self, prompt: RunPrompt) -> HostResult<()>;
    /// Looks in the Session's flushed log. While the run is working, the host reports each change.
    async fn look(&self, query: RunQuery) -> HostResult<RunView>;
    /// Withdraws the run's queued prompts, and stops the Session's turn if that is the run's.
    async fn stop(&self, query: RunQuery) -> HostResult<()>;
    /// The address of DSH's page.
    async fn url(&self) -> HostResult<Option<String>>;
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct BeginRun {
    pub prompt: RunPrompt,
    pub permission: Permission,
    pub workspace: String,
    /// The title of the Session to create; absent if it exists.
    pub title: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RunPrompt {
    pub session: String,
    /// Marks the message in the Session's log.
    pub id: String,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RunQuery {
    pub session: String,
    /// The ids of the task and of each steer, in order.
    pub prompts: Vec<String>,
}

/// What a Session's log says about a run.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RunView {
    /// For each of the query's prompts.
    pub reached: Vec<Reached>,
    pub progress: Progress,
    /// How the last turn that concerned the run ended.
    pub ending: Option<Ending>,
    /// The words of that turn's error.
    pub detail: Option<String>,
    /// The model's last visible text.
    pub answer: Option<String>,
    pub ask: Option<(AskKind, String)>,
}

/// How far a prompt got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Reached {
    Nothing,
    /// DSH accepted it, and may since have dropped it.
    Queue,
    Model,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Progress {
    Working,
    /// A prompt is queued in an idle Session, where it would run ahead of the user's next one.
    Parked,
    Over,
}
