//! How the hosts differ: where their files are, what they expand, and what a server inherits.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};

use crate::{Error, Host, Settings};

/// The variables that Codex passes to a server unasked.
#[cfg(not(windows))]
const CODEX_VARIABLES: &str = "HOME LOGNAME PATH SHELL USER LANG LC_ALL TERM TMPDIR TZ";
#[cfg(windows)]
const CODEX_VARIABLES: &str =
    "PATH PATHEXT COMSPEC SYSTEMROOT SYSTEMDRIVE USERNAME USERPROFILE APPDATA TEMP TMP";

/// The folder and variables that a host started here would have.
#[derive(Clone)]
pub struct Environment {
    pub folder: PathBuf,
    pub variables: BTreeMap<OsString, OsString>,
}

impl Environment {
    /// Those of this process.
    pub fn current() -> io::Result<Self> {
        Ok(Self { folder: std::env::current_dir()?, variables: std::env::vars_os().collect() })
    }

    fn get(&self, name: &str) -> Option<&OsString> {
        self.variables.get(OsStr::new(name))
    }

    fn path(&self, name: &str) -> Option<PathBuf> {
        self.get(name).filter(|value| !value.is_empty()).map(|value| self.folder.join(value))
    }

    fn home(&self) -> Option<PathBuf> {
        self.path(if cfg!(windows) { "USERPROFILE" } else { "HOME" })
    }
}

/// The file that holds the user's servers for `host`, honouring `CODEX_HOME` and `CLAUDE_CONFIG_DIR`.
pub fn usual_file(host: Host, environment: &Environment) -> Result<PathBuf, Error> {
    legacy_file(host, environment).map_or_else(|| current_file(host, environment), Ok)
}

/// The file that `host` reads in place of the one at `path`, if there is one.
pub(crate) fn overriding_file(host: Host, path: &Path, environment: &Environment) -> Option<PathBuf> {
    legacy_file(host, environment).filter(|_| current_file(host, environment).is_ok_and(|file| file == path))
}

/// Claude Code reads the file of its early versions, and no other, for as long as that exists.
fn legacy_file(host: Host, environment: &Environment) -> Option<PathBuf> {
    let folder =
        environment.path("CLAUDE_CONFIG_DIR").or(environment.home().map(|home| home.join(".claude")));
    Some(folder?.join(".config.json")).filter(|file| host == Host::ClaudeCode && file.exists())
}

fn current_file(host: Host, environment: &Environment) -> Result<PathBuf, Error> {
    let home = environment.home();
    let (folder, name) = match host {
        Host::Codex => {
            (environment.path("CODEX_HOME").or(home.map(|home| home.join(".codex"))), "config.toml")
        }
        Host::Cursor => (home.map(|home| home.join(".cursor")), "mcp.json"),
        Host::ClaudeCode => (environment.path("CLAUDE_CONFIG_DIR").or(home), ".claude.json"),
    };
    Ok(folder.ok_or(Error::NoHome)?.join(name))
}

/// The file for `host` when none is named: `mcpConfigPath` if that is this host's, else the usual one.
pub fn default_file(settings: &Settings, host: Host, environment: &Environment) -> Result<PathBuf, Error> {
    match &settings.mcp_config_path {
        Some(path) if host == settings.host => Ok(path.clone()),
        _ => usual_file(host, environment),
    }
}

/// The file that holds one project's servers for `host`.
pub fn project_file(host: Host, project: &Path) -> PathBuf {
    match host {
        Host::Codex => project.join(".codex").join("config.toml"),
        Host::Cursor => project.join(".cursor").join("mcp.json"),
        Host::ClaudeCode => project.join(".mcp.json"),
    }
}

/// Spells `text` so that it is `text` again once `host` has expanded it.
pub(crate) fn escape(host: Host, text: &str) -> Result<String, Error> {
    match host {
        // It has no escape, but expands only once: an unset variable's default supplies the `$`.
        Host::ClaudeCode => Ok(text.replace("${", "${SIDEBAND_DOLLAR:-$}{")),
        Host::Cursor if text.contains("${") => {
            Err(Error::Inexpressible { text: text.into(), cause: "Cursor would expand the `${` in it" })
        }
        Host::Codex | Host::Cursor => Ok(text.into()),
    }
}

/// Expands `${...}` as `host` does. What it does not know stays as written.
pub(crate) fn expand(host: Host, text: &str, environment: &Environment) -> String {
    let mut expanded = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("${")
        && let Some((name, after)) = after.split_once('}')
    {
        expanded += before;
        match placeholder(host, name, environment) {
            Some(value) => expanded += &value.to_string_lossy(),
            None => expanded.extend(["${", name, "}"]),
        }
        rest = after;
    }
    expanded + rest
}

fn placeholder(host: Host, name: &str, environment: &Environment) -> Option<OsString> {
    let variable = |name| environment.get(name).cloned();
    match (host, name) {
        (Host::Codex, _) => None,
        (Host::ClaudeCode, _) => match name.split_once(":-") {
            Some((name, default)) => variable(name).or(Some(default.into())),
            None => variable(name),
        },
        (Host::Cursor, "userHome") => environment.home().map(Into::into),
        (Host::Cursor, "workspaceFolder") => Some(environment.folder.clone().into()),
        (Host::Cursor, "workspaceFolderBasename") => environment.folder.file_name().map(Into::into),
        (Host::Cursor, "pathSeparator" | "/") => Some(MAIN_SEPARATOR_STR.into()),
        (Host::Cursor, _) => name.strip_prefix("env:").map(|name| variable(name).unwrap_or_default()),
    }
}

/// What a server of `host` inherits, before its entry's `env`. `asked` is Codex's `env_vars`.
pub(crate) fn inherited(
    host: Host,
    asked: &[&str],
    environment: &Environment,
) -> BTreeMap<OsString, OsString> {
    let mut variables = environment.variables.clone();
    match host {
        Host::Codex => variables.retain(|name, _| {
            let is_name = |allowed| name == allowed || cfg!(windows) && name.eq_ignore_ascii_case(allowed);
            CODEX_VARIABLES.split(' ').chain(asked.iter().copied()).any(is_name)
        }),
        Host::ClaudeCode => {
            variables.extend([("CLAUDE_PROJECT_DIR".into(), environment.folder.clone().into())])
        }
        Host::Cursor => {}
    }
    variables
}
