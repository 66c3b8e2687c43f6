//! What exists outside the engine, and outlives it: DSH's processes, conversations, and what people were told.

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use sideband_actors::{Capsule, Order, Principal, Source};
use sideband_events::HostKind;
use tokio::sync::oneshot;

use crate::style::Style;

pub const SOURCE: &str = "source";
/// One in each project.
pub const TARGETS: [&str; 2] = ["target-a", "target-b"];
pub const MEMBERS: [&str; 2] = ["member-a", "member-b"];
/// Conversations of Codex with their projects. Their hooks read the inbox `agent:codex`, as its MCP clients do.
pub const CODEX: [(&str, usize); 3] = [("codex-a", 0), ("codex-b", 0), ("codex-c", 1)];
pub const ROOM: &str = "room";
pub const AGENT: &str = "codex";

/// A capsule, as a target got it.
#[derive(Clone)]
pub struct Arrival {
    pub job: String,
    pub text: String,
}

impl From<Capsule> for Arrival {
    fn from(capsule: Capsule) -> Self {
        Self { job: capsule.job, text: capsule.text }
    }
}

#[derive(Clone)]
pub struct Turn {
    /// The id of its claim, if it makes one.
    pub id: String,
    /// The log's length at its start.
    pub position: u64,
    pub stage: Stage,
}

#[derive(Clone)]
pub enum Stage {
    Asking,
    Granted(Vec<Arrival>),
    Answering,
}

pub struct Conversation {
    pub host: HostKind,
    pub project: usize,
    pub log: Vec<Arrival>,
    /// How much of the log is on disk. Other processes, and a model, see only that much.
    pub flushed: usize,
    /// The process of DSH that has it open.
    pub holder: Option<u32>,
    pub turn: Option<Turn>,
    /// A turn is to start for its mail.
    pub placeholder: bool,
    /// A Room's messages that a member has yet to take in. They are on disk.
    pub queue: Vec<Arrival>,
    pub archived: bool,
    /// Its record has a shape in which no capsule can be recognized.
    pub garbled: bool,
}

impl Conversation {
    pub fn new(host: HostKind, project: usize) -> Self {
        let (log, flushed, holder, turn, placeholder, queue, archived, garbled) = Default::default();
        Self { host, project, log, flushed, holder, turn, placeholder, queue, archived, garbled }
    }

    pub fn flush(&mut self) {
        self.flushed = self.log.len();
    }
}

/// A running DSH.
#[derive(Default)]
pub struct Process {
    /// It has attached while the store took writes, so every later engine can know of it.
    pub is_known: bool,
    pub link: Option<Link>,
}

/// A process's connection to the engine, with what it has been told over it.
pub struct Link {
    pub id: String,
    /// Dropping it tells the engine's end.
    pub _hang_up: oneshot::Sender<()>,
    pub has_mail: BTreeSet<String>,
    /// The conversations whose next change is to be reported.
    pub watched: BTreeSet<String>,
}

pub struct Request {
    pub id: String,
    pub principal: Principal,
    /// Its title is this request's alone, and so marks every text that came of it.
    pub source: Source,
    pub order: Order,
    pub messages: Vec<String>,
    /// The project that its mail for `agent:codex` is meant for.
    pub inbox_project: usize,
}

impl Request {
    pub fn mark(&self) -> &str {
        self.source.title.as_deref().unwrap()
    }
}

/// What engines have told people. A restored backup takes back what was said after it was made.
#[derive(Clone, Default)]
pub struct Promises {
    /// Each job with its request.
    pub acknowledged: Vec<(String, Rc<Request>)>,
    /// By job: whether the engine had the means to know that nobody had seen it.
    pub cancelled: BTreeMap<String, bool>,
    pub forgotten: BTreeSet<String>,
}

