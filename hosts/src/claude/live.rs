//! Claude Code's register of its running processes: `sessions/<pid>.json`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::Deserialize;
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

use crate::{
    conversation::{Activity, Live},
    error::Result,
    folders::{children, has_extension},
};

/// How far the clock may have been set since a process started.
const CLOCK_SLACK_SECONDS: u64 = 60;
/// Processes between Claude Code and a server that it started. Any further up may belong to another program.
const MAX_LAUNCHERS: usize = 2;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Registration {
    pid: u32,
    session_id: String,
    cwd: Option<PathBuf>,
    status: Option<String>,
    /// In milliseconds.
    started_at: Option<u64>,
}

pub fn all(home: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<Live>> {
    let paths = children(&home.join("sessions"))?.into_iter().filter(|path| has_extension(path, "json"));
    let registrations =
        paths.filter_map(|path| serde_json::from_slice::<Registration>(&fs::read(path).ok()?).ok());
    let live =
        registrations.filter(|registration| is_wanted(&registration.session_id)).filter_map(|registration| {
            let activity = match (is_running(&registration), registration.status.as_deref()) {
                (Ok(false), _) => return None,
                (Ok(true), Some("idle")) => Activity::Idle,
                (Ok(true), Some("busy" | "waiting")) => Activity::Busy,
                _ => Activity::Unknown,
            };
            Some(Live { id: registration.session_id, activity, folder: registration.cwd })
        });
    Ok(live.collect())
}

/// The conversation that the nearest Claude Code above this process has open now. Its variable for that is stale
/// after `/clear`, and a launcher may stand in between.
pub fn of_this_process(home: &Path) -> Option<String> {
    let (mut system, mut pid) = (System::new().ok()?, Pid::from_u32(std::process::id()));
    for _ in 0..MAX_LAUNCHERS + 1 {
        let only_parent = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, only_parent);
        pid = system.process(pid)?.parent()?;
        if let Ok(json) = fs::read(home.join(format!("sessions/{pid}.json"))) {
            let registration: Registration = serde_json::from_slice(&json).ok()?;
            return is_running(&registration).ok()?.then_some(registration.session_id);
        }
    }
    None
}

/// A registration outlives a kill, and its pid may since have gone to a younger process.
fn is_running(registration: &Registration) -> Result<bool, sysinfo::Error> {
    let (mut system, pid) = (System::new()?, Pid::from_u32(registration.pid));
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[pid]),
        true,
        ProcessRefreshKind::nothing().without_tasks(),
    );
    Ok(system.process(pid).is_some_and(|process| {
        let is_younger = |registered: u64| process.start_time() > registered / 1000 + CLOCK_SLACK_SECONDS;
        process.status() != ProcessStatus::Zombie && !registration.started_at.is_some_and(is_younger)
    }))
}
