//! Runs: tasks that MCP clients start in DSH.
//!
//! A prompt is sent once, after its intent is committed. What came of it is always read from the Session's
//! log, so a restart needs no path of its own.

mod admit;
pub(crate) mod port;
mod settle;

use std::{
    cell::RefCell,
    collections::HashMap,
    rc::{Rc, Weak},
    time::Duration,
};

use actix::{Actor, Addr, Context, Handler, Message, ResponseFuture};
use serde::{Deserialize, Serialize};
use sideband_events::{Connection, Event, Run, RunCommand, RunRefusal, RunState};
use sideband_projections::{
    capsule::excerpt,
    runs::{self, RunStatus},
};
use sideband_relay::Permission;
use tokio::sync::Mutex;
use ts_rs::TS;

use self::port::RunHost;
use crate::{
    Engine, Error, Result, clients,
    error::refuse,
    journal::Tx,
    shared::{Shared, spawn_for},
};

/// The longest wait, which stays under every MCP host's limit on a tool call.
const MAX_WAIT: Duration = Duration::from_secs(30);
/// How long a cancel waits for the turn to stop.
const CANCEL_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, Serialize, Deserialize, TS, Message)]
#[rtype("Result<String>")]
pub struct StartRun {
    pub client: String,
    pub task: String,
    pub workspace: String,
    /// The Session of an earlier run, to continue it.
    pub session: Option<String>,
    /// Absent: read-only.
    pub permission: Option<Permission>,
}

/// A run, as its client names it.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RunRef {
    pub client: String,
    pub run: String,
}

impl RunRef {
    /// Another client's run is as unknown as one that never was.
    fn find(&self, db: &Connection) -> Result<Run> {
        let client = clients::address(&self.client)?;
        match runs::get(db, &self.run.trim().to_lowercase())?.filter(|it| it.assignment.client == client) {
            Some(run) => Ok(run),
            None => {
                refuse(format!("this client has no run \"{}\"; list_runs lists them", excerpt(&self.run, 80)))
            }
        }
    }
}

#[derive(Message)]
#[rtype("Result<()>")]
struct Steer(Run, String);

#[derive(Message)]
#[rtype("()")]
struct Changed(String);

pub(crate) struct Runs(Rc<Runner>);

/// What the work on runs shares.
struct Runner {
    shared: Rc<Shared>,
    host: Rc<dyn RunHost>,
    /// By Session. A look must never overtake a prompt, or it would find the prompt lost.
    locks: RefCell<HashMap<String, Weak<Mutex<()>>>>,
}

impl Runner {
    async fn exclusively<T>(&self, session: &str, work: impl Future<Output = T>) -> T {
        let lock = self.locks.borrow().get(session).and_then(Weak::upgrade).unwrap_or_default();
        self.locks.borrow_mut().retain(|_, it| it.strong_count() > 0);
        self.locks.borrow_mut().insert(session.into(), Rc::downgrade(&lock));
        let _held = lock.lock().await;
        work.await
    }
}

impl Runs {
    /// Starts by settling the runs that the last engine left `active`.
    pub fn start(shared: Rc<Shared>, host: Rc<dyn RunHost>, active: Vec<Run>) -> Addr<Self> {
        let runs = Actor::start(Self(Rc::new(Runner { shared, host, locks: RefCell::default() })));
        active.into_iter().for_each(|run| runs.do_send(Changed(run.assignment.session)));
        runs
    }
}

impl Actor for Runs {
    type Context = Context<Self>;
}

impl Handler<StartRun> for Runs {
    type Result = ResponseFuture<Result<String>>;

    fn handle(&mut self, request: StartRun, _: &mut Context<Self>) -> Self::Result {
        Box::pin(self.0.clone().start(request))
    }
}

impl Handler<Steer> for Runs {
    type Result = ResponseFuture<Result<()>>;

    fn handle(&mut self, Steer(run, text): Steer, _: &mut Context<Self>) -> Self::Result {
        Box::pin(self.0.clone().steer(run, text))
    }
}

impl Handler<Changed> for Runs {
    type Result = ();

    fn handle(&mut self, Changed(session): Changed, _: &mut Context<Self>) {
        let runner = self.0.clone();
        spawn_for(&session.clone(), async move {
            runner.exclusively(&session, runner.settle(&session, None)).await
        });
    }
}

