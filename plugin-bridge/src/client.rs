//! The engine as the command line and the MCP server reach it.

use std::{
    collections::HashMap,
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

use sideband_actors::{Config, Order, Sender};
use sideband_events::Store;
use sideband_models::Access;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    task::spawn_local,
};

use crate::{
    Transcript,
    methods::{CaptureRef, Queued, Submit},
    rpc::{self, Answer, Error, Fault, Method, Peer, Request},
    server::{LOCK_POLL, Service},
    socket,
    wire::{CountConversation, ReadConversation},
};

type Captures = Arc<Mutex<HashMap<String, Arc<Transcript>>>>;

/// A connection to an engine.
#[derive(Clone)]
pub struct Client {
    peer: Peer,
    captures: Captures,
    /// The engine runs in this process, and its work ends with it.
    pub is_embedded: bool,
}

impl Client {
    /// Connects to the engine that DSH runs. It fails if there is none.
    pub async fn connect(folder: &Path) -> std::io::Result<Self> {
        let (input, output) = socket::connect(folder).await?.into_split();
        Ok(Self::over(input, output))
    }

    /// Connects to the engine that DSH runs or, with none, runs one in this process, which needs
    /// [`sideband_actors::block_on`]. While another command holds the store, it calls `on_wait` and waits.
    pub async fn connect_or_embed(
        folder: &Path,
        config: impl FnOnce(Option<Config>) -> Config,
        mut on_wait: impl FnMut(),
    ) -> sideband_actors::Result<Self> {
        let store = loop {
            if let Ok(client) = Self::connect(folder).await {
                return Ok(client);
            }
            match Store::open(folder) {
                Err(sideband_events::Error::Locked(_)) => on_wait(),
                store => break store?,
            }
            tokio::time::sleep(LOCK_POLL).await;
        };
        let config = config(Config::recall(&store.db)?);
        let service = Service::start(store, config, None, None).await?;
        let (ours, theirs) = tokio::io::duplex(1 << 20);
        let (input, output) = tokio::io::split(theirs);
        let (peer, requests) = rpc::connect(input, output);
        spawn_local(service.attend(peer, requests));
        let (input, output) = tokio::io::split(ours);
        Ok(Self { is_embedded: true, ..Self::over(input, output) })
    }

    fn over(
        input: impl AsyncRead + Send + Unpin + 'static,
        output: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Self {
        let (peer, mut requests) = rpc::connect(input, output);
        let client = Self { peer, captures: Captures::default(), is_embedded: false };
        let this = client.clone();
        tokio::spawn(async move {
            while let Some(request) = requests.recv().await {
                this.peer.respond(request.id.clone(), this.serve_capture(&request));
            }
        });
        client
    }

    pub async fn call<M: Method>(&self, params: &M) -> Result<M::Result, Error> {
        self.peer.call(params).await
    }

    pub fn is_closed(&self) -> bool {
        self.peer.is_closed()
    }

    /// Hands `transcript` off. The engine reads only as much of it as the scope needs.
    pub async fn send(
        &self,
        sender: Sender,
        order: Order,
        transcript: Transcript,
        access: Option<Access>,
    ) -> Result<Vec<Queued>, Error> {
        let request = uuid::Uuid::new_v4().to_string();
        let capture = CaptureRef { id: request.clone(), boundary: transcript.boundary() };
        self.captures().insert(request.clone(), Arc::new(transcript));
        let queued = self.call(&Submit { request: request.clone(), sender, order, capture, access }).await;
        self.captures().remove(&request);
        queued
    }

    fn captures(&self) -> std::sync::MutexGuard<'_, HashMap<String, Arc<Transcript>>> {
        self.captures.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn serve_capture(&self, request: &Request) -> Answer {
        let transcript = |id| {
            self.captures().get(&id).cloned().ok_or_else(|| Fault::new(Fault::FAILED, "unknown capture"))
        };
        match request.method.as_str() {
            ReadConversation::NAME => {
                let ReadConversation { capture, span } = request.params()?;
                rpc::answer(&transcript(capture)?.page(&span))
            }
            CountConversation::NAME => {
                let CountConversation { capture, span } = request.params()?;
                rpc::answer(&transcript(capture)?.count(&span))
            }
            _ => Err(request.unknown()),
        }
    }
}
