//! The actors' ports, as calls over the wire.

use std::{future::pending, time::Duration};

use async_trait::async_trait;
use sideband_actors::ports::{
    BeginRun, Completion, Conversation, Host, HostError, HostResult, Mail, MemberMessage, Model, ModelName,
    ModelRequest, NewSession, Page, RoomInfo, RunHost, RunPrompt, RunQuery, RunView, SessionInfo, Span,
    Trace, TraceQuery, Wake,
};
use sideband_events::Route;
use sideband_models::Endpoints;
use sideband_relay::Permission;

use crate::{
    rpc::{self, Method, Peer},
    wire::{
        Complete, CountConversation, GetDefaultRoute, GetPermission, GetUrl, ListRooms, ListSessions,
        ListWorkspaces, ReadConversation, StopRun,
    },
};

/// How long the other side has for anything but a model call.
const DEADLINE: Duration = Duration::from_secs(60);

async fn ask<M: Method>(peer: &Peer, params: M) -> HostResult<M::Result> {
    match tokio::time::timeout(DEADLINE, peer.call(&params)).await {
        Ok(Ok(result)) => Ok(result),
        Ok(Err(rpc::Error::Fault(fault))) => Err(HostError::Refused(fault.message)),
        Ok(Err(error)) => Err(HostError::Silent(error.to_string())),
        Err(_) => Err(HostError::Silent(format!("no answer to {} in {} s", M::NAME, DEADLINE.as_secs()))),
    }
}

/// The plugin, at the other end of the engine's standard streams.
#[derive(Clone)]
pub(crate) struct Plugin(pub Peer);

impl Plugin {
    /// Once the plugin has hung up, the engine is about to exit. Nothing may be concluded from that, least of
    /// all a failure, so calls then never return, and the next start settles them.
    async fn unless_gone<T>(&self, outcome: T) -> T {
        if self.0.is_closed() { pending().await } else { outcome }
    }

    pub async fn ask<M: Method>(&self, params: M) -> HostResult<M::Result> {
        match ask(&self.0, params).await {
            Ok(result) => Ok(result),
            failed => self.unless_gone(failed).await,
        }
    }
}

#[async_trait(?Send)]
impl Host for Plugin {
    async fn sessions(&self, ids: Option<Vec<String>>) -> HostResult<Vec<SessionInfo>> {
        self.ask(ListSessions { ids }).await
    }

    async fn create_session(&self, session: NewSession) -> HostResult<()> {
        self.ask(session).await
    }

    fn set_mail(&self, mail: Mail) {
        self.0.notify(&mail);
    }

    async fn set_wake(&self, wake: Wake) -> HostResult<()> {
        self.ask(wake).await
    }

    async fn trace(&self, query: TraceQuery) -> HostResult<Vec<Trace>> {
        self.ask(query).await
    }

    async fn rooms(&self, leader: String) -> HostResult<Option<Vec<RoomInfo>>> {
        self.ask(ListRooms { leader }).await
    }

    async fn send_to_member(&self, message: MemberMessage) -> HostResult<()> {
        self.ask(message).await
    }

    async fn workspaces(&self) -> HostResult<Vec<String>> {
        self.ask(ListWorkspaces {}).await
    }

    async fn permission(&self, session: String) -> HostResult<Option<Permission>> {
        self.ask(GetPermission { session }).await
    }

    async fn default_route(&self) -> HostResult<Option<ModelName>> {
        self.ask(GetDefaultRoute {}).await
    }
}

#[async_trait(?Send)]
impl RunHost for Plugin {
    async fn begin(&self, begin: BeginRun) -> HostResult<()> {
        self.ask(begin).await
    }

    async fn steer(&self, prompt: RunPrompt) -> HostResult<()> {
        self.ask(prompt).await
    }

    async fn look(&self, query: RunQuery) -> HostResult<RunView> {
        self.ask(query).await
    }

    async fn stop(&self, query: RunQuery) -> HostResult<()> {
        self.ask(StopRun(query)).await
    }

    async fn url(&self) -> HostResult<Option<String>> {
        self.ask(GetUrl {}).await
    }
}

/// A conversation that a client has frozen, and serves on request.
pub(crate) struct Frozen {
    pub peer: Peer,
    pub capture: String,
}

#[async_trait(?Send)]
impl Conversation for Frozen {
    async fn read(&self, span: Span) -> HostResult<Page> {
        ask(&self.peer, ReadConversation { capture: self.capture.clone(), span }).await
    }

    async fn count(&self, span: Span) -> HostResult<usize> {
        ask(&self.peer, CountConversation { capture: self.capture.clone(), span }).await
    }
}

/// Sends each model call to where its route says.
pub(crate) struct Models {
    pub plugin: Option<Plugin>,
    pub endpoints: Endpoints,
}

#[async_trait(?Send)]
impl Model for Models {
    async fn complete(&self, route: &Route, request: ModelRequest) -> Completion {
        match (route.clone(), &self.plugin) {
            (Route::Endpoint { url, model, key_env }, _) => {
                self.endpoints.complete(&url, &model, key_env, request).await
            }
            (Route::Host { provider, model }, Some(plugin)) => {
                match plugin.0.call(&Complete { model: ModelName { provider, model }, request }).await {
                    Ok(completion) => completion,
                    Err(error) => plugin.unless_gone(Completion::broken(error)).await,
                }
            }
            _ => Completion::broken("DSH is not running"),
        }
    }
}
