//! Relay setup, as the command line, the settings card, `/relay-setup` and the model's tools ask for it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sideband_actors::{Config, Error, HostEntry, Principal, Result};
use sideband_events::HostKind;
use sideband_projections::{Refusal, words::shorten};
use sideband_relay::{
    Doctor, Environment, FileChange, Host, Installation, Launcher, Outcome, Permission, Plan,
};
use ts_rs::TS;

use super::method::Serve;
use crate::{caller::Caller, replies::Reply};

/// What the plugin asks in the name of the person at DSH: by a command, the settings card or an approval.
const AT_DSH: Principal = Principal::Owner { folder: None };

methods! {
    "relayDoctor": RelayDoctor => Doctor,
    "relayPlan": RelayPlan => PlannedSetup,
    "relayWrite": RelayWrite => Outcome,
    "relayRemove": RelayRemove => Option<FileChange>,
    "relayCommand": RelayCommand => Reply,
    "relayToolApproval": RelayToolApproval => Option<String>,
    "relayTool": RelayTool => Outcome,
}

/// Starts no process, and opens no credentials.
#[derive(Serialize, Deserialize, TS)]
pub struct RelayDoctor {}

impl Serve for RelayDoctor {
    async fn serve(self, caller: &Caller) -> Result<Doctor> {
        caller.engine.setups.doctor(config(caller, None)?).await
    }
}

/// Writes a host's entry, and the `codex` profile if its launcher needs that.
#[derive(Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct RelayWrite {
    pub principal: Principal,
    /// The caller's own, for a store that DSH has never run on.
    pub installation: Option<Installation>,
    pub host: Host,
    /// Absent: `mcpConfigPath` for the configured host, else the host's usual file.
    pub path: Option<PathBuf>,
    /// Absent: the configured one.
    pub launcher: Option<Launcher>,
}

impl RelayWrite {
    fn entry(&self, caller: &Caller, config: &Config) -> Result<HostEntry> {
        let variables =
            caller.environment().iter().map(|(name, value)| (name.into(), value.into())).collect();
        let environment = Environment { folder: config.installation.dsh_home.clone(), variables };
        let usual = || sideband_relay::default_file(&config.relay, self.host, &environment);
        let path = self
            .path
            .clone()
            .map_or_else(usual, Ok)
            .map_err(|error| Refusal::SetupFailed { why: error.to_string() })?;
        Ok(HostEntry { host: self.host, path: Some(path), launcher: self.launcher })
    }
}

impl Serve for RelayWrite {
    async fn serve(self, caller: &Caller) -> Result<Outcome> {
        let config = config(caller, self.installation.clone())?;
        let entry = self.entry(caller, &config)?;
        caller.engine.setups.write(&self.principal, config, entry).await
    }
}

/// What DSH last ran with or, where it never ran, the defaults for the caller's own installation.
fn config(caller: &Caller, own: Option<Installation>) -> Result<Config> {
    let recalled = caller.engine.dsh_config().map(|config| Config::clone(&config));
    recalled.or(own.map(Config::without_dsh)).ok_or(Error::HostAbsent(HostKind::Dsh))
}

/// Shows what `relayWrite` would do, and fails where that would.
#[derive(Serialize, Deserialize, TS)]
pub struct RelayPlan(pub RelayWrite);

#[derive(Serialize, Deserialize, TS)]
pub struct PlannedSetup {
    /// The host's file.
    pub path: PathBuf,
    #[serde(flatten)]
    pub plan: Plan,
}

impl Serve for RelayPlan {
    async fn serve(self, caller: &Caller) -> Result<PlannedSetup> {
        let config = config(caller, self.0.installation.clone())?;
        let entry = self.0.entry(caller, &config)?;
        Ok(PlannedSetup {
            path: entry.path.clone().unwrap_or_default(),
            plan: caller.engine.setups.plan(config, entry).await?,
        })
    }
}

/// Takes our entry out of a host's file. Gives nothing if it was not there.
#[derive(Serialize, Deserialize, TS)]
pub struct RelayRemove {
    pub principal: Principal,
    pub installation: Installation,
    pub host: Host,
    pub path: PathBuf,
}

