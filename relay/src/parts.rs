//! The steps that put Sideband into Claude Code and Codex, and those that take it out.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::document::hooks::HooksFile;
use crate::document::{self, Slot};
use crate::{Block, Error, HOST_VARIABLE, Host, Step, file, hosts, paths};

/// The name of the plugin, and of the MCP server.
pub const OWN_NAME: &str = "sideband";
const MANIFEST: &str = ".claude-plugin/plugin.json";

/// `sideband mcp`, with the store in its command line, since a host may not pass the variable on.
fn server(host: Host, executable: &Path, store: &Path) -> Result<Block, Error> {
    let spell = |path| hosts::escape(host, &paths::text(path)?);
    Ok(Block {
        transport: None,
        command: spell(executable)?,
        args: vec!["mcp".into(), "--store".into(), spell(store)?],
        startup_timeout_sec: None,
        env: BTreeMap::from([(HOST_VARIABLE.into(), host.to_string())]),
    })
}

/// Claude Code loads a plugin that it finds among the user's skills, so none of the user's files changes.
pub struct ClaudeCodeFiles<'a> {
    pub home: &'a Path,
}

impl ClaudeCodeFiles<'_> {
    pub fn plugin_folder(&self) -> PathBuf {
        self.home.join("skills").join(OWN_NAME)
    }

    pub fn server_file(&self) -> PathBuf {
        self.plugin_folder().join(".mcp.json")
    }

    pub fn has_plugin(&self) -> bool {
        let manifest = read_json(&self.plugin_folder().join(MANIFEST));
        !self.plugin_folder().is_symlink() && manifest.is_ok_and(|manifest| manifest["name"] == OWN_NAME)
    }

    /// `files` are the plugin's, by their paths inside it.
    pub fn install(
        &self,
        files: Vec<(&str, String)>,
        executable: &Path,
        store: &Path,
    ) -> Result<Vec<Step>, Error> {
        let folder = self.plugin_folder();
        if !self.has_plugin() && !self.files()?.is_empty() {
            return Err(Error::unusable(&folder, "setup did not make it; move it away"));
        }
        let servers = json!({ "mcpServers": { OWN_NAME: server(Host::ClaudeCode, executable, store)? } });
        let mut files: Vec<_> = files.into_iter().map(|(name, text)| (folder.join(name), text)).collect();
        files.push((self.server_file(), format!("{servers:#}\n")));
        // The manifest marks the folder as ours, so it is the first to come and the last to go.
        files.sort_by_key(|(path, _)| !path.ends_with(MANIFEST));
        let step = |(path, text): (PathBuf, String)| {
            Step::edit(path, "the plugin".into(), move |_| Ok(text.clone()))
        };
        Ok(files.into_iter().map(step).collect())
    }

    pub fn uninstall(&self) -> Result<Vec<Step>, Error> {
        let mut files = if self.has_plugin() { self.files()? } else { Vec::new() };
        files.sort_by_key(|path| (path.ends_with(MANIFEST), path.clone()));
        // The user's own link to a folder of skills is no folder, and so stays.
        Ok(files.into_iter().map(|path| Step::delete(path, "the plugin".into(), self.home.into())).collect())
    }

    /// Every file in the plugin's folder. A link counts as a file, and is not followed.
    fn files(&self) -> Result<Vec<PathBuf>, Error> {
        let (mut files, mut open) = (Vec::new(), vec![self.plugin_folder()]);
        while let Some(path) = open.pop() {
            match fs::symlink_metadata(&path) {
                Ok(found) if found.is_dir() => {
                    let entries = fs::read_dir(&path).map_err(Error::io("read", &path))?;
                    open.extend(entries.flatten().map(|entry| entry.path()));
                }
                Ok(_) => files.push(path),
                Err(_) => {}
            }
        }
        Ok(files)
    }
}

/// A plugin would lose its hook's approval at each new version, so Codex gets entries in the user's own files.
pub struct CodexFiles<'a> {
    pub home: &'a Path,
    /// Knows a handler of ours, whatever its paths.
    pub is_own_hook: fn(&Value) -> bool,
}

impl CodexFiles<'_> {
    pub fn hooks_file(&self) -> PathBuf {
        self.home.join("hooks.json")
    }

    pub fn server_file(&self) -> PathBuf {
        self.home.join("config.toml")
    }

    pub fn has_hook(&self) -> Result<bool, Error> {
        let path = self.hooks_file();
        let text = file::read(&path)?.unwrap_or_default();
        Ok(!HooksFile { path: &path, is_own: self.is_own_hook }.own_positions(&text)?.is_empty())
    }

    /// `groups` are by event, and each has one handler.
    pub fn install(
        &self,
        groups: Vec<(String, Value)>,
        executable: &Path,
        store: &Path,
    ) -> Result<Vec<Step>, Error> {
        let events: Vec<_> = groups.iter().map(|(event, _)| event.as_str()).collect();
        let subject = format!("the hooks for {}", events.join(" and "));
        let (path, is_own) = (self.hooks_file(), self.is_own_hook);
        let hooks = Step::edit(path.clone(), subject, move |text| {
            HooksFile { path: &path, is_own }.change(text, &groups)
        });

        let (path, home) = (self.server_file(), paths::text(self.home)?);
        let block = server(Host::Codex, executable, store)?;
        let subject = format!("the MCP server {OWN_NAME}");
        let server = Step::edit(path.clone(), subject, move |text| {
            let slot = Slot::new(Host::Codex, OWN_NAME, &path)?;
            let old = slot.read(text)?;
            if old.as_ref().is_some_and(|old| !document::is_ours(old)) {
                let cause = format!(
                    "it has an MCP server named {OWN_NAME} that setup did not write; rename or delete that"
                );
                return Err(Error::unusable(&path, cause));
            }
            // Codex hides this variable from a server, which would then look for conversations in the wrong home.
            slot.set_variable(&slot.change(text, old.as_ref(), Some(&block))?, "CODEX_HOME", &home)
        });
        Ok(vec![hooks, server])
    }

    pub fn uninstall(&self) -> Result<Vec<Step>, Error> {
        let (hooks_path, path, is_own) = (self.hooks_file(), self.server_file(), self.is_own_hook);
        let text = file::read(&hooks_path)?.unwrap_or_default();
        let positions = HooksFile { path: &hooks_path, is_own }.own_positions(&text)?;
        // This comes first, since approvals are found by where the hooks still are.
        let server =
            Step::edit(path.clone(), "the MCP server, and any approval of the hooks".into(), move |text| {
                let slot = Slot::new(Host::Codex, OWN_NAME, &path)?;
                let text = slot.change(text, slot.read(text)?.filter(document::is_ours).as_ref(), None)?;
                HooksFile { path: &hooks_path, is_own }.forget_approvals(&path, &text, &positions)
            });
        let path = self.hooks_file();
        let hooks = Step::edit(path.clone(), "the hooks".into(), move |text| {
            let rest = HooksFile { path: &path, is_own }.change(text, &[])?;
            let held_only_ours = rest != text && rest.trim() == "{}" && !path.is_symlink();
            Ok(if held_only_ours { String::new() } else { rest })
        });
        Ok(vec![server, hooks])
    }
}

/// The object in a host's JSON file, or null if there is no file.
pub fn read_json(path: &Path) -> Result<Value, Error> {
    document::read_json(path, &file::read(path)?.unwrap_or_default())
}
