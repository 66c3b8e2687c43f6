//! Walks a thread's history backwards, through its rollouts.

use sideband_events::snapshot::Role;

use super::{
    marks::mark,
    record::Record,
    rollout::{HistoryMode, Rollout},
    tools::Tools,
};
use crate::{
    entry::{Detail, Entry},
    error::Result,
    lines::Backward,
};

pub struct History {
    /// The newest is last.
    unread: Vec<(Backward, HistoryMode)>,
    /// How many more prompts, each with all that follows it, a legacy rewind took back.
    rewound_prompts: usize,
    detail: Detail,
    tools: Option<Tools>,
}

impl History {
    /// `rollouts` are newest first.
    pub fn new(rollouts: &[Rollout], detail: Detail) -> Self {
        let reader = |rollout: &Rollout| (Backward::new(rollout.source.clone()), rollout.meta.history_mode);
        Self {
            unread: rollouts.iter().rev().map(reader).collect(),
            rewound_prompts: 0,
            detail,
            tools: (detail == Detail::Work).then(Tools::default),
        }
    }

    /// Reads one record, and adds what it holds to `entries`, oldest first. False once there are no more.
    pub fn step(&mut self, entries: &mut Vec<Entry>) -> Result<bool> {
        let Some(((lines, mode), bases)) = self.unread.split_last_mut() else { return Ok(false) };
        let (path, is_legacy) = (lines.source.path.clone(), *mode == HistoryMode::Legacy);
        let Some(line) = lines.next()? else {
            self.unread.pop();
            return Ok(true);
        };
        let Some(record) = Record::parse(line, &path)? else { return Ok(true) };
        let is_rewound = self.rewound_prompts > 0;
        if let Some(event) = record.event()? {
            if &*event.r#type == "thread_rolled_back" {
                self.rewound_prompts = self.rewound_prompts.saturating_add(event.num_turns.unwrap_or(1));
            }
            match record.visible(&event, is_legacy)? {
                Some((Role::User, _)) if is_rewound => self.rewound_prompts -= 1,
                Some((role, text)) if !is_rewound => {
                    // The time keeps apart the ids of a provider that numbers each answer's items from 0.
                    let id =
                        event.item.and_then(|item| item.id).map_or(line.offset.to_string(), String::from);
                    entries.extend(Entry::message(format!("{}/{id}", &*record.timestamp), role, text));
                }
                _ => {}
            }
        }
        if !is_rewound && self.detail == Detail::Marks {
            let base = bases.iter().map(|(lines, _)| lines.source.length).sum();
            entries.push(Entry::Mark(mark(line, &record, base)));
        }
        if !is_rewound && let Some(tools) = &mut self.tools {
            tools.read(&record, is_legacy, entries);
        }
        Ok(true)
    }
}
