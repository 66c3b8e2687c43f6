//! Plans, writes and removes our entry, and the profile that it needs.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use similar::TextDiff;
use ts_rs::TS;

use crate::document::{self, Slot};
use crate::file::Draft;
use crate::{Block, Error, FileChange, Host, Installation, Launcher, Settings, block, profile};

/// What a setup or a removal would do.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(rename = "SetupPlan")]
pub struct Plan {
    /// The files that would change. Empty if all is as it should be.
    pub changes: Vec<FileChange>,
    /// A unified diff for people to read, not to apply.
    ///
    /// Of the host's file it shows only the keys that setup maintains, in our entry.
    pub diff: String,
    /// What may still keep the host from connecting.
    pub warnings: Vec<String>,
}

/// The result of the `relay_write_mcp_config` tool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct WriteResult {
    /// Whether the file at `path` now holds the block, even if it did before.
    pub written: bool,
    pub path: Option<PathBuf>,
    pub host: Host,
    pub server_name: String,
    pub config: Block,
}

/// What a setup did.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(rename = "SetupOutcome")]
pub struct Outcome {
    pub result: WriteResult,
    /// Every file that changed, those of the profile included.
    pub changes: Vec<FileChange>,
    /// What may still keep the host from connecting.
    pub warnings: Vec<String>,
}

/// A setup that failed, with the files that it had already changed.
///
/// Everything is checked before the first write, so `changes` is empty unless the disk or another
/// program got in the way.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct WriteError {
    pub cause: Error,
    pub changes: Vec<FileChange>,
}

/// Shows what [`write()`] would do, and fails where it would refuse. Changes nothing.
pub fn plan(
    settings: &Settings,
    installation: &Installation,
    host: Host,
    path: Option<&Path>,
) -> Result<Plan, Error> {
    let setup = Setup::prepare(settings, installation, host, path)?;
    let mut plan = Plan { warnings: setup.warnings, ..Plan::default() };
    for (path, text) in &setup.profile {
        plan.changes.extend(Draft::new(path, |_| Ok(text.clone()))?.change());
        plan.diff += &diff(path, "", text);
    }
    if let Some(entry) = setup.entry {
        entry.describe(&mut plan)?;
    }
    Ok(plan)
}

/// Creates the `codex` profile if the launcher needs it, and merges the block into the file at `path`.
///
/// With no `path` only the profile is written, so that the returned block works wherever it is pasted.
pub fn write(
    settings: &Settings,
    installation: &Installation,
    host: Host,
    path: Option<&Path>,
) -> Result<Outcome, WriteError> {
    let mut changes = Vec::new();
    let written = Setup::prepare(settings, installation, host, path).and_then(|setup| {
        for (path, text) in &setup.profile {
            let edit = |_: &str| Ok(text.clone());
            changes.extend(Draft::new(path, edit)?.commit(edit)?);
        }
        if let Some(entry) = setup.entry {
            changes.extend(entry.commit(Some(&setup.block))?);
        }
        Ok((setup.block, setup.warnings))
    });
    match written {
        Ok((config, warnings)) => {
            let (path, server_name) = (path.map(Path::to_owned), settings.mcp_server_name.clone());
            let result = WriteResult { written: path.is_some(), path, host, server_name, config };
            Ok(Outcome { result, changes, warnings })
        }
        Err(cause) => Err(WriteError { cause, changes }),
    }
}

/// Shows what [`remove`] would do. Changes nothing.
pub fn plan_removal(settings: &Settings, host: Host, path: &Path) -> Result<Plan, Error> {
    let mut plan = Plan::default();
    EntryDraft::new(host, &settings.mcp_server_name, path, None)?.describe(&mut plan)?;
    Ok(plan)
}

/// Takes our entry out of the file at `path`. Gives no change if it was not there.
///
/// The profile stays, since other hosts may use it.
pub fn remove(settings: &Settings, host: Host, path: &Path) -> Result<Option<FileChange>, Error> {
    EntryDraft::new(host, &settings.mcp_server_name, path, None)?.commit(None)
}

/// A setup that has passed every check and has written nothing yet.
struct Setup<'a> {
    block: Block,
    profile: Vec<(PathBuf, String)>,
    entry: Option<EntryDraft<'a>>,
    warnings: Vec<String>,
}

impl<'a> Setup<'a> {
    fn prepare(
        settings: &'a Settings,
        installation: &Installation,
        host: Host,
        path: Option<&'a Path>,
    ) -> Result<Self, Error> {
        let name = &settings.mcp_server_name;
        document::check_name(name)?;
        let (block, profile) = requirements(settings, installation, host)?;
        let entry = path.map(|path| EntryDraft::new(host, name, path, Some(&block))).transpose()?;
        let mut warnings = block::launcher_warnings(settings, installation);
        if let Some(EntryDraft { slot, draft, old, .. }) = &entry {
            warnings.extend(slot.obstacles(draft.text(), old.as_ref().unwrap_or(&Value::Null)));
        }
        Ok(Self { block, profile, entry, warnings })
    }
}

/// The block, and the profile files to write before it can start.
pub(crate) fn requirements(
    settings: &Settings,
    installation: &Installation,
    host: Host,
) -> Result<(Block, Vec<(PathBuf, String)>), Error> {
    let profile = match crate::launcher(settings, installation) {
        Launcher::Dsh | Launcher::Npx => profile::outdated(installation)?,
        Launcher::Direct => Vec::new(),
    };
    Ok((crate::block(settings, installation, host)?, profile))
}

/// A host's file with our entry merged in or, given no block, taken out.
struct EntryDraft<'a> {
    slot: Slot<'a>,
    path: &'a Path,
    old: Option<Value>,
    draft: Draft,
}

impl<'a> EntryDraft<'a> {
    fn new(host: Host, name: &'a str, path: &'a Path, block: Option<&Block>) -> Result<Self, Error> {
        let slot = Slot::new(host, name, path)?;
        let mut old = None;
        let draft = Draft::new(path, |text| {
            old = slot.read(text)?;
            slot.change(text, old.as_ref(), block)
        })?;
        Ok(Self { slot, path, old, draft })
    }

    fn describe(self, plan: &mut Plan) -> Result<(), Error> {
        if let Some(change) = self.draft.change() {
            let print = |entry: Option<Value>| self.slot.print(&entry.unwrap_or_default());
            let new = self.slot.read(self.draft.text())?;
            plan.diff += &diff(self.path, &print(self.old)?, &print(new)?);
            plan.changes.push(change);
        }
        Ok(())
    }

    fn commit(self, block: Option<&Block>) -> Result<Option<FileChange>, Error> {
        self.draft.commit(|text| self.slot.change(text, self.slot.read(text)?.as_ref(), block))
    }
}

fn diff(path: &Path, old: &str, new: &str) -> String {
    let name = path.display().to_string();
    TextDiff::from_lines(old, new).unified_diff().context_radius(20).header(&name, &name).to_string()
}
