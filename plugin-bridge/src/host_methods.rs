//! What the engine asks of a client: of the plugin, as a rule. What clients ask of it is in [`crate::methods`].

use serde::{Deserialize, Serialize};
use sideband_actors::ports::{
    BeginRun, Completion, ConversationInfo, Mail, MemberMessage, ModelName, ModelRequest, NewConversation,
    Page, RecordQuery, RoomInfo, RunPrompt, RunQuery, RunView, Source, Span, Wake, Work,
};
use sideband_events::receipt::Evidence;
use sideband_relay::Permission;
use ts_rs::TS;

use crate::{
    rpc::Method,
    wire::{Describe, describe},
};

macro_rules! host_methods {
    ($($name:literal: $params:ty => $result:ty,)*) => {
        $(impl Method for $params {
            const NAME: &'static str = $name;
            type Result = $result;
        })*
        pub(crate) const ALL: &[Describe] = &[$(describe::<$params>),*];
    };
}

host_methods! {
    "conversations": ListConversations => Vec<ConversationInfo>,
    "workspaces": ListWorkspaces => Vec<String>,
    "permission": GetPermission => Option<Permission>,
    "setMail": Mail => (),
    "look": RecordQuery => Evidence,
    "setWake": Wake => (),
    "create": NewConversation => (),
    "defaultModel": GetDefaultModel => Option<ModelName>,
    "complete": Complete => Completion,
    "rooms": ListRooms => Option<Vec<RoomInfo>>,
    "sendToMember": MemberMessage => (),
    "beginRun": BeginRun => (),
    "steerRun": RunPrompt => (),
    "lookAtRun": RunQuery => RunView,
    "stopRun": StopRun => (),
    "url": GetUrl => Option<String>,
    "readConversation": ReadConversation => Page,
    "countConversation": CountConversation => usize,
    "readWork": ReadWork => Work,
    "openConversation": OpenConversation => OpenedConversation,
    "closeConversation": CloseConversation => (),
    "trace": TraceLine => (),
}

#[derive(Serialize, Deserialize, TS)]
pub struct ListConversations {
    /// Absent: all of them.
    pub ids: Option<Vec<String>>,
}

#[derive(Serialize, Deserialize, TS)]
pub struct ListWorkspaces {}

#[derive(Serialize, Deserialize, TS)]
pub struct GetPermission {
    pub conversation: String,
}

#[derive(Serialize, Deserialize, TS)]
pub struct GetDefaultModel {}

#[derive(Serialize, Deserialize, TS)]
pub struct Complete {
    pub model: ModelName,
    pub request: ModelRequest,
}

#[derive(Serialize, Deserialize, TS)]
pub struct ListRooms {
    pub leader: String,
}

#[derive(Serialize, Deserialize, TS)]
pub struct StopRun(pub RunQuery);

#[derive(Serialize, Deserialize, TS)]
pub struct GetUrl {}

/// Goes to the client that submitted the capture, which need not be the plugin.
#[derive(Serialize, Deserialize, TS)]
pub struct ReadConversation {
    pub capture: String,
    pub span: Span,
}

#[derive(Serialize, Deserialize, TS)]
pub struct CountConversation {
    pub capture: String,
    pub span: Span,
}

/// The span's `skip` is 0.
#[derive(Serialize, Deserialize, TS)]
pub struct ReadWork {
    pub capture: String,
    pub span: Span,
}

/// Freezes a conversation without loading it, until [`CloseConversation`] or the end of the connection.
#[derive(Serialize, Deserialize, TS)]
pub struct OpenConversation {
    pub conversation: String,
}

#[derive(Serialize, Deserialize, TS)]
pub struct OpenedConversation {
    pub source: Source,
    pub capture: String,
    pub boundary: u64,
}

#[derive(Serialize, Deserialize, TS)]
pub struct CloseConversation {
    pub capture: String,
}

/// A line of the engine's trace, for the host's own log. It holds ids, and never text.
#[derive(Serialize, Deserialize, TS)]
pub struct TraceLine {
    pub line: String,
}
