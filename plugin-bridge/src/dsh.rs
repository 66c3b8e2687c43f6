//! The actors' ports, as calls over a client's connection.

use std::{rc::Rc, sync::Arc, time::Duration};

use async_trait::async_trait;
use sideband_actors::ports::{
    BeginRun, Completion, Conversation, ConversationInfo, Creator, Directory, Host, HostError, HostResult,
    Mail, MemberMessage, ModelName, ModelRequest, Models, NewConversation, Opened, Page, RecordQuery,
    Records, RoomInfo, Rooms, RunPrompt, RunQuery, RunView, Span, Tasks, Wake, Waker, Work,
};
use sideband_events::{HostKind, receipt::Evidence};
use sideband_relay::Permission;

use crate::{
    host_methods::{
        CloseConversation, Complete, CountConversation, GetDefaultModel, GetPermission, GetUrl,
        ListConversations, ListRooms, ListWorkspaces, OpenConversation, OpenedConversation, ReadConversation,
        ReadWork, StopRun,
    },
    rpc::{self, Method, Peer},
};

/// How long the other side has for anything but a model call.
const DEADLINE: Duration = Duration::from_secs(60);

async fn call<M: Method>(peer: &Peer, params: M) -> HostResult<M::Result> {
    peer.call(&params).await.map_err(|error| match error {
        rpc::Error::Answered(answer) => HostError::Refused(answer.message),
        rpc::Error::Closed => HostError::Gone(HostKind::Dsh),
        error => HostError::Silent(error.to_string()),
    })
}

async fn ask<M: Method>(peer: &Peer, params: M) -> HostResult<M::Result> {
    let overdue = |_| Err(HostError::Silent(format!("no answer to {} in {} s", M::NAME, DEADLINE.as_secs())));
    tokio::time::timeout(DEADLINE, call(peer, params)).await.unwrap_or_else(overdue)
}

/// The plugin, in the DSH with this process id.
pub(crate) fn host(peer: Peer, process: u32) -> Host {
    let plugin = Rc::new(Plugin(peer));
    Host {
        kind: HostKind::Dsh,
        process: Some(process),
        directory: plugin.clone(),
        records: plugin.clone(),
        waker: Some(plugin.clone()),
        creator: Some(plugin.clone()),
        models: Some(plugin.clone()),
        rooms: Some(plugin.clone()),
        tasks: Some(plugin),
    }
}

struct Plugin(Peer);

#[async_trait(?Send)]
impl Directory for Plugin {
    async fn conversations(&self, ids: Option<Vec<String>>) -> HostResult<Vec<ConversationInfo>> {
        ask(&self.0, ListConversations { ids }).await
    }

    async fn workspaces(&self) -> HostResult<Vec<String>> {
        ask(&self.0, ListWorkspaces {}).await
    }

    async fn permission(&self, conversation: String) -> HostResult<Option<Permission>> {
        ask(&self.0, GetPermission { conversation }).await
    }

    async fn open(&self, conversation: String) -> HostResult<Opened> {
        let OpenedConversation { source, capture, boundary } =
            ask(&self.0, OpenConversation { conversation }).await?;
        Ok(Opened {
            source,
            boundary,
            conversation: Arc::new(Frozen { peer: self.0.clone(), capture, is_own: true }),
        })
    }
}

#[async_trait(?Send)]
impl Records for Plugin {
    fn set_mail(&self, mail: Mail) {
        self.0.notify(&mail);
    }

    async fn look(&self, query: RecordQuery) -> HostResult<Evidence> {
        ask(&self.0, query).await
    }
}

#[async_trait(?Send)]
impl Waker for Plugin {
    async fn set_wake(&self, wake: Wake) -> HostResult<()> {
        ask(&self.0, wake).await
    }
}

#[async_trait(?Send)]
impl Creator for Plugin {
    async fn create(&self, conversation: NewConversation) -> HostResult<()> {
        ask(&self.0, conversation).await
    }
}

#[async_trait(?Send)]
impl Models for Plugin {
    async fn default_model(&self) -> HostResult<Option<ModelName>> {
        ask(&self.0, GetDefaultModel {}).await
    }

    async fn complete(&self, model: ModelName, request: ModelRequest) -> HostResult<Completion> {
        call(&self.0, Complete { model, request }).await
    }
}

#[async_trait(?Send)]
impl Rooms for Plugin {
    async fn led_by(&self, leader: String) -> HostResult<Option<Vec<RoomInfo>>> {
        ask(&self.0, ListRooms { leader }).await
    }

    async fn send_to_member(&self, message: MemberMessage) -> HostResult<()> {
        ask(&self.0, message).await
    }
}

#[async_trait(?Send)]
impl Tasks for Plugin {
    async fn begin(&self, begin: BeginRun) -> HostResult<()> {
        ask(&self.0, begin).await
    }

    async fn steer(&self, prompt: RunPrompt) -> HostResult<()> {
        ask(&self.0, prompt).await
    }

    async fn look(&self, query: RunQuery) -> HostResult<RunView> {
        ask(&self.0, query).await
    }

    async fn stop(&self, query: RunQuery) -> HostResult<()> {
        ask(&self.0, StopRun(query)).await
    }

    async fn url(&self) -> HostResult<Option<String>> {
        ask(&self.0, GetUrl {}).await
    }
}

/// A conversation that a client has frozen, and serves on request.
pub(crate) struct Frozen {
    peer: Peer,
    capture: String,
    /// The engine asked for it, and so must say when it is done with it.
    is_own: bool,
}

impl Frozen {
    /// One that came with a request, and lasts until that is answered.
    pub fn lent(peer: Peer, capture: String) -> Self {
        Self { peer, capture, is_own: false }
    }
}

impl Drop for Frozen {
    fn drop(&mut self) {
        if self.is_own {
            self.peer.notify(&CloseConversation { capture: self.capture.clone() });
        }
    }
}

#[async_trait(?Send)]
impl Conversation for Frozen {
    async fn read(&self, span: Span) -> HostResult<Page> {
        ask(&self.peer, ReadConversation { capture: self.capture.clone(), span }).await
    }

    async fn count(&self, span: Span) -> HostResult<usize> {
        ask(&self.peer, CountConversation { capture: self.capture.clone(), span }).await
    }

    async fn work(&self, span: Span) -> HostResult<Work> {
        ask(&self.peer, ReadWork { capture: self.capture.clone(), span }).await
    }
}
