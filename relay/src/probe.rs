//! The deep check of `sideband relay doctor`: starts a written entry the way its host would.

use std::fmt;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;
use url::Url;

use crate::block::HOME_VARIABLE;
use crate::document::{self, Slot};
use crate::handshake::{self, Failure};
use crate::{Environment, Host, Settings, file, hosts, profile};

/// What is true of a server that has not reached DSH.
pub const WITHOUT_DSH: &str =
    "DSH is not running, which only its Sessions and runs need: `dsh web` starts it.";
const CORRECT_THAT: &str = "Correct that, then check again.";
const APPROVAL_KEY: &str = "default_tools_approval_mode";

/// How far a host would get.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ProbeStatus {
    /// The server answered and reached DSH.
    Connected,
    /// The file is missing or has no entry of our name.
    NotConfigured,
    /// The host would not start the entry, or setup did not write it. Nothing was started.
    Unusable,
    /// A file that the entry names is gone.
    StalePath,
    /// The server did not start, did not speak MCP, or reported a fault of its own.
    Failed,
    /// The server answered, and `dsh web` is not running. All works that needs no Session.
    DshStopped,
}

impl ProbeStatus {
    pub fn has_answered(self) -> bool {
        matches!(self, Self::Connected | Self::DshStopped)
    }
}

/// What came of starting one entry. Displays as one line, and one each for the fix and the note.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Probe {
    pub host: Host,
    pub path: PathBuf,
    pub status: ProbeStatus,
    pub message: String,
    /// What to do about it. Absent when nothing is wrong.
    pub fix: Option<String>,
    /// What may keep the host from using a server that answers.
    pub note: Option<String>,
}

impl fmt::Display for Probe {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} ({}): {}", self.host.title(), self.path.display(), self.message)?;
        self.fix.iter().try_for_each(|fix| write!(formatter, "\n  Fix: {fix}"))?;
        self.note.iter().try_for_each(|note| write!(formatter, "\n  Note: {note}"))
    }
}

/// Reads our entry from the file at `path`, starts it, completes a handshake and calls its `doctor`.
///
/// The server gets what `host` would give it in `environment`, and `patience` for all its answers.
/// It has ended when this returns.
pub fn probe(
    settings: &Settings,
    host: Host,
    path: &Path,
    environment: &Environment,
    patience: Duration,
) -> Probe {
    let setup = format!("`sideband relay setup --host {host} --path \"{}\"`", path.display());
    let name = &settings.mcp_server_name;
    let check = || {
        if let Some(other) = hosts::overriding_file(host, path, environment) {
            let message = format!("{} reads {} in place of this file.", host.title(), other.display());
            return Err(Fault(
                ProbeStatus::NotConfigured,
                message,
                format!("Run `sideband relay setup --host {host}`."),
            ));
        }
        let entry = entry(host, name, path, &setup)?;
        let report = start(command(host, &entry, environment), patience, &setup)?;
        Ok((report, approval_note(host, name, &entry)))
    };
    let (status, message, fix, note) = match check() {
        Ok((report, note)) if report["dshRunning"] == true => {
            (ProbeStatus::Connected, "Connected, and DSH is running.".into(), None, note)
        }
        Ok((report, note)) => match report["fix"].as_str() {
            Some(why_off) => {
                (ProbeStatus::DshStopped, "Connected, but not to DSH.".into(), Some(why_off.into()), note)
            }
            None => (ProbeStatus::DshStopped, format!("Connected. {WITHOUT_DSH}"), None, note),
        },
        Err(Fault(status, message, fix)) => (status, message, Some(fix), None),
    };
    Probe { host, path: path.into(), status, message, fix, note }
}

/// To approve tools in advance is the user's choice, so setup never writes the key.
fn approval_note(host: Host, name: &str, entry: &Value) -> Option<String> {
    (host == Host::Codex && entry[APPROVAL_KEY] != "approve").then(|| {
        format!(
            "Codex asks before it runs read_inbox or a tool that sends, and `codex exec`, which cannot ask, refuses \
             them. To allow every tool, add {APPROVAL_KEY} = \"approve\" under [mcp_servers.{name}]."
        )
    })
}

/// A status, its message and its fix.
struct Fault(ProbeStatus, String, String);

