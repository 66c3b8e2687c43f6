//! Targets and sources, as they are named.

use sideband_actors::Target;
use sideband_events::HostKind;
use sideband_projections::Refusal;

use super::scanner::{Result, Scanner, fold};

/// One whole target, as the command line and MCP clients give it: a title needs no quotes there.
pub fn target(text: &str) -> Target {
    let text = text.trim();
    match Scanner::new(text).kind() {
        Some((kind, mut rest)) => named(kind, rest.remainder()),
        None if fold(text) == "new" => Target::New,
        None => Target::Named(text.strip_prefix(['@', '＠']).unwrap_or(text).into()),
    }
}

/// A host, by any of its names.
pub fn host(name: &str) -> Result<HostKind> {
    match fold(name).replace(['-', '_'], "").as_str() {
        "dsh" | "session" => Ok(HostKind::Dsh),
        "claude" | "claudecode" => Ok(HostKind::ClaudeCode),
        "codex" => Ok(HostKind::Codex),
        _ => Err(Refusal::UnknownHost { typed: name.into() }.into()),
    }
}

pub(super) fn next_target(words: &mut Scanner) -> Result<Target> {
    if let Some(title) = words.mention()? {
        return Ok(Target::Named(title));
    }
    let kind = words.kind().map(|(kind, rest)| {
        *words = rest;
        kind
    });
    match (kind, words.quoted()?) {
        (None, Some(title)) => Ok(Target::Named(title)),
        (Some(kind), Some(name)) => Ok(named(kind, &name)),
        (Some(kind), None) => {
            if let Some((name, folder)) = words.name_at_quoted_folder()?.filter(|_| kind == "agent") {
                return Ok(Target::Agent { name, folder: Some(folder.into()) });
            }
            Ok(named(kind, words.value().ok_or_else(|| Refusal::NameNeeded { prefix: kind.into() })?))
        }
        (None, None) => Ok(match words.word().unwrap_or_default() {
            word if fold(word) == "new" => Target::New,
            word => Target::Named(id_or_title(word)),
        }),
    }
}

fn named(kind: &str, name: &str) -> Target {
    match (host(kind), kind, name.split_once(['@', '＠'])) {
        (Ok(host), ..) => Target::Conversation(host, id_or_title(name)),
        (_, "room", _) => Target::Room(fold(name)),
        // A folder's letters count as they are.
        (_, _, Some((name, folder))) => Target::Agent { name: fold(name), folder: Some(folder.into()) },
        (_, _, None) => Target::Agent { name: fold(name), folder: None },
    }
}

/// An id may be typed on any keyboard, and a title's letters count as they are.
fn id_or_title(name: &str) -> String {
    let folded = fold(name);
    let id = folded.strip_prefix("session-").unwrap_or(&folded);
    let is_id = id.chars().all(|letter| letter.is_ascii_hexdigit() || letter == '-');
    if is_id { folded } else { name.into() }
}
