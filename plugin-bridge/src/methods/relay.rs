//! Relay setup, as the command line, the settings card, `/relay-setup` and the model's tools ask for it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sideband_actors::{Error, HostEntry, Result};
use sideband_projections::capsule::shorten;
use sideband_relay::{Doctor, FileChange, Host, Launcher, Outcome, Permission, Plan};
use ts_rs::TS;

use super::{Reply, Serve};
use crate::{server::Caller, wire::GetPermission};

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
        caller.engine.relay_doctor().await
    }
}

/// Writes a host's entry, and the `codex` profile if its launcher needs that.
#[derive(Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct RelayWrite {
    pub host: Host,
    /// Absent: `mcpConfigPath` for the configured host, else the host's usual file.
    pub path: Option<PathBuf>,
    /// Absent: the configured one.
    pub launcher: Option<Launcher>,
}

impl RelayWrite {
    fn entry(self, caller: &Caller) -> Result<HostEntry> {
        let Self { host, path, launcher } = self;
        let path = path.map_or_else(|| sideband_relay::default_file(&caller.engine.config().relay, host), Ok);
        let path = path.map_err(|error| Error::Refused(error.to_string()))?;
        Ok(HostEntry { host, path: Some(path), launcher })
    }
}

impl Serve for RelayWrite {
    async fn serve(self, caller: &Caller) -> Result<Outcome> {
        caller.engine.relay_write(self.entry(caller)?).await
    }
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
        let entry = self.0.entry(caller)?;
        Ok(PlannedSetup {
            path: entry.path.clone().unwrap_or_default(),
            plan: caller.engine.relay_plan(entry).await?,
        })
    }
}

/// Takes our entry out of a host's file. Gives nothing if it was not there.
#[derive(Serialize, Deserialize, TS)]
pub struct RelayRemove {
    pub host: Host,
    pub path: PathBuf,
}

impl Serve for RelayRemove {
    async fn serve(self, caller: &Caller) -> Result<Option<FileChange>> {
        caller.engine.relay_remove(self.host, self.path).await
    }
}

/// What follows `/relay-setup`.
#[derive(Serialize, Deserialize, TS)]
pub struct RelayCommand {
    pub line: String,
}

impl Serve for RelayCommand {
    async fn serve(self, Caller { engine, .. }: &Caller) -> Result<Reply> {
        if !self.line.trim().is_empty() {
            return Ok(Reply::Error(sideband_relay::EXTRA_INPUT.into()));
        }
        let relay = engine.config().relay.clone();
        let entry = HostEntry { host: relay.host, path: relay.mcp_config_path, launcher: None };
        let outcome = engine.relay_write(entry).await?;
        Ok(Reply::Success(sideband_relay::setup_text(&engine.relay_doctor().await?, &outcome)))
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
        HostEntry { host: self.host, path: self.path.filter(|it| !it.as_os_str().is_empty()), launcher: None }
    }
}

impl Serve for RelayTool {
    async fn serve(self, caller: &Caller) -> Result<Outcome> {
        caller.engine.relay_write(self.entry()).await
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
    async fn serve(self, Caller { engine, models, .. }: &Caller) -> Result<Option<String>> {
        let (entry, relay) = (self.call.entry(), engine.config().relay.clone());
        let Some(path) = entry.path.as_ref().filter(|it| Some(*it) != relay.mcp_config_path.as_ref()) else {
            return Ok(None);
        };
        if let (Some(session), Some(plugin)) = (self.session, &models.plugin)
            && plugin.ask(GetPermission { session }).await? == Some(Permission::DangerFullAccess)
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
        engine.relay_plan(entry).await?;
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
