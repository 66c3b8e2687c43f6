//! Checks a task or a steer against what a client may do, and makes its intent ready to record.
//!
//! DSH gets the text as the client wrote it. The store gets it redacted.

use std::{
    path::{Path, PathBuf},
    rc::Rc,
};

use sideband_events::{Address, Assignment, Connection, HostKind, Run, RunCommand};
use sideband_projections::{Refusal, runs, words::shorten};
use sideband_redact::redact;
use sideband_relay::Permission;
use uuid::Uuid;

use crate::{
    authorize::{Intent, authorize},
    background::compute,
    error::{Error, Result, refuse},
    journal::{Request, Tx},
    ports::{ConversationInfo, Tasks},
    principal::Principal,
    services::Services,
};

const MAX_TASK_CHARS: usize = 100_000;
const MAX_STEERS: usize = 100;
/// Each run spends the user's model quota, so a client in a loop must meet a limit.
const MAX_ACTIVE_RUNS: usize = 16;
/// DSH answers such a link with the transcript of the Session that it names, wherever that is.
const SESSION_LINK: &str = "dsh-session:";

pub struct StartRun {
    pub task: String,
    pub workspace: String,
    /// The Session of an earlier run, to continue it.
    pub session: Option<String>,
    /// Absent: read-only.
    pub permission: Option<Permission>,
}

pub(super) struct Task {
    pub run: String,
    pub session: String,
    pub intent: RequestRun,
    pub text: String,
    /// The title of the Session to create; absent if it exists.
    pub title: Option<String>,
    pub permission: Permission,
    pub host: Rc<dyn Tasks>,
}

pub(super) struct Steer {
    pub intent: RequestSteer,
    pub text: String,
    pub host: Rc<dyn Tasks>,
}

pub(super) async fn prepare_task(
    services: &Services,
    principal: &Principal,
    request: StartRun,
) -> Result<Task> {
    let StartRun { task: text, workspace, session, permission } = request;
    let any_dsh = services.hosts.any(HostKind::Dsh)?;
    let stored = storable(&text).await?;
    let permission = permission.unwrap_or(Permission::ReadOnly);
    let folder = real_workspace(services, principal, &workspace, permission).await?;
    let (Principal::Client { name, .. }, Some(client)) = (principal, principal.agent()) else {
        return refuse(Refusal::OnlyAClient);
    };

    let continued = session.map(|session| session.trim().to_owned()).filter(|session| !session.is_empty());
    let (session, title, host) = match continued {
        Some(session) => {
            check_continuation(services, principal, &client, &session, &folder).await?;
            let host = holder(services, &session).await?;
            (session, None, host)
        }
        None => {
            let title = shorten(&format!("{name}: {}", stored.trim()), 80);
            let host = any_dsh.tasks.clone().ok_or(Error::HostAbsent(HostKind::Dsh))?;
            (format!("session-{}", Uuid::new_v4()), Some(title), host)
        }
    };
    let run = format!("run-{}", Uuid::new_v4());
    let intent = RequestRun {
        run: run.clone(),
        client,
        session: session.clone(),
        creates_session: title.is_some(),
        workspace: folder.to_string_lossy().into_owned(),
        permission,
        task: stored,
    };
    Ok(Task { run, session, intent, text, title, permission, host })
}

pub(super) async fn prepare_steer(
    services: &Services,
    principal: &Principal,
    run: &Run,
    text: String,
) -> Result<Steer> {
    let intent = RequestSteer { run: run.id.clone(), text: storable(&text).await? };
    if run.end.is_none() {
        promptable(services, principal, &run.assignment.session).await?;
    }
    Ok(Steer { intent, text, host: holder(services, &run.assignment.session).await? })
}

/// A prompt loads its Session.
async fn holder(services: &Services, session: &str) -> Result<Rc<dyn Tasks>> {
    let host = services.hosts.holder(HostKind::Dsh, session).await?.and_then(|host| host.tasks.clone());
    Ok(host.ok_or(Refusal::HolderUnknown { conversation: Address::session(session), host: HostKind::Dsh })?)
}

/// The path is made real before it is checked, so that what is checked is what is used.
async fn real_workspace(
    services: &Services,
    principal: &Principal,
    folder: &str,
    permission: Permission,
) -> Result<PathBuf> {
    let folder = Path::new(folder);
    let real = if folder.is_absolute() { folder.canonicalize().unwrap_or_default() } else { folder.into() };
    authorize(services, principal, Intent::Run { workspace: &real, permission }).await?;
    Ok(real)
}

