//! `sideband setup`, `doctor` and `remove`: Sideband's parts in Claude Code and Codex.

use std::{env, path::PathBuf};

use anyhow::{Result, ensure};
use clap::{Args, Subcommand, ValueEnum};
use serde::Serialize;
use serde_json::json;
use sideband_bridge::{
    methods::SetUp,
    setup::{self, APPROVE_IN_CODEX, Site, Verdict},
};
use sideband_hosts::Host;
use sideband_relay::{FileChange, Step};

use crate::{
    output::Output,
    place::{Place, owner},
};

#[derive(Subcommand)]
pub enum Command {
    /// Install Sideband in Claude Code and Codex, or upgrade it there
    Setup(Choice),
    /// Try each part that setup installed, and name the fix for any that fails
    Doctor,
    /// Take out what setup installed; the store and its jobs stay
    Remove(Choice),
}

#[derive(Args)]
pub struct Choice {
    /// [default: every host that is found; for Cursor, see `sideband relay setup`]
    #[arg(value_name = "HOST", ignore_case = true, value_delimiter = ',')]
    hosts: Vec<HostName>,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum HostName {
    #[value(alias = "claude")]
    ClaudeCode,
    Codex,
}

impl Choice {
    fn hosts(&self) -> Vec<Host> {
        let all = [(HostName::ClaudeCode, Host::ClaudeCode), (HostName::Codex, Host::Codex)];
        all.into_iter().filter(|(name, _)| self.hosts.contains(name)).map(|(_, host)| host).collect()
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    dry_run: bool,
    changes: Vec<Change>,
    /// What is left for the user to do.
    next: Vec<String>,
}

#[derive(Serialize)]
struct Change {
    #[serde(flatten)]
    file: FileChange,
    subject: String,
}

impl Command {
    pub async fn run(self, place: &Place, output: Output) -> Result<()> {
        let site = Site::new(&place.store, sideband_bridge::environment(), env::current_dir()?);
        match self {
            Self::Setup(choice) => install(place, &site, &choice, output).await,
            Self::Doctor => doctor(&site, output).await,
            Self::Remove(choice) => remove(place, &site, &choice, output).await,
        }
    }
}

async fn install(place: &Place, site: &Site, choice: &Choice, output: Output) -> Result<()> {
    let hosts = if choice.hosts.is_empty() { site.hosts_found() } else { choice.hosts() };
    ensure!(
        !hosts.is_empty(),
        "neither Claude Code nor Codex was found; install one, or name it: `sideband setup codex`"
    );
    let changes = change(place, site, hosts.clone(), Some(place.executable.clone()), choice.dry_run).await?;
    let names = hosts.iter().map(Host::to_string).collect::<Vec<_>>().join(" and ");
    let mut next = Vec::new();
    if !changes.is_empty() {
        next.push(format!("Restart {names}, so that open conversations load Sideband."));
    }
    if hosts.contains(&Host::Codex) {
        next.push(format!("Codex runs a hook only once you have approved it. {APPROVE_IN_CODEX}"));
    }
    next.extend(setup::path_advice(site).map(|advice| format!("`sideband` is not on PATH. {advice}")));
    next.push("`sideband doctor` tries each part.".into());
    show(
        output,
        Report { dry_run: choice.dry_run, changes, next },
        &format!("Sideband is already set up in {names}."),
    )
}

async fn remove(place: &Place, site: &Site, choice: &Choice, output: Output) -> Result<()> {
    let changes = change(place, site, choice.hosts(), None, choice.dry_run).await?;
    let mut next = Vec::new();
    if !changes.is_empty() {
        next.push("Open conversations keep what they have loaded until you restart them.".into());
        next.push(match choice.hosts.is_empty() {
            true => format!("Your jobs are still in {}.", site.store.display()),
            false => "`sideband remove` with no host also deletes the program.".into(),
        });
    }
    show(output, Report { dry_run: choice.dry_run, changes, next }, "There is nothing to remove.")
}

/// Plans here, so that a dry run, a refusal and a run with nothing to do start no engine and make no store.
async fn change(
    place: &Place,
    site: &Site,
    hosts: Vec<Host>,
    executable: Option<PathBuf>,
    dry_run: bool,
) -> Result<Vec<Change>> {
    let request = SetUp { principal: owner(), folder: site.folder.clone(), hosts, executable };
    let steps = request.steps(site)?;
    let mut files = Step::plan_all(&steps)?;
    if !dry_run && !files.is_empty() {
        files = place.engine().await?.call(&request).await?;
    }
    let describe = |file: FileChange| {
        let step = steps.iter().find(|step| step.path == file.path);
        Change { subject: step.map(|step| step.subject.clone()).unwrap_or_default(), file }
    };
    Ok(files.into_iter().map(describe).collect())
}

fn show(output: Output, report: Report, if_unchanged: &str) -> Result<()> {
    output.report(&report, |Report { dry_run, changes, next }| {
        let line = |Change { file, subject }: &Change| {
            let (planned, done) = match file.before {
                _ if file.is_deletion() => ("Would delete", "Deleted"),
                None => ("Would create", "Created"),
                Some(_) => ("Would change", "Changed"),
            };
            format!("{} {}: {subject}", if *dry_run { planned } else { done }, file.path.display())
        };
        let mut lines: Vec<_> = changes.iter().map(line).collect();
        if changes.is_empty() {
            lines.push(if_unchanged.into());
        }
        if *dry_run {
            lines.push("Dry run: nothing was written.".into());
        } else if !next.is_empty() {
            lines.push(format!("\n{}", next.join("\n")));
        }
        lines.join("\n")
    })
}

async fn doctor(site: &Site, output: Output) -> Result<()> {
    let checks = setup::doctor(site).await;
    let ok = checks.iter().all(|check| check.verdict != Verdict::Fault);
    output.report(&json!({ "ok": ok, "checks": checks }), |_| {
        checks.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
    })?;
    ensure!(ok, "the check found a fault");
    Ok(())
}
