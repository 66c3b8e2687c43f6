//! What a conversation did, from its tool calls. It is never part of the visible text.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use crate::entry::Outcome;
use crate::{cut, entry::Entry, error::Result};

pub const MAX_FILES: usize = 50;
pub const MAX_COMMANDS: usize = 10;
pub const MAX_RECEIVED: usize = 100;
/// Of one path, command or output. It is more than a capsule shows, so that redaction comes before the last cut.
pub const MAX_BYTES: usize = 16 << 10;

/// How far back to look.
#[derive(Clone, Copy, Debug)]
pub enum Reach<'a> {
    All,
    /// Back to the oldest of this many latest visible messages.
    Last(usize),
    /// Everything after the message with this key; all, if it is not on the live branch.
    After(&'a str),
}

/// Every list is newest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Work {
    /// Paths as the host recorded them, each once. Edits that failed or were made through a shell are not here.
    pub files: Vec<String>,
    pub has_more_files: bool,
    /// The model's commands; the user's `!` commands are not here.
    pub commands: Vec<Command>,
    pub earlier_commands: usize,
    pub last_failure: Option<Failure>,
    /// The job ids of the capsules that entered the conversation, each once.
    pub received: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(rename = "WorkCommand")]
pub struct Command {
    pub line: String,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "WorkFailure")]
pub struct Failure {
    pub command: Command,
    /// How many commands ran after it. One of them may have put it right.
    pub later_commands: usize,
    pub output_end: String,
}

impl Work {
    pub(crate) fn collect(entries: impl Iterator<Item = Result<Entry>>, reach: Reach) -> Result<Self> {
        let mut work = Self::default();
        let mut messages = 0;
        for entry in entries {
            if matches!(reach, Reach::Last(count) if messages >= count) {
                break;
            }
            match entry? {
                Entry::Message(message) if matches!(reach, Reach::After(key) if key == message.key) => break,
                Entry::Message(_) => messages += 1,
                Entry::Model(_) | Entry::Mark(_) => {}
                Entry::Received(job) => {
                    add_once(&mut work.received, job, MAX_RECEIVED);
                }
                Entry::Edited(path) => {
                    work.has_more_files |= !add_once(&mut work.files, cut::start(&path, MAX_BYTES), MAX_FILES)
                }
                Entry::Command { line, outcome, output } => {
                    work.add(Command { line: cut::start(&line, MAX_BYTES), outcome }, &output)
                }
            }
        }
        Ok(work)
    }

    fn add(&mut self, command: Command, output: &str) {
        if self.last_failure.is_none() && matches!(command.outcome, Outcome::Failed { .. }) {
            let later_commands = self.commands.len() + self.earlier_commands;
            self.last_failure = Some(Failure {
                command: command.clone(),
                later_commands,
                output_end: cut::end(output, MAX_BYTES),
            });
        }
        if self.commands.len() < MAX_COMMANDS {
            self.commands.push(command);
        } else {
            self.earlier_commands += 1;
        }
    }
}

/// False if `item` had no room.
fn add_once(list: &mut Vec<String>, item: String, limit: usize) -> bool {
    if list.contains(&item) {
        return true;
    }
    let has_room = list.len() < limit;
    if has_room {
        list.push(item);
    }
    has_room
}

/// Tools' results, which a backward reader meets before their calls.
pub(crate) struct Results<T>(VecDeque<(String, T)>);

impl<T> Default for Results<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T> Results<T> {
    /// More than run in parallel; a result whose call is missing is dropped in the end.
    const MAX_HELD: usize = 128;

    pub fn hold(&mut self, call: &str, result: T) {
        self.0.truncate(Self::MAX_HELD - 1);
        self.0.push_front((call.into(), result));
    }

    pub fn take(&mut self, call: &str) -> Option<T> {
        let index = self.0.iter().position(|(held, _)| held == call)?;
        self.0.remove(index).map(|(_, result)| result)
    }
}
