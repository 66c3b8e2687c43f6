//! What senders, receivers and the plugin do to one engine.

use std::{rc::Rc, sync::Arc, time::Duration};

use sideband_actors::{Act, ClaimRequest, Engine, Order, Sender, Submission, Target};
use sideband_events::{Address, Claim, Delivery, Route};
use sideband_projections::{jobs::Viewer, status::Action};
use tokio::{
    task::spawn_local,
    time::{sleep, timeout},
};

use crate::{
    ports::Chat,
    world::{AGENT, Flaw, Life, ROOM, Request, SESSIONS, SOURCE, Turn},
};

/// How long a turn waits for its capsules.
const CLAIM_DEADLINE: Duration = Duration::from_millis(1_500);

#[derive(Clone)]
pub struct People {
    pub life: Life,
    pub engine: Engine,
}

impl People {
    /// One random deed.
    pub async fn anything(self) {
        let (roll, session, job) = {
            let world = &mut *self.life.world();
            let recent = &world.acknowledged[world.acknowledged.len().saturating_sub(3)..];
            (
                world.rng.u32(..20),
                world.rng.choice(world.sessions.keys()).unwrap().clone(),
                world.rng.choice(recent).cloned(),
            )
        };
        let session = if self.life.mishap(4) { session } else { SESSIONS[roll as usize % 2].into() };
        match (roll, job) {
            (0..5, _) | (_, None) => self.clone().send(self.new_request()).await,
            (5..10, Some(job)) => {
                // Half of the cancels race a turn.
                if roll % 2 == 0 {
                    spawn_local(self.clone().prompt(session));
                    self.life.lag().await;
                }
                self.act(Action::Cancel, job).await;
            }
            (10..14, _) => self.prompt(session).await,
            (14, _) => self.read_inbox().await,
            (15, _) => {
                self.life.world().session(&session).placeholder = false;
                drop(self.engine.drop_wakes(session).await);
            }
            (16, _) => {
                self.life.fuse.fill_disk(true);
                self.life.lag().await;
                self.life.fuse.fill_disk(false);
            }
            (_, Some(job)) => {
                let action = self.life.world().rng.choice([
                    Action::Retry,
                    Action::Retry,
                    Action::Approve,
                    Action::Dismiss,
                    Action::Wake,
                ]);
                self.act(action.unwrap(), job).await;
            }
        }
    }

    fn new_request(&self) -> Rc<Request> {
        let mut world = self.life.world();
        let (id, rng) = (world.fresh_id(), &mut world.rng);
        let targets: Vec<_> = (0..rng.usize(1..3))
            .map(|_| match rng.usize(..10) {
                0 | 1 => Target::Room(ROOM.into()),
                2 => Target::Agent(AGENT.into()),
                3 => Target::New,
                other => Target::Session(SESSIONS[other % 2].into()),
            })
            .collect();
        let wakes = rng.u32(..3) == 0 && !targets.contains(&Target::Agent(AGENT.into()));
        let order = Order {
            targets,
            delivery: wakes.then_some(Delivery::Wakeup),
            preview: rng.u32(..8) == 0,
            ..Order::default()
        };
        Rc::new(Request { id, order, conversation: rng.usize(..4) })
    }

    pub async fn send(self, request: Rc<Request>) {
        self.life.world().unanswered.insert(request.id.clone(), request.clone());
        self.life.cross().await;
        let route = Some(Route::Host { provider: "p".into(), model: "m".into() });
        let submission = Submission {
            request: request.id.clone(),
            sender: Sender { address: Address::Session(SOURCE.into()), title: None, route },
            order: request.order.clone(),
            boundary: 0,
            conversation: Arc::new(Chat(request.conversation)),
        };
        let queued = self.engine.send(submission).await;
        self.life.fuse.pass().await;
        let mut world = self.life.world();
        world.unanswered.remove(&request.id);
        world.acknowledged.extend(queued.into_iter().flatten().map(|(job, _)| job));
    }

