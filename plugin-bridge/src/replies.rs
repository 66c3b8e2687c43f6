//! What `/sideband` answers. DSH shows only the first line, so the verdict goes there.
//!
//! DSH keeps a reply for good, out of `forget`'s reach, and sends it to the model's provider with the Session's
//! log. So no reply holds a focus or any part of a capsule: the page asks the engine for those.

use chrono::SecondsFormat;
use serde::{Deserialize, Serialize};
use sideband_actors::{Queued, Recalled, TargetInfo, TargetState};
use sideband_events::{Address, HostKind};
use sideband_hosts::{Host, own_words::start_line, program::Program};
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

pub const EMPTY_INBOX: &str = "The Sideband inbox is empty.";
/// Of Claude Code's conversations, and of Codex's. Each can have thousands.
const LISTED_OF_A_HOST: usize = 15;

const HELP: &str = "\
Sideband hands a summary of this conversation to another, without stopping either.
/sideband [send] TARGET... [options]
  TARGET             session:<id>, claude:<id>, codex:<id>, an id's start or end, \"a title\", @a title, agent:<name>[@DIR], new, or on DSH rc.8 room:<id>
  --last N           the last N visible messages (default: {last}, and back to your latest request)
  --all              the whole conversation
  --new              what was said since the last handoff to this target
  --focus TEXT       what the summary should keep
  --with PART,...    work (files and commands), originals (for `recall`), received (earlier handoffs), or all
  --delivery quiet   wait for the target's next turn (default)
  --delivery wakeup  start a turn there, which costs model quota
  --preview          hold the capsule until `approve`
  --no-model         use the built-in summarizer
/sideband continue [dsh|claude|codex] [--summarize]   carry on in a fresh conversation, with no model call
/sideband note TARGET[,TARGET] TEXT                   send the text as it is
/sideband pull SOURCE [--focus QUESTION]              a handoff from there to here
/sideband recall JOB QUERY | --message N              search the originals of a handoff
/sideband targets | status [JOB] | show JOB | cancel [JOB] | retry [JOB] [--no-model] | approve [JOB]
/sideband inbox | dismiss JOB|all | help
  JOB                an id or a prefix; left out, the latest job that fits";

pub(crate) fn help(default_last_messages: u32, host: HostKind) -> String {
    let help = HELP.replace("{last}", &default_last_messages.to_string());
    if host == HostKind::Codex { help.replace("/sideband", "!sideband") } else { help }
}

/// What the host calls a conversation.
fn noun(host: HostKind) -> &'static str {
    if host == HostKind::Dsh { "Session" } else { "conversation" }
}

/// A line for each job, then what was left out, and how to open a fresh conversation.
pub fn queued(jobs: &[Queued]) -> String {
    let mut reply: Vec<String> = jobs.iter().map(Queued::to_string).collect();
    reply.extend(left_out(jobs));
    reply.extend(jobs.iter().filter_map(how_to_open));
    lines(reply)
}

/// [`queued`], for a source that was looked up, and so may not be the one that was meant.
pub fn queued_from(jobs: &[Queued]) -> String {
    lines([queued(jobs)].into_iter().chain(jobs.first().map(|job| format!("Source: {}", job.source))))
}

pub fn left_out(jobs: &[Queued]) -> Option<String> {
    let earlier =
        jobs.iter().any(|job| job.left_out.earlier).then_some("earlier messages (--all sends them)");
    let received = jobs.iter().any(|job| job.left_out.received);
    let received = received.then_some("the handoffs that it received (--with received sends them)");
    let parts: Vec<_> = earlier.into_iter().chain(received).collect();
    (!parts.is_empty()).then(|| format!("Left out: {}.", parts.join(", and ")))
}

/// The command that starts a conversation of this host. DSH makes its own.
pub fn program(host: HostKind) -> Option<&'static str> {
    match host {
        HostKind::Dsh => None,
        HostKind::ClaudeCode => Some(Program::name(Host::ClaudeCode)),
        HostKind::Codex => Some(Program::name(Host::Codex)),
    }
}

fn how_to_open(job: &Queued) -> Option<String> {
    let Address::Fresh(host) = job.target.address else { return None };
    let folder = shorten(&job.folder.as_ref()?.to_string_lossy(), 400);
    Some(format!("To open it, run this in {folder}:\n  {} \"{}\"", program(host)?, start_line(&job.id)))
}

