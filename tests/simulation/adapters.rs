//! The engine's ports, over the simulated world. Requests and replies lag, fail and get lost.
//!
//! A host here only reports what it can see. Every conclusion is the engine's own.

use std::rc::Rc;

use async_trait::async_trait;
use sideband_actors::ports::{
    self, Completion, ConversationInfo, Creator, Directory, Environment, Host, HostError, HostResult, Mail,
    MemberInfo, MemberMessage, ModelError, ModelName, ModelRequest, Models, NewConversation, Opened, Page,
    RecordQuery, Records, RoomInfo, Rooms, Sought, Span, Summarizers, VisibleMessage, Wake, Waker,
};
use sideband_events::{HostKind, Route, receipt::Evidence, snapshot::Role};
use sideband_relay::Permission;

use crate::{
    disk::PROJECTS,
    life::Life,
    world::{Arrival, Conversation, Link, MEMBERS, ROOM, Stage, World},
};

/// Codex, whose transcripts the engine reads for itself.
pub fn codex(life: Life) -> Host {
    let adapter = Rc::new(Adapter { life, kind: HostKind::Codex, process: None, link: String::new() });
    let (waker, creator, models, rooms, tasks) = Default::default();
    let (directory, records) = (adapter.clone(), adapter);
    Host { kind: HostKind::Codex, process: None, directory, records, waker, creator, models, rooms, tasks }
}

/// One process of DSH, over one connection.
pub fn dsh(life: Life, process: u32, link: String) -> Host {
    let adapter = Rc::new(Adapter { life, kind: HostKind::Dsh, process: Some(process), link });
    Host {
        kind: HostKind::Dsh,
        process: Some(process),
        directory: adapter.clone(),
        records: adapter.clone(),
        waker: Some(adapter.clone()),
        creator: Some(adapter.clone()),
        models: Some(adapter.clone()),
        rooms: Some(adapter),
        tasks: None,
    }
}

struct Adapter {
    life: Life,
    kind: HostKind,
    process: Option<u32>,
    link: String,
}

impl Adapter {
    fn link<'a>(&self, world: &'a mut World) -> Option<&'a mut Link> {
        world.link(self.process?).filter(|link| link.id == self.link)
    }

    fn check_link(&self) -> HostResult<()> {
        let is_up = self.process.is_none() || self.link(&mut self.life.world()).is_some();
        if is_up { Ok(()) } else { Err(HostError::Gone(self.kind)) }
    }

    /// A call whose effect may be refused, or may happen with its reply lost.
    async fn call<T>(&self, effect: impl FnOnce(&mut World) -> HostResult<T>) -> HostResult<T> {
        self.life.lag().await;
        self.call_at_once(effect).await
    }

    async fn call_at_once<T>(&self, effect: impl FnOnce(&mut World) -> HostResult<T>) -> HostResult<T> {
        self.life.fuse.pass().await;
        self.check_link()?;
        let is_refused = self.life.mishap(14);
        let result = if is_refused { Err(refusal()) } else { effect(&mut self.life.world()) };
        self.life.cross().await;
        self.check_link()?;
        if self.life.mishap(14) { Err(HostError::Silent("lost".into())) } else { result }
    }

    /// Judged when the engine asks, since what the user opens while the request travels is beyond it.
    fn judge_load(&self, id: &str) {
        let world = &mut *self.life.world();
        let other = world.conversation(id).holder.filter(|holder| Some(*holder) != self.process);
        if other.is_some_and(|other| world.processes[&other].is_known) && self.link(world).is_some() {
            world.violations.push(format!("{id} was loaded in one process while another had it open"));
        }
    }

    fn load<'a>(&self, world: &'a mut World, id: &str) -> HostResult<&'a mut Conversation> {
        let session = world.conversation(id);
        session.holder = session.holder.or(self.process);
        if session.holder == self.process { Ok(session) } else { Err(refusal()) }
    }

    fn gather(&self, conversation: &mut Conversation, query: &RecordQuery) -> Evidence {
        let is_holder = conversation.holder == self.process;
        if is_holder {
            conversation.flush();
        }
        let turn = conversation.turn.as_ref().filter(|_| is_holder);
        let (start, busy, attempt_ended) = match &query.sought {
            Sought::Claimed { claim, position } => {
                let has_ended =
                    turn.is_some_and(|turn| turn.id != *claim || matches!(turn.stage, Stage::Answering));
                (*position as usize, turn.is_some(), has_ended)
            }
            Sought::Earlier { .. } => (0, turn.is_some(), false),
            Sought::Relayed => (0, turn.is_some_and(|turn| matches!(turn.stage, Stage::Asking)), false),
        };
        let sought_in = |arrivals: &[Arrival]| {
            let jobs = arrivals.iter().map(|arrival| arrival.job.clone());
            jobs.filter(|job| query.jobs.contains(job) && !conversation.garbled).collect()
        };
        Evidence {
            logged: sought_in(conversation.log.get(start..conversation.flushed).unwrap_or_default()),
            queued: sought_in(&conversation.queue),
            busy,
            attempt_ended,
            unreadable: conversation.garbled.then(|| "its events have an unknown shape".into()),
        }
    }
}

