//! RelaySetup: started for one request, it plans, records its intent, writes, records what changed, and stops.

use std::{
    path::{Path, PathBuf},
    rc::Rc,
    thread,
};

use actix::{Actor, ActorContext, ActorFutureExt, Context, Handler, Message, ResponseActFuture, WrapFuture};
use sideband_events::{ConfigChange, Event, SetupEvent};
use sideband_relay::{Doctor, FileChange, Host, Launcher, Outcome, Plan, WriteError};
use tokio::sync::oneshot;

use crate::{
    Config, Engine, Error, Result,
    journal::Tx,
    shared::{Shared, spawn_for},
};

/// Whose entry, and in which file.
#[derive(Clone)]
pub struct HostEntry {
    pub host: Host,
    /// With none, only the `codex` profile is written.
    pub path: Option<PathBuf>,
    /// In place of the configured one.
    pub launcher: Option<Launcher>,
}

impl HostEntry {
    /// What writing it would change. It reads files, and so blocks.
    pub fn plan(&self, config: &Config) -> Result<Plan, sideband_relay::Error> {
        sideband_relay::plan(&self.settings(config), &config.installation, self.host, self.path.as_deref())
    }

    fn settings(&self, config: &Config) -> sideband_relay::Settings {
        sideband_relay::Settings { launcher: self.launcher.or(config.relay.launcher), ..config.relay.clone() }
    }
}

struct RelaySetup(Rc<Shared>);

#[derive(Message)]
#[rtype("Result<Outcome>")]
struct Write(HostEntry);

#[derive(Message)]
#[rtype("Result<Option<FileChange>>")]
struct Remove(Host, PathBuf);

impl Actor for RelaySetup {
    type Context = Context<Self>;
}

impl RelaySetup {
    fn once<T: 'static>(&self, work: impl Future<Output = T> + 'static) -> ResponseActFuture<Self, T> {
        Box::pin(work.into_actor(self).map(|outcome, _, ctx| {
            ctx.stop();
            outcome
        }))
    }
}

impl Handler<Write> for RelaySetup {
    type Result = ResponseActFuture<Self, Result<Outcome>>;

    fn handle(&mut self, Write(entry): Write, _: &mut Context<Self>) -> Self::Result {
        self.once(write(self.0.clone(), entry))
    }
}

impl Handler<Remove> for RelaySetup {
    type Result = ResponseActFuture<Self, Result<Option<FileChange>>>;

    fn handle(&mut self, Remove(host, path): Remove, _: &mut Context<Self>) -> Self::Result {
        self.once(remove(self.0.clone(), host, path))
    }
}

impl Engine {
    pub async fn relay_doctor(&self) -> Result<Doctor> {
        on_disk(&self.config(), |config| sideband_relay::doctor(&config.relay, &config.installation)).await
    }

    pub async fn relay_plan(&self, entry: HostEntry) -> Result<Plan> {
        on_disk(&self.config(), move |config| entry.plan(config)).await?.map_err(refusal)
    }

    pub async fn relay_write(&self, entry: HostEntry) -> Result<Outcome> {
        RelaySetup(self.shared.clone()).start().send(Write(entry)).await?
    }

    /// `None` if the file had no entry of ours.
    pub async fn relay_remove(&self, host: Host, path: PathBuf) -> Result<Option<FileChange>> {
        RelaySetup(self.shared.clone()).start().send(Remove(host, path)).await?
    }
}

/// File work can wait a long time for another program's lock, so it gets a thread of its own. The runtime's few
/// also carry the engine's standard streams.
async fn on_disk<T: Send + 'static>(
    config: &Config,
    work: impl FnOnce(&Config) -> T + Send + 'static,
) -> Result<T> {
    let (config, (sender, outcome)) = (config.clone(), oneshot::channel());
    thread::Builder::new().spawn(move || drop(sender.send(work(&config)))).map_err(refusal)?;
    outcome.await.map_err(|_| Error::Stopped)
}

fn refusal(error: impl ToString) -> Error {
    Error::Refused(error.to_string())
}