fn entry(host: Host, name: &str, path: &Path, setup: &str) -> Result<Value, Fault> {
    let unusable = |message| Fault(ProbeStatus::Unusable, message, CORRECT_THAT.into());
    let read = Slot::new(host, name, path).and_then(|slot| {
        let text = file::read(path)?.unwrap_or_default();
        Ok(slot.read(&text)?.map(|entry| (slot.obstacles(&text, &entry), entry)))
    });
    let run_setup = |status, message| Err(Fault(status, message, format!("Run {setup}.")));
    match read.map_err(|error| unusable(error.to_string()))? {
        None => run_setup(ProbeStatus::NotConfigured, format!("There is no server named {name}.")),
        Some((_, entry)) if !document::is_ours(&entry) => {
            run_setup(ProbeStatus::Unusable, format!("Sideband did not write the server named {name}."))
        }
        Some((obstacles, _)) if !obstacles.is_empty() => Err(unusable(obstacles.join(" "))),
        Some((_, entry)) => Ok(entry),
    }
}

fn command(host: Host, entry: &Value, environment: &Environment) -> Command {
    let expand = |text: &str| hosts::expand(host, text, environment);
    let strings = |key: &str| entry[key].as_array().into_iter().flatten().filter_map(Value::as_str);
    let own = entry["env"].as_object().into_iter().flatten();
    let folder = entry["cwd"].as_str().filter(|_| host == Host::Codex);

    let mut command = Command::new(expand(entry["command"].as_str().unwrap_or_default()));
    command
        .args(strings("args").map(expand))
        .current_dir(environment.folder.join(folder.unwrap_or_default()))
        .env_clear()
        .envs(hosts::inherited(host, &strings("env_vars").collect::<Vec<_>>(), environment))
        .envs(own.filter_map(|(name, value)| Some((name, expand(value.as_str()?)))));
    command
}

/// The first path that the command needs and that is gone.
fn stale_path(command: &Command) -> Option<PathBuf> {
    let home = command.get_envs().find(|(name, _)| *name == HOME_VARIABLE).and_then(|(_, home)| home);
    let args: Vec<_> = command.get_args().filter_map(|arg| arg.to_str()).collect();
    let launcher_args = args.iter().take_while(|arg| **arg != "mcp");
    let as_path = |arg: &&str| {
        Url::parse(arg)
            .ok()
            .filter(|url| url.scheme() == "file")
            .and_then(|url| url.to_file_path().ok())
            .unwrap_or_else(|| arg.into())
    };
    let needed = [command.get_program().into()].into_iter().chain(launcher_args.map(as_path));
    needed.filter(|path: &PathBuf| path.is_absolute()).find(|path| !path.exists()).or_else(|| {
        let home = Path::new(home?);
        (args.contains(&"--profile") && !profile::is_complete(home)).then(|| profile::folder(home))
    })
}

/// Gives the report of the server's `doctor`.
fn start(command: Command, patience: Duration, setup: &str) -> Result<Value, Fault> {
    let refresh = || format!("Start `dsh web`, so that Sideband learns the current paths, then run {setup}.");
    let go_direct = || format!("Run {setup} again. If that does not help, add `--launcher direct`.");
    if let Some(path) = stale_path(&command) {
        let message = format!("The entry needs {}, which is gone.", path.display());
        return Err(Fault(ProbeStatus::StalePath, message, refresh()));
    }

    let program = command.get_program().to_string_lossy().into_owned();
    let report = handshake::ask_doctor(command, patience).map_err(|failure| {
        let message = format!("The server {}.", failure.to_string().trim_end_matches('.'));
        match failure {
            Failure::Spawn(error) if error.kind() == ErrorKind::NotFound => {
                Fault(ProbeStatus::Failed, format!("The host would not find {program}."), go_direct())
            }
            // Node's words for a path in the profile that is gone.
            Failure::Ended(cause) if cause.contains("ENOENT") || cause.contains("Cannot find module") => {
                Fault(ProbeStatus::StalePath, message, refresh())
            }
            _ => Fault(ProbeStatus::Failed, message, go_direct()),
        }
    })?;

    if report["ok"] == true {
        return Ok(report);
    }
    let cause = report["error"].as_str().unwrap_or("it gave no reason").trim_end_matches('.');
    let message = format!("The server answers, but its tools fail: {cause}.");
    Err(Fault(ProbeStatus::Failed, message, CORRECT_THAT.into()))
}
