//! What `/sideband` answers. DSH shows only the first line, so the verdict goes there.
//!
//! DSH keeps a reply for good, out of `forget`'s reach, and sends it to the model's provider with the Session's
//! log. So no reply holds a focus or any part of a capsule: the page asks the engine for those.

use serde::{Deserialize, Serialize};
use sideband_actors::{TargetInfo, TargetState};
use sideband_projections::{
    Action,
    status::Status,
    words::{counted, lines, shorten, timestamp},
};
use ts_rs::TS;

/// A slash command's result, as DSH takes it.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", content = "text", rename_all = "camelCase")]
pub enum Reply {
    Success(String),
    Error(String),
}

const HELP: &str = "\
Sideband hands a summary of this conversation to another, without stopping either.
/sideband [send] TARGET... [options]
  TARGET             session:<id>, an id prefix, \"a title\", @a title, agent:<name>[@DIR], new, or on DSH rc.8 room:<id>
  --last N           the last N visible messages (default: {last})
  --all              the whole conversation
  --new              what this target has not been sent yet
  --focus TEXT       what the summary should keep
  --delivery quiet   wait for the target's next turn (default)
  --delivery wakeup  start a turn there, which costs model quota
  --preview          hold the capsule until `approve`
  --no-model         use the built-in summarizer
/sideband targets | status [JOB] | show JOB | cancel [JOB] | retry [JOB] [--no-model] | approve [JOB]
/sideband inbox | dismiss JOB | help
  JOB                an id or a prefix; left out, the latest job that fits";

pub(crate) fn help(default_last_messages: u32) -> String {
    HELP.replace("{last}", &default_last_messages.to_string())
}

pub(crate) fn jobs(jobs: &[Status]) -> String {
    if jobs.is_empty() { "This Session has sent and received no Sideband jobs.".into() } else { lines(jobs) }
}

pub(crate) fn report(status: Status) -> String {
    Status { focus: None, ..status }.report()
}

/// What an action that went through answers, in every interface that answers in words.
pub fn acted(action: Action, status: &Status) -> String {
    let id = &status.id;
    match action {
        Action::Cancel => format!("Sideband job cancelled: {id}"),
        Action::Dismiss => format!("Sideband job dismissed: {id}"),
        Action::Retry => format!("Sideband job retried: {id}\n{status}"),
        Action::Approve => format!("Sideband job approved: {id}\n{status}"),
        Action::Wake => format!("Sideband job scheduled: {id}"),
    }
}

/// The page knows the first line, and draws the capsule in this reply's place.
pub(crate) fn capsule_pointer(status: &Status) -> String {
    let id = &status.id;
    let whereabouts = if status.erased {
        "Its text has been erased.".into()
    } else if status.first_line.is_none() {
        "It has no capsule.".into()
    } else {
        format!("DSH's page shows the text here; in a terminal, `sideband show {id}` prints it.")
    };
    format!("Sideband capsule: {id}\n{status}\n{whereabouts}")
}

pub(crate) fn targets(targets: &[TargetInfo]) -> String {
    let each = targets.iter().map(|target| {
        let state = match target.state {
            TargetState::Running => "running",
            TargetState::Idle => "idle",
            TargetState::NotLoaded => "not loaded",
            TargetState::Blank => "no turns yet",
            TargetState::Room => "Room",
            TargetState::Client => "MCP client",
        };
        match &target.workspace {
            _ if target.same_workspace => format!("{} · {state} · this workspace", target.party),
            Some(folder) => format!("{} · {state} · {}", target.party, shorten(folder, 200)),
            None => format!("{} · {state}", target.party),
        }
    });
    let sessions = targets.iter().filter(|target| target.party.address.conversation().is_some()).count();
    let heading = format!("Sideband targets: {}", counted(sessions, "other Session"));
    format!("{heading}\n{}\nnew · a fresh Session in this workspace", lines(each))
}

/// `waiting` has one more than `limit` if the inbox goes on.
pub(crate) fn inbox(waiting: &[Status], limit: usize) -> String {
    let heading = match waiting.len() {
        0 => return "The Sideband inbox is empty.".into(),
        count if count > limit => format!("Sideband inbox: over {limit} capsules wait; these are the oldest"),
        count => format!("Sideband inbox: {} for this Session's next turn", counted(count, "capsule")),
    };
    let line = |job: &Status| {
        format!("{} {} · from {} · {}", job.id, job.state, job.source, timestamp(job.created_at))
    };
    format!("{heading}\n{}", lines(waiting.iter().take(limit).map(line)))
}
