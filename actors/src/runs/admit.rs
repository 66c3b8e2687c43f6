//! Checks a task or a steer against what a client may do, records the intent, and sends it.
//!
//! DSH gets the text as the client wrote it. The store gets it redacted.

use std::{
    path::{Path, PathBuf},
    rc::Rc,
};

use sideband_events::{Address, Assignment, Connection, Run, RunCommand};
use sideband_projections::{capsule::shorten, runs};
use sideband_redact::redact;
use sideband_relay::Permission;
use uuid::Uuid;

use super::{
    Runner, StartRun,
    port::{BeginRun, RunPrompt},
    settle::prompt_id,
};
use crate::{
    Result, clients,
    error::refuse,
    journal::Tx,
    ports::SessionInfo,
    reach::{self, Roots},
    shared::compute,
};

const MAX_TASK_CHARS: usize = 100_000;
const MAX_STEERS: usize = 100;
/// Each run spends the user's model quota, so a client in a loop must meet a limit.
const MAX_ACTIVE_RUNS: usize = 16;
/// DSH answers such a link with the transcript of the Session that it names, wherever that is.
const SESSION_LINK: &str = "dsh-session:";

impl Runner {
    /// Gives the run's id once DSH's log has been consulted.
    pub(super) async fn start(self: Rc<Self>, request: StartRun) -> Result<String> {
        let StartRun { client, task, workspace, session, permission } = request;
        let address = clients::address(&client)?;
        let stored = stored(&task).await?;
        let permission = permission.unwrap_or(Permission::ReadOnly);
        let max = self.shared.config().relay.max_permission;
        if permission > max {
            return refuse(format!(
                "{permission} is more than maxPermission ({max}); ask for less, or have the user raise it in DSH"
            ));
        }
        let folder = Roots::of(&self.shared).await?.workspace(Path::new(&workspace))?;
        let session = session.map(|it| it.trim().to_owned()).filter(|it| !it.is_empty());
        if let Some(session) = &session {
            self.check_continuation(&address, session, &folder).await?;
        }

        let (id, workspace) = (format!("run-{}", Uuid::new_v4()), folder.to_string_lossy().into_owned());
        let title = session.is_none().then(|| shorten(&format!("{client}: {}", stored.trim()), 80));
        let session = session.unwrap_or_else(|| format!("session-{}", Uuid::new_v4()));
        let prompt = RunPrompt { session: session.clone(), id: prompt_id(&id, 0), text: task };
        let begin = BeginRun { prompt, permission, workspace: workspace.clone(), title };
        let (run, creates_session, in_session) = (id.clone(), begin.title.is_some(), session.clone());
        let intend = move |tx: &mut Tx| {
            check_room(tx.db()?, &address, &in_session)?;
            let assignment = Assignment {
                client: address,
                session: in_session,
                creates_session,
                workspace: tx.text(&workspace)?,
                permission: permission.to_string(),
                task: tx.text(&stored)?,
            };
            tx.execute_run(&run, "start", RunCommand::Request(Box::new(assignment)))
        };
        let send = async {
            self.shared.journal.write(intend).await?;
            let trouble = self.host.begin(begin).await.err();
            self.settle(&session, trouble).await
        };
        self.exclusively(&session, send).await.map(|()| id)
    }

