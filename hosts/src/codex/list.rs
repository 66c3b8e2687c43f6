//! Codex's threads. The files say which there are; its state database saves reading them.

use std::{
    collections::HashMap,
    iter,
    path::{Path, PathBuf},
};

use rusqlite::{Connection, OpenFlags, params_from_iter};
use serde::Deserialize;
use sideband_events::snapshot::Role;

use super::{
    record::Record,
    rollout::{self, ARCHIVED_SESSIONS, HistoryMode, Name, Rollout},
};
use crate::{
    conversation::{self, Conversation},
    entry::Host,
    error::Result,
    injected,
    lines::{Forward, Source},
};

/// How far a first prompt is looked for. Instructions and tools come before it.
const HEAD_BYTES: u64 = 512 << 10;
/// The number is a schema's. Another schema is not guessed at: the files are read instead.
const DATABASE: &str = "state_5.sqlite";

/// What the database, or else the head of a rollout, says about a thread.
#[derive(Default)]
struct Thread {
    rollout: PathBuf,
    folder: Option<String>,
    name: Option<String>,
    first_prompt: Option<String>,
    /// A word such as `exec`, or JSON for a thread that Codex started itself.
    source: String,
    thread_source: Option<String>,
}

pub fn all(home: &Path) -> Result<Vec<Conversation>> {
    let mut files: HashMap<String, Vec<PathBuf>> = HashMap::new();
    for path in rollout::files(home)? {
        let id = Name::of(&path).map(|name| name.thread.to_owned()).unwrap_or_default();
        files.entry(id).or_default().push(path);
    }
    let mut threads = query(home, None).unwrap_or_default();
    let names = names(home).unwrap_or_default();
    let conversations = files.into_iter().filter_map(|(id, files)| {
        let thread = threads.remove(&id);
        describe(home, id, files, thread, &names)
    });
    Ok(conversations.collect())
}

pub fn find(home: &Path, id: &str) -> Result<Option<Conversation>> {
    let thread = query(home, Some(id)).unwrap_or_default().remove(id);
    let files = match &thread {
        Some(Thread { rollout, .. }) if rollout.starts_with(home) && rollout.is_file() => {
            vec![rollout.clone()]
        }
        _ => {
            let mut files = rollout::files(home)?;
            files.retain(|path| Name::of(path).is_some_and(|name| name.thread == id));
            files
        }
    };
    Ok(describe(home, id.into(), files, thread, &names(home).unwrap_or_default()))
}

fn describe(
    home: &Path,
    id: String,
    files: Vec<PathBuf>,
    thread: Option<Thread>,
    names: &HashMap<String, String>,
) -> Option<Conversation> {
    let recorded = thread.as_ref().and_then(|thread| Some(Name::of(&thread.rollout)?.file));
    // After a rewind, the file that the database names is the live one, else the newest. Files' ids begin with
    // the time, and unlike the time in their names it is not local.
    let path = files.into_iter().max_by_key(|path| {
        let name = Name::of(path)
            .map(|name| (Some(name.file) == recorded, name.file != name.thread, name.file.to_owned()));
        (name, path.extension().is_some_and(|extension| extension == "jsonl"))
    })?;
    let metadata = path.metadata().ok()?;
    let thread = thread.unwrap_or_else(|| read_head(&path).unwrap_or_default());
    let is_subagent = thread.thread_source.as_deref() == Some("subagent") || thread.source.starts_with('{');
    Some(Conversation {
        folder: thread.folder.map(PathBuf::from),
        title: names.get(&id).cloned().or(thread.name).filter(|name| !name.trim().is_empty()),
        first_prompt: thread.first_prompt,
        // The terminal UI calls itself `vscode`.
        is_interactive: !is_subagent && !matches!(&*thread.source, "" | "exec" | "mcp"),
        is_subagent,
        is_archived: path.starts_with(home.join(ARCHIVED_SESSIONS)),
        ..Conversation::new(Host::Codex, id, path, &metadata)
    })
}

/// One thread or all, by id.
fn query(home: &Path, id: Option<&str>) -> rusqlite::Result<HashMap<String, Thread>> {
    // Where there is no write-ahead log, Codex is not running, and even a read-only connection would make one.
    let is_at_rest = !home.join(format!("{DATABASE}-wal")).exists();
    let path =
        home.join(DATABASE).to_string_lossy().replace('%', "%25").replace('?', "%3F").replace('#', "%23");
    let uri = format!("file:{path}?immutable={}", u8::from(is_at_rest));
    let database =
        Connection::open_with_flags(uri, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI)?;
    // Reading the files is quicker than waiting.
    database.busy_timeout(std::time::Duration::ZERO)?;
    let mut select = database.prepare(&format!(
        "SELECT id, rollout_path, cwd, name, first_user_message, source, thread_source FROM threads {}",
        if id.is_some() { "WHERE id = ?" } else { "" }
    ))?;
    let threads = select.query_map(params_from_iter(id), |row| {
        let prompt = row.get::<_, Option<String>>(4)?.unwrap_or_default();
        let thread = Thread {
            rollout: row.get::<_, String>(1)?.into(),
            folder: row.get(2)?,
            name: row.get(3)?,
            first_prompt: conversation::first_prompt(&injected::users_words(iter::once(&*prompt))),
            source: row.get(5)?,
            thread_source: row.get(6)?,
        };
        Ok((row.get(0)?, thread))
    })?;
    threads.collect()
}

/// The last name of each thread in `session_index.jsonl`.
fn names(home: &Path) -> Result<HashMap<String, String>> {
    #[derive(Deserialize)]
    struct Named {
        id: String,
        thread_name: String,
    }
    let source = Source::open(&home.join("session_index.jsonl"))?;
    let (mut lines, mut names) = (Forward::new(&source), HashMap::new());
    while let Some(line) = lines.next()? {
        names.extend(serde_json::from_slice(line.bytes).map(|Named { id, thread_name }| (id, thread_name)));
    }
    Ok(names)
}

fn read_head(path: &Path) -> Result<Thread> {
    let rollout = Rollout::new(Source::open(path)?)?;
    let meta = &rollout.meta;
    Ok(Thread {
        folder: meta.cwd.clone(),
        source: meta.source.as_str().map_or_else(|| meta.source.to_string(), String::from),
        thread_source: meta.thread_source.clone(),
        first_prompt: first_prompt(rollout).unwrap_or_default(),
        ..Thread::default()
    })
}

fn first_prompt(rollout: Rollout) -> Result<Option<String>> {
    for Rollout { source, meta } in rollout.with_bases()?.iter().rev() {
        let mut lines = Forward::new(source);
        while let Some(line) = lines.next()?.filter(|line| line.offset <= HEAD_BYTES) {
            // Most of a rollout's head is instructions, which need not be parsed.
            if memchr::memmem::find(line.bytes, b"\"event_msg\"").is_some()
                && let Some(record) = Record::parse(line, &source.path)?
                && let Some(event) = record.event()?
                && let Some((Role::User, text)) =
                    record.visible(&event, meta.history_mode == HistoryMode::Legacy)?
                && let Some(prompt) = conversation::first_prompt(&text)
            {
                return Ok(Some(prompt));
            }
        }
    }
    Ok(None)
}
