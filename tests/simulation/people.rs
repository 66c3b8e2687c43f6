//! What senders, receivers and accidents do to one engine and its hosts.

use std::{rc::Rc, sync::Arc, time::Duration};

use sideband_actors::{Act, ClaimRequest, Engine, Principal, Submission, Target, ports::Environment};
use sideband_events::{Address, Claim, HostKind, Proof, State};
use sideband_projections::Action;
use tokio::{task::spawn_local, time::sleep};

use crate::{
    adapters::Chat,
    disk::PROJECTS,
    hosts::Hosts,
    life::Life,
    orders,
    style::Deed,
    world::{AGENT, CODEX, MEMBERS, Request, SOURCE, Stage, TARGETS},
};

const OWNER: Principal = Principal::Owner { folder: None };
const MAX_PROCESSES: usize = 2;

#[derive(Clone)]
pub struct People {
    pub life: Life,
    pub engine: Engine,
    pub hosts: Hosts,
}

impl People {
    /// One random deed.
    pub async fn anything(self) {
        let mut rng = self.life.world().rng.fork();
        let deed = *rng.choice(&self.life.world().style.deeds).unwrap();
        let recent = {
            let acknowledged = &self.life.world().promises.acknowledged;
            rng.choice(&acknowledged[acknowledged.len().saturating_sub(3)..]).cloned()
        };
        // With nothing sent yet, there is little else to do.
        let Some((mut job, request)) = recent else {
            return self.clone().send(orders::any(&self.life)).await;
        };
        // Most deeds concern a conversation that mail is on its way to.
        let conversation: String = match rng.choice(&request.order.targets).filter(|_| rng.u32(..5) > 0) {
            Some(Target::Conversation(HostKind::Dsh, id)) => id.clone(),
            Some(Target::Room(_)) => rng.choice(MEMBERS).unwrap().into(),
            Some(Target::Agent { .. }) => rng.choice(CODEX).unwrap().0.into(),
            _ => rng.choice(self.life.world().conversations.keys()).unwrap().clone(),
        };
        if deed.can_meet_a_claim() && rng.bool() {
            job = self.until_granted(&conversation).await.unwrap_or(job);
        }
        let session = TARGETS.into_iter().find(|target| *target == conversation).unwrap_or(TARGETS[0]);
        let project = rng.usize(..PROJECTS);
        match deed {
            Deed::Send => self.clone().send(orders::any(&self.life)).await,
            Deed::SendBacklog => {
                for request in orders::backlog(&self.life) {
                    self.clone().send(request).await;
                }
            }
            Deed::Prompt => self.hosts.prompt(conversation).await,
            Deed::ReadInbox => self.read_inbox(project).await,
            Deed::Cancel => self.cancel(job, false).await,
            Deed::Retry => _ = self.act(Action::Retry, job).await,
            Deed::Decide => {
                self.act(rng.choice([Action::Approve, Action::Dismiss, Action::Wake]).unwrap(), job).await;
            }
            Deed::Forget => self.forget(job).await,
            Deed::PressStop => self.press_stop(session).await,
            Deed::Peek if rng.bool() => self.peek(self.hosts.model(session)).await,
            Deed::Peek => self.peek(self.client(project)).await,
            Deed::Archive => self.toggle_archived(session),
            Deed::Garble => self.life.world().conversation(&conversation).garbled ^= true,
            Deed::FillDisk => {
                self.life.fuse.fill_disk(true);
                self.life.host_delay().await;
                self.life.lag().await;
                self.life.fuse.fill_disk(false);
            }
            Deed::BreakConnection => self.break_connection(&conversation),
            Deed::KillOrStartDsh => self.kill_or_start_dsh(),
        }
    }

    /// Starts a turn, and gives a job at the moment that the turn has its capsule in hand and has yet to log it.
    async fn until_granted(&self, conversation: &str) -> Option<String> {
        spawn_local(self.hosts.clone().prompt(conversation.into()));
        for _ in 0..40 {
            sleep(Duration::from_millis(10)).await;
            let turn = self.life.world().conversation(conversation).turn.clone()?;
            if let Stage::Granted(capsules) = turn.stage {
                return capsules.into_iter().next().map(|capsule| capsule.job);
            }
        }
        None
    }