impl Tx<'_> {
    /// Decides a command for a run, and records its events. A refusal is the inner error, and records nothing.
    pub fn attempt_run(&mut self, id: &str, command: RunCommand) -> Result<Result<(), RunRefusal>> {
        match Run::decide(runs::get(self.db()?, id)?.as_ref(), command) {
            Ok(events) => events.into_iter().try_for_each(|it| self.append(id, Event::Run(it))).map(Ok),
            Err(refusal) => Ok(Err(refusal)),
        }
    }

    /// [`Self::attempt_run`], with a refusal as the error.
    fn execute_run(&mut self, id: &str, verb: &str, command: RunCommand) -> Result<()> {
        self.attempt_run(id, command)?.map_err(|why| Error::Refused(format!("cannot {verb} {id}: {why}")))
    }
}

impl Engine {
    fn runs(&self) -> Result<&(Addr<Runs>, Rc<dyn RunHost>)> {
        self.runs.as_ref().map_or_else(|| refuse("DSH is not running: start `dsh web`"), Ok)
    }

    /// The address of DSH's page, if it has one.
    pub async fn dsh_url(&self) -> Option<String> {
        self.runs().ok()?.1.url().await.ok()?
    }

    /// Answers once the Session has the task, or the run has failed.
    pub async fn start_run(&self, request: StartRun) -> Result<RunStatus> {
        let client = request.client.clone();
        let run = self.runs()?.0.send(request).await??;
        self.run(RunRef { client, run }).await
    }

    pub async fn steer_run(&self, run: RunRef, text: String) -> Result<RunStatus> {
        let named = run.clone();
        let found = self.read(move |db| named.find(db)).await?;
        self.runs()?.0.send(Steer(found, text)).await??;
        self.run(run).await
    }

    /// Succeeds only if the run was stopped; any other outcome is an error that says what is true.
    pub async fn cancel_run(&self, run: RunRef) -> Result<RunStatus> {
        let named = run.clone();
        let intend = move |tx: &mut Tx| {
            let run = named.find(tx.db()?)?;
            tx.execute_run(&run.id, "cancel", RunCommand::Cancel).map(|()| run.assignment.session)
        };
        self.run_changed(self.shared.journal.write(intend).await?);
        let status = self.wait_until(run, CANCEL_PATIENCE, |run| run.end.is_some()).await?;
        match status.state {
            RunState::Cancelled => Ok(status),
            state if state.is_finished() => refuse(format!("too late to cancel: {status}")),
            _ => {
                refuse(format!("{} has been told to stop and has not yet; wait_run will tell", status.run_id))
            }
        }
    }

    pub async fn run(&self, run: RunRef) -> Result<RunStatus> {
        let mut status = self.read(move |db| Ok(RunStatus::of(db, &run.find(db)?)?)).await?;
        self.locate(std::slice::from_mut(&mut status)).await;
        Ok(status)
    }

    /// Waits until the run ends, or needs the user for something other than the `known` asks.
    pub async fn wait_run(&self, run: RunRef, timeout: Duration, known: Vec<u64>) -> Result<RunStatus> {
        let has_news =
            move |run: &Run| run.end.is_some() || run.ask.is_some_and(|(id, _)| !known.contains(&id));
        self.wait_until(run, timeout.min(MAX_WAIT), has_news).await
    }

    /// A client's newest runs, up to `maxRetainedJobs`, without their answers.
    pub async fn list_runs(&self, client: &str) -> Result<Vec<RunStatus>> {
        let (client, limit) = (clients::address(client)?, self.config().settings.max_retained_jobs);
        let list = move |db: &_| {
            runs::newest(db, &client, limit)?.iter().map(|run| Ok(RunStatus::brief(db, run)?)).collect()
        };
        let mut statuses: Vec<_> = self.read(list).await?;
        self.locate(&mut statuses).await;
        Ok(statuses)
    }

    /// A Session's log may now say more about its run.
    pub fn run_changed(&self, session: String) {
        self.runs.iter().for_each(|(runs, _)| runs.do_send(Changed(session.clone())));
    }

    async fn wait_until(
        &self,
        run: RunRef,
        timeout: Duration,
        is_ready: impl Fn(&Run) -> bool + Clone + Send + 'static,
    ) -> Result<RunStatus> {
        let named = run.clone();
        let ready = self.until(move |db| Ok(is_ready(&named.find(db)?).then_some(())));
        tokio::time::timeout(timeout, ready).await.unwrap_or(Ok(()))?;
        self.run(run).await
    }

    /// Says where the user can answer what is pending.
    async fn locate(&self, statuses: &mut [RunStatus]) {
        for pending in statuses.iter_mut().filter_map(|it| it.pending.as_mut()) {
            pending.url = self.dsh_url().await;
        }
    }
}