impl Serve for RelayRemove {
    async fn serve(self, caller: &Caller) -> Result<Option<FileChange>> {
        let config = config(caller, Some(self.installation))?;
        caller.engine.setups.remove(&self.principal, config, self.host, self.path).await
    }
}

/// What follows `/relay-setup`.
#[derive(Serialize, Deserialize, TS)]
pub struct RelayCommand {
    pub line: String,
}

impl Serve for RelayCommand {
    async fn serve(self, caller: &Caller) -> Result<Reply> {
        if !self.line.trim().is_empty() {
            return Ok(Reply::Error(sideband_relay::EXTRA_INPUT.into()));
        }
        let (setups, config) = (&caller.engine.setups, config(caller, None)?);
        let entry =
            HostEntry { host: config.relay.host, path: config.relay.mcp_config_path.clone(), launcher: None };
        let outcome = setups.write(&AT_DSH, config.clone(), entry).await?;
        Ok(Reply::Success(sideband_relay::setup_text(&setups.doctor(config).await?, &outcome)))
    }
}

/// The arguments of `relay_write_mcp_config`, as a model wrote them. With no `path`, no host's file is written.
#[derive(Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct RelayTool {
    pub host: Host,
    pub path: Option<PathBuf>,
}

impl RelayTool {
    fn entry(self) -> HostEntry {
        HostEntry {
            host: self.host,
            path: self.path.filter(|path| !path.as_os_str().is_empty()),
            launcher: None,
        }
    }
}

impl Serve for RelayTool {
    async fn serve(self, caller: &Caller) -> Result<Outcome> {
        caller.engine.setups.write(&AT_DSH, config(caller, None)?, self.entry()).await
    }
}

/// Gives what the user must approve before `relayTool`, if anything. It fails where that call would.
#[derive(Serialize, Deserialize, TS)]
pub struct RelayToolApproval {
    /// The calling Session, if there is one.
    pub session: Option<String>,
    pub call: RelayTool,
}

impl Serve for RelayToolApproval {
    async fn serve(self, caller: &Caller) -> Result<Option<String>> {
        let (engine, config) = (&caller.engine, config(caller, None)?);
        let (entry, relay) = (self.call.entry(), config.relay.clone());
        let Some(path) = entry.path.as_ref().filter(|path| Some(*path) != relay.mcp_config_path.as_ref())
        else {
            return Ok(None);
        };
        if let Some(session) = self.session
            && engine.permission(HostKind::Dsh, &session).await? == Some(Permission::DangerFullAccess)
        {
            return Ok(None);
        }
        let (name, host) = (relay.mcp_server_name, entry.host.title());
        // The model can make links, so the user is told where the path leads.
        let mut file = shorten(&path.to_string_lossy(), 4_096);
        let real = sideband_relay::real_file(path);
        if real != *path {
            file += &format!(", which is {}", shorten(&real.to_string_lossy(), 4_096));
        }
        engine.setups.plan(config, entry).await?;
        Ok(Some(format!(
            "Add the MCP server {name} for {host} to {file}. This writes outside DSH's sandbox."
        )))
    }
}

/// The command, tools and skill of row `relay`. The plugin registers them even when no engine runs.
pub(crate) fn offerings() -> Value {
    json!({
        "command": {
            "name": "relay-setup",
            "description": "Check the MCP launch path, and print or write the block for Codex, Cursor or Claude Code",
        },
        "doctor": {
            "name": "relay_doctor",
            "description": "Check that Codex, Cursor or Claude Code can launch this DSH's MCP server. \
                It starts nothing and reads no credentials.",
            "parameters": { "type": "object", "properties": {} },
        },
        "write": {
            "name": "relay_write_mcp_config",
            "description": "Build the MCP launch block for a host. With `path`, merge it into that file and \
                leave the rest of the file as it is; the user may be asked to approve.",
            "parameters": {
                "type": "object",
                "properties": {
                    "host": { "type": "string", "enum": Host::ALL },
                    "path": {
                        "type": "string",
                        "description": "Absolute path of the host's file: TOML for codex, JSON for the others.",
                    },
                },
                "required": ["host"],
                "additionalProperties": false,
            },
        },
        "skill": {
            "name": "dsh-relay",
            "description": "Connect Codex, Cursor or Claude Code to this DSH over MCP, or find out why that fails.",
            "content": include_str!("relay-skill.md"),
        },
    })
}
