//! An event of any stream, with its place in the log.

use serde::{Deserialize, Serialize};

use crate::{event::JobEvent, run_event::RunEvent, setup::SetupEvent, texts::TextRef, time::Time};

/// An event with its place in the log. Its JSON is what the hash chain covers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The version of the event's shape.
    pub v: u32,
    pub seq: u64,
    pub at: Time,
    /// The id of the thing that the event is about.
    pub stream: String,
    pub event: Event,
}

/// Everything that the log records, by kind of stream.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Event {
    Job(JobEvent),
    Run(RunEvent),
    Setup(SetupEvent),
}

impl Event {
    /// The event's type, as stored.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Job(event) => event.into(),
            Self::Run(event) => event.into(),
            Self::Setup(event) => event.into(),
        }
    }

    /// The texts that the event refers to. A snapshot's messages are behind its manifest.
    pub fn texts(&self) -> Vec<TextRef> {
        match self {
            Self::Job(event) => event.texts(),
            Self::Run(event) => event.texts(),
            Self::Setup(_) => Vec::new(),
        }
    }
}
