//! The engine's ports, over the simulated world. Requests and replies lag, fail and get lost.

use async_trait::async_trait;
use sideband_actors::ports::{
    Completion, Conversation, Host, HostError, HostResult, Mail, MemberInfo, MemberMessage, Model,
    ModelError, ModelName, ModelRequest, NewSession, Page, RoomInfo, SessionInfo, Sought, Span, Trace,
    TraceQuery, VisibleMessage, Wake,
};
use sideband_events::{Route, snapshot::Role};
use sideband_relay::Permission;

use crate::world::{Flaw, Life, MEMBERS, ROOM, Turn, World};

impl Life {
    /// A call whose effect may be refused, or may happen with its reply lost.
    async fn call<T>(&self, effect: impl FnOnce(&mut World) -> T) -> HostResult<T> {
        self.cross().await;
        self.at_once(effect).await
    }

    async fn at_once<T>(&self, effect: impl FnOnce(&mut World) -> T) -> HostResult<T> {
        let result = if self.mishap(10) {
            Err(HostError::Refused("no".into()))
        } else {
            Ok(effect(&mut self.world()))
        };
        self.cross().await;
        if self.mishap(10) { Err(HostError::Silent("lost".into())) } else { result }
    }
}

#[async_trait(?Send)]
impl Host for Life {
    async fn sessions(&self, ids: Option<Vec<String>>) -> HostResult<Vec<SessionInfo>> {
        let info = |id: &String| SessionInfo { id: id.clone(), ..SessionInfo::default() };
        let wanted = |id: &&String| ids.as_ref().is_none_or(|ids| ids.contains(id));
        self.call(|world| world.sessions.keys().filter(wanted).map(info).collect()).await
    }

    async fn create_session(&self, session: NewSession) -> HostResult<()> {
        self.call(|world| _ = world.sessions.entry(session.id).or_default()).await
    }

    fn set_mail(&self, mail: Mail) {
        if self.fuse.step() {
            self.world().session(&mail.session).has_mail = mail.waiting;
        }
    }

    async fn set_wake(&self, wake: Wake) -> HostResult<()> {
        // These take effect in the order in which they were sent, so only the reply lags.
        self.fuse.pass().await;
        self.at_once(|world| world.session(&wake.session).placeholder = wake.wanted).await
    }

    async fn trace(&self, query: TraceQuery) -> HostResult<Vec<Trace>> {
        let look = |world: &mut World| {
            let flaw = world.flaw;
            let session = world.session(&query.session);
            if flaw != Some(Flaw::ReceiptBeforeFlush) {
                session.flushed = session.log.len();
            }
            let has = |list: &[(String, String)], job: &String| list.iter().any(|(id, _)| id == job);
            let trace = |job| match (&query.sought, &session.turn) {
                (Sought::Claimed { position, .. }, _)
                    if has(session.log.get(*position as usize..).unwrap_or_default(), job) =>
                {
                    Trace::Present
                }
                (Sought::Claimed { claim, .. }, Some(Turn::Asking(open) | Turn::Granted(open, _)))
                    if open.id == *claim && flaw != Some(Flaw::ReleasesOpenClaims) =>
                {
                    Trace::Pending
                }
                (Sought::Relayed, _) if has(&session.log, job) => Trace::Present,
                (Sought::Relayed, _) if has(&session.queue, job) => Trace::Pending,
                _ => Trace::Absent,
            };
            query.jobs.iter().map(trace).collect()
        };
        self.call(look).await
    }

    async fn rooms(&self, _: String) -> HostResult<Option<Vec<RoomInfo>>> {
        let members =
            MEMBERS.map(|id| MemberInfo { id: id.into(), name: id.into(), session: Some(id.into()) }).into();
        self.call(|_| Some(vec![RoomInfo { id: ROOM.into(), name: ROOM.into(), max_chars: 20_000, members }]))
            .await
    }

    async fn send_to_member(&self, message: MemberMessage) -> HostResult<()> {
        let job = message.text.split_once("Sideband job: ").unwrap().1[..39].to_owned();
        self.call(|world| world.session(&message.member).queue.push((job, message.text))).await
    }

    async fn workspaces(&self) -> HostResult<Vec<String>> {
        unreachable!("no MCP client sends here")
    }

    async fn permission(&self, _: String) -> HostResult<Option<Permission>> {
        unreachable!("no MCP client sends here")
    }

    async fn default_route(&self) -> HostResult<Option<ModelName>> {
        unreachable!("the source has a route")
    }
}

#[async_trait(?Send)]
impl Model for Life {
    async fn complete(&self, _: &Route, _: ModelRequest) -> Completion {
        self.cross().await;
        self.cross().await;
        let failed = |status, retry_after_ms| {
            let error = ModelError { status: Some(status), retry_after_ms, ..ModelError::default() };
            Completion { error: Some(error), ..Completion::default() }
        };
        match () {
            () if self.mishap(12) => failed(429, Some(700)),
            () if self.mishap(12) => failed(401, None),
            () if self.mishap(12) => Completion::broken("cut"),
            () => Completion {
                text: format!("Answer {}.", self.world().fresh_id()),
                truncated: self.mishap(12),
                ..Completion::default()
            },
        }
    }
}

/// Conversation 0 needs two parts and a merge; the others need one call.
pub struct Chat(pub usize);

#[async_trait(?Send)]
impl Conversation for Chat {
    async fn read(&self, _: Span) -> HostResult<Page> {
        let texts = if self.0 == 0 {
            ["a", "b"].map(|it| it.repeat(600)).into()
        } else {
            vec![format!("Chat {}.", self.0)]
        };
        let message = |text: String| VisibleMessage {
            key: Some(text[..1].into()),
            role: Role::Assistant,
            text,
            cut: 0,
        };
        Ok(Page { messages: texts.into_iter().map(message).collect(), done: true })
    }

    async fn count(&self, _: Span) -> HostResult<usize> {
        unreachable!("every conversation fits")
    }
}
