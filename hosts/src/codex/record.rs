//! One line of a rollout, and whose words it holds.

use std::path::Path;

use serde::Deserialize;
use serde_json::value::RawValue;
use sideband_events::snapshot::Role;

use crate::{
    entry::Host,
    error::{Error, Result},
    injected,
    json::{self, Content, Text},
    lines::Line,
};

pub struct Record<'a> {
    pub r#type: Text<'a>,
    pub timestamp: Text<'a>,
    payload: &'a RawValue,
    path: &'a Path,
    offset: u64,
}

/// The payload of an `event_msg`.
#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Event<'a> {
    pub r#type: Text<'a>,
    pub item: Option<Item<'a>>,
    pub message: Option<&'a RawValue>,
    pub num_turns: Option<usize>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Item<'a> {
    r#type: Text<'a>,
    pub id: Option<Text<'a>>,
    content: Option<&'a RawValue>,
    text: Option<&'a RawValue>,
}

impl<'a> Record<'a> {
    /// `None` for a torn line.
    pub fn parse(line: Line<'a>, path: &'a Path) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        #[serde(bound(deserialize = "'de: 'a"))]
        struct Fields<'a> {
            r#type: Text<'a>,
            #[serde(default)]
            timestamp: Text<'a>,
            payload: &'a RawValue,
        }
        match serde_json::from_slice(line.bytes) {
            Ok(Fields { r#type, timestamp, payload }) => {
                Ok(Some(Self { r#type, timestamp, payload, path, offset: line.offset }))
            }
            Err(_) if json::is_torn(line) => Ok(None),
            Err(_) => Err(unknown_format(path, line.offset)),
        }
    }

    pub fn payload<T: Deserialize<'a>>(&self) -> Result<T> {
        self.require(Some(self.payload))
    }

    fn require<T: Deserialize<'a>>(&self, value: Option<&'a RawValue>) -> Result<T> {
        json::decode(value).ok_or_else(|| unknown_format(self.path, self.offset))
    }

    /// A `response_item` is never read for text: its user role also carries AGENTS.md, hooks and `!` commands.
    pub fn event(&self) -> Result<Option<Event<'a>>> {
        (&*self.r#type == "event_msg").then(|| self.payload()).transpose()
    }

    /// The visible text of this record's `event`, which may be blank. Only one kind of event counts in a rollout,
    /// since some versions write both.
    pub fn visible(&self, event: &Event<'a>, is_legacy: bool) -> Result<Option<(Role, String)>> {
        let (role, content) = match (&*event.r#type, &event.item) {
            ("user_message", _) if is_legacy => (Role::User, event.message),
            ("agent_message", _) if is_legacy => (Role::Assistant, event.message),
            ("item_completed", Some(item)) => match &*item.r#type {
                "UserMessage" if !is_legacy => (Role::User, item.content),
                "AgentMessage" if !is_legacy => (Role::Assistant, item.content),
                // Plan mode shows its answer as a plan, which is cut out of the message.
                "Plan" => (Role::Assistant, item.text),
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        let content: Content = self.require(content)?;
        Ok(Some((
            role,
            if role == Role::User { injected::users_words(content.texts()) } else { content.text() },
        )))
    }
}

pub fn unknown_format(path: &Path, offset: u64) -> Error {
    Error::UnknownFormat { path: path.into(), host: Host::Codex, offset }
}
