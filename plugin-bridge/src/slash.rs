//! Runs `/sideband` and words its replies. DSH shows only the first line, so the verdict goes there.
//!
//! DSH keeps a reply for good, out of `forget`'s reach, and sends it to the model's provider with the Session's
//! log. So no reply holds a focus or any part of a capsule: the page asks the engine for those.

use std::ops::ControlFlow::{Break, Continue};

use sideband_actors::{Act, Error, Result, Sender, TargetInfo, TargetState};
use sideband_events::{Address, Route};
use sideband_projections::{
    capsule::{counted, lines, shorten, timestamp},
    inbox,
    jobs::Viewer,
    status::{Action, Status},
};

use crate::{
    grammar::{self, Command},
    methods::{ListJobs, Serve, ShowJob, SlashCommand, Submit},
    server::Caller,
};

const HELP: &str = "\
Sideband hands a summary of this conversation to another, without stopping either.
/sideband [send] TARGET... [options]
  TARGET             session:<id>, an id prefix, \"a title\", @a title, agent:<name>, new, or on DSH rc.8 room:<id>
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

pub(crate) async fn run(
    caller: &Caller,
    SlashCommand { request, session, capture, line, repeated }: SlashCommand,
) -> Result<String> {
    let sender = Sender::from(session);
    let viewer = Viewer::Party(sender.address.clone());
    Ok(match grammar::parse(&line).map_err(Error::Refused)? {
        Command::Send(order) => {
            lines(Submit { request, sender, order, capture, access: None }.serve(caller).await?)
        }
        Command::Targets => targets(&caller.engine.targets(&sender.address).await?),
        Command::Status(None) => match (ListJobs { viewer }).serve(caller).await? {
            none if none.is_empty() => "This Session has sent and received no Sideband jobs.".into(),
            jobs => lines(jobs),
        },
        Command::Status(Some(job)) => {
            let status = ShowJob { viewer, job }.serve(caller).await?.status;
            Status { focus: None, ..status }.report()
        }
        Command::Show(job) => capsule_pointer(&ShowJob { viewer, job }.serve(caller).await?.status),
        // "The latest job that fits" would now be another one.
        Command::Act { action, job: None, .. } if repeated => {
            let verb = action.verb();
            return Err(Error::Refused(format!(
                "the engine restarted during this `{verb}`, which may have taken effect; see `status` before you repeat it"
            )));
        }
        Command::Act { action, job, no_model } => {
            let act = Act {
                viewer,
                action,
                job,
                route: no_model.then_some(Route::BuiltIn),
                sender_route: sender.route,
            };
            acted(action, &caller.engine.act(act).await?)
        }
        Command::Inbox => waiting(caller, sender.address).await?,
        Command::Help => {
            HELP.replace("{last}", &caller.engine.config().settings.default_last_messages.to_string())
        }
    })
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
fn capsule_pointer(status: &Status) -> String {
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

fn targets(targets: &[TargetInfo]) -> String {
    let each = targets.iter().map(|it| {
        let state = match it.state {
            TargetState::Running => "running",
            TargetState::Idle => "idle",
            TargetState::NotLoaded => "not loaded",
            TargetState::Blank => "no turns yet",
            TargetState::Room => "Room",
            TargetState::Client => "MCP client",
        };
        match &it.workspace {
            _ if it.same_workspace => format!("{} · {state} · this workspace", it.party),
            Some(folder) => format!("{} · {state} · {}", it.party, shorten(folder, 200)),
            None => format!("{} · {state}", it.party),
        }
    });
    let sessions = targets.iter().filter(|it| matches!(it.party.address, Address::Session(_))).count();
    let heading = format!("Sideband targets: {}", counted(sessions, "other Session"));
    format!("{heading}\n{}\nnew · a fresh Session in this workspace", lines(each))
}

async fn waiting(caller: &Caller, target: Address) -> Result<String> {
    let limit = caller.engine.config().settings.max_retained_jobs;
    let read = move |db: &_| {
        let (viewer, mut found) = (Viewer::Party(target.clone()), Vec::new());
        inbox::waiting(db, &target, |job| {
            found.push(Status::of(db, &viewer, &job)?);
            Ok(if found.len() > limit { Break(()) } else { Continue(()) })
        })?;
        Ok(found)
    };
    let found = caller.engine.read(read).await?;
    let heading = match found.len() {
        0 => return Ok("The Sideband inbox is empty.".into()),
        count if count > limit => format!("Sideband inbox: over {limit} capsules wait; these are the oldest"),
        count => format!("Sideband inbox: {} for this Session's next turn", counted(count, "capsule")),
    };
    let each = found.iter().take(limit).map(|status| {
        let Status { id, state, source, created_at, .. } = status;
        format!("{id} {state} · from {source} · {}", timestamp(*created_at))
    });
    Ok(format!("{heading}\n{}", lines(each)))
}
