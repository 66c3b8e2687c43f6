//! What hosts do to one engine: DSH's plugin attaches, and turns of DSH and Codex take mail in.

use std::time::Duration;

use sideband_actors::{ClaimRequest, Config, Engine, Principal, Settings, ports::Environment};
use sideband_events::{Address, Claim, HostKind, Proof};
use sideband_relay::Installation;
use tokio::{sync::oneshot, task::spawn_local, time::timeout};

use crate::{
    adapters,
    life::Life,
    world::{Arrival, Link, MEMBERS, Stage, Turn},
};

/// How long a turn waits for its capsules.
const CLAIM_DEADLINE: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Hosts {
    pub life: Life,
    pub engine: Engine,
}

impl Hosts {
    /// Everything that outlived the last engine goes on with this one.
    pub async fn meet_engine(&self) {
        self.engine.attach(adapters::codex(self.life.clone())).await;
        let world = self.life.world();
        for process in world.processes.keys() {
            spawn_local(self.clone().stay_attached(*process));
        }
        for (id, conversation) in &world.conversations {
            if let Some(turn) = &conversation.turn {
                spawn_local(self.clone().finish_turn(id.clone(), turn.clone()));
            }
        }
        spawn_local(self.clone().run_dsh());
    }

    pub fn start_dsh(&self) {
        let process = self.life.world().start_process();
        spawn_local(self.clone().stay_attached(process));
    }

    /// The plugin: it attaches again whenever its connection breaks, for as long as its process runs.
    async fn stay_attached(self, process: u32) {
        let Self { life, engine } = &self;
        loop {
            life.host_delay().await;
            life.cross().await;
            let concurrency = life.world().style.concurrency;
            let config = Config {
                settings: Settings { concurrency, max_input_chars: 1_000, ..Settings::default() },
                ..Config::without_dsh(Installation::new("/dsh", "/sideband"))
            };
            // It fails on a full disk, and the settings are in force all the same.
            let _ = engine.configure_dsh(config, &Environment::new()).await;

            let (id, (hang_up, hung_up)) = (life.world().fresh_id(), oneshot::channel());
            let (has_mail, watched) = Default::default();
            match life.world().processes.get_mut(&process) {
                Some(running) => {
                    running.link = Some(Link { id: id.clone(), _hang_up: hang_up, has_mail, watched })
                }
                None => return,
            }
            let failed_before = life.fuse.failed_commits();
            let attachment = engine.attach(adapters::dsh(life.clone(), process, id)).await;
            life.fuse.pass().await;
            if let Some(running) = life.world().processes.get_mut(&process) {
                running.is_known |= life.fuse.failed_commits() == failed_before;
            }

            let _ = hung_up.await;
            life.cross().await;
            engine.detach(attachment).await;
        }
    }

    /// DSH by itself: it runs placeholders' turns, and members take in what their Room sent.
    async fn run_dsh(self) {
        loop {
            let ids: Vec<_> = self.life.world().conversations.keys().cloned().collect();
            for id in ids {
                let mut world = self.life.world();
                if world.conversation(&id).placeholder
                    && let Some(turn) = world.start_turn(&id)
                {
                    world.conversation(&id).placeholder = false;
                    spawn_local(self.clone().finish_turn(id.clone(), turn));
                }
                let session = world.conversation(&id);
                if session.holder.is_some() && !session.queue.is_empty() {
                    session.log.append(&mut session.queue);
                    session.flush();
                    drop(world);
                    self.report_change(&id);
                }
            }
            self.life.stirred.notified().await;
            self.life.lag().await;
        }
    }

    pub async fn prompt(self, id: String) {
        let turn = {
            let world = &mut *self.life.world();
            let conversation = world.conversation(&id);
            let can_run = conversation.host == HostKind::Codex || conversation.holder.is_some();
            // A member that the user opened while the Room was sending to it would be loaded twice, by no fault
            // of the engine's.
            let may_open = world.is_calm || !MEMBERS.contains(&id.as_str());
            if !(can_run || (may_open && world.open(&id))) {
                return;
            }
            world.start_turn(&id)
        };
        if let Some(turn) = turn {
            self.finish_turn(id, turn).await;
        }
    }

