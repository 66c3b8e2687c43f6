//! The one handle on the actors. Nothing outside this crate names actix.

use std::{cell::RefCell, path::PathBuf, rc::Rc, sync::Arc};

use actix::{Actor, Addr, Arbiter};
use sideband_events::{Address, Connection, Store};
use sideband_projections::{inbox, jobs, runs, setups, status::Party};
use tokio::sync::watch;

use crate::{
    Capsule, ClaimRequest, Config, Result, Submission, TargetInfo,
    cancel::Cancel,
    capture::{self, Capture},
    clients,
    deliver::{self, Deliver, Settle},
    error::refuse,
    journal::{Changes, Committed, InboxChange, Journal},
    ports::{Clock, Host, Model, RunHost},
    reach::Roots,
    runs::Runs,
    shared::Shared,
    summarize::Summarize,
};

/// Runs `work` on a thread where an [`Engine`] can live. Everything that it started ends with it.
pub fn block_on<T>(runtime: tokio::runtime::Runtime, work: impl Future<Output = T>) -> T {
    let runtime = RefCell::new(Some(runtime));
    actix::System::with_tokio_rt(|| runtime.take().expect("actix builds one runtime")).block_on(work)
}

pub struct Options {
    pub config: Config,
    /// With a host, the engine resumes all unfinished work. Without one, it touches only what it is asked to.
    pub host: Option<Rc<dyn Host>>,
    /// Without it, runs can be read and not started.
    pub runs: Option<Rc<dyn RunHost>>,
    pub model: Rc<dyn Model>,
    pub clock: Clock,
    /// False keeps Journal on the caller's thread, which makes a run repeatable.
    pub journal_thread: bool,
}

#[derive(Clone)]
pub struct Engine {
    pub(crate) shared: Rc<Shared>,
    capture: Addr<Capture>,
    deliver: Addr<Deliver>,
    pub(crate) cancel: Addr<Cancel>,
    pub(crate) runs: Option<(Addr<Runs>, Rc<dyn RunHost>)>,
}

impl Engine {
    pub async fn start(mut store: Store, options: Options) -> Result<Self> {
        let Options { config, host, runs: run_host, model, clock, journal_thread } = options;
        config.settings.check()?;
        let transaction = store.db.transaction()?;
        if !sideband_projections::is_current(&transaction)? {
            sideband_projections::rebuild(&transaction, |_| {})?;
        }
        if host.is_some() {
            config.remember(&transaction)?;
        }
        let unfinished = if host.is_some() { unfinished(&transaction)? } else { Changes::default() };
        let (active_runs, open_setups) = (runs::active(&transaction)?, setups::unsettled(&transaction)?);
        transaction.commit()?;

        let arbiter = if journal_thread { Arbiter::new().handle() } else { Arbiter::current() };
        let journal = Journal::start(store, clock.clone(), &arbiter);
        let shared = Rc::new(Shared { journal, host, clock, config: watch::Sender::new(Rc::new(config)) });
        let summarize = Summarize::start(shared.clone(), model);
        let deliver = Deliver::start(shared.clone());
        let unfinished = Committed(Arc::new(unfinished));
        let listeners = [summarize.clone().recipient(), deliver.clone().recipient()];
        // All listen before any works, or one could miss what another commits.
        listeners.iter().for_each(|listener| shared.journal.listen(listener.clone()));
        for listener in listeners {
            listener.send(unfinished.clone()).await?;
        }
        if shared.host.is_some() {
            crate::erase::start_retention(shared.clone());
            open_setups
                .into_iter()
                .for_each(|(id, files)| crate::relay_setup::settle(shared.clone(), id, files));
        }
        let runs = run_host.map(|host| (Runs::start(shared.clone(), host.clone(), active_runs), host));
        let cancel = Cancel { shared: shared.clone(), summarize, deliver: deliver.clone() }.start();
        Ok(Self { capture: Capture(shared.clone()).start(), deliver, cancel, runs, shared })
    }

    pub fn config(&self) -> Rc<Config> {
        self.shared.config()
    }

    /// New settings, for work that starts from now on.
    pub async fn configure(&self, config: Config) -> Result<()> {
        config.settings.check()?;
        self.shared.config.send_replace(Rc::new(config.clone()));
        self.shared.journal.write(move |tx| Ok(config.remember(tx.db()?)?)).await
    }

    /// Reads the projections as they stand after the newest commit.
    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.shared.journal.read(work).await
    }

    /// Reads after every commit, until `probe` finds what it looks for. While nothing happens it costs nothing.
    pub async fn until<T: Send + 'static>(
        &self,
        probe: impl FnOnce(&Connection) -> Result<Option<T>> + Clone + Send + 'static,
    ) -> Result<T> {
        self.shared.journal.until(probe).await
    }

    /// Queues one job for each target, and gives their ids once they are on disk.
    pub async fn send(&self, mut submission: Submission) -> Result<Vec<(String, Party)>> {
        clients::vet(&self.shared, &mut submission).await?;
        self.capture.send(submission).await?
    }

    pub async fn targets(&self, sender: &Address) -> Result<Vec<TargetInfo>> {
        capture::list(&self.shared, sender).await
    }

    /// Notes that an MCP client exists, so that it can be sent to.
    pub async fn meet(&self, name: String) -> Result<()> {
        clients::check_name(&name)?;
        capture::meet(&self.shared, name).await
    }

    /// The real paths of the folders that MCP clients may work in.
    pub async fn client_roots(&self) -> Result<Vec<PathBuf>> {
        Ok(Roots::of(&self.shared).await?.0)
    }

    /// Takes capsules out of the reader's inbox.
    pub async fn claim(&self, request: ClaimRequest) -> Result<Vec<Capsule>> {
        self.deliver.send(request).await?
    }

    /// Ends the claim of a reader that is not a Session: with its receipt, or because it went away.
    pub async fn close_claim(&self, reader: Address, claim: String, received: bool) -> Result<()> {
        if matches!(reader, Address::Session(_)) {
            return refuse("only a Session's log can end its claim");
        }
        deliver::close(&self.shared, reader, claim, received).await
    }

    /// A Session's log may now say more about the capsules that went to it.
    pub fn settle(&self, session: String) {
        self.deliver.do_send(Settle(session));
    }

    /// The user stopped the Session or removed its placeholder, so its capsules become quiet.
    pub async fn drop_wakes(&self, session: String) -> Result<()> {
        deliver::drop_wakes(&self.shared, session).await
    }
}

/// What the last engine left undone, as if it had just been committed.
fn unfinished(db: &Connection) -> Result<Changes> {
    let mut inboxes = Vec::new();
    for target in inbox::targets(db)? {
        let flags = inbox::flags(db, &target)?;
        if let Address::Session(session) = target {
            inboxes.push(InboxChange { session, flags, concerns_wake: flags.wants_wake });
        }
    }
    Ok(Changes { entered: jobs::unsettled(db)?, inboxes })
}
