//! `sideband serve`: the engine. It owns the store by its lock, listens, and leaves when it is not needed.

mod connection;

use std::{
    io::{Write, stdout},
    path::Path,
    rc::Rc,
    sync::Arc,
    time::Duration,
};

use sideband_actors::{Engine, Error, Options, Result, ports::system_clock};
use sideband_events::{Error as StoreError, Identity, Store};
use sideband_platform::Listener;
use tokio::{
    sync::watch,
    task::spawn_local,
    time::{Instant, sleep, timeout},
};
use tokio_util::sync::CancellationToken;

use crate::{
    agents::{self, Homes},
    caller::Caller,
    launch::Launched,
    rpc,
    summarizers::OwnSummarizers,
    trace,
};

/// How long it stays with no client and nothing to do. Commands often come in bursts.
const LINGER: Duration = Duration::from_secs(3);
/// How long work may go on once it is asked to leave. A model call that is cut short is paid for again.
const GRACE: Duration = Duration::from_secs(5);
/// How long a new engine waits for one that holds the lock and does not listen, as one does while it leaves.
const LOCK_PATIENCE: Duration = Duration::from_secs(15);
const LOCK_POLL: Duration = Duration::from_millis(2);
/// How often it looks at its files while nothing else makes it.
const LOOK_AROUND: Duration = Duration::from_secs(2);

/// Prints one [`Launched`] line, and runs until it is idle or asked to leave.
pub async fn serve(folder: &Path) -> Result<()> {
    sideband_platform::detach_from_terminal();
    let started = Server::start(folder).await;
    let launched = match &started {
        Ok(_) => Launched::Listening,
        Err(Error::Store(error)) if matches!(**error, StoreError::ReadOnly) => {
            Launched::ReadOnly(error.to_string())
        }
        Err(error) => Launched::Failed(error.to_string()),
    };
    // The client that started it may be gone, and the jobs are there all the same.
    let _ = writeln!(stdout(), "{}", serde_json::json!(launched));
    match started? {
        Some(server) => server.run().await,
        None => Ok(()),
    }
}

struct Server {
    engine: Engine,
    homes: Rc<Homes>,
    listener: Listener,
    identity: Identity,
    leave: CancellationToken,
}

impl Server {
    /// `None` if another engine listens.
    async fn start(folder: &Path) -> Result<Option<Self>> {
        let Some(store) = take_store(folder).await? else { return Ok(None) };
        let io = |source| StoreError::Io { path: folder.into(), source };
        trace::write_to(folder);
        // Before a migration, which can take long: other clients then wait on the socket, and start nothing.
        let listener = Listener::bind(folder).map_err(io)?;
        let leave = CancellationToken::new();
        let (termination, on_signal) = (sideband_platform::termination().map_err(io)?, leave.clone());
        spawn_local(async move {
            termination.await;
            on_signal.cancel();
        });
        let identity = store.identity.clone();
        let (own_files, to_read) = (identity.clone(), folder.to_owned());
        let homes = Rc::new(Homes::recall(folder));
        let options = Options {
            folder: folder.into(),
            open_reader: Arc::new(move || {
                own_files.check()?;
                Ok(Store::read_only(&to_read)?.db)
            }),
            summarizers: Rc::new(OwnSummarizers::new(homes.clone())),
            hosts: agents::hosts(&homes),
            clock: system_clock(),
            is_running: Rc::new(sideband_platform::is_running),
            has_threads: true,
        };
        Ok(Some(Self { engine: Engine::start(store, options).await?, homes, listener, identity, leave }))
    }

    async fn run(self) -> Result<()> {
        // Each connection holds a receiver.
        let connections = watch::Sender::new(());
        loop {
            tokio::select! {
                biased;
                () = self.leave.cancelled() => break,
                accepted = self.listener.accept() => match accepted {
                    Ok(stream) => self.attend(stream, connections.subscribe()),
                    // Out of descriptors, as a rule, which passes when a client leaves.
                    Err(_) => sleep(Duration::from_millis(250)).await,
                },
                () = self.unneeded(&connections) => break,
                () = self.replaced() => break,
            }
        }
        drop(self.listener);
        if self.identity.check().is_ok() {
            let _ = timeout(GRACE, self.engine.idle()).await;
        }
        self.engine.close().await?;
        // The answers to the last commits are on their way out.
        if !connections.is_closed() {
            sleep(Duration::from_millis(20)).await;
        }
        Ok(())
    }

    fn attend(&self, stream: sideband_platform::Stream, presence: watch::Receiver<()>) {
        let (input, output) = tokio::io::split(stream);
        let (peer, requests) = rpc::connect(input, output);
        let caller = Caller::new(self.engine.clone(), self.homes.clone(), peer, self.leave.clone());
        let identity = self.identity.clone();
        spawn_local(async move {
            connection::attend(Rc::new(caller), requests, identity).await;
            drop(presence);
        });
    }

    /// Ends once there has been no client and no work for a while.
    async fn unneeded(&self, connections: &watch::Sender<()>) {
        loop {
            connections.closed().await;
            self.engine.idle().await;
            sleep(LINGER).await;
            // Work passes from actor to actor through a commit, and for that moment nobody holds it.
            if self.engine.is_idle() {
                sleep(Duration::from_millis(20)).await;
                if self.engine.is_idle() {
                    return;
                }
            }
        }
    }

    /// Ends if the store or the socket goes from under the engine. The hosts then attach to the next.
    async fn replaced(&self) {
        while self.identity.check().is_ok() && self.listener.is_reachable() {
            sleep(LOOK_AROUND).await;
            self.engine.reread_settings();
        }
    }
}

/// `None` if another engine has the store and listens, as all but one do when several are started at once.
async fn take_store(folder: &Path) -> Result<Option<Store>> {
    let deadline = Instant::now() + LOCK_PATIENCE;
    loop {
        match Store::open(folder) {
            Err(StoreError::Locked(_)) if sideband_platform::connect(folder).await.is_ok() => {
                return Ok(None);
            }
            Err(StoreError::Locked(_)) if Instant::now() < deadline => sleep(LOCK_POLL).await,
            store => return Ok(Some(store?)),
        }
    }
}