    /// Takes a turn to its end from the stage that it is at, unless its process dies first.
    async fn finish_turn(self, id: String, mut turn: Turn) {
        loop {
            self.life.host_delay().await;
            let granted = match turn.stage {
                Stage::Asking => self.ask(&id, &turn).await,
                Stage::Granted(_) | Stage::Answering => Vec::new(),
            };
            // The turn can be stopped before the capsules are logged.
            let is_stopped = !self.life.world().is_calm && self.life.one_in(4);
            let next_stage = {
                let mut world = self.life.world();
                let conversation = world.conversation(&id);
                if conversation.turn.as_ref().is_none_or(|current| current.id != turn.id) {
                    return;
                }
                let next_stage = match turn.stage.clone() {
                    Stage::Asking => Some(Stage::Granted(granted)),
                    Stage::Granted(capsules) => {
                        conversation.log.extend(capsules.into_iter().filter(|_| !is_stopped));
                        Some(Stage::Answering)
                    }
                    Stage::Answering => None,
                };
                if next_stage.is_none() || conversation.host == HostKind::Codex {
                    conversation.flush();
                }
                conversation.turn = next_stage.clone().map(|stage| Turn { stage, ..turn.clone() });
                next_stage
            };
            self.report_change(&id);
            let Some(stage) = next_stage else { return self.life.stirred.notify_one() };
            turn.stage = stage;
        }
    }

    /// Nothing, if the engine has said that there is no mail, or its answer comes too late.
    async fn ask(&self, id: &str, turn: &Turn) -> Vec<Arrival> {
        let link = self.link_of(id);
        let has_mail = link.is_some() && {
            let world = &mut *self.life.world();
            let holder = world.conversation(id).holder.unwrap();
            world.link(holder).unwrap().has_mail.contains(id)
        };
        // A hook always asks, since it lives too briefly to be told.
        if !has_mail && self.address(id).host() == Some(HostKind::Dsh) {
            return Vec::new();
        }
        let proof = Proof::Record { position: turn.position, turn: None, conversation: None };
        let request = ClaimRequest {
            principal: self.model(id),
            claim: Claim { id: turn.id.clone(), proof },
            job: None,
        };
        let (hosts, id) = (self.clone(), id.to_owned());
        // The request goes on, although the turn may have stopped waiting for it.
        let answer = spawn_local(async move {
            hosts.life.cross().await;
            if hosts.link_of(&id) != link {
                return Vec::new();
            }
            let claimed = hosts.engine.claim(request).await.unwrap_or_default();
            hosts.life.cross().await;
            if hosts.link_of(&id) != link {
                return Vec::new();
            }
            claimed.capsules.into_iter().map(Arrival::from).collect()
        });
        timeout(CLAIM_DEADLINE, answer).await.map_or(Vec::new(), Result::unwrap)
    }

    /// DSH reports a change only if a look has asked for that. Codex runs a hook for every one.
    fn report_change(&self, id: &str) {
        let address = self.address(id);
        let world = &mut *self.life.world();
        let is_reported = match world.conversation(id).holder {
            Some(holder) => world.link(holder).is_some_and(|link| link.watched.remove(id)),
            None => address.host() == Some(HostKind::Codex),
        };
        if is_reported {
            self.engine.record_changed(address);
        }
    }

    /// The connection of the process that has the Session open.
    fn link_of(&self, id: &str) -> Option<String> {
        let world = &mut *self.life.world();
        let holder = world.conversation(id).holder?;
        Some(world.link(holder)?.id.clone())
    }

    pub fn address(&self, id: &str) -> Address {
        Address::Conversation(self.life.world().conversation(id).host, id.into())
    }

    pub fn model(&self, id: &str) -> Principal {
        let project = self.life.world().conversation(id).project;
        Principal::Model { conversation: self.address(id), folder: Some(self.life.folders.project(project)) }
    }
}
