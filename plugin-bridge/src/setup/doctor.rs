//! `sideband doctor`: tries each part as its host would.

use std::{process::Command, time::Duration};

use sideband_hosts::{
    Host,
    program::{self, on_path},
};
use sideband_relay::{OWN_NAME, ProbeStatus};

use super::{
    check::{Check, Problem},
    hook::{check_hook, run_setup},
    site::Site,
};
use crate::VERSION;

/// What Codex, by default, gives a server to start.
const SERVER_PATIENCE: Duration = Duration::from_secs(30);
const RUN_SETUP: &str = "Run `sideband setup`.";

pub async fn doctor(site: &Site) -> Vec<Check> {
    // A file that cannot be read may hold our entry, and its check says what is wrong with it.
    let (set_up, others): (Vec<_>, Vec<_>) =
        site.hosts_found().into_iter().partition(|&host| site.is_set_up(host).unwrap_or(true));
    if set_up.is_empty() {
        return vec![Check::new(
            "Setup",
            Err(Problem::new("Sideband is set up in neither Claude Code nor Codex.", RUN_SETUP)),
        )];
    }
    let mut checks = vec![Check::new("Program", check_program(site).await)];
    checks.push(match path_advice(site) {
        None => Check::new("PATH", Ok("`sideband` is on it.".into())),
        Some(fix) => {
            Check::note("PATH", Problem::new("`sideband` is not on it, so `!sideband` fails in Codex.", fix))
        }
    });
    for host in set_up {
        checks.push(Check::new(format!("{host} hook"), check_hook(site, host).await));
        checks.push(Check::new(format!("{host} tools"), check_server(site, host).await));
    }
    let absent = |host: Host| {
        Check::note(host.to_string(), Problem::new("Sideband is not set up there.", run_setup(host)))
    };
    checks.extend(others.into_iter().map(absent));
    checks
}

/// How to get `sideband` on PATH, if it is not.
pub fn path_advice(site: &Site) -> Option<String> {
    let executable = site.executable();
    if on_path(executable.file_name()?.to_str()?, &site.environment).is_some() {
        return None;
    }
    let folder = executable.parent()?.to_string_lossy().replace('\'', r"'\''");
    Some(format!("Add this to your shell's profile: export PATH='{folder}':\"$PATH\""))
}

async fn check_program(site: &Site) -> Result<String, Problem> {
    let executable = site.executable();
    let path = executable.display();
    let printed =
        program::output(Command::new(&executable).arg("--version").env_clear(), String::new()).await;
    let printed =
        printed.map_err(|error| Problem::new(format!("{path} does not run: {error}."), RUN_SETUP))?;
    match printed.split_whitespace().last().unwrap_or_default() {
        VERSION => Ok(format!("{path} runs, and is version {VERSION}.")),
        other => Err(Problem::new(
            format!("{path} is version {other}, and this is {VERSION}."),
            "Run `sideband setup` with the newer of the two.",
        )),
    }
}

/// Starts the MCP server, which starts the engine, and calls a tool.
async fn check_server(site: &Site, host: Host) -> Result<String, Problem> {
    let path = site.server_file(host).map_err(Problem::of)?;
    let steps = site.install_in(host).map_err(Problem::of)?;
    if let Some(step) = steps.iter().find(|step| step.path == path)
        && step.plan().map_err(Problem::of)?.is_some()
    {
        return Err(Problem::new(
            format!("{} lacks the MCP server for this store.", path.display()),
            run_setup(host),
        ));
    }
    let settings = sideband_relay::Settings { mcp_server_name: OWN_NAME.into(), ..Default::default() };
    let variables = site.environment.iter().map(|(name, value)| (name.into(), value.into())).collect();
    let environment = sideband_relay::Environment { folder: site.folder.clone(), variables };
    let mcp_host = match host {
        Host::ClaudeCode => sideband_relay::Host::ClaudeCode,
        Host::Codex => sideband_relay::Host::Codex,
    };
    let probe = move || sideband_relay::probe(&settings, mcp_host, &path, &environment, SERVER_PATIENCE);
    let probe = tokio::task::spawn_blocking(probe).await.map_err(Problem::of)?;
    match probe.status {
        ProbeStatus::Connected | ProbeStatus::DshStopped => {
            Ok("The MCP server starts, and the engine answers.".into())
        }
        ProbeStatus::NotConfigured | ProbeStatus::StalePath => {
            Err(Problem::new(probe.message, run_setup(host)))
        }
        ProbeStatus::Unusable | ProbeStatus::Failed => Err(Problem::of(probe.message)),
    }
}
