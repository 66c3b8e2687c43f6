//! A rollout file: its name, its first record, and the earlier files that it continues.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::record::{Record, unknown_format};
use crate::{
    error::{Error, Result},
    folders, json,
    lines::{Forward, Source},
};

/// The type of a rollout's first record.
pub const HEADER: &str = "session_meta";
const SESSIONS: &str = "sessions";
pub const ARCHIVED_SESSIONS: &str = "archived_sessions";

/// `rollout-<time>-<thread>.jsonl`, with `_<file>` after the thread once it has been rewound.
pub struct Name<'a> {
    pub thread: &'a str,
    /// What a `history_base` calls this file.
    pub file: &'a str,
}

impl<'a> Name<'a> {
    pub fn of(path: &'a Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let stem = name.strip_suffix(".zst").unwrap_or(name).strip_suffix(".jsonl")?;
        let ids = stem.strip_prefix("rollout-")?.get("2000-01-01T00-00-00-".len()..)?;
        let (thread, file) = ids.split_once('_').unwrap_or((ids, ids));
        Some(Self { thread, file })
    }
}

/// The rollouts in `folder` and, down to `depth`, in its folders.
fn add_files(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) -> Result<()> {
    for path in folders::children(folder)? {
        if Name::of(&path).is_some() {
            files.push(path);
        } else if depth > 0 {
            add_files(&path, depth - 1, files)?;
        }
    }
    Ok(())
}

/// Every rollout in Codex's home.
pub fn files(home: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for folder in [SESSIONS, ARCHIVED_SESSIONS] {
        // Year, month and day.
        add_files(&home.join(folder), 3, &mut files)?;
    }
    Ok(files)
}

/// The payload of `session_meta`.
#[derive(Default, Deserialize)]
pub struct Meta {
    pub cwd: Option<String>,
    #[serde(default)]
    pub source: Value,
    pub thread_source: Option<String>,
    #[serde(default)]
    pub history_mode: HistoryMode,
    history_base: Option<Base>,
}

/// Which events hold the visible text.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum HistoryMode {
    #[default]
    Legacy,
    Paginated,
}

#[derive(Deserialize)]
struct Base {
    /// Despite its name, this is [`Name::file`].
    thread_id: String,
    end_byte_offset: u64,
}

pub struct Rollout {
    pub source: Source,
    pub meta: Meta,
}

impl Rollout {
    pub fn new(source: Source) -> Result<Self> {
        let mut lines = Forward::new(&source);
        let meta = match lines.next()? {
            // The first line is still being written.
            None => Meta::default(),
            Some(line) if !line.bytes.ends_with(b"\n") && json::is_torn(line) => Meta::default(),
            Some(line) => match Record::parse(line, &source.path)? {
                Some(record) if &*record.r#type == HEADER => record.payload()?,
                _ => return Err(unknown_format(&source.path, line.offset)),
            },
        };
        Ok(Self { source, meta })
    }

    /// Whether it has a prompt of its own, and not only those of its base.
    pub fn has_prompt(&self) -> Result<bool> {
        let is_legacy = self.meta.history_mode == HistoryMode::Legacy;
        let mut lines = Forward::new(&self.source);
        while let Some(line) = lines.next()? {
            if let Some(record) = Record::parse(line, &self.source.path)?
                && let Some(event) = record.event()?
                && record.visible(&event, is_legacy)?.is_some()
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// This rollout and those that it continues, newest first.
    pub fn with_bases(self) -> Result<Vec<Self>> {
        let path = self.source.path.clone();
        let mut candidates = if self.meta.history_base.is_some() { neighbours(&path)? } else { Vec::new() };
        let mut rollouts = vec![self];
        while let Some(base) = rollouts.last().and_then(|rollout| rollout.meta.history_base.as_ref()) {
            let is_base = |path: &PathBuf| Name::of(path).is_some_and(|name| name.file == base.thread_id);
            let Some(index) = candidates.iter().position(is_base) else {
                return Err(Error::MissingBase { path: path.to_path_buf(), base: base.thread_id.clone() });
            };
            // Each file is used once, so that bases that name each other come to an end.
            let source = Source::open(&candidates.remove(index))?.cut_at(base.end_byte_offset)?;
            rollouts.push(Self::new(source)?);
        }
        Ok(rollouts)
    }
}

/// The rollouts of the home that `path` is in; for a copy elsewhere, those beside it.
fn neighbours(path: &Path) -> Result<Vec<PathBuf>> {
    let path = std::path::absolute(path).map_err(Error::io(path))?;
    let is_top = |folder: &&Path| folder.ends_with(SESSIONS) || folder.ends_with(ARCHIVED_SESSIONS);
    if let Some(home) = path.ancestors().take(5).find(is_top).and_then(Path::parent) {
        return files(home);
    }
    let mut files = Vec::new();
    add_files(path.parent().unwrap_or(&path), 0, &mut files)?;
    Ok(files)
}
