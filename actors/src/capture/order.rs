//! What a sender asks for.

use std::{collections::BTreeMap, fmt, path::PathBuf, sync::Arc};

use actix::Message;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use sideband_events::{Delivery, HostKind, Route, Scope};
use sideband_projections::Party;
use ts_rs::TS;

use crate::{
    error::Result,
    ports::{Conversation, Environment, Source},
    principal::Principal,
};

/// What to send, and where.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct Order {
    pub targets: Vec<Target>,
    /// Absent: the last `defaultLastMessages`, and back to the user's latest request.
    pub scope: Option<Scope>,
    pub focus: Option<String>,
    /// Absent: quiet, except to a Room.
    pub delivery: Option<Delivery>,
    pub preview: bool,
    /// Absent: the configured route, else the source's.
    pub route: Option<Route>,
    /// Settings for this order alone, as they were typed.
    pub set: BTreeMap<String, String>,
    pub with: With,
    /// Text to send as it is, in the place of any message.
    pub note: Option<String>,
}

/// What a handoff leaves out unless it is asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct With {
    /// Files edited, the latest commands, and the end of the last failure's output.
    pub work: bool,
    /// The receiver may search the captured messages.
    pub originals: bool,
    /// The capsules that the source received.
    pub received: bool,
}

impl With {
    pub const ALL: Self = Self { work: true, originals: true, received: true };
}

impl Order {
    /// The order of `continue`, which needs no model unless it is to `summarize`.
    pub fn to_continue(target: Target, summarize: bool) -> Self {
        let route = (!summarize).then_some(Route::BuiltIn);
        Self { targets: vec![target], scope: Some(Scope::All), with: With::ALL, route, ..Self::default() }
    }
}

/// A target or a source, as named.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", content = "name", rename_all = "camelCase")]
pub enum Target {
    /// A conversation of this host, by its whole title, its id, or a beginning or end of that.
    Conversation(HostKind, String),
    /// The same, in the sender's own host.
    Named(String),
    Room(String),
    /// A shared inbox, in the project of `folder` or else in the source's.
    Agent {
        name: String,
        folder: Option<PathBuf>,
    },
    /// A fresh conversation of this host, in the source's folder.
    Fresh(HostKind),
    /// The same, in the sender's own host.
    New,
    Stdout,
}

impl Source {
    /// The person who types in it.
    pub fn person(&self) -> Principal {
        Principal::Person { conversation: self.address.clone(), folder: self.folder.clone() }
    }
}

/// An order with its conversation. Submitting the same `request` again gives the same jobs.
#[derive(Message)]
#[rtype("Result<Vec<Queued>>")]
pub struct Submission {
    pub request: String,
    pub principal: Principal,
    pub environment: Arc<Environment>,
    pub source: Source,
    pub order: Order,
    /// The source's log position at the command.
    pub boundary: u64,
    pub conversation: Arc<dyn Conversation>,
}

impl Submission {
    /// A version 4 UUID that depends only on the request and `purpose`, so that a repeat makes nothing twice.
    pub(super) fn derived_id(&self, purpose: &str) -> uuid::Uuid {
        let digest = Sha256::digest([&self.request, purpose].join("\n"));
        uuid::Builder::from_random_bytes(std::array::from_fn(|index| digest[index])).into_uuid()
    }

    pub(super) fn job_id(&self, index: usize) -> String {
        format!("sb-{}", self.derived_id(&index.to_string()))
    }
}

/// A job that is on disk.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Queued {
    pub id: String,
    pub source: Party,
    pub target: Party,
    /// Where the source works.
    pub folder: Option<PathBuf>,
    pub left_out: LeftOut,
}

/// What the sender may expect to be in a handoff, and is not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct LeftOut {
    /// Messages before the default scope.
    pub earlier: bool,
    /// Capsules that the source received.
    pub received: bool,
}

impl fmt::Display for Queued {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Sideband queued: {} to {}", self.id, self.target)
    }
}
