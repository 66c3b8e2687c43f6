//! The Agent Team Room plugin.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::error::HostResult;

#[async_trait(?Send)]
pub trait Rooms {
    /// The open Rooms that a Session leads; `None` without the Room plugin.
    async fn led_by(&self, leader: String) -> HostResult<Option<Vec<RoomInfo>>>;
    async fn send_to_member(&self, message: MemberMessage) -> HostResult<()>;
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
