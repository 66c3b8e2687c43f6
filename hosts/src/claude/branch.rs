//! Walks a transcript's live branch, from the last record along its parents.

use std::collections::VecDeque;

use sideband_events::snapshot::Role;

use super::{
    marks::mark,
    parents::{Gap, Parents},
    record::Record,
    tools::Tools,
};
use crate::{
    entry::{Detail, Entry},
    error::Result,
    injected,
    json::{self, Content},
    lines::{Backward, Source},
};

/// How far back the parent of a record from the middle of a turn is looked for. No rewind lands on such a
/// record, and in old versions their parents are often missing.
const MID_TURN_REACH: u64 = 1 << 20;
/// How many of the following prompts are compared with one that was queued.
const RECENT_PROMPTS: usize = 4;

/// Which record continues the branch.
enum Next {
    /// Whichever comes next: at the end of the file, and after a hole.
    Any,
    Parent {
        uuid: String,
        floor: u64,
    },
    /// The parent, which is known to be in this turn. Records before it are forks of that turn.
    ParentInTurn {
        uuid: String,
    },
    /// The root has been read. Anything earlier was rewound.
    Nothing,
}

pub struct Branch {
    lines: Backward,
    is_subagent: bool,
    detail: Detail,
    next: Next,
    parents: Parents,
    tools: Option<Tools>,
    /// Queued prompts from here on have been accounted for.
    queue_position: u64,
    recent_prompts: VecDeque<String>,
}

impl Branch {
    pub fn new(source: Source, is_subagent: bool, detail: Detail) -> Self {
        Self {
            queue_position: source.length,
            lines: Backward::new(source),
            is_subagent,
            detail,
            next: Next::Any,
            parents: Parents::default(),
            tools: (detail == Detail::Work).then(Tools::default),
            recent_prompts: VecDeque::new(),
        }
    }

    /// Reads one record, and adds what it holds to `entries`, oldest first. False once there are no more.
    pub fn step(&mut self, entries: &mut Vec<Entry>) -> Result<bool> {
        if matches!(self.next, Next::Nothing) {
            return Ok(false);
        }
        let (path, end) = (self.lines.source.path.clone(), self.lines.position());
        let Some(line) = self.lines.next()? else { return Ok(false) };
        let Some(record) = Record::parse(line, &path)? else { return Ok(true) };
        let Some(uuid) = record.uuid.as_deref() else {
            if let Some(operation) = record.operation.as_deref().filter(|operation| *operation != "enqueue") {
                let has_no_other_record = operation == "remove" && record.content.is_none();
                let prompt = self.queued_prompt()?;
                entries.extend(prompt.filter(|_| has_no_other_record));
            }
            return Ok(true);
        };
        // Early versions wrote subagents into their parent's file.
        if record.is_sidechain && !self.is_subagent {
            return Ok(true);
        }
        let is_on_branch = match &self.next {
            Next::Parent { uuid: parent, floor } if parent != uuid => {
                let (parent, floor) = (parent.clone(), *floor);
                self.cross_gap(parent, floor, end)?;
                return Ok(true);
            }
            Next::ParentInTurn { uuid: parent } => parent == uuid,
            _ => true,
        };
        if is_on_branch {
            let is_mid_turn =
                &*record.r#type == "progress" || record.subtype.as_deref() == Some("stop_hook_summary");
            let floor = if is_mid_turn { line.offset.saturating_sub(MID_TURN_REACH) } else { 0 };
            self.next =
                record.parent().map_or(Next::Nothing, |uuid| Next::Parent { uuid: uuid.into(), floor });
        }
        // A fork's answer is one that was abandoned, but the user's note on a parallel tool did reach the model.
        if let Some((role, text)) = record.visible().filter(|(role, _)| is_on_branch || *role == Role::User) {
            if role == Role::User && !text.is_empty() {
                self.recent_prompts.truncate(RECENT_PROMPTS - 1);
                self.recent_prompts.push_front(text.trim().into());
            }
            entries.extend(Entry::message(uuid, role, text));
        }
        if self.detail == Detail::Marks {
            entries.push(Entry::Mark(mark(line, &record, is_on_branch)));
        }
        if let Some(tools) = &mut self.tools {
            tools.read(&record, entries);
        }
        Ok(true)
    }

    /// The record that ends at `end` is not the expected `parent`.
    fn cross_gap(&mut self, parent: String, floor: u64, end: u64) -> Result<()> {
        self.lines.seek(end);
        let (next, position) = match self.parents.gap_before(&mut self.lines, &parent, floor)? {
            Gap::SameTurn => (Next::ParentInTurn { uuid: parent }, end),
            Gap::Rewound(parent_end) => (Next::Any, parent_end),
            Gap::Hole => (Next::Any, end),
        };
        self.next = next;
        self.lines.seek(position);
        Ok(())
    }

    /// The prompt that left the queue in the record just read, unless a later record repeats it.
    ///
    /// Old versions keep no other trace of most prompts that are absorbed mid-turn: an `enqueue` with the text,
    /// then a `remove` without. The queue is first in, first out, so each departure has the latest `enqueue` that
    /// no later departure took.
    fn queued_prompt(&mut self) -> Result<Option<Entry>> {
        let (path, position) = (self.lines.source.path.clone(), self.lines.position());
        self.lines.seek(position.min(self.queue_position));
        let mut prompt = None;
        while let Some(line) = self.lines.next()? {
            if memchr::memmem::find(line.bytes, b"\"enqueue\"").is_some()
                && let Some(record) = Record::parse(line, &path)?
                && record.operation.as_deref() == Some("enqueue")
            {
                let text = injected::users_words(
                    json::decode::<Content>(record.content).unwrap_or_default().texts(),
                );
                let key =
                    format!("queued/{}/{}", record.timestamp.as_deref().unwrap_or_default(), line.offset);
                let is_repeated = self.recent_prompts.iter().any(|later| later == text.trim());
                prompt = Entry::message(key, Role::User, text).filter(|_| !is_repeated);
                break;
            }
        }
        self.queue_position = self.lines.position();
        self.lines.seek(position);
        Ok(prompt)
    }
}
