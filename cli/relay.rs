//! `sideband relay`: writes, removes and tests the hosts' MCP configuration.

use std::{
    env,
    path::{PathBuf, absolute},
    thread,
    time::Duration,
};

use anyhow::{Result, ensure};
use clap::{
    Args, Subcommand,
    builder::{PossibleValuesParser, TypedValueParser},
};
use serde::Serialize;
use sideband_actors::{Config, HostEntry};
use sideband_bridge::methods::relay::{PlannedSetup, RelayRemove, RelayWrite};
use sideband_projections::setups;
use sideband_relay::{Doctor, Environment, Host, Launcher, Outcome, Probe, ProbeStatus};

use crate::{
    output::Output,
    place::{Place, if_stored, owner},
};

/// What Codex, by default, gives a server to start.
const PROBE_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Subcommand)]
pub enum Command {
    /// Check the installation, and start each entry that setup wrote as its host would
    Doctor,
    /// Add Sideband's MCP server to a host's configuration
    Setup {
        #[command(flatten)]
        file: HostFile,
        /// How the host starts the server [default: as configured in DSH, else dsh]
        #[arg(long, ignore_case = true, value_parser = word::<Launcher>(["dsh", "npx", "direct"]))]
        launcher: Option<Launcher>,
    },
    /// Take Sideband's MCP server out of a host's configuration
    Remove(HostFile),
}

#[derive(Args)]
pub struct HostFile {
    /// The program that will use the server
    #[arg(long, ignore_case = true, value_parser = word::<Host>(["codex", "cursor", "claude-code"]))]
    host: Host,
    /// Its configuration file [default: mcpConfigPath for the configured host, else the host's usual file]
    #[arg(long, value_name = "FILE")]
    path: Option<PathBuf>,
    /// Show the diff, and change nothing
    #[arg(long)]
    dry_run: bool,
}

fn word<T>(words: [&'static str; 3]) -> impl TypedValueParser<Value = T>
where
    T: std::str::FromStr<Err: std::error::Error + Send + Sync> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words).try_map(|word| word.to_lowercase().parse::<T>())
}

impl HostFile {
    fn path(&self, config: &Config) -> Result<PathBuf> {
        let Some(path) = &self.path else {
            return Ok(sideband_relay::default_file(&config.relay, self.host, &Environment::current()?)?);
        };
        // A shell leaves the tilde of `--path=~/file` alone.
        let in_home = path.strip_prefix("~").ok().and_then(|rest| Some(env::home_dir()?.join(rest)));
        Ok(absolute(in_home.as_ref().unwrap_or(path))?)
    }
}

impl Command {
    pub async fn run(self, place: &Place, output: Output) -> Result<()> {
        match self {
            Self::Doctor => doctor(place, output).await,
            Self::Setup { file, launcher } => setup(place, output, file, launcher).await,
            Self::Remove(file) => remove(place, output, file).await,
        }
    }
}

fn warned(warnings: &[String]) -> impl Iterator<Item = String> {
    warnings.iter().map(|warning| format!("Warning: {warning}"))
}

fn show_plan(output: Output, planned: &PlannedSetup) -> Result<()> {
    output.report(planned, |PlannedSetup { path, plan }| {
        let verdict = match plan.changes.is_empty() {
            true => format!("Dry run: {} would stay as it is.", path.display()),
            false => format!("{}Dry run: nothing was written.", plan.diff),
        };
        [verdict].into_iter().chain(warned(&plan.warnings)).collect::<Vec<_>>().join("\n")
    })
}

