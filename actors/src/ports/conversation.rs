//! Reading one conversation.

use std::{path::PathBuf, sync::Arc};

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use sideband_events::{Address, Route, snapshot::Role};
pub use sideband_hosts::work::Work;
use ts_rs::TS;

use super::error::HostResult;

/// A conversation, frozen at the command.
#[async_trait(?Send)]
pub trait Conversation: Send + Sync {
    /// A page of the span, newest first. It ends early once it holds about 100,000 characters.
    async fn read(&self, span: Span) -> HostResult<Page>;
    /// How many messages the span holds.
    async fn count(&self, span: Span) -> HostResult<usize>;
    /// What was done and received since the span's oldest message. Messages alone have nothing of the kind.
    async fn work(&self, _span: Span) -> HostResult<Work> {
        Ok(Work::default())
    }
}

/// Whose conversation it is.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Source {
    pub address: Address,
    pub title: Option<String>,
    /// Where it works. A chat file has no project.
    pub folder: Option<PathBuf>,
    /// The model that the conversation uses.
    pub route: Option<Route>,
}

/// A conversation that its host has frozen at the engine's request.
pub struct Opened {
    pub source: Source,
    /// Its log position.
    pub boundary: u64,
    pub conversation: Arc<dyn Conversation>,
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

impl VisibleMessage {
    /// A finished message, with no more than the last `max_chars` characters of `text`.
    pub fn new(key: String, role: Role, text: &str, max_chars: usize) -> Self {
        let last_cut = if text.len() > max_chars { text.char_indices().nth_back(max_chars) } else { None };
        let (cut, kept) = text.split_at(last_cut.map_or(0, |(at, letter)| at + letter.len_utf8()));
        Self { key: Some(key), role, text: kept.into(), cut: cut.chars().count() }
    }
}