async fn check_continuation(
    services: &Services,
    principal: &Principal,
    client: &Address,
    session: &str,
    folder: &Path,
) -> Result<()> {
    services.reader.look_up(|db| match runs::latest_in(db, session)? {
        Some(run) if run.assignment.client == *client => check_capacity(db, client, session),
        _ => refuse(Refusal::NotOwnSession),
    })?;
    match promptable(services, principal, session).await? {
        (_, workspace) if workspace != folder => {
            refuse(Refusal::OtherWorkspace { session: session.into(), workspace })
        }
        (info, _) if info.running => refuse(Refusal::SessionBusy { session: session.into() }),
        _ => Ok(()),
    }
}

/// A Session that a client may still prompt, with its real folder.
async fn promptable(
    services: &Services,
    principal: &Principal,
    session: &str,
) -> Result<(ConversationInfo, PathBuf)> {
    let found = services.hosts.conversations(HostKind::Dsh, Some(vec![session.into()])).await?.pop();
    let Some(info) = found.filter(|info| !info.archived) else {
        return refuse(Refusal::SessionGone { session: session.into() });
    };
    let folder = info.cwd.as_deref().unwrap_or_default();
    let folder = real_workspace(services, principal, folder, Permission::ReadOnly).await?;
    authorize(services, principal, Intent::Prompt(session)).await?;
    Ok((info, folder))
}

/// Refuses a second run in one Session, and one too many for the client.
fn check_capacity(db: &Connection, client: &Address, session: &str) -> Result<()> {
    let active = runs::active(db)?;
    if let Some(run) = active.iter().find(|run| run.assignment.session == session) {
        return refuse(Refusal::RunStillGoing { run: run.id.clone() });
    }
    if active.iter().filter(|run| run.assignment.client == *client).count() >= MAX_ACTIVE_RUNS {
        return refuse(Refusal::TooManyRuns { max: MAX_ACTIVE_RUNS });
    }
    Ok(())
}

/// A task or a steer as it may be stored, or why it is refused.
async fn storable(task: &str) -> Result<String> {
    let starts_an_id = |rest: &str| rest.starts_with(|first: char| first.is_ascii_alphanumeric());
    match task.chars().count() {
        _ if task.trim().is_empty() => refuse(Refusal::EmptyTask),
        chars if chars > MAX_TASK_CHARS => refuse(Refusal::TaskTooLong { chars, max: MAX_TASK_CHARS }),
        _ if task.split(SESSION_LINK).skip(1).any(starts_an_id) => refuse(Refusal::TaskLinksSession),
        _ => {
            let task = task.to_owned();
            compute(task.len(), move || redact(&task).text.into_owned()).await
        }
    }
}

pub(super) struct RequestRun {
    run: String,
    client: Address,
    session: String,
    creates_session: bool,
    pub workspace: String,
    permission: Permission,
    task: String,
}

impl Request for RequestRun {
    type Answer = ();

    fn apply(&self, tx: &mut Tx) -> Result<()> {
        check_capacity(tx.db()?, &self.client, &self.session)?;
        let assignment = Assignment {
            client: self.client.clone(),
            session: self.session.clone(),
            creates_session: self.creates_session,
            workspace: tx.text(&self.workspace)?,
            permission: self.permission.to_string(),
            task: tx.text(&self.task)?,
        };
        let outcome = tx.attempt_run(&self.run, RunCommand::Request(Box::new(assignment)))?;
        outcome.map_err(|_| Error::Internal(format!("the new run {} exists already", self.run)))
    }
}

pub(super) struct RequestSteer {
    pub run: String,
    text: String,
}

impl Request for RequestSteer {
    /// How many steers came before it.
    type Answer = usize;

    fn apply(&self, tx: &mut Tx) -> Result<usize> {
        let earlier = runs::get(tx.db()?, &self.run)?.map_or(0, |run| run.steers.len());
        if earlier >= MAX_STEERS {
            return refuse(Refusal::TooManySteers { run: self.run.clone(), max: MAX_STEERS });
        }
        let text = tx.text(&self.text)?;
        match tx.attempt_run(&self.run, RunCommand::Steer(text))? {
            Ok(()) => Ok(earlier),
            Err(conflict) => refuse(Refusal::CannotSteer { run: self.run.clone(), conflict }),
        }
    }
}
