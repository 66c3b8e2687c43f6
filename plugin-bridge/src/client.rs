//! The engine as the command line and the MCP server reach it: connect, or else start one and connect.

use std::{
    collections::HashMap,
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use sideband_actors::{Order, Principal, Queued, Source, ports::Work};

use crate::{
    VERSION,
    host_methods::{CountConversation, ReadConversation, ReadWork},
    in_memory::InMemory,
    launch::{Launched, launch},
    methods::{CaptureRef, Hello, Submit, Welcome},
    rpc::{self, Answer, ErrorAnswer, Method, Peer, Request},
};

/// Engines may come and go for this long before a client gives up.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Debug, thiserror::Error)]
pub enum ConnectError {
    #[error("{0}")]
    ReadOnly(String),
    #[error("{0}")]
    Failed(String),
    #[error(
        "Sideband 0.1 runs the store in {} inside `dsh web`: upgrade the plugin there, or stop DSH",
        .0.display()
    )]
    OldEngine(PathBuf),
    #[error("the engine cannot be started or reached: {0}")]
    Io(#[from] io::Error),
}

/// A connection to the engine, which closes when the last clone is dropped.
#[derive(Clone)]
pub struct Client {
    peer: Peer,
    captures: Arc<Captures>,
    /// The engine's process id.
    pub process: u32,
}

impl Client {
    /// Connects to the store's engine. With none, or an older one, it starts `executable` as the engine.
    pub async fn start(store: &Path, executable: &Path) -> Result<Self, ConnectError> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            if let Some(client) = Self::connect(store).await? {
                return Ok(client);
            }
            if Instant::now() > deadline {
                return Err(io::Error::from(io::ErrorKind::TimedOut).into());
            }
            match launch(executable, store).await? {
                Launched::Listening => {}
                Launched::ReadOnly(why) => return Err(ConnectError::ReadOnly(why)),
                Launched::Failed(why) => return Err(ConnectError::Failed(why)),
            }
        }
    }

    /// `None` if no engine runs, or the one that does is leaving.
    pub async fn connect(store: &Path) -> Result<Option<Self>, ConnectError> {
        let Ok(stream) = sideband_platform::connect(store).await else { return Ok(None) };
        let (input, output) = tokio::io::split(stream);
        let (peer, mut requests) = rpc::connect(input, output);
        let hello = Hello { version: VERSION.into(), environment: sideband_models::environment() };
        let process = match peer.call(&hello).await {
            Ok(Welcome { is_leaving: true, .. }) | Err(rpc::Error::Closed) => return Ok(None),
            Ok(welcome) => welcome.process,
            Err(rpc::Error::Answered(answer)) if answer.code == ErrorAnswer::NO_METHOD => {
                return Err(ConnectError::OldEngine(store.into()));
            }
            Err(error) => return Err(ConnectError::Failed(error.to_string())),
        };
        let client = Self { peer, captures: Arc::default(), process };
        let (peer, captures) = (client.peer.downgrade(), client.captures.clone());
        tokio::spawn(async move {
            while let Some(request) = requests.recv().await {
                peer.respond(request.id.clone(), captures.serve(&request));
            }
        });
        Ok(Some(client))
    }

    pub async fn call<M: Method>(&self, params: &M) -> Result<M::Result, rpc::Error> {
        self.peer.call(params).await
    }

    pub fn is_closed(&self) -> bool {
        self.peer.is_closed()
    }

    /// Waits until the engine hangs up.
    pub async fn closed(&self) {
        self.peer.closed().await;
    }

    /// Hands `conversation` off. The engine reads only as much of it as the scope needs.
    pub async fn send(
        &self,
        principal: Principal,
        source: Source,
        order: Order,
        conversation: InMemory,
    ) -> Result<Vec<Queued>, rpc::Error> {
        let request = uuid::Uuid::new_v4().to_string();
        let capture = CaptureRef { id: request.clone(), boundary: conversation.boundary() };
        self.captures.lock().insert(request.clone(), Arc::new(conversation));
        let queued = self.call(&Submit { request: request.clone(), principal, source, order, capture }).await;
        self.captures.lock().remove(&request);
        queued
    }
}

/// The conversations that are being submitted, by request.
#[derive(Default)]
struct Captures(Mutex<HashMap<String, Arc<InMemory>>>);

impl Captures {
    fn lock(&self) -> MutexGuard<'_, HashMap<String, Arc<InMemory>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn serve(&self, request: &Request) -> Answer {
        let unknown = || ErrorAnswer::new(ErrorAnswer::PARAMS, "unknown capture");
        let conversation = |id| self.lock().get(&id).cloned().ok_or_else(unknown);
        match request.method.as_str() {
            ReadConversation::NAME => {
                let ReadConversation { capture, span } = request.params()?;
                rpc::answer(&conversation(capture)?.page(&span))
            }
            CountConversation::NAME => {
                let CountConversation { capture, span } = request.params()?;
                rpc::answer(&conversation(capture)?.length(&span))
            }
            ReadWork::NAME => rpc::answer(&Work::default()),
            _ => Err(request.unknown()),
        }
    }
}