fn refusal() -> HostError {
    HostError::Refused("no".into())
}

#[async_trait(?Send)]
impl Directory for Adapter {
    async fn conversations(&self, ids: Option<Vec<String>>) -> HostResult<Vec<ConversationInfo>> {
        let is_wanted = |(id, conversation): &(&String, &Conversation)| {
            conversation.host == self.kind && ids.as_ref().is_none_or(|ids| ids.contains(id))
        };
        let describe = |(id, conversation): (&String, &Conversation)| ConversationInfo {
            id: id.clone(),
            cwd: Some(self.life.folders.project(conversation.project).to_string_lossy().into()),
            loaded: conversation.holder == self.process,
            archived: conversation.archived,
            ..ConversationInfo::default()
        };
        self.call(|world| Ok(world.conversations.iter().filter(is_wanted).map(describe).collect())).await
    }

    async fn workspaces(&self) -> HostResult<Vec<String>> {
        let folder = |project| self.life.folders.project(project).to_string_lossy().into();
        self.call(|_| Ok((0..PROJECTS).map(folder).collect())).await
    }

    async fn permission(&self, _: String) -> HostResult<Option<Permission>> {
        self.call(|_| Ok(Some(Permission::ReadOnly))).await
    }

    async fn open(&self, _: String) -> HostResult<Opened> {
        unreachable!("each order comes with its conversation")
    }
}

#[async_trait(?Send)]
impl Records for Adapter {
    fn set_mail(&self, mail: Mail) {
        if self.life.fuse.step()
            && let Some(link) = self.link(&mut self.life.world())
        {
            link.has_mail.remove(&mail.conversation);
            link.has_mail.extend(mail.waiting.then_some(mail.conversation));
        }
    }

    async fn look(&self, query: RecordQuery) -> HostResult<Evidence> {
        let look = |world: &mut World| {
            let evidence = self.gather(world.conversation(&query.conversation), &query);
            let may_still_enter = !evidence.queued.is_empty() || (evidence.busy && !evidence.attempt_ended);
            if let Some(link) = self.link(world).filter(|_| may_still_enter) {
                link.watched.insert(query.conversation.clone());
            }
            Ok(evidence)
        };
        self.call(look).await
    }
}

#[async_trait(?Send)]
impl Waker for Adapter {
    async fn set_wake(&self, wake: Wake) -> HostResult<()> {
        let id = &wake.conversation;
        if wake.wanted {
            self.judge_load(id);
        }
        let set = |world: &mut World| {
            if wake.wanted && !world.wakeup_was_asked {
                world.violations.push(format!("{id} was woken for quiet mail"));
            }
            if wake.wanted || world.conversation(id).holder == self.process {
                self.load(world, id)?.placeholder = wake.wanted;
                self.life.stirred.notify_one();
            }
            Ok(())
        };
        // These take effect in the order in which they were sent, so only the reply lags.
        self.call_at_once(set).await
    }
}

