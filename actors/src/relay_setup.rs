//! RelaySetup: changes hosts' configuration files. It plans, records its intent, writes, and records what changed.

use std::{path::PathBuf, rc::Rc, thread};

use actix::{Actor, Addr, AtomicResponse, Context, Handler, Message, WrapFuture};
use sideband_events::{ConfigChange, Event, SetupEvent};
use sideband_projections::{Refusal, setups};
use sideband_relay::{Doctor, FileChange, Host, Launcher, Outcome, Plan, Step, WriteError};
use tokio::sync::oneshot;

use crate::{
    authorize::{Intent, authorize},
    configuration::Config,
    error::{Error, Result},
    journal::{Journal, Request, Tx},
    principal::Principal,
    services::Services,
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

    fn write(&self, config: &Config) -> Result<Outcome, WriteError> {
        sideband_relay::write(&self.settings(config), &config.installation, self.host, self.path.as_deref())
    }

    fn settings(&self, config: &Config) -> sideband_relay::Settings {
        sideband_relay::Settings { launcher: self.launcher.or(config.relay.launcher), ..config.relay.clone() }
    }
}

/// The handle on the actor. Each call takes the installation that it is about, since the engine has none.
#[derive(Clone)]
pub struct Setups {
    services: Rc<Services>,
    actor: Addr<RelaySetup>,
}

impl Setups {
    pub(crate) fn start(services: Rc<Services>) -> Self {
        Self { actor: RelaySetup(services.journal.clone()).start(), services }
    }

    /// Ends the setups that were cut short. A file counts as written if it holds the bytes meant for it.
    pub(crate) fn resume(&self) -> Result<()> {
        for (id, mut files) in self.services.reader.look_up(setups::unfinished)? {
            let journal = self.services.journal.clone();
            self.services.background.spawn(&id.clone(), async move {
                let planned = files.len();
                let written = on_disk(move || {
                    files.retain(|file| sideband_relay::file_hash(&file.path).as_ref() == Some(&file.after));
                    files
                })
                .await?;
                let complete = written.len() == planned;
                journal.write_retrying(Append::ending(id, written, complete)).await
            });
        }
        Ok(())
    }

    pub async fn doctor(&self, config: Config) -> Result<Doctor> {
        on_disk(move || sideband_relay::doctor(&config.relay, &config.installation)).await
    }

    pub async fn plan(&self, config: Config, entry: HostEntry) -> Result<Plan> {
        on_disk(move || entry.plan(&config)).await?.map_err(refusal)
    }

    pub async fn write(&self, principal: &Principal, config: Config, entry: HostEntry) -> Result<Outcome> {
        authorize(&self.services, principal, Intent::Administer).await?;
        self.actor.send(Write(config, entry)).await?
    }

    /// `None` if the file had no entry of ours.
    pub async fn remove(
        &self,
        principal: &Principal,
        config: Config,
        host: Host,
        path: PathBuf,
    ) -> Result<Option<FileChange>> {
        authorize(&self.services, principal, Intent::Administer).await?;
        self.actor.send(Remove(config, host, path)).await?
    }

    /// Does the steps of `sideband setup` or, for a `removal`, of `sideband remove`.
    pub async fn apply(
        &self,
        principal: &Principal,
        steps: Vec<Step>,
        removal: bool,
    ) -> Result<Vec<FileChange>> {
        authorize(&self.services, principal, Intent::Administer).await?;
        self.actor.send(Apply { steps, removal }).await?
    }
}

/// It takes one request at a time, so that two setups never plan against the same bytes.
struct RelaySetup(Journal);

#[derive(Message)]
#[rtype("Result<Outcome>")]
struct Write(Config, HostEntry);

#[derive(Message)]
#[rtype("Result<Option<FileChange>>")]
struct Remove(Config, Host, PathBuf);

#[derive(Message)]
#[rtype("Result<Vec<FileChange>>")]
struct Apply {
    steps: Vec<Step>,
    removal: bool,
}

impl Actor for RelaySetup {
    type Context = Context<Self>;
}

impl Handler<Write> for RelaySetup {
    type Result = AtomicResponse<Self, Result<Outcome>>;

    fn handle(&mut self, Write(config, entry): Write, _: &mut Context<Self>) -> Self::Result {
        AtomicResponse::new(Box::pin(write(self.0.clone(), config, entry).into_actor(self)))
    }
}

impl Handler<Remove> for RelaySetup {
    type Result = AtomicResponse<Self, Result<Option<FileChange>>>;

    fn handle(&mut self, Remove(config, host, path): Remove, _: &mut Context<Self>) -> Self::Result {
        AtomicResponse::new(Box::pin(remove(self.0.clone(), config, host, path).into_actor(self)))
    }
}

