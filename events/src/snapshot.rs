//! A snapshot is a manifest over messages that are each stored once, so a repeat costs only the new text.

use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use ts_rs::TS;

use crate::{
    Error, Result, TextRef,
    texts::{self, IdRanges, Staging},
};

/// Who wrote a message.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    User,
    Assistant,
}

/// A visible message. It is stored as its role, a line break and its text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Message {
    pub role: Role,
    pub text: String,
}

/// The text that a job's `snapshot` handle refers to.
#[derive(Serialize, Deserialize)]
pub struct Manifest {
    /// The messages' text ids, oldest first.
    pub messages: IdRanges,
    /// SHA-256 over the messages' salted digests, in order.
    pub digest: String,
}

impl Manifest {
    pub fn read(db: &Connection, snapshot: TextRef) -> Result<Self> {
        Ok(serde_json::from_str(&texts::require(db, snapshot)?)?)
    }
}

/// Stages `messages`, oldest first, with their manifest.
pub fn stage(db: &Connection, staging: &mut Staging, messages: &[Message]) -> Result<TextRef> {
    let mut digest = Sha256::new();
    let ids = messages.iter().map(|Message { role, text }| {
        let handle = staging.add(db, &format!("{role}\n{text}"))?;
        digest.update(handle.digest);
        Ok(handle.id)
    });
    let messages = ids.collect::<Result<_>>()?;
    staging.add(db, &serde_json::to_string(&Manifest { messages, digest: hex::encode(digest.finalize()) })?)
}

/// A snapshot's messages, oldest first, checked against its digest.
pub fn load(db: &Connection, snapshot: TextRef) -> Result<Vec<Message>> {
    let damaged =
        || Error::Damaged(format!("a message of the snapshot in text {} is missing or changed", snapshot.id));
    let manifest = Manifest::read(db, snapshot)?;
    let mut digest = Sha256::new();
    let messages = manifest.messages.ids().map(|id| {
        let (handle, stored) = texts::load(db, id)?.ok_or_else(damaged)?;
        digest.update(handle.digest);
        let (role, text) = stored.split_once('\n').ok_or_else(damaged)?;
        Ok(Message { role: role.parse().map_err(|_| damaged())?, text: text.into() })
    });
    let messages = messages.collect::<Result<_>>()?;
    if hex::encode(digest.finalize()) == manifest.digest { Ok(messages) } else { Err(damaged()) }
}
