//! What the engine needs from the world. The types cross the wire to the plugin as they stand here.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use sideband_events::{Route, Time, snapshot::Role};
pub use sideband_models::{Completion, ModelError, ModelRequest};
use sideband_relay::Permission;
use ts_rs::TS;

pub use crate::runs::port::*;

/// A call into the host failed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum HostError {
    /// The host answered with an error, so the effect did not happen.
    #[error("{0}")]
    Refused(String),
    /// No usable answer came, so the effect may have happened.
    #[error("{0}")]
    Silent(String),
}

pub type HostResult<T> = Result<T, HostError>;

/// The running DSH.
#[async_trait(?Send)]
pub trait Host {
    /// The Sessions with these ids, or all of them. Archived ones and subagents are included.
    async fn sessions(&self, ids: Option<Vec<String>>) -> HostResult<Vec<SessionInfo>>;
    /// Creates a Session that shows in the sidebar. Doing it twice makes one.
    async fn create_session(&self, session: NewSession) -> HostResult<()>;
    /// Says whether a Session's turns should ask for capsules.
    fn set_mail(&self, mail: Mail);
    /// Keeps exactly one placeholder in the Session's queue, or none. Calls take effect in order.
    async fn set_wake(&self, wake: Wake) -> HostResult<()>;
    /// Looks in a Session's flushed log, and answers for each of `query.jobs`, in order.
    async fn trace(&self, query: TraceQuery) -> HostResult<Vec<Trace>>;
    /// The open Rooms that a Session leads; `None` without the Room plugin.
    async fn rooms(&self, leader: String) -> HostResult<Option<Vec<RoomInfo>>>;
    async fn send_to_member(&self, message: MemberMessage) -> HostResult<()>;
    /// The folders of the workspaces that are registered in DSH.
    async fn workspaces(&self) -> HostResult<Vec<String>>;
    /// A Session's permission preset; `None` for a custom one.
    async fn permission(&self, session: String) -> HostResult<Option<Permission>>;
    /// The model that a new Session would use.
    async fn default_route(&self) -> HostResult<Option<ModelName>>;
}

/// A conversation, frozen at the command.
#[async_trait(?Send)]
pub trait Conversation: Send + Sync {
    /// A page of the span, newest first. It ends early once it holds about 100,000 characters.
    async fn read(&self, span: Span) -> HostResult<Page>;
    /// How many messages the span holds.
    async fn count(&self, span: Span) -> HostResult<usize>;
}

/// A tool-free model call. Dropping the future aborts the call.
#[async_trait(?Send)]
pub trait Model {
    async fn complete(&self, route: &Route, request: ModelRequest) -> Completion;
}

/// The time, to the millisecond.
pub type Clock = std::sync::Arc<dyn Fn() -> Time + Send + Sync>;

pub fn system_clock() -> Clock {
    std::sync::Arc::new(|| chrono::SubsecRound::trunc_subsecs(chrono::Utc::now(), 3))
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SessionInfo {
    pub id: String,
    pub title: Option<String>,
    /// The workspace's folder.
    pub cwd: Option<String>,
    pub running: bool,
    pub loaded: bool,
    pub archived: bool,
    pub subagent: bool,
    /// It has had no turn, so DSH's sidebar hides it.
    pub blank: bool,
    /// Milliseconds since 1970, of the last activity that is known without reading its log.
    pub updated_at: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct NewSession {
    pub id: String,
    pub title: String,
    /// The Session whose workspace and agent preset it takes.
    pub like: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Mail {
    pub session: String,
    pub waiting: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Wake {
    pub session: String,
    pub wanted: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct TraceQuery {
    pub session: String,
    pub sought: Sought,
    /// Job ids.
    pub jobs: Vec<String>,
}

/// How a job shows in a Session's log.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Sought {
    /// As a `user/message` whose id is the job's, at or after `position`.
    Claimed { claim: String, turn: u64, position: u64 },
    /// As a `user/message` that a Room relayed, whose text has the line `Sideband job: <id>`.
    Relayed,
}

/// What a Session's log says about one capsule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Trace {
    /// It is in the log, and the log is flushed.
    Present,
    /// It may still be logged. The host sends `settle` when that changes.
    Pending,
    /// It is not in the log, and this attempt will never put it there.
    Absent,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RoomInfo {
    pub id: String,
    pub name: String,
    /// The Room's limit on one message, in UTF-16 units.
    pub max_chars: usize,
    /// Without the leader and without removed members.
    pub members: Vec<MemberInfo>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct MemberInfo {
    pub id: String,
    pub name: String,
    pub session: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct MemberMessage {
    pub leader: String,
    pub room: String,
    pub member: String,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ModelName {
    pub provider: String,
    pub model: String,
}

impl From<ModelName> for Route {
    fn from(ModelName { provider, model }: ModelName) -> Self {
        Self::Host { provider, model }
    }
}

/// Visible messages, counted from the newest.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Span {
    /// Messages to pass over.
    pub skip: usize,
    /// The most messages after those.
    pub limit: Option<usize>,
    /// The span ends before the message with this key.
    pub until: Option<String>,
    /// Of a longer message, only this much of its end is wanted.
    pub max_chars: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
pub struct Page {
    pub messages: Vec<VisibleMessage>,
    /// The span has no more.
    pub done: bool,
}

/// User or model text that is not blank.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct VisibleMessage {
    /// Names the message for good; absent for output that is still being written.
    pub key: Option<String>,
    pub role: Role,
    pub text: String,
    /// Characters left off its start, past the span's `maxChars`.
    pub cut: usize,
}