    pub async fn send(self, request: Rc<Request>) {
        if request.source.address.host() == Some(HostKind::Dsh) && !self.life.world().open(SOURCE) {
            return;
        }
        self.life.world().unanswered.insert(request.id.clone(), request.clone());
        self.life.cross().await;
        let submission = Submission {
            request: request.id.clone(),
            principal: request.principal.clone(),
            environment: Arc::default(),
            source: request.source.clone(),
            order: request.order.clone(),
            boundary: 0,
            conversation: Arc::new(Chat(request.messages.clone())),
        };
        let queued = self.engine.send(submission).await.unwrap_or_default();
        self.life.fuse.pass().await;
        let mut world = self.life.world();
        world.unanswered.remove(&request.id);
        world.promises.acknowledged.extend(queued.into_iter().map(|job| (job.id, request.clone())));
    }

    /// Whether the engine said that it was done.
    pub async fn act(&self, action: Action, job: String) -> bool {
        self.life.world().wakeup_was_asked |= action == Action::Wake;
        self.life.cross().await;
        let answer = self.engine.act(Act::new(OWNER, action, Some(job)), &Environment::new()).await;
        self.life.fuse.pass().await;
        answer.is_ok()
    }

    /// `can_be_checked`: the capsule waits for a Session whose record is at hand, so that the answer must be
    /// true even in a store that was restored.
    pub async fn cancel(&self, job: String, can_be_checked: bool) {
        if self.act(Action::Cancel, job.clone()).await {
            self.life.world().promises.cancelled.insert(job, can_be_checked);
        }
    }

    pub async fn forget(&self, job: String) {
        self.life.cross().await;
        if let Some(capsule) =
            self.engine.show(&OWNER, job.clone()).await.ok().and_then(|shown| shown.capsule)
        {
            self.life.world().capsules_before_erasure.insert(job.clone(), capsule);
        }
        let answer = self.engine.forget(&OWNER, vec![job.clone()]).await;
        self.life.fuse.pass().await;
        if answer.is_ok_and(|answer| answer.refused.is_empty()) {
            self.life.world().promises.forgotten.insert(job);
        }
    }

    fn client(&self, project: usize) -> Principal {
        let folder = Some(self.life.folders.project(project));
        Principal::Client { name: AGENT.into(), conversation: None, folder }
    }

    /// An MCP client reads its inbox, and may go away before or after reading, with no receipt.
    pub async fn read_inbox(&self, project: usize) {
        let claim = Claim { id: self.life.world().fresh_id(), proof: Proof::Word };
        let request = ClaimRequest { principal: self.client(project), claim: claim.clone(), job: None };
        let claimed = self.engine.claim(request).await.unwrap_or_default();
        self.life.cross().await;
        let has_read = !self.life.mishap(4);
        let read = if has_read { claimed.capsules } else { Vec::new() };
        for capsule in &read {
            let mut world = self.life.world();
            world.clients_saw.push((project, capsule.clone().into()));
            *world.unconfirmed_reads.entry(capsule.job.clone()).or_default() += 1;
        }
        self.life.cross().await;
        let gives_receipt = has_read && !self.life.mishap(4);
        if self.engine.end_claim(claim.id, gives_receipt).await.is_ok() && gives_receipt {
            for capsule in read {
                *self.life.world().unconfirmed_reads.entry(capsule.job).or_default() -= 1;
            }
        }
    }

    /// A model that has sent nothing lists its jobs. A cancel could not be true of one that it sees unreceived.
    async fn peek(&self, model: Principal) {
        for status in self.engine.jobs(&model, usize::MAX).await.unwrap_or_default() {
            if status.state != State::Received {
                let violation = format!("a model saw {} while it was {}", status.id, status.state);
                self.life.world().violations.push(violation);
            }
        }
    }

    async fn press_stop(&self, session: &str) {
        self.life.world().conversation(session).placeholder = false;
        let _ = self.engine.drop_wakes(&Address::session(session)).await;
    }

    fn toggle_archived(&self, session: &str) {
        self.life.world().conversation(session).archived ^= true;
        self.life.stirred.notify_one();
        self.engine.conversations_changed(HostKind::Dsh).unwrap();
    }

    /// That of the process which has the conversation open, else any.
    fn break_connection(&self, conversation: &str) {
        let world = &mut *self.life.world();
        if let Some(process) = world.conversation(conversation).holder.or(world.any_process()) {
            world.processes.get_mut(&process).unwrap().link = None;
            world.happenings.push("connections broken");
        }
    }

    fn kill_or_start_dsh(&self) {
        let running = self.life.world().processes.len();
        if running == MAX_PROCESSES || (running > 0 && self.life.one_in(2)) {
            let world = &mut *self.life.world();
            let process = world.any_process().unwrap();
            world.kill(process);
            world.happenings.push("processes of DSH killed");
        } else {
            self.hosts.start_dsh();
        }
    }
}