impl Handler<Apply> for RelaySetup {
    type Result = AtomicResponse<Self, Result<Vec<FileChange>>>;

    fn handle(&mut self, Apply { steps, removal }: Apply, _: &mut Context<Self>) -> Self::Result {
        AtomicResponse::new(Box::pin(apply(self.0.clone(), steps, removal).into_actor(self)))
    }
}

/// File work can wait a long time for another program's lock, so it takes none of the runtime's few threads.
async fn on_disk<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let (sender, outcome) = oneshot::channel();
    thread::Builder::new().spawn(move || sender.send(work()).is_ok()).map_err(refusal)?;
    Ok(outcome.await?)
}

fn refusal(error: impl ToString) -> Error {
    Refusal::SetupFailed { why: error.to_string() }.into()
}

async fn write(journal: Journal, config: Config, entry: HostEntry) -> Result<Outcome> {
    let planned = (config.clone(), entry.clone());
    let plan = on_disk(move || planned.1.plan(&planned.0)).await?.map_err(refusal)?;
    let stream =
        Stream::begin(&journal, entry.path.clone().map(|path| (entry.host, path)), false, &plan.changes)
            .await?;
    let outcome = on_disk(move || entry.write(&config)).await?;
    let (Ok(Outcome { changes, .. }) | Err(WriteError { changes, .. })) = &outcome;
    stream.end(&journal, changes, outcome.is_ok()).await?;
    outcome.map_err(refusal)
}

async fn remove(journal: Journal, config: Config, host: Host, path: PathBuf) -> Result<Option<FileChange>> {
    let (relay, planned) = (config.relay.clone(), path.clone());
    let plan =
        on_disk(move || sideband_relay::plan_removal(&relay, host, &planned)).await?.map_err(refusal)?;
    let stream = Stream::begin(&journal, Some((host, path.clone())), true, &plan.changes).await?;
    let outcome = on_disk(move || sideband_relay::remove(&config.relay, host, &path)).await?;
    stream.end(&journal, outcome.as_ref().map_or(&[], Option::as_slice), outcome.is_ok()).await?;
    outcome.map_err(refusal)
}

async fn apply(journal: Journal, steps: Vec<Step>, removal: bool) -> Result<Vec<FileChange>> {
    let (planned, steps) = on_disk(move || (Step::plan_all(&steps), steps)).await?;
    let stream = Stream::begin(&journal, None, removal, &planned.map_err(refusal)?).await?;
    let outcome = on_disk(move || Step::commit_all(&steps)).await?;
    let (Ok(changes) | Err(WriteError { changes, .. })) = &outcome;
    stream.end(&journal, changes, outcome.is_ok()).await?;
    outcome.map_err(refusal)
}

/// One setup's events. A setup that changes nothing records nothing.
struct Stream {
    id: String,
    /// The file that gets or loses a relay entry, which `relay doctor` is to find again.
    relay_file: Option<(Host, PathBuf)>,
    removal: bool,
    has_intent: bool,
}

impl Stream {
    async fn begin(
        journal: &Journal,
        relay_file: Option<(Host, PathBuf)>,
        removal: bool,
        planned: &[FileChange],
    ) -> Result<Self> {
        let id = format!("setup-{}", uuid::Uuid::new_v4());
        let stream = Self { id, relay_file, removal, has_intent: !planned.is_empty() };
        if stream.has_intent {
            let events = vec![SetupEvent::SetupStarted { files: stream.files(planned) }];
            journal.write(Append { id: stream.id.clone(), events }).await?;
        }
        Ok(stream)
    }

    fn files(&self, changes: &[FileChange]) -> Vec<ConfigChange> {
        let file = |FileChange { path, before, after }| {
            let host =
                self.relay_file.as_ref().filter(|(_, file)| *file == path).map(|(host, _)| host.to_string());
            ConfigChange { path, before, after, host, removal: self.removal }
        };
        changes.iter().cloned().map(file).collect()
    }

    async fn end(self, journal: &Journal, changes: &[FileChange], complete: bool) -> Result<()> {
        if !self.has_intent && changes.is_empty() {
            return Ok(());
        }
        let written = self.files(changes);
        journal.write(Append::ending(self.id, written, complete)).await
    }
}

struct Append {
    id: String,
    events: Vec<SetupEvent>,
}

impl Append {
    fn ending(id: String, written: Vec<ConfigChange>, complete: bool) -> Self {
        let written = written.into_iter().map(SetupEvent::ConfigWritten);
        Self { id, events: written.chain([SetupEvent::SetupEnded { complete }]).collect() }
    }
}

impl Request for Append {
    type Answer = ();

    fn apply(&self, tx: &mut Tx) -> Result<()> {
        self.events.iter().try_for_each(|event| tx.append(&self.id, Event::Setup(event.clone())))
    }
}