async fn setup(place: &Place, output: Output, file: HostFile, launcher: Option<Launcher>) -> Result<()> {
    let (config, host) = (place.config()?, file.host);
    let path = file.path(&config)?;
    if file.dry_run {
        let plan = HostEntry { host, path: Some(path.clone()), launcher }.plan(&config)?;
        return show_plan(output, &PlannedSetup { path, plan });
    }
    let outcome = place
        .engine()
        .await?
        .call(&RelayWrite {
            principal: owner(),
            installation: Some(place.installation()),
            host,
            path: Some(path.clone()),
            launcher,
        })
        .await?;
    output.report(&outcome, |Outcome { result, changes, warnings }| {
        let (name, host) = (&result.server_name, host.title());
        let mut lines: Vec<_> = changes.iter().map(|it| format!("Wrote {}", it.path.display())).collect();
        lines.push(match changes.is_empty() {
            true => format!("{host} already has the MCP server {name} in {}.", path.display()),
            false => {
                format!("Restart {host} to load the MCP server {name}. `sideband relay doctor` tests it.")
            }
        });
        lines.extend(warned(warnings));
        lines.join("\n")
    })
}

async fn remove(place: &Place, output: Output, file: HostFile) -> Result<()> {
    let (config, host) = (place.config()?, file.host);
    let path = file.path(&config)?;
    if file.dry_run {
        let plan = sideband_relay::plan_removal(&config.relay, host, &path)?;
        return show_plan(output, &PlannedSetup { path, plan });
    }
    let change = place
        .engine()
        .await?
        .call(&RelayRemove {
            principal: owner(),
            installation: place.installation(),
            host,
            path: path.clone(),
        })
        .await?;
    let (name, file) = (&config.relay.mcp_server_name, path.display());
    output.report(&serde_json::json!({ "removed": change.is_some(), "path": path }), |_| match change {
        Some(_) => format!("Removed the MCP server {name} from {file}."),
        None => format!("{file} has no MCP server named {name}."),
    })
}

/// The plugin's own report, whose `ok` here covers the hosts too.
#[derive(Serialize)]
struct Checkup {
    #[serde(flatten)]
    doctor: Doctor,
    hosts: Vec<Probe>,
}

async fn doctor(place: &Place, output: Output) -> Result<()> {
    let Config { relay, installation, .. } = &place.config()?;
    let environment = &Environment::current()?;
    // Never a project's file that is merely found here: a cloned repository could name any command in it.
    let usual = Host::ALL.map(|host| Some((host, sideband_relay::usual_file(host, environment).ok()?)));
    let mut files: Vec<_> = usual.into_iter().flatten().collect();
    let written = if_stored(place.read().await)?.map(|store| setups::host_files(&store.db)).transpose()?;
    for (host, path) in written.unwrap_or_default() {
        let file = (host.parse()?, path);
        if !files.contains(&file) {
            files.push(file);
        }
    }
    let hosts: Vec<Probe> = thread::scope(|scope| {
        let probes = files.iter().map(|(host, path)| {
            scope.spawn(move || sideband_relay::probe(relay, *host, path, environment, PROBE_PATIENCE))
        });
        probes.collect::<Vec<_>>().into_iter().filter_map(|probe| probe.join().ok()).collect()
    });

    let mut doctor = sideband_relay::doctor(relay, installation);
    let answered = hosts.iter().filter(|probe| probe.status.has_answered()).count();
    let absent = hosts.iter().filter(|probe| probe.status == ProbeStatus::NotConfigured).count();
    let is_off = sideband_relay::why_off(&installation.dsh_home).is_some();
    // Entries that work need no new block, so what would stop another setup is only a warning then.
    doctor.ok = answered + absent == hosts.len() && !is_off && (doctor.ok || answered > 0);
    let checkup = Checkup { doctor, hosts };
    output.report(&checkup, |Checkup { doctor, hosts }| {
        let mut lines: Vec<_> = hosts.iter().map(describe).chain(warned(&doctor.warnings)).collect();
        if absent == hosts.len() {
            lines.push("No host is set up yet: run `sideband relay setup --host HOST`.".into());
        }
        lines.join("\n")
    })?;
    ensure!(checkup.doctor.ok, "the relay check found a problem");
    Ok(())
}

/// A host that the user does not use needs no fix.
fn describe(probe: &Probe) -> String {
    match probe.status {
        ProbeStatus::NotConfigured => {
            Probe { message: "Not set up.".into(), fix: None, ..probe.clone() }.to_string()
        }
        _ => probe.to_string(),
    }
}
