//! What is known about a conversation without reading it.

use std::{fs::Metadata, path::PathBuf, time::SystemTime};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{cut, entry::Host};

const MAX_PROMPT_BYTES: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Conversation {
    pub host: Host,
    pub id: String,
    /// Its transcript now. Codex starts another file at a rewind, and moves the file when it archives or packs it.
    pub path: PathBuf,
    pub folder: Option<PathBuf>,
    /// The name that the user or the host gave it. Without one, the hosts show the first prompt.
    pub title: Option<String>,
    /// Its beginning. It may have been rewound since, so it is for telling conversations apart, not for sending.
    pub first_prompt: Option<String>,
    /// When its transcript was last written.
    pub last_active: DateTime<Utc>,
    /// Started by a person in a terminal, an editor or an app, and not by a script or a model.
    pub is_interactive: bool,
    pub is_subagent: bool,
    pub is_archived: bool,
}

impl Conversation {
    pub(crate) fn new(host: Host, id: String, path: PathBuf, file: &Metadata) -> Self {
        Self {
            host,
            id,
            path,
            folder: None,
            title: None,
            first_prompt: None,
            last_active: file.modified().unwrap_or(SystemTime::UNIX_EPOCH).into(),
            is_interactive: false,
            is_subagent: false,
            is_archived: false,
        }
    }
}

pub(crate) fn first_prompt(text: &str) -> Option<String> {
    (!text.trim().is_empty()).then(|| cut::start(text.trim(), MAX_PROMPT_BYTES))
}

/// Whether a process has a conversation open, and what it is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Activity {
    Closed,
    Idle,
    /// In a turn, which may be waiting for an approval.
    Busy,
    /// The host's record of it could not be read or understood.
    Unknown,
}

/// A conversation that is not closed. Before its first prompt it has no transcript, and is in no list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Live {
    pub id: String,
    pub activity: Activity,
    pub folder: Option<PathBuf>,
}
