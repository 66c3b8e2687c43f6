//! A host, as the things that it can do.

use std::{path::Path, rc::Rc};

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use sideband_events::{HostKind, receipt::Evidence};
use sideband_relay::Permission;
use ts_rs::TS;

use super::{
    conversation::Opened,
    error::HostResult,
    model::{Completion, Environment, ModelName, ModelRequest},
    rooms::Rooms,
    tasks::Tasks,
};

pub struct Host {
    pub kind: HostKind,
    /// Its process, if it keeps conversations in memory where no other can see them.
    pub process: Option<u32>,
    pub directory: Rc<dyn Directory>,
    pub records: Rc<dyn Records>,
    pub waker: Option<Rc<dyn Waker>>,
    pub creator: Option<Rc<dyn Creator>>,
    pub models: Option<Rc<dyn Models>>,
    pub rooms: Option<Rc<dyn Rooms>>,
    pub tasks: Option<Rc<dyn Tasks>>,
}

/// Lists conversations.
#[async_trait(?Send)]
pub trait Directory {
    /// Those with these ids, or all of them. Archived ones and subagents are included.
    async fn conversations(&self, ids: Option<Vec<String>>) -> HostResult<Vec<ConversationInfo>>;
    /// The folders that the user has registered with the host.
    async fn workspaces(&self) -> HostResult<Vec<String>>;
    /// What a conversation's model may do; `None` if that is not one of the known presets.
    async fn permission(&self, conversation: String) -> HostResult<Option<Permission>>;
    /// Freezes a conversation without loading it, and without its knowing.
    async fn open(&self, conversation: String) -> HostResult<Opened>;
    /// Refuses, with the fix, if a conversation that is started with these variables, in this folder, would not take its capsule.
    async fn can_start(&self, _environment: &Environment, _folder: &Path) -> HostResult<()> {
        Ok(())
    }
}

/// Proves receipts.
#[async_trait(?Send)]
pub trait Records {
    /// Says whether a conversation's turns should ask for capsules.
    fn set_mail(&self, mail: Mail);
    /// While a capsule may still enter the record, the host then reports the record's next change.
    async fn look(&self, query: RecordQuery) -> HostResult<Evidence>;
}

#[async_trait(?Send)]
pub trait Waker {
    /// Has one turn started for the conversation's mail, or withdraws that. Calls take effect in order.
    async fn set_wake(&self, wake: Wake) -> HostResult<()>;
    /// False if each call starts a turn. It is then called once for a capsule, and only for an open conversation.
    fn is_repeatable(&self) -> bool {
        true
    }
}

#[async_trait(?Send)]
pub trait Creator {
    /// Creates a conversation that the user can find. Doing it twice makes one.
    async fn create(&self, conversation: NewConversation) -> HostResult<()>;
}

/// The host's own model service.
#[async_trait(?Send)]
pub trait Models {
    /// The model that a new conversation would use.
    async fn default_model(&self) -> HostResult<Option<ModelName>>;
    /// A tool-free call. Dropping the future aborts it.
    async fn complete(&self, model: ModelName, request: ModelRequest) -> HostResult<Completion>;
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ConversationInfo {
    pub id: String,
    pub title: Option<String>,
    /// Its beginning, which is not redacted, and may have been rewound. It is for telling conversations apart.
    #[serde(default)]
    #[ts(optional)]
    pub first_prompt: Option<String>,
    /// The workspace's folder.
    pub cwd: Option<String>,
    pub running: bool,
    /// The host that answers has it open.
    pub loaded: bool,
    pub archived: bool,
    pub subagent: bool,
    /// A script started it, and no person.
    #[serde(default)]
    #[ts(as = "Option<bool>", optional)]
    pub scripted: bool,
    /// It has had no turn, so DSH's sidebar hides it.
    pub blank: bool,
    /// Milliseconds since 1970, of the last activity that is known without reading its record.
    pub updated_at: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct NewConversation {
    pub id: String,
    pub title: String,
    /// The conversation whose workspace and agent preset it takes.
    pub like: Option<String>,
    /// Its workspace, where it is like no other.
    pub folder: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Mail {
    pub conversation: String,
    pub waiting: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Wake {
    pub conversation: String,
    pub wanted: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RecordQuery {
    pub conversation: String,
    pub sought: Sought,
    /// Job ids.
    pub jobs: Vec<String>,
}

/// Where in a record the capsules would be.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Sought {
    /// Where this claim put them: at or after `position`.
    Claimed { claim: String, position: u64 },
    /// Where a claim that the store has forgotten put them. Nothing older than `since_ms` need be read.
    Earlier { since_ms: u64 },
    /// In a message that a Room relayed, whose text has the line `Sideband job: <id>`.
    Relayed,
}
