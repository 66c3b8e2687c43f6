//! Transcripts of Claude Code and Codex that come as files: copied, reformatted, or several in one.

use std::{collections::HashSet, path::Path};

use memchr::memmem::Finder;
use serde_json::value::RawValue;
use sideband_events::snapshot::Message;

use super::choice::Label;
use crate::{
    claude::record::{self as claude, is_claude_code},
    codex::{record as codex, rollout},
    entry::Host,
    error::Result,
    lines::{Forward, Line, Source},
    transcript::Transcript,
};

/// The host whose transcripts start with this record.
pub fn host_of(record: &[u8]) -> Option<Host> {
    // serde would take a list for a struct's fields.
    if !record.trim_ascii_start().starts_with(b"{") {
        return None;
    }
    if codex_thread(Line { offset: 0, bytes: record }).is_some() {
        return Some(Host::Codex);
    }
    is_claude_code(record).then_some(Host::ClaudeCode)
}

/// Puts records back on a line each, as after `jq .` or a change of encoding.
pub fn reformatted(path: &Path, records: &[&RawValue]) -> Option<(Host, Source)> {
    let host = host_of(records.first()?.get().as_bytes())?;
    let lines: String = records.iter().map(|record| record.get().replace('\n', "") + "\n").collect();
    Some((host, Source::in_memory(path, lines.into_bytes())))
}

/// The transcripts in `source`, of which there are several after `cat`.
pub fn split(host: Host, source: &Source) -> Result<Vec<(Label, Source)>> {
    let name = source.path.file_name().unwrap_or_default().to_string_lossy();
    let marks = match host {
        Host::ClaudeCode => vec![Finder::new("\"parentUuid\":null"), Finder::new("\"parentUuid\": null")],
        Host::Codex => vec![Finder::new("\"session_meta\"")],
    };
    let mut lines = Forward::new(source);
    let mut starts: Vec<(u64, Option<String>)> = Vec::new();
    let mut seen = HashSet::new();
    let mut follows_start = false;
    while let Some(line) = lines.next()? {
        let id = match host {
            _ if marks.iter().all(|mark| mark.find(line.bytes).is_none()) => None,
            Host::ClaudeCode => claude_session(line),
            Host::Codex => codex_thread(line),
        };
        // A legacy fork of Codex starts with its own header, then a copy of its parent's.
        let is_copied = std::mem::replace(&mut follows_start, id.is_some()) && host == Host::Codex;
        let Some(id) = id.filter(|id| seen.insert(id.clone()) && !is_copied) else { continue };
        // The host names a file after its one conversation, which saves a pass over it.
        let is_hosts_own = starts.is_empty() && id.len() >= 32 && name.contains(&id);
        starts.push((if starts.is_empty() { 0 } else { line.offset }, Some(id)));
        if is_hosts_own {
            break;
        }
    }
    if starts.is_empty() {
        starts.push((0, None));
    }
    let ends = starts.iter().skip(1).map(|(start, _)| *start).chain([source.length]);
    let parts = starts
        .iter()
        .zip(ends)
        .map(|((start, id), end)| (Label { id: id.clone(), title: None }, source.part(*start..end)));
    Ok(parts.collect())
}

/// The conversation's id, if this record is a root.
fn claude_session(line: Line) -> Option<String> {
    let record = claude::Record::parse(line, Path::new("")).ok()??;
    let is_root = record.uuid.is_some() && record.parent().is_none() && !record.is_sidechain;
    record.session_id.filter(|_| is_root).map(String::from)
}

/// The thread's id, if this record is a rollout's first.
fn codex_thread(line: Line) -> Option<String> {
    #[derive(serde::Deserialize)]
    struct Thread {
        #[serde(default)]
        id: String,
    }
    let record = codex::Record::parse(line, Path::new(""))
        .ok()?
        .filter(|record| &*record.r#type == rollout::HEADER)?;
    Some(record.payload::<Thread>().ok()?.id)
}

/// Oldest first.
pub fn messages(transcript: &Transcript) -> Result<Vec<Message>> {
    let messages = transcript
        .messages()
        .map(|message| message.map(|message| Message { role: message.role, text: message.text }));
    let mut messages = messages.collect::<Result<Vec<_>>>()?;
    messages.reverse();
    Ok(messages)
}
