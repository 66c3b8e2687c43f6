//! What one history is about.
//!
//! If every history had a little of everything, the faults that need three things at once would hardly ever
//! meet. So each leaves most things out, and has much of a few.

use std::iter::repeat_n;

use fastrand::Rng;

#[derive(Clone, Copy)]
pub enum Deed {
    Send,
    SendBacklog,
    Prompt,
    ReadInbox,
    Cancel,
    Retry,
    /// Approve, dismiss or run now.
    Decide,
    Forget,
    PressStop,
    Peek,
    Archive,
    Garble,
    FillDisk,
    BreakConnection,
    KillOrStartDsh,
}

impl Deed {
    /// Whether it is at its worst while a claim is open.
    pub fn can_meet_a_claim(self) -> bool {
        use Deed::*;
        matches!(self, Cancel | Archive | Garble | FillDisk | BreakConnection | KillOrStartDsh)
    }
}

#[derive(Clone, Copy)]
pub enum TargetKind {
    Session,
    NewSession,
    Room,
    SharedInbox,
}

#[derive(Clone, Default)]
pub struct Style {
    /// Each as many times as it is likely.
    pub deeds: Vec<Deed>,
    pub targets: Vec<TargetKind>,
    /// Mishaps are this many times rarer than in the harshest history.
    pub mildness: u32,
    /// How many sends in ten ask for a wakeup.
    pub wakeups: u32,
    /// The longest that a stage of a turn takes, and that the plugin waits before it attaches.
    pub host_delay_ms: u64,
    pub concurrency: usize,
}

impl Style {
    pub fn new(rng: &mut Rng) -> Self {
        use {Deed::*, TargetKind::*};
        let optional = [
            ReadInbox,
            Cancel,
            Retry,
            Decide,
            Forget,
            PressStop,
            Peek,
            Archive,
            Garble,
            FillDisk,
            BreakConnection,
            KillOrStartDsh,
        ];
        let mut deeds = [[Send; 8], [Prompt; 8]].concat();
        deeds.extend(some_of(rng, &optional));
        // Its capsules are large, and so it is slow.
        deeds.extend((rng.u32(..12) == 0).then_some(SendBacklog));
        let mut targets = some_of(rng, &[Session, Session, NewSession, Room, SharedInbox]);
        targets.push(Session);
        Self {
            deeds,
            targets,
            mildness: rng.choice([1, 3, 12]).unwrap(),
            wakeups: rng.choice([0, 3, 9]).unwrap(),
            host_delay_ms: rng.choice([1, 60, 300]).unwrap(),
            concurrency: rng.usize(1..4),
        }
    }
}

fn some_of<T: Copy>(rng: &mut Rng, all: &[T]) -> Vec<T> {
    all.iter().flat_map(|one| repeat_n(*one, rng.choice([0, 0, 1, 6]).unwrap())).collect()
}
