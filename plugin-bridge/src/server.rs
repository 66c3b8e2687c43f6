//! `sideband serve`: the engine, with the plugin on its standard streams and other clients on its socket.

use std::{cell::RefCell, collections::HashMap, path::Path, rc::Rc, time::Duration};

use sideband_actors::{
    Config, Engine, Options, Result,
    ports::{Host, RunHost, system_clock},
};
use sideband_events::{Address, Store};
use sideband_models::{Access, Endpoints, environment};
use tokio::{
    io::{stdin, stdout},
    net::UnixListener,
    sync::mpsc::Receiver,
    task::{AbortHandle, spawn_local},
};
use tokio_util::either::Either;

use crate::{
    host::{Models, Plugin},
    methods::{self, Initialize},
    rpc::{self, Fault, Method, Peer, Request},
    socket,
};

/// How often a process that waits for the store looks again.
pub(crate) const LOCK_POLL: Duration = Duration::from_millis(25);

/// A running engine, with what its methods need beside it.
#[derive(Clone)]
pub(crate) struct Service {
    pub engine: Engine,
    pub models: Rc<Models>,
}

impl Service {
    pub async fn start(
        store: Store,
        mut config: Config,
        plugin: Option<Plugin>,
        api_key: Option<String>,
    ) -> Result<Self> {
        let mut environment = environment();
        environment.extend(config.settings.api_key_env.clone().zip(api_key));
        config.settings.drop_unset_key_variable(&environment);
        let access = Access::from_environment(&environment, config.settings.api_key_env.as_deref());
        let models = Rc::new(Models { plugin: plugin.clone(), endpoints: Endpoints::default() });
        models
            .endpoints
            .admit(config.settings.route().as_ref(), Some(access))
            .map_err(sideband_actors::Error::Refused)?;
        let options = Options {
            config,
            runs: plugin.clone().map(|plugin| Rc::new(plugin) as Rc<dyn RunHost>),
            host: plugin.map(|plugin| Rc::new(plugin) as Rc<dyn Host>),
            model: models.clone(),
            clock: system_clock(),
            journal_thread: true,
        };
        Ok(Self { engine: Engine::start(store, options).await?, models })
    }

    /// Answers one client's requests, side by side, until it hangs up.
    pub async fn attend(self, peer: Peer, mut requests: Receiver<Request>) {
        let caller =
            Rc::new(Caller { engine: self.engine, models: self.models, peer, claims: RefCell::default() });
        let waits: Rc<RefCell<HashMap<u64, AbortHandle>>> = Rc::default();
        // Ends once every request's task has dropped its sender.
        let (working, mut idle) = tokio::sync::mpsc::channel::<()>(1);
        while let Some(request) = requests.recv().await {
            if let Some(id) = rpc::cancelled_id(&request) {
                waits.borrow_mut().remove(&id).iter().for_each(AbortHandle::abort);
                continue;
            }
            let Some(method) = methods::find(&request.method) else {
                caller.peer.respond(request.id.clone(), Err(request.unknown()));
                continue;
            };
            // A request that only waits is dropped when its caller gives up. Any other runs to its end.
            let wait_id = request.id.as_ref().and_then(|id| id.as_u64()).filter(|_| method.only_waits);
            let (caller, own_waits, working) = (caller.clone(), waits.clone(), working.clone());
            let task = spawn_local(async move {
                let answer = (method.serve)(&caller, &request).await;
                own_waits.borrow_mut().retain(|id, _| Some(*id) != wait_id);
                caller.peer.respond(request.id, answer);
                drop(working);
            });
            waits.borrow_mut().extend(wait_id.map(|id| (id, task.abort_handle())));
        }
        waits.take().values().for_each(AbortHandle::abort);
        drop(working);
        idle.recv().await;
        for (reader, claim) in caller.claims.take() {
            drop(caller.engine.close_claim(reader, claim, false).await);
        }
    }
}

/// One client's connection, as its requests see it.
pub(crate) struct Caller {
    pub engine: Engine,
    pub models: Rc<Models>,
    pub peer: Peer,
    /// Claims that the client has yet to acknowledge. They go back to their inboxes if it hangs up.
    pub claims: RefCell<Vec<(Address, String)>>,
}

/// Runs the engine until its standard input ends. An error has already been sent to the plugin.
pub async fn serve(folder: &Path) -> Result<(), Fault> {
    let (peer, mut requests) = connect_plugin();
    let (id, initialize) = loop {
        let Some(request) = requests.recv().await else {
            peer.flush().await;
            return Ok(());
        };
        let not_yet = || Err(Fault::new(Fault::FAILED, "the first request must be initialize"));
        match if request.method == Initialize::NAME { request.params::<Initialize>() } else { not_yet() } {
            Ok(initialize) => break (request.id, initialize),
            Err(fault) => peer.respond(request.id, Err(fault)),
        }
    };
    let service = match start(folder, initialize, &peer).await {
        Ok(Some(service)) => service,
        Ok(None) => return Ok(()),
        Err(error) => {
            let fault = Fault::new(Fault::FAILED, error);
            peer.respond(id, Err(fault.clone()));
            peer.flush().await;
            return Err(fault);
        }
    };
    match socket::listen(folder) {
        Ok(listener) => drop(spawn_local(accept(listener, service.clone()))),
        Err(error) => {
            tracing::error!(%error, "cannot listen: the command line and MCP clients will not reach this engine")
        }
    }
    peer.respond(id, rpc::answer(&()));

    // Requests that wait for the plugin never end once it has hung up, so they get only a moment.
    let hung_up = async {
        peer.closed().await;
        tokio::time::sleep(Duration::from_millis(100)).await;
    };
    tokio::select! {
        () = service.attend(peer.clone(), requests) => {}
        () = hung_up => {}
    }
    socket::remove(folder);
    drop(tokio::time::timeout(Duration::from_secs(1), peer.flush()).await);
    Ok(())
}

/// Node gives its children sockets for streams. Using them as such spares each message two thread switches.
fn connect_plugin() -> (Peer, Receiver<Request>) {
    let input = socket::adopt(stdin()).map_or_else(|_| Either::Right(stdin()), Either::Left);
    let output = socket::adopt(stdout()).map_or_else(|_| Either::Right(stdout()), Either::Left);
    rpc::connect(input, output)
}

/// Waits for the store. `None` if the plugin hangs up first.
async fn start(folder: &Path, initialize: Initialize, peer: &Peer) -> Result<Option<Service>> {
    let mut has_warned = false;
    let store = loop {
        match Store::open(folder) {
            Err(sideband_events::Error::Locked(_)) if peer.is_closed() => return Ok(None),
            Err(error @ sideband_events::Error::Locked(_)) => {
                if !std::mem::replace(&mut has_warned, true) {
                    tracing::warn!("{error}; waiting for it to stop");
                }
                tokio::time::sleep(LOCK_POLL).await;
            }
            store => break store?,
        }
    };
    let Initialize { settings, relay, installation, api_key } = initialize;
    let config = Config { settings, relay: relay.unwrap_or_default(), installation };
    Service::start(store, config, Some(Plugin(peer.clone())), api_key).await.map(Some)
}

async fn accept(listener: UnixListener, service: Service) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                let (input, output) = stream.into_split();
                let (peer, requests) = rpc::connect(input, output);
                spawn_local(service.clone().attend(peer, requests));
            }
            // Out of descriptors, as a rule, which passes when a client leaves.
            Err(_) => tokio::time::sleep(Duration::from_millis(250)).await,
        }
    }
}
