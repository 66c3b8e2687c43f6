//! Runs: tasks that MCP clients start in DSH.
//!
//! A prompt is sent once, after its intent is committed. What came of it is always read from the Session's
//! log, so a restart needs no path of its own.

mod outcome;
mod prompts;
mod session;

use std::{rc::Rc, time::Duration};

use sideband_events::{Address, HostKind, Run, RunCommand, RunState};
use sideband_projections::{
    Refusal,
    runs::{self, RunStatus},
};
use tokio::sync::oneshot;

pub use self::prompts::StartRun;
use self::session::{Errand, Sessions};
use crate::{
    authorize::{Intent, authorize},
    error::{Result, refuse},
    journal::{Request, Tx},
    mailboxes::Mailboxes,
    principal::Principal,
    services::Services,
};

/// The longest wait, which stays under every MCP host's limit on a tool call.
const MAX_WAIT: Duration = Duration::from_secs(30);
/// How long a cancel waits for the turn to stop.
const CANCEL_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Runs {
    services: Rc<Services>,
    sessions: Rc<Mailboxes<Sessions>>,
}

impl Runs {
    pub(crate) fn new(services: Rc<Services>) -> Self {
        Self { sessions: Mailboxes::new(Sessions(services.clone()), services.background.clone()), services }
    }

    /// Looks again at every run that has not ended.
    pub(crate) fn resume(&self) -> Result<()> {
        for run in self.services.reader.look_up(runs::active)? {
            self.changed(run.assignment.session);
        }
        Ok(())
    }

    /// A Session's log may now say more about its run.
    pub fn changed(&self, session: String) {
        self.sessions.post(session, Errand::Look);
    }

    /// The address of DSH's page, if it runs and has one.
    pub async fn page_url(&self) -> Option<String> {
        self.services.hosts.any(HostKind::Dsh).ok()?.tasks.as_ref()?.url().await.ok()?
    }

    /// Answers once the Session has the task, or the run has failed.
    pub async fn start(&self, principal: &Principal, request: StartRun) -> Result<RunStatus> {
        let task = prompts::prepare_task(&self.services, principal, request).await?;
        let (id, (reply, begun)) = (task.run.clone(), oneshot::channel());
        self.sessions.post(task.session.clone(), Errand::Begin(Box::new(task), reply));
        begun.await??;
        self.status(principal, &id).await
    }

    pub async fn steer(&self, principal: &Principal, run: &str, text: String) -> Result<RunStatus> {
        let run = self.find(principal, run).await?;
        let steer = prompts::prepare_steer(&self.services, principal, &run, text).await?;
        let (reply, steered) = oneshot::channel();
        self.sessions.post(run.assignment.session, Errand::Steer(steer, reply));
        steered.await??;
        self.status(principal, &run.id).await
    }

    /// Succeeds only if the run was stopped; any other outcome is an error that says what is true.
    pub async fn cancel(&self, principal: &Principal, run: &str) -> Result<RunStatus> {
        let run = self.find(principal, run).await?;
        self.services.journal.write(CancelRun(run.id.clone())).await?;
        self.changed(run.assignment.session);
        let status = self.wait_until(principal, run.id, CANCEL_PATIENCE, |run| run.end.is_some()).await?;
        match status.state {
            RunState::Cancelled => Ok(status),
            state if state.is_finished() => {
                // The answer may take several pages, which `get_run` gives.
                refuse(Refusal::RunEndedFirst { status: RunStatus { answer: None, ..status }.to_string() })
            }
            _ => refuse(Refusal::RunStillStopping { run: status.run_id }),
        }
    }

    /// Waits until the run ends, or needs the user for something other than the `known` asks.
    pub async fn wait(
        &self,
        principal: &Principal,
        run: &str,
        timeout: Duration,
        known: Vec<u64>,
    ) -> Result<RunStatus> {
        let run = self.find(principal, run).await?;
        let has_news =
            move |run: &Run| run.end.is_some() || run.ask.is_some_and(|(id, _)| !known.contains(&id));
        self.wait_until(principal, run.id, timeout.min(MAX_WAIT), has_news).await
    }

    pub async fn status(&self, principal: &Principal, run: &str) -> Result<RunStatus> {
        let run = self.find(principal, run).await?;
        // Without DSH, a run that the store calls running may have ended in any way.
        if run.end.is_none() {
            self.services.hosts.any(HostKind::Dsh)?;
        }
        let mut status = self.services.reader.look_up(|db| RunStatus::of(db, &run))?;
        self.locate(std::slice::from_mut(&mut status)).await;
        Ok(status)
    }

    /// A client's newest runs, up to `maxRetainedJobs`, without their answers.
    pub async fn list(&self, principal: &Principal) -> Result<Vec<RunStatus>> {
        let client = self.client(principal).await?;
        let limit = self.services.configuration.store_settings().max_retained_jobs;
        let list = move |db: &_| {
            runs::newest(db, &client, limit)?.iter().map(|run| Ok(RunStatus::brief(db, run)?)).collect()
        };
        let mut statuses: Vec<_> = self.services.reader.read(list).await?;
        self.locate(&mut statuses).await;
        Ok(statuses)
    }

    async fn client(&self, principal: &Principal) -> Result<Address> {
        authorize(&self.services, principal, Intent::Look).await?;
        Ok(principal.agent().ok_or(Refusal::OnlyAClient)?)
    }

    /// Another client's run is as unknown as one that never was.
    async fn find(&self, principal: &Principal, typed: &str) -> Result<Run> {
        let client = self.client(principal).await?;
        let found = self.services.reader.look_up(|db| runs::get(db, &typed.trim().to_lowercase()))?;
        Ok(found
            .filter(|run| run.assignment.client == client)
            .ok_or(Refusal::UnknownRun { typed: typed.into() })?)
    }

    async fn wait_until(
        &self,
        principal: &Principal,
        id: String,
        timeout: Duration,
        is_ready: impl Fn(&Run) -> bool + Clone + Send + 'static,
    ) -> Result<RunStatus> {
        if self.services.hosts.has(HostKind::Dsh) {
            let run = id.clone();
            let ready = self.services.until(move |db| Ok(runs::get(db, &run)?.filter(&is_ready).map(|_| ())));
            tokio::time::timeout(timeout, ready).await.unwrap_or(Ok(()))?;
        }
        self.status(principal, &id).await
    }

    /// Says where the user can answer what is pending.
    async fn locate(&self, statuses: &mut [RunStatus]) {
        for pending in statuses.iter_mut().filter_map(|status| status.pending.as_mut()) {
            pending.url = self.page_url().await;
        }
    }
}

struct CancelRun(String);

impl Request for CancelRun {
    type Answer = ();

    fn apply(&self, tx: &mut Tx) -> Result<()> {
        let outcome = tx.attempt_run(&self.0, RunCommand::Cancel)?;
        outcome.map_err(|conflict| Refusal::CannotCancelRun { run: self.0.clone(), conflict }.into())
    }
}
