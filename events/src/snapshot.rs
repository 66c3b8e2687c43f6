//! A snapshot is a manifest over messages that are each stored once, so a repeat costs only the new text.

use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use ts_rs::TS;

use crate::{
    error::{Error, Result},
    event::JobEvent,
    record::Event,
    texts::{self, IdRanges, Staging, TextRef},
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
    /// The manifest of the snapshot that `event` refers to, if there is one and it is not erased.
    pub fn of(db: &Connection, event: &Event) -> Result<Option<Self>> {
        let Event::Job(JobEvent::JobQueued(handoff)) = event else { return Ok(None) };
        Ok(texts::get(db, handoff.snapshot)?.map(|json| serde_json::from_str(&json)).transpose()?)
    }

    /// Whether `messages` are the ones that it was made over.
    pub fn covers(&self, messages: &[TextRef]) -> bool {
        self.digest == digest(messages)
    }
}

fn digest(messages: &[TextRef]) -> String {
    hex::encode(
        messages.iter().fold(Sha256::new(), |digest, message| digest.chain_update(message.digest)).finalize(),
    )
}

/// Stages `messages`, oldest first, with their manifest.
pub fn stage(db: &Connection, staging: &mut Staging, messages: &[Message]) -> Result<TextRef> {
    let handles = messages.iter().map(|Message { role, text }| staging.add(db, &format!("{role}\n{text}")));
    let handles = handles.collect::<Result<Vec<_>>>()?;
    let manifest =
        Manifest { messages: handles.iter().map(|handle| handle.id).collect(), digest: digest(&handles) };
    staging.add(db, &serde_json::to_string(&manifest)?)
}

/// A snapshot's messages, oldest first, checked against its digest.
pub fn load(db: &Connection, snapshot: TextRef) -> Result<Vec<Message>> {
    let damaged =
        || Error::Damaged(format!("a message of the snapshot in text {} is missing or changed", snapshot.id));
    let manifest: Manifest = serde_json::from_str(&texts::require(db, snapshot)?)?;
    let messages = manifest.messages.ids().map(|id| {
        let (handle, stored) = texts::load(db, id)?.ok_or_else(damaged)?;
        let (role, text) = stored.split_once('\n').ok_or_else(damaged)?;
        Ok((handle, Message { role: role.parse().map_err(|_| damaged())?, text: text.into() }))
    });
    let (handles, messages): (Vec<_>, _) = messages.collect::<Result<_>>()?;
    if manifest.covers(&handles) { Ok(messages) } else { Err(damaged()) }
}