pub(crate) fn jobs(jobs: &[Status], host: HostKind) -> String {
    if jobs.is_empty() {
        format!("This {} has sent and received no Sideband jobs.", noun(host))
    } else {
        lines(jobs)
    }
}

/// The page knows the first line, and asks the engine for the text.
pub(crate) fn recall_pointer(Recalled { job, messages, .. }: &Recalled) -> String {
    let positions: Vec<_> = messages.iter().map(usize::to_string).collect();
    let found = if positions.is_empty() {
        "Nothing matches.".into()
    } else {
        format!("Messages: {}", positions.join(", "))
    };
    format!("Sideband recall: {job}\n{found}")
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
pub(crate) fn capsule_pointer(status: &Status, host: HostKind) -> String {
    let id = &status.id;
    let whereabouts = if status.erased {
        "Its text has been erased.".into()
    } else if status.first_line.is_none() {
        "It has no capsule.".into()
    } else if host != HostKind::Dsh {
        format!(
            "The model sees this reply, so it has no text. In a terminal, `sideband show {id}` prints it."
        )
    } else {
        format!("DSH's page shows the text here; in a terminal, `sideband show {id}` prints it.")
    };
    format!("Sideband capsule: {id}\n{status}\n{whereabouts}")
}

/// The reply is kept by its host, so it tells how a conversation begins only within the asker's project.
pub(crate) fn targets(targets: &[TargetInfo], host: HostKind) -> String {
    let host_of = |target: &TargetInfo| Some(target.party.address.conversation()?.0);
    let mut reply = Vec::new();
    for of_host in targets.chunk_by(|one, other| host_of(one) == host_of(other)) {
        let limit = match host_of(&of_host[0]) {
            Some(HostKind::ClaudeCode | HostKind::Codex) => LISTED_OF_A_HOST,
            _ => of_host.len(),
        };
        reply.extend(of_host.iter().take(limit).map(|target| target_line(target, target.same_workspace)));
        if of_host.len() > limit {
            reply.push(format!(
                "… and {} more; `sideband targets` in a terminal lists them",
                of_host.len() - limit
            ));
        }
    }
    let conversations = targets.iter().filter_map(host_of);
    let noun = if conversations.clone().all(|other| other == host) { noun(host) } else { "conversation" };
    let heading = format!("Sideband targets: {}", counted(conversations.count(), &format!("other {noun}")));
    format!("{heading}\n{}\nnew · a fresh {} in this workspace", lines(reply), self::noun(host))
}

pub fn target_line(target: &TargetInfo, shows_prompt: bool) -> String {
    let is_session = target.party.address.host() == Some(HostKind::Dsh);
    let state = match target.state {
        TargetState::Running => "running",
        TargetState::Idle => "idle",
        TargetState::NotLoaded if is_session => "not loaded",
        TargetState::NotLoaded => "closed",
        TargetState::Blank => "no turns yet",
        TargetState::Room => "Room",
        TargetState::Client => "MCP client",
    };
    let mut facts = vec![target.party.to_string(), state.into()];
    facts.extend(match &target.workspace {
        _ if target.same_workspace => Some("this workspace".into()),
        folder => folder.as_ref().map(|folder| shorten(folder, 200)),
    });
    // DSH gives each Session a title, and the others only some.
    if !is_session {
        facts.extend(target.last_active.map(|time| time.to_rfc3339_opts(SecondsFormat::Secs, true)));
        facts.extend(
            target
                .first_prompt
                .as_ref()
                .filter(|_| shows_prompt)
                .map(|prompt| format!("begins \"{prompt}\"")),
        );
    }
    facts.join(" · ")
}

/// `waiting` has one more than `limit` if the inbox goes on.
pub(crate) fn inbox(waiting: &[Status], limit: usize, host: HostKind) -> String {
    let heading = match waiting.len() {
        0 => return EMPTY_INBOX.into(),
        count if count > limit => format!("Sideband inbox: over {limit} capsules wait; these are the oldest"),
        count => format!("Sideband inbox: {} for this {}'s next turn", counted(count, "capsule"), noun(host)),
    };
    let line = |job: &Status| {
        format!("{} {} · from {} · {}", job.id, job.state, job.source, timestamp(job.created_at))
    };
    format!("{heading}\n{}", lines(waiting.iter().take(limit).map(line)))
}
