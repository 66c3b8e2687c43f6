//! One conversation of Claude Code or Codex, as it was at one moment.

use std::path::Path;

use crate::{
    claude::{branch::Branch, record::Start},
    codex::{
        history::History,
        rollout::{Name, Rollout},
    },
    entry::{Detail, Entry, Host, Message},
    error::Result,
    lines::Source,
    sightings::{self, Sighting, Since},
    work::{Reach, Work},
};

/// An open transcript. What its host appends later is not seen, so every reading gives the same result.
pub struct Transcript {
    length: u64,
    files: Files,
}

enum Files {
    ClaudeCode(Source, Start),
    /// Newest first.
    Codex(Vec<Rollout>),
}

impl Transcript {
    /// Freezes the file at its present length.
    pub fn open(host: Host, path: &Path) -> Result<Self> {
        Self::new(host, Source::open(path)?)
    }

    /// Opens the file as it was when [`Self::length`] gave `length`.
    pub fn open_at(host: Host, path: &Path, length: u64) -> Result<Self> {
        Self::new(host, Source::open(path)?.cut_at(length)?)
    }

    pub(crate) fn new(host: Host, source: Source) -> Result<Self> {
        let length = source.length;
        let files = match host {
            Host::ClaudeCode => Start::read(&source).map(|start| Files::ClaudeCode(source, start))?,
            Host::Codex => Files::Codex(Rollout::new(source)?.with_bases()?),
        };
        Ok(Self { length, files })
    }

    /// The frozen length, in bytes of the unpacked file.
    pub fn length(&self) -> u64 {
        self.length
    }

    /// The position of the next record. Unlike [`Self::length`], it counts the files that this one continues.
    pub fn end(&self) -> u64 {
        match &self.files {
            Files::ClaudeCode(..) => self.length,
            Files::Codex(rollouts) => rollouts.iter().map(|rollout| rollout.source.length).sum(),
        }
    }

    /// Whether `path` is a file that Codex has started at a rewind, and that has had no prompt since.
    pub fn is_just_rewound(path: &Path) -> bool {
        let has_prompt = || Rollout::new(Source::open(path)?)?.has_prompt();
        Name::of(path).is_some_and(|name| name.file != name.thread) && matches!(has_prompt(), Ok(false))
    }

    /// The capsules on the live branch, newest first.
    pub fn sightings(&self, since: Since) -> Result<Vec<Sighting>> {
        let host = match self.files {
            Files::ClaudeCode(..) => Host::ClaudeCode,
            Files::Codex(_) => Host::Codex,
        };
        sightings::collect(host, self.entries(Detail::Marks), since)
    }

    /// Where the conversation was started. `None` before its first record.
    pub fn folder(&self) -> Option<&Path> {
        match &self.files {
            Files::ClaudeCode(_, start) => start.folder.as_deref(),
            Files::Codex(rollouts) => rollouts.first()?.meta.cwd.as_deref(),
        }
        .map(Path::new)
    }

    /// The visible messages of the live branch, newest first. Only as much of the file is read as they need.
    pub fn messages(&self) -> Messages {
        Messages(self.entries(Detail::Messages))
    }

    /// The model last used on the live branch.
    pub fn model(&self) -> Result<Option<String>> {
        for entry in self.entries(Detail::Work) {
            if let Entry::Model(model) = entry? {
                return Ok(Some(model));
            }
        }
        Ok(None)
    }

    /// What was done and received on the live branch.
    pub fn work(&self, reach: Reach) -> Result<Work> {
        Work::collect(self.entries(Detail::Work), reach)
    }

    fn entries(&self, detail: Detail) -> Entries {
        let reader = match &self.files {
            Files::ClaudeCode(source, start) => {
                Reader::ClaudeCode(Box::new(Branch::new(source.clone(), start.is_subagent, detail)))
            }
            Files::Codex(rollouts) => Reader::Codex(History::new(rollouts, detail)),
        };
        Entries { reader: Some(reader), pending: Vec::new() }
    }
}

enum Reader {
    ClaudeCode(Box<Branch>),
    Codex(History),
}

struct Entries {
    /// `None` after the first record or an error.
    reader: Option<Reader>,
    pending: Vec<Entry>,
}

impl Iterator for Entries {
    type Item = Result<Entry>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.pending.is_empty() {
            let has_more = match self.reader.as_mut()? {
                Reader::ClaudeCode(branch) => branch.step(&mut self.pending),
                Reader::Codex(history) => history.step(&mut self.pending),
            };
            if !matches!(has_more, Ok(true)) {
                self.reader = None;
                return has_more.err().map(Err);
            }
        }
        self.pending.pop().map(Ok)
    }
}

/// See [`Transcript::messages`]. It ends after an error.
pub struct Messages(Entries);

impl Iterator for Messages {
    type Item = Result<Message>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.find_map(|entry| match entry {
            Ok(Entry::Message(message)) => Some(Ok(message)),
            Ok(_) => None,
            Err(error) => Some(Err(error)),
        })
    }
}
