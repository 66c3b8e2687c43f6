//! What every host's records are turned into.

use serde::{Deserialize, Serialize};
use sideband_events::{HostKind, snapshot::Role};

use crate::marks::Mark;
use ts_rs::TS;

/// A program whose conversations can be listed and read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Host {
    ClaudeCode,
    Codex,
}

impl From<Host> for HostKind {
    fn from(host: Host) -> Self {
        match host {
            Host::ClaudeCode => Self::ClaudeCode,
            Host::Codex => Self::Codex,
        }
    }
}

impl std::fmt::Display for Host {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
        })
    }
}

/// A visible message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    /// Names the message in its conversation for good: through resumes, rewinds, compactions and archiving.
    pub key: String,
    pub role: Role,
    pub text: String,
}

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
#[ts(rename = "CommandOutcome")]
pub enum Outcome {
    Succeeded,
    Failed {
        exit_code: Option<i32>,
    },
    /// Still running, sent to the background, interrupted or refused.
    Unknown,
}

/// One fact from the live branch.
pub enum Entry {
    Message(Message),
    Model(String),
    Mark(Mark),
    /// The job id of a capsule that entered the conversation.
    Received(String),
    /// The path of a file that the model changed.
    Edited(String),
    /// Only a failure has `output`.
    Command {
        line: String,
        outcome: Outcome,
        output: String,
    },
}

impl Entry {
    /// A message, unless `text` is blank.
    pub fn message(key: impl Into<String>, role: Role, text: String) -> Option<Self> {
        (!text.trim().is_empty()).then(|| Self::Message(Message { key: key.into(), role, text }))
    }
}

/// What a reader decodes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// Tool calls and results stay unread.
    Messages,
    /// Each record gives a mark too.
    Marks,
    /// Messages, and what was done and received.
    Work,
}