async fn write(shared: Rc<Shared>, entry: HostEntry) -> Result<Outcome> {
    let (config, planned, written) = (shared.config(), entry.clone(), entry.clone());
    let plan = on_disk(&config, move |config| planned.plan(config)).await?.map_err(refusal)?;
    let ledger = Ledger::open(&shared, entry.host, entry.path.as_deref(), false, &plan).await?;
    let write = move |config: &Config| {
        sideband_relay::write(
            &written.settings(config),
            &config.installation,
            written.host,
            written.path.as_deref(),
        )
    };
    let outcome = on_disk(&config, write).await?;
    let (Ok(Outcome { changes, .. }) | Err(WriteError { changes, .. })) = &outcome;
    ledger.close(changes, outcome.is_ok()).await?;
    outcome.map_err(refusal)
}

async fn remove(shared: Rc<Shared>, host: Host, path: PathBuf) -> Result<Option<FileChange>> {
    let (config, planned, written) = (shared.config(), path.clone(), path.clone());
    let plan = on_disk(&config, move |config| sideband_relay::plan_removal(&config.relay, host, &planned));
    let ledger = Ledger::open(&shared, host, Some(&path), true, &plan.await?.map_err(refusal)?).await?;
    let outcome =
        on_disk(&config, move |config| sideband_relay::remove(&config.relay, host, &written)).await?;
    ledger.close(outcome.as_ref().map_or(&[], Option::as_slice), outcome.is_ok()).await?;
    outcome.map_err(refusal)
}

/// One setup's stream. A setup that changes nothing records nothing.
struct Ledger<'a> {
    shared: &'a Shared,
    id: String,
    host: Host,
    path: Option<&'a Path>,
    removal: bool,
    has_intent: bool,
}

impl<'a> Ledger<'a> {
    async fn open(
        shared: &'a Shared,
        host: Host,
        path: Option<&'a Path>,
        removal: bool,
        plan: &Plan,
    ) -> Result<Self> {
        let id = format!("setup-{}", uuid::Uuid::new_v4());
        let ledger =
            Self { shared, id: id.clone(), host, path, removal, has_intent: !plan.changes.is_empty() };
        if ledger.has_intent {
            let intent = SetupEvent::SetupStarted { files: ledger.files(&plan.changes) };
            shared.journal.write(move |tx| tx.append(&id, Event::Setup(intent))).await?;
        }
        Ok(ledger)
    }

    fn files(&self, changes: &[FileChange]) -> Vec<ConfigChange> {
        let file = |FileChange { path, before, after }| {
            let host = (Some(&*path) == self.path).then(|| self.host.to_string());
            ConfigChange { path, before, after, host, removal: self.removal }
        };
        changes.iter().cloned().map(file).collect()
    }

    async fn close(self, changes: &[FileChange], complete: bool) -> Result<()> {
        if !self.has_intent && changes.is_empty() {
            return Ok(());
        }
        let written = self.files(changes);
        self.shared.journal.write(move |tx| end(tx, &self.id, written, complete)).await
    }
}

fn end(tx: &mut Tx, id: &str, written: Vec<ConfigChange>, complete: bool) -> Result<()> {
    let mut events =
        written.into_iter().map(SetupEvent::ConfigWritten).chain([SetupEvent::SetupEnded { complete }]);
    events.try_for_each(|event| tx.append(id, Event::Setup(event)))
}

/// Ends a setup that was cut short. A file counts as written if it holds the bytes that were meant for it.
pub(crate) fn settle(shared: Rc<Shared>, id: String, mut files: Vec<ConfigChange>) {
    spawn_for(&id.clone(), async move {
        let planned = files.len();
        let look = move |_: &Config| {
            files.retain(|it| sideband_relay::file_hash(&it.path).as_ref() == Some(&it.after));
            files
        };
        let written = on_disk(&shared.config(), look).await?;
        let complete = written.len() == planned;
        shared.journal.insist(move |tx| end(tx, &id, written, complete)).await
    });
}