    pub(super) async fn steer(self: Rc<Self>, run: Run, text: String) -> Result<()> {
        let (stored, session) = (stored(&text).await?, &run.assignment.session);
        if run.end.is_none() {
            self.wakeable(session).await?;
        }
        let id = run.id.clone();
        let intend = move |tx: &mut Tx| {
            let earlier = runs::get(tx.db()?, &id)?.map_or(0, |run| run.steers.len());
            if earlier >= MAX_STEERS {
                return refuse(format!("{id} has had {MAX_STEERS} steers, which is the limit"));
            }
            let text = tx.text(&stored)?;
            tx.execute_run(&id, "steer", RunCommand::Steer(text)).map(|()| earlier)
        };
        let send = async {
            // The turn may be over, and a steer would then open another.
            self.settle(session, None).await?;
            let earlier = self.shared.journal.write(intend).await?;
            let prompt = RunPrompt { session: session.clone(), id: prompt_id(&run.id, earlier + 1), text };
            let trouble = self.host.steer(prompt).await.err();
            self.settle(session, None).await?;
            let id = run.id.clone();
            let settled = self.shared.journal.read(move |db| Ok(runs::get(db, &id)?)).await?;
            match settled.and_then(|run| run.steers[earlier]) {
                Some(true) => Ok(()),
                Some(false) => refuse(format!(
                    "the steer did not reach the Session{}",
                    trouble.map(|it| format!(": {}", redact(&it.to_string()).text)).unwrap_or_default()
                )),
                None => refuse("it is not known whether the steer arrived; get_run says how the run stands"),
            }
        };
        self.exclusively(session, send).await
    }

    async fn check_continuation(&self, client: &Address, session: &str, folder: &Path) -> Result<()> {
        let (owner, id) = (client.clone(), session.to_owned());
        let check = move |db: &_| match runs::latest_in(db, &id)? {
            Some(run) if run.assignment.client == owner => check_room(db, &owner, &id),
            _ => refuse(
                "sessionId must be a Session that this client's own runs created; list_runs lists them",
            ),
        };
        self.shared.journal.read(check).await?;
        match self.wakeable(session).await? {
            (_, own) if own != folder => {
                refuse(format!("{session} works in {}; name that workspace", own.display()))
            }
            (info, _) if info.running => {
                refuse(format!("{session} is busy with a turn of the user's; try later"))
            }
            _ => Ok(()),
        }
    }

    /// A Session that a client may still prompt, with its real folder.
    async fn wakeable(&self, session: &str) -> Result<(SessionInfo, PathBuf)> {
        let found = self.shared.host()?.sessions(Some(vec![session.into()])).await?.pop();
        let Some(info) = found.filter(|it| !it.archived) else {
            return refuse(format!("{session} has been archived or deleted; start a run without sessionId"));
        };
        let folder =
            Roots::of(&self.shared).await?.workspace(Path::new(info.cwd.as_deref().unwrap_or_default()))?;
        if !reach::may_wake(&self.shared, session).await? {
            let max = self.shared.config().relay.max_permission;
            return refuse(format!(
                "{session} has more access than maxPermission ({max}), so a client cannot prompt it"
            ));
        }
        Ok((info, folder))
    }
}

/// Refuses a second run in one Session, and one too many for the client.
fn check_room(db: &Connection, client: &Address, session: &str) -> Result<()> {
    let active = runs::active(db)?;
    if let Some(Run { id, .. }) = active.iter().find(|it| it.assignment.session == session) {
        return refuse(format!("{id} is still going in that Session; steer it, wait for it or cancel it"));
    }
    if active.iter().filter(|it| it.assignment.client == *client).count() >= MAX_ACTIVE_RUNS {
        return refuse(format!(
            "this client has {MAX_ACTIVE_RUNS} runs going, which is the limit; wait, or cancel some"
        ));
    }
    Ok(())
}

/// A task or a steer as it may be stored, or why it is refused.
async fn stored(task: &str) -> Result<String> {
    match task.chars().count() {
        _ if task.trim().is_empty() => refuse("task is empty"),
        chars if chars > MAX_TASK_CHARS => {
            refuse(format!("task has {chars} characters; shorten it to {MAX_TASK_CHARS}"))
        }
        _ if links_a_session(task) => refuse(format!(
            "task holds a `{SESSION_LINK}` link, which would pull in another Session's transcript; take it out"
        )),
        _ => {
            let task = task.to_owned();
            compute(task.len(), move || redact(&task).text.into_owned()).await
        }
    }
}

fn links_a_session(task: &str) -> bool {
    task.split(SESSION_LINK).skip(1).any(|rest| rest.starts_with(|it: char| it.is_ascii_alphanumeric()))
}
