//! The launch block: the command, arguments and environment with which a host starts our server.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{DEFAULT_DSH_PACKAGE, Error, Host, Installation, Launcher, Settings, hosts, paths, profile};

/// The variable that tells `sideband mcp` which host started it. It also marks an entry as ours.
pub const HOST_VARIABLE: &str = "SIDEBAND_HOST";
pub const HOME_VARIABLE: &str = "DSH_HOME";
const ROOTS_VARIABLE: &str = "DSH_MCP_WORKSPACE_ROOTS";
const CREDENTIALS_VARIABLE: &str = "DSH_MCP_CREDENTIALS_PATH";
const DATA_VARIABLE: &str = "DSH_MCP_DATA_DIR";

/// The variables that setup maintains. Any other in an entry's `env` is the user's.
pub(crate) const OUR_VARIABLES: [&str; 5] =
    [HOME_VARIABLE, CREDENTIALS_VARIABLE, DATA_VARIABLE, ROOTS_VARIABLE, HOST_VARIABLE];

/// Long enough for `npx` to download DSH into a cold cache.
const NPX_STARTUP_SECONDS: u32 = 300;

/// One entry in a host's list of MCP servers, with the keys and values that the host's file holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(rename = "LaunchBlock", optional_fields)]
pub struct Block {
    /// `stdio`, for Cursor, which asks for it.
    #[serde(rename = "type", default, skip_serializing_if = "Option::is_none")]
    pub transport: Option<String>,
    pub command: String,
    pub args: Vec<String>,
    /// For Codex with the `npx` launcher. A value that the user has set is kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub startup_timeout_sec: Option<u32>,
    pub env: BTreeMap<String, String>,
}

/// The launcher in effect: the chosen one, `npx` if a package is pinned, else `dsh`.
///
/// Where none is chosen and DSH has never been seen, it is `direct`, which needs nothing of DSH. So it is
/// for DSH's single executable, which cannot be made to leave a project whose `.env` it rejects.
pub fn launcher(settings: &Settings, installation: &Installation) -> Launcher {
    match settings.launcher {
        Some(chosen) => chosen,
        None if settings.dsh_package.is_some() => Launcher::Npx,
        None if installation.node.is_none() && installation.dsh_entry.is_none() => Launcher::Direct,
        None if installation.is_single_executable() => Launcher::Direct,
        None => Launcher::Dsh,
    }
}

/// Builds the block for `host`, and checks that the files it names exist. Writes nothing.
pub fn block(settings: &Settings, installation: &Installation, host: Host) -> Result<Block, Error> {
    let launcher = launcher(settings, installation);
    let (command, args) = match launcher {
        Launcher::Dsh => through_dsh(installation)?,
        Launcher::Npx => {
            let package = format!("--package={}", dsh_package(settings));
            (
                "npx".into(),
                ["--yes", &package, "--", "dsh", "--profile", profile::NAME].map(String::from).into(),
            )
        }
        Launcher::Direct => paths::server(installation)?,
    };
    let mut block = Block {
        transport: (host == Host::Cursor).then(|| "stdio".into()),
        command,
        args,
        startup_timeout_sec: (host == Host::Codex && launcher == Launcher::Npx)
            .then_some(NPX_STARTUP_SECONDS),
        env: variables(settings, installation, host)?,
    };
    for text in [&mut block.command].into_iter().chain(&mut block.args).chain(block.env.values_mut()) {
        *text = hosts::escape(host, text)?;
    }
    Ok(block)
}

pub(crate) fn launcher_warnings(settings: &Settings, installation: &Installation) -> Vec<String> {
    let mut warnings = Vec::new();
    match launcher(settings, installation) {
        Launcher::Npx => {
            let package = dsh_package(settings);
            if let Some(running) = &installation.dsh_version
                && !package.ends_with(&format!("@{running}"))
            {
                warnings.push(format!(
                    "The npx launcher pins {package}, but DSH {running} is running, and two versions must not \
                     share a home. Set dshPackage to @deepseek-ai/dsh@{running}, or use the launcher `dsh`."
                ));
            }
            if cfg!(windows) {
                warnings.push("Not every host can start npx on Windows. Prefer the launcher `dsh`.".into());
            }
        }
        Launcher::Dsh | Launcher::Direct => {}
    }
    warnings
}

pub(crate) fn dsh_package(settings: &Settings) -> &str {
    settings.dsh_package.as_deref().unwrap_or(DEFAULT_DSH_PACKAGE)
}

fn through_dsh(installation: &Installation) -> Result<(String, Vec<String>), Error> {
    let node = installation.node.as_deref().ok_or(Error::Unknown("Node"))?;
    if installation.is_single_executable() {
        let executable = paths::text(&paths::lasting(installation, "DSH", node)?)?;
        return Ok((executable, vec!["--profile".into(), profile::NAME.into()]));
    }
    let entry = installation.dsh_entry.as_deref().filter(|entry| entry.is_absolute());
    let args = vec![
        "--import".into(),
        paths::launch_module(installation, "chdir.js")?,
        paths::text(&paths::lasting(installation, "DSH", entry.ok_or(Error::Unknown("DSH"))?)?)?,
        "--profile".into(),
        profile::NAME.into(),
    ];
    Ok((paths::text(&paths::lasting(installation, "Node", node)?)?, args))
}

fn variables(
    settings: &Settings,
    installation: &Installation,
    host: Host,
) -> Result<BTreeMap<String, String>, Error> {
    let mut env = BTreeMap::from([
        (HOST_VARIABLE.into(), host.to_string()),
        (HOME_VARIABLE.into(), paths::text(&paths::home(installation))?),
        (CREDENTIALS_VARIABLE.into(), paths::text(&paths::credentials(settings, installation))?),
        (DATA_VARIABLE.into(), paths::text(&paths::data_directory(settings, installation))?),
    ]);
    // A root that holds the list's separator would be read as two others, so no list is passed on
    // then. The engine enforces the roots from its own settings.
    let roots = std::env::join_paths(paths::workspace_roots(settings, installation)).unwrap_or_default();
    if !roots.is_empty() {
        env.insert(ROOTS_VARIABLE.into(), paths::text(roots.as_ref())?);
    }
    Ok(env)
}