#[async_trait(?Send)]
impl Creator for Adapter {
    async fn create(&self, new: NewConversation) -> HostResult<()> {
        let like = new.like.as_ref().expect("only a Session asks for a new one");
        self.judge_load(like);
        let create = |world: &mut World| {
            let project = self.load(world, like)?.project;
            let session = Conversation { holder: self.process, ..Conversation::new(self.kind, project) };
            world.conversations.entry(new.id.clone()).or_insert(session);
            Ok(())
        };
        self.call(create).await
    }
}

#[async_trait(?Send)]
impl Rooms for Adapter {
    async fn led_by(&self, leader: String) -> HostResult<Option<Vec<RoomInfo>>> {
        self.judge_load(&leader);
        let members =
            MEMBERS.map(|id| MemberInfo { id: id.into(), name: id.into(), session: Some(id.into()) }).into();
        let room = RoomInfo { id: ROOM.into(), name: ROOM.into(), max_chars: 20_000, members };
        self.call(|world| self.load(world, &leader).map(|_| Some(vec![room]))).await
    }

    async fn send_to_member(&self, message: MemberMessage) -> HostResult<()> {
        self.judge_load(&message.leader);
        self.judge_load(&message.member);
        let job = message.text.split_once("Sideband job: ").unwrap().1.lines().next().unwrap().to_owned();
        // A Room can also fail after the member has the message.
        let fails_afterwards = self.life.mishap(3);
        let send = |world: &mut World| {
            self.load(world, &message.leader)?;
            self.load(world, &message.member)?.queue.push(Arrival { job, text: message.text });
            self.life.stirred.notify_one();
            if fails_afterwards { Err(refusal()) } else { Ok(()) }
        };
        self.call(send).await
    }
}

#[async_trait(?Send)]
impl Models for Adapter {
    async fn default_model(&self) -> HostResult<Option<ModelName>> {
        self.call(|_| Ok(Some(dsh_model()))).await
    }

    async fn complete(&self, _: ModelName, _: ModelRequest) -> HostResult<Completion> {
        let completion = answer(&self.life).await;
        self.check_link().map(|()| completion)
    }
}

pub fn dsh_model() -> ModelName {
    ModelName { provider: "provider".into(), model: "model".into() }
}

#[async_trait(?Send)]
impl Summarizers for Life {
    fn admit(&self, _: &Route, _: &Environment) -> Result<(), String> {
        Ok(())
    }

    async fn complete(&self, _: &Route, _: ModelRequest) -> Completion {
        answer(self).await
    }
}

async fn answer(life: &Life) -> Completion {
    life.cross().await;
    life.cross().await;
    let failed = |status, retry_after_ms| {
        let error = ModelError { status: Some(status), retry_after_ms, ..ModelError::default() };
        Completion { error: Some(error), ..Completion::default() }
    };
    if life.mishap(12) {
        failed(429, Some(700))
    } else if life.mishap(12) {
        failed(401, None)
    } else if life.mishap(12) {
        Completion::broken("cut")
    } else {
        let text = format!("Answer {}.", life.world().fresh_id());
        Completion { text, truncated: life.mishap(12), ..Completion::default() }
    }
}

/// The messages of a source, newest first.
pub struct Chat(pub Vec<String>);

#[async_trait(?Send)]
impl ports::Conversation for Chat {
    async fn read(&self, _: Span) -> HostResult<Page> {
        let message =
            |text: &String| VisibleMessage::new(text[..1].into(), Role::Assistant, text, usize::MAX);
        Ok(Page { messages: self.0.iter().map(message).collect(), done: true })
    }

    async fn count(&self, _: Span) -> HostResult<usize> {
        unreachable!("every conversation fits")
    }
}
