//! The report of `relay_doctor` and the text of `/relay-setup`. Neither starts a process.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use crate::document::Slot;
use crate::{Host, Installation, Outcome, PACKAGE_NAME, Settings, WriteResult, block, paths, setup};

/// The answer to `/relay-setup` followed by anything but space.
pub const EXTRA_INPUT: &str = "The /relay-setup command does not accept extra input.";
const LOADED: &str = "DSH Relay is loaded in this Web profile. It does not run the MCP stdio server here.";

/// The result of the `relay_doctor` tool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "DoctorReport")]
pub struct Doctor {
    /// Whether setup can produce a block that starts. If not, the first warning says why.
    pub ok: bool,
    pub node: NodeCheck,
    pub package: Package,
    pub launcher: LauncherCheck,
    pub workspace_policy: WorkspacePolicy,
    pub credentials: Credentials,
    pub data_directory: DataDirectory,
    pub warnings: Vec<String>,
}

/// The Node that runs DSH.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct NodeCheck {
    pub version: Option<String>,
    pub exec_path: Option<PathBuf>,
    pub available: bool,
}

/// The plugin's package.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(rename = "RelayPackage")]
pub struct Package {
    pub name: String,
    pub version: String,
}

/// DSH's entry script.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct LauncherCheck {
    pub entry: Option<PathBuf>,
    /// Whether the entry is an absolute path. Unrelated to the launcher named `direct`.
    pub direct: bool,
    pub exists: bool,
    /// Always false: no block runs through a shell.
    pub shell: bool,
}

/// Where MCP clients may work. Without roots, they reach the workspaces already registered in DSH.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct WorkspacePolicy {
    pub restricted: bool,
    pub roots: Vec<PathBuf>,
}

/// DSH's credentials file, which is never opened.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Credentials {
    pub path: PathBuf,
    pub exists: bool,
}

/// The `dataDirectory` in effect.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct DataDirectory {
    pub path: PathBuf,
}

/// Checks the paths that a launch depends on.
pub fn doctor(settings: &Settings, installation: &Installation) -> Doctor {
    let (node, entry) = (installation.node.as_deref(), installation.dsh_entry.as_deref());
    let direct = entry.is_some_and(Path::is_absolute);
    let roots = paths::workspace_roots(settings, installation);
    let credentials = paths::credentials(settings, installation);

    let refusal = why_off(&installation.dsh_home)
        .or_else(|| Some(setup::requirements(settings, installation, settings.host).err()?.to_string()));
    let absent_roots = roots.iter().filter(|root| !root.is_dir());
    let warnings = (refusal.iter().cloned())
        .chain(block::launcher_warnings(settings, installation))
        .chain(absent_roots.map(|root| format!("The workspace root {} is not a folder.", root.display())))
        .collect();
    Doctor {
        ok: refusal.is_none(),
        node: NodeCheck {
            version: installation.node_version.clone(),
            exec_path: node.map(Path::to_owned),
            available: node.is_some_and(Path::exists),
        },
        package: Package { name: PACKAGE_NAME.into(), version: env!("CARGO_PKG_VERSION").into() },
        launcher: LauncherCheck {
            entry: entry.map(Path::to_owned),
            direct,
            exists: direct && entry.is_some_and(Path::exists),
            shell: false,
        },
        workspace_policy: WorkspacePolicy { restricted: !roots.is_empty(), roots },
        credentials: Credentials { exists: credentials.exists(), path: credentials },
        data_directory: DataDirectory { path: paths::data_directory(settings, installation) },
        warnings,
    }
}

/// Why the plugin has turned itself off in the DSH that last ran in this home, and which versions work.
pub fn why_off(dsh_home: &Path) -> Option<String> {
    let note = fs::read(dsh_home.join("sideband-off.json")).ok()?;
    Some(serde_json::from_slice::<Value>(&note).ok()?["message"].as_str()?.into())
}

/// The success text of `/relay-setup`: the doctor's summary, the block, and where it went.
pub fn setup_text(doctor: &Doctor, outcome: &Outcome) -> String {
    let WriteResult { path, host, server_name, config, .. } = &outcome.result;
    let LauncherCheck { direct, shell, .. } = doctor.launcher;
    let launch = serde_json::to_string_pretty(&std::collections::BTreeMap::from([(server_name, config)]));
    let mut paragraphs = vec![
        LOADED.into(),
        format!("Doctor: ok={} launcher.direct={direct} shell={shell}", doctor.ok),
        format!("MCP launch (host={host}, server={server_name}):\n{}", launch.unwrap_or_default()),
        format!("Written: {}", path.as_deref().unwrap_or("not written".as_ref()).display()),
    ];
    if path.is_none()
        && *host == Host::Codex
        && let Ok(toml) = Slot::detached(*host, server_name).print(&json!(config))
    {
        paragraphs.push(format!("Codex reads TOML. Add this to its config.toml:\n{}", toml.trim_end()));
    }
    let further = outcome.warnings.iter().filter(|warning| !doctor.warnings.contains(warning));
    paragraphs.extend(doctor.warnings.iter().chain(further).map(|warning| format!("Warning: {warning}")));
    paragraphs.join("\n\n")
}