#[derive(Default)]
pub struct World {
    pub rng: fastrand::Rng,
    pub style: Style,
    /// Nothing goes wrong any more.
    pub is_calm: bool,
    pub processes: BTreeMap<u32, Process>,
    pub conversations: BTreeMap<String, Conversation>,
    /// What MCP clients have been shown, with their projects.
    pub clients_saw: Vec<(usize, Arrival)>,
    /// By job: how often a client read it, and no engine acknowledged the receipt.
    pub unconfirmed_reads: BTreeMap<String, usize>,
    pub requests: Vec<Rc<Request>>,
    /// Sends whose answer never came, which their senders repeat.
    pub unanswered: BTreeMap<String, Rc<Request>>,
    pub promises: Promises,
    /// By job: its capsule just before `forget`.
    pub capsules_before_erasure: BTreeMap<String, String>,
    /// Jobs that had reached somebody when a backup was restored.
    pub arrived_before_restore: BTreeSet<String>,
    /// Somebody has asked for a wakeup.
    pub wakeup_was_asked: bool,
    /// Rules that were seen to be broken while the history ran.
    pub violations: Vec<String>,
    /// Things that happened and that are not in the log, to show what the histories reach.
    pub happenings: Vec<&'static str>,
    last_id: u32,
}

impl World {
    pub fn new(seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut world = Self { style: Style::new(&mut rng), rng, ..Self::default() };
        for _ in 0..world.rng.usize(1..3) {
            world.start_process();
        }
        let others = [SOURCE, MEMBERS[0], MEMBERS[1]].map(|id| (id, 0));
        for (id, project) in TARGETS.into_iter().zip(0..).chain(others) {
            world.conversations.insert(id.into(), Conversation::new(HostKind::Dsh, project));
            if world.rng.bool() {
                world.open(id);
            }
        }
        for (id, project) in CODEX {
            world.conversations.insert(id.into(), Conversation::new(HostKind::Codex, project));
        }
        world
    }

    pub fn conversation(&mut self, id: &str) -> &mut Conversation {
        self.conversations.get_mut(id).unwrap()
    }

    pub fn fresh_id(&mut self) -> String {
        self.last_id += 1;
        self.last_id.to_string()
    }

    pub fn start_process(&mut self) -> u32 {
        self.last_id += 1;
        self.processes.insert(self.last_id, Process::default());
        self.last_id
    }

    pub fn any_process(&mut self) -> Option<u32> {
        self.rng.choice(self.processes.keys()).copied()
    }

    /// Whatever it had not flushed is gone.
    pub fn kill(&mut self, process: u32) {
        self.processes.remove(&process);
        for session in self.conversations.values_mut().filter(|session| session.holder == Some(process)) {
            session.log.truncate(session.flushed);
            (session.holder, session.turn, session.placeholder) = (None, None, false);
            session.queue.retain(|_| self.rng.bool());
        }
    }

    pub fn link(&mut self, process: u32) -> Option<&mut Link> {
        self.processes.get_mut(&process)?.link.as_mut()
    }

    /// The user opens a Session in some DSH, unless one has it open. False if none runs.
    pub fn open(&mut self, id: &str) -> bool {
        let (process, session) = (self.any_process(), self.conversation(id));
        session.holder = session.holder.or(process);
        session.holder.is_some()
    }

    /// `None` if a turn is under way already, or it is archived.
    pub fn start_turn(&mut self, id: &str) -> Option<Turn> {
        let (turn, conversation) = (self.fresh_id(), self.conversation(id));
        if conversation.turn.is_some() || conversation.archived {
            return None;
        }
        let position = conversation.log.len() as u64;
        conversation.turn = Some(Turn { id: turn, position, stage: Stage::Asking });
        conversation.turn.clone()
    }

    /// The user closes every host, as restoring a backup requires, and the store forgets all since `promises`.
    pub fn go_back_to(&mut self, promises: Promises) {
        while let Some(process) = self.any_process() {
            self.kill(process);
        }
        for conversation in self.conversations.values_mut() {
            conversation.turn = None;
            let arrivals = conversation.log.iter().chain(&conversation.queue);
            self.arrived_before_restore.extend(arrivals.map(|arrival| arrival.job.clone()));
        }
        self.arrived_before_restore.extend(self.clients_saw.iter().map(|(_, arrival)| arrival.job.clone()));
        self.unanswered.clear();
        self.promises = promises;
        self.happenings.push("backups restored");
    }
}
