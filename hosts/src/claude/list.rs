//! Claude Code has no index, so a list comes from the head and the tail of each transcript.

use std::{
    fs::File,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use memchr::memmem::{self, Finder};
use serde::Deserialize;
use sideband_events::snapshot::Role;

use super::record::Record;
use crate::{
    conversation::{self, Conversation},
    entry::Host,
    error::Result,
    folders::{children, has_extension},
    json::Text,
    lines::{Forward, Source},
};

/// How far a first prompt is looked for. After a plan or a start line, the model can work for long without one.
const HEAD_BYTES: u64 = 64 << 10;
/// Claude Code writes a title again before it is further than this from the end.
const TAIL_BYTES: u64 = 64 << 10;

pub fn all(home: &Path) -> Result<Vec<Conversation>> {
    Ok(files(home)?.into_iter().filter_map(describe).collect())
}

pub fn find(home: &Path, id: &str) -> Result<Option<Conversation>> {
    let name = format!("{id}.jsonl");
    let paths: Vec<_> = if id.starts_with("agent-") {
        files(home)?.into_iter().filter(|path| path.ends_with(&name)).collect()
    } else {
        children(&home.join("projects"))?.iter().map(|project| project.join(&name)).collect()
    };
    Ok(paths.into_iter().filter_map(describe).max_by_key(|conversation| conversation.last_active))
}

/// `projects/<project>/<id>.jsonl`, and `projects/<project>/<id>/subagents/agent-<id>.jsonl`.
fn files(home: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for project in children(&home.join("projects"))? {
        // One folder that cannot be read, as `sudo claude` leaves, must not hide the others.
        for path in children(&project).unwrap_or_default() {
            if has_extension(&path, "jsonl") {
                files.push(path);
            } else {
                let subagents = children(&path.join("subagents")).unwrap_or_default();
                files.extend(subagents.into_iter().filter(|path| has_extension(path, "jsonl")));
            }
        }
    }
    Ok(files)
}

/// `None` if the file cannot be opened, or holds only notes.
fn describe(path: PathBuf) -> Option<Conversation> {
    let file = File::open(&path).ok()?;
    let metadata = file.metadata().ok()?;
    let source = Source::new(&path, metadata.len(), file);
    let id = path.file_stem()?.to_str()?.to_owned();
    let mut conversation = Conversation::new(Host::ClaudeCode, id, path, &metadata);
    if matches!(read_head(&source, &mut conversation), Ok(false)) {
        return None;
    }
    let tail = source.part(source.length.saturating_sub(TAIL_BYTES)..source.length).to_vec();
    conversation.title = title(&tail.unwrap_or_default());
    Some(conversation)
}

/// Whether there is a conversation in the file.
fn read_head(source: &Source, conversation: &mut Conversation) -> Result<bool> {
    static USER_ROLE: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"user\""));
    static TOOL_RESULT: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"tool_result\""));
    let mut lines = Forward::new(source);
    let mut start = None;
    while conversation.first_prompt.is_none()
        && let Some(line) = lines.next()?
    {
        if let Some(start) = start {
            if line.offset > start + HEAD_BYTES {
                break;
            }
            // Parsing the model's work on the way would take most of a listing's time.
            if USER_ROLE.find(line.bytes).is_none() || TOOL_RESULT.find(line.bytes).is_some() {
                continue;
            }
        }
        let Some(record) = Record::parse(line, &source.path)?.filter(|record| record.uuid.is_some()) else {
            continue;
        };
        if start.is_none() {
            start = Some(line.offset);
            conversation.folder = record.cwd.as_deref().map(PathBuf::from);
            conversation.is_subagent = record.is_sidechain;
            let is_headless =
                record.entrypoint.as_deref().is_some_and(|entrypoint| entrypoint.starts_with("sdk"));
            conversation.is_interactive = !is_headless && !record.is_sidechain;
        }
        if let Some((Role::User, text)) = record.visible() {
            conversation.first_prompt = conversation::first_prompt(&text);
        }
    }
    Ok(start.is_some())
}

/// The last title that the user gave, else the last that the model gave.
fn title(tail: &[u8]) -> Option<String> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
    struct Titles<'a> {
        custom_title: Option<Text<'a>>,
        ai_title: Option<Text<'a>>,
    }
    let (mut custom, mut generated) = (None, None);
    let mut read_to = 0;
    for at in memmem::find_iter(tail, b"Title\"") {
        if at < read_to {
            continue;
        }
        let start = memchr::memrchr(b'\n', &tail[..at]).map_or(0, |newline| newline + 1);
        read_to = memchr::memchr(b'\n', &tail[at..]).map_or(tail.len(), |newline| at + newline);
        if let Ok(titles) = serde_json::from_slice::<Titles>(&tail[start..read_to]) {
            custom = titles.custom_title.or(custom);
            generated = titles.ai_title.or(generated);
        }
    }
    [custom, generated].into_iter().flatten().find(|title| !title.trim().is_empty()).map(String::from)
}
