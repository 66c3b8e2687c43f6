//! What exists outside the engine, and outlives it: DSH's Sessions, a Room, and what people were told.

use std::{
    cell::{RefCell, RefMut},
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
    sync::Arc,
    time::Duration,
};

use sideband_actors::{Capsule, Order};
use sideband_events::Claim;

use crate::fuse::Fuse;

pub const SOURCE: &str = "source";
pub const SESSIONS: [&str; 2] = ["target-a", "target-b"];
pub const MEMBERS: [&str; 2] = ["member-a", "member-b"];
pub const ROOM: &str = "room";
pub const AGENT: &str = "codex";

/// A rule of delivery that the plugin breaks on purpose, to show that the invariants notice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    ReleasesOpenClaims,
    ReceiptBeforeFlush,
    UsesLateGrants,
}

#[derive(Clone)]
pub enum Turn {
    Asking(Claim),
    Granted(Claim, Vec<Capsule>),
    Answering,
}

#[derive(Default)]
pub struct Session {
    /// Job ids, with the text that came under them.
    pub log: Vec<(String, String)>,
    /// How much of the log survives DSH's death. A model sees only that much.
    pub flushed: usize,
    pub turns: u64,
    pub turn: Option<Turn>,
    pub has_mail: bool,
    pub placeholder: bool,
    /// A Room's messages that a member has yet to take in.
    pub queue: Vec<(String, String)>,
}

pub struct Request {
    pub id: String,
    pub order: Order,
    pub conversation: usize,
}

pub struct World {
    pub rng: fastrand::Rng,
    pub flaw: Option<Flaw>,
    /// Nothing goes wrong any more.
    pub is_calm: bool,
    pub sessions: BTreeMap<String, Session>,
    /// What the MCP client has been shown, which can be more than once.
    pub agent_saw: Vec<(String, String)>,
    /// Sends whose answer never came, which the plugin repeats.
    pub unanswered: BTreeMap<String, Rc<Request>>,
    pub acknowledged: Vec<String>,
    pub won_cancels: BTreeSet<String>,
    pub last_id: u64,
}

impl World {
    pub fn new(seed: u64, flaw: Option<Flaw>) -> Self {
        let names = [SOURCE].into_iter().chain(SESSIONS).chain(MEMBERS);
        Self {
            rng: fastrand::Rng::with_seed(seed),
            flaw,
            is_calm: false,
            sessions: names.map(|name| (name.into(), Session::default())).collect(),
            agent_saw: Vec::new(),
            unanswered: BTreeMap::new(),
            acknowledged: Vec::new(),
            won_cancels: BTreeSet::new(),
            last_id: 0,
        }
    }

    pub fn session(&mut self, id: &str) -> &mut Session {
        self.sessions.get_mut(id).unwrap()
    }

    pub fn fresh_id(&mut self) -> String {
        self.last_id += 1;
        self.last_id.to_string()
    }

    /// Starts a turn, if the Session is idle. It asks for capsules only if the engine has said that there are some.
    pub fn start_turn(&mut self, id: &str) -> bool {
        let (claim, session) = (self.fresh_id(), self.session(id));
        let is_idle = session.turn.is_none();
        if is_idle {
            session.turns += 1;
            let claim = Claim { id: claim, turn: session.turns, position: session.log.len() as u64 };
            session.turn = Some(if session.has_mail { Turn::Asking(claim) } else { Turn::Answering });
        }
        is_idle
    }

    /// DSH dies with the engine: whatever it had not flushed is gone.
    pub fn kill_dsh(&mut self) {
        for session in self.sessions.values_mut() {
            session.log.truncate(session.flushed);
            (session.turn, session.placeholder) = (None, false);
            session.queue.retain(|_| self.rng.bool());
        }
        self.unanswered.clear();
    }
}

/// The world, as one engine's life meets it.
#[derive(Clone)]
pub struct Life {
    pub world: Rc<RefCell<World>>,
    pub fuse: Arc<Fuse>,
}

impl Life {
    pub fn world(&self) -> RefMut<'_, World> {
        self.world.borrow_mut()
    }

    /// Something goes wrong, one time in `n`.
    pub fn mishap(&self, n: u32) -> bool {
        let mut world = self.world();
        !world.is_calm && world.rng.u32(..n) == 0
    }

    /// Time passes: mostly none or a little, and now and then enough to miss any deadline.
    pub async fn lag(&self) {
        let limit = if self.mishap(12) { 5_000 } else { 12 };
        let ms = self.world().rng.u64(..limit);
        if ms > 3 {
            tokio::time::sleep(Duration::from_millis(ms)).await;
        }
    }

    /// A message crosses the pipe, unless the engine dies first.
    pub async fn cross(&self) {
        self.lag().await;
        self.fuse.pass().await;
    }
}