    pub async fn act(&self, action: Action, job: String) {
        self.life.cross().await;
        let act =
            Act { viewer: Viewer::Owner, action, job: Some(job.clone()), route: None, sender_route: None };
        let answer = self.engine.act(act).await;
        self.life.fuse.pass().await;
        if action == Action::Cancel && answer.is_ok() {
            self.life.world().won_cancels.insert(job);
        }
    }

    pub async fn prompt(self, id: String) {
        if self.life.world().start_turn(&id) {
            self.carry_on(id).await;
        }
    }

    /// Takes a Session's turn to its end, from wherever the last engine's death left it.
    pub async fn carry_on(self, id: String) {
        loop {
            let Some(turn) = self.life.world().session(&id).turn.clone() else { return };
            let next = match turn {
                Turn::Asking(claim) => Some(self.ask(&id, claim).await),
                Turn::Granted(_, capsules) => {
                    self.life.lag().await;
                    // The turn can be stopped before the capsules are logged.
                    if !self.life.mishap(5) {
                        self.life
                            .world()
                            .session(&id)
                            .log
                            .extend(capsules.into_iter().map(|it| (it.job, it.text)));
                    }
                    Some(Turn::Answering)
                }
                Turn::Answering => {
                    self.life.lag().await;
                    self.life.lag().await;
                    let mut world = self.life.world();
                    let session = world.session(&id);
                    session.flushed = session.log.len();
                    None
                }
            };
            self.life.world().session(&id).turn = next;
            self.engine.settle(id.clone());
        }
    }

    async fn ask(&self, id: &str, claim: Claim) -> Turn {
        let request = ClaimRequest { reader: Address::Session(id.into()), claim: claim.clone(), job: None };
        let (Self { life, engine }, id) = (self.clone(), id.to_owned());
        let (sender, grant) = tokio::sync::oneshot::channel();
        spawn_local(async move {
            life.cross().await;
            let capsules = engine.claim(request).await.unwrap_or_default();
            life.cross().await;
            if let Err(late) = sender.send(capsules) {
                if life.world().flaw == Some(Flaw::UsesLateGrants) {
                    life.world().session(&id).log.extend(late.into_iter().map(|it| (it.job, it.text)));
                }
                engine.settle(id);
            }
        });
        timeout(CLAIM_DEADLINE, grant)
            .await
            .map_or(Turn::Answering, |capsules| Turn::Granted(claim, capsules.unwrap()))
    }

    /// The MCP client reads its inbox, and may go away before its receipt.
    pub async fn read_inbox(&self) {
        let (reader, claim) = (Address::Agent(AGENT.into()), self.life.world().fresh_id());
        let request = ClaimRequest {
            reader: reader.clone(),
            claim: Claim { id: claim.clone(), turn: 0, position: 0 },
            job: None,
        };
        let capsules = self.engine.claim(request).await.unwrap_or_default();
        self.life.cross().await;
        let has_read = !self.life.mishap(4);
        if has_read {
            self.life.world().agent_saw.extend(capsules.into_iter().map(|it| (it.job, it.text)));
        }
        self.life.cross().await;
        drop(self.engine.close_claim(reader, claim, has_read && !self.life.mishap(4)).await);
    }

    /// DSH by itself: it runs placeholders' turns, and members take in what their Room sent.
    pub async fn drive(self) {
        loop {
            let ids: Vec<_> = self.life.world().sessions.keys().cloned().collect();
            for id in ids {
                let mut world = self.life.world();
                let session = world.session(&id);
                if session.turn.is_none() && std::mem::take(&mut session.placeholder) {
                    world.start_turn(&id);
                    spawn_local(self.clone().carry_on(id));
                } else if !session.queue.is_empty() {
                    session.log.append(&mut session.queue);
                    session.flushed = session.log.len();
                    self.engine.settle(id);
                }
            }
            let pause = if self.life.world().is_calm { 5_000 } else { 40 };
            sleep(Duration::from_millis(pause)).await;
        }
    }
}
