//! Our entry inside a host's file: what it holds, what must change, and how to show that safely.

mod edit;
pub(crate) mod hooks;
mod json;
mod splice;
mod toml;

use std::path::Path;

use serde_json::{Value, json};

use self::edit::Edit;
use crate::block::{HOST_VARIABLE, OUR_VARIABLES};
use crate::{Block, Error, Host};

const BOM: &str = "\u{feff}";
const HIDDEN: &str = "(hidden)";

/// The place of one named server in one host's file.
#[derive(Clone, Copy)]
pub(crate) struct Slot<'a> {
    host: Host,
    name: &'a str,
    path: &'a Path,
}

impl<'a> Slot<'a> {
    /// Checks that `host` could use a server of this name in a file at this path.
    pub(crate) fn new(host: Host, name: &'a str, path: &'a Path) -> Result<Self, Error> {
        check_name(name)?;
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match (host, extension.to_str()) {
            _ if !path.is_absolute() => Err(Error::RelativePath(path.into())),
            (Host::Codex, Some("json" | "jsonc")) => Err(Error::CodexNeedsToml(path.into())),
            (Host::Cursor | Host::ClaudeCode, Some("toml")) => Err(Error::HostNeedsJson(path.into())),
            _ => Ok(Self { host, name, path }),
        }
    }

    /// A slot in no file, to print an entry.
    pub(crate) fn detached(host: Host, name: &'a str) -> Self {
        Self { host, name, path: Path::new("") }
    }

    fn keys(&self, inside: &[&'a str]) -> Vec<&'a str> {
        let servers = if self.host == Host::Codex { "mcp_servers" } else { "mcpServers" };
        [&[servers, self.name], inside].concat()
    }

    /// The entry, as an object, if `text` has one.
    pub(crate) fn read(&self, text: &str) -> Result<Option<Value>, Error> {
        let (_, body) = split(text);
        match self.host {
            Host::Codex => toml::read(self.path, body, &self.keys(&[])),
            Host::Cursor | Host::ClaudeCode => json::read(self.path, body, &self.keys(&[])),
        }
    }

    /// `text` with `block` merged into the entry `old` that it holds, or without the entry.
    pub(crate) fn change(
        &self,
        text: &str,
        old: Option<&Value>,
        block: Option<&Block>,
    ) -> Result<String, Error> {
        let edits = match (old, block) {
            (None, None) => Vec::new(),
            (Some(_), None) => vec![Edit { keys: self.keys(&[]), value: None }],
            (Some(old), Some(_)) if is_remote(old) => {
                let cause = format!("{} is a remote server there; choose another mcpServerName", self.name);
                return Err(Error::unusable(self.path, cause));
            }
            (old, Some(block)) => self.edits(old.unwrap_or(&Value::Null), &json!(block)),
        };
        self.apply(text, &edits)
    }

    /// `text`, which holds the entry, with one more variable in its `env`.
    pub(crate) fn set_variable(&self, text: &str, name: &'a str, value: &str) -> Result<String, Error> {
        self.apply(text, &[Edit { keys: self.keys(&["env", name]), value: Some(value.into()) }])
    }

    /// What turns the keys that setup maintains from those of `old` into those of `new`.
    fn edits(&self, old: &Value, new: &Value) -> Vec<Edit<'a>> {
        let mut edits = Vec::new();
        let mut compare = |inside: &[&'a str], old: Option<&Value>, new: Option<&Value>| {
            if old != new {
                edits.push(Edit { keys: self.keys(inside), value: new.cloned() });
            }
        };
        for key in ["type", "command", "args", "startup_timeout_sec"] {
            let is_default = matches!(key, "type" | "startup_timeout_sec");
            if !is_default || old.get(key).is_none() {
                compare(&[key], old.get(key), new.get(key));
            }
        }
        for name in OUR_VARIABLES {
            compare(&["env", name], old["env"].get(name), new["env"].get(name));
        }
        edits
    }

    fn apply(&self, text: &str, edits: &[Edit]) -> Result<String, Error> {
        if edits.is_empty() {
            return Ok(text.into());
        }
        let (bom, body) = split(text);
        let body = match self.host {
            Host::Codex => toml::apply(self.path, body, edits),
            Host::Cursor | Host::ClaudeCode => json::apply(self.path, body, edits),
        }?;
        Ok([bom, &body].concat())
    }

    /// A file that holds only the keys of `entry` that setup maintains, and so none of the user's secrets.
    pub(crate) fn print(&self, entry: &Value) -> Result<String, Error> {
        let is_plain = |value: &Value| value.is_string() || value.is_i64();
        let mut edits = self.edits(&Value::Null, entry);
        for Edit { keys, value } in &mut edits {
            let Some(value) = value else { continue };
            // Somebody else's command line may hold a token.
            let is_foreign = !is_ours(entry) && matches!(keys[2], "command" | "args");
            if is_foreign || !value.as_array().map_or(is_plain(value), |list| list.iter().all(is_plain)) {
                *value = HIDDEN.into();
            }
        }
        self.apply("", &edits)
    }

    /// Why the host will not start the entry in `text`, although it is there.
    pub(crate) fn obstacles(&self, text: &str, entry: &Value) -> Vec<String> {
        let (host, path) = (self.host.title(), self.path.display());
        let mut obstacles = Vec::new();
        if entry["enabled"] == false || entry["disabled"] == true {
            obstacles.push(format!("{} is switched off in {path}. Switch it on in {host}.", self.name));
        }
        if self.host == Host::ClaudeCode
            && let Some(line) = json::first_extension(split(text).1)
        {
            obstacles.push(format!(
                "{host} cannot read {path} unless it is plain JSON, with no comments or trailing commas: see line {line}."
            ));
        }
        obstacles
    }
}

/// The object that a JSON file holds, or null if it is blank.
pub(crate) fn read_json(path: &Path, text: &str) -> Result<Value, Error> {
    Ok(json::read(path, split(text).1, &[])?.unwrap_or_default())
}

/// Whether setup wrote this entry.
pub(crate) fn is_ours(entry: &Value) -> bool {
    entry["env"].get(HOST_VARIABLE).is_some()
}

/// A `url` beside our `command` would make Codex reject its whole file.
fn is_remote(entry: &Value) -> bool {
    entry.get("url").is_some() || entry["type"].as_str().is_some_and(|transport| transport != "stdio")
}

/// Allows the names that every host accepts.
pub(crate) fn check_name(name: &str) -> Result<(), Error> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    if !name.is_empty() && name.chars().all(is_allowed) {
        Ok(())
    } else {
        Err(Error::ServerName(name.into()))
    }
}

/// The byte-order mark and the rest, which is empty if it is blank.
fn split(text: &str) -> (&str, &str) {
    let (bom, body) = text.split_at(if text.starts_with(BOM) { BOM.len() } else { 0 });
    (bom, if body.trim().is_empty() { "" } else { body })
}
