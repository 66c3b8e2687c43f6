//! Kills the engine at its n-th step, where a step is either side of a commit or of an effect.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicI64, AtomicU32, Ordering::SeqCst},
};

use sideband_events::Connection;
use tokio::sync::Notify;

pub struct Fuse {
    steps_left: AtomicI64,
    /// Commits fail, and the engine lives on.
    disk_full: AtomicBool,
    failed_commits: AtomicU32,
    blown: Notify,
}

impl Fuse {
    pub fn new(steps: i64) -> Arc<Self> {
        Arc::new(Self {
            steps_left: AtomicI64::new(steps),
            disk_full: AtomicBool::new(false),
            failed_commits: AtomicU32::new(0),
            blown: Notify::new(),
        })
    }

    pub fn is_alive(&self) -> bool {
        self.steps_left.load(SeqCst) > 0
    }

    /// Takes a step, and says whether the engine survived it.
    pub fn step(&self) -> bool {
        self.steps_left.fetch_sub(1, SeqCst);
        if !self.is_alive() {
            self.blown.notify_one();
        }
        self.is_alive()
    }

    /// A dead engine does and says nothing more.
    pub async fn pass(&self) {
        if !self.step() {
            std::future::pending().await
        }
    }

    pub async fn blown(&self) {
        self.blown.notified().await;
    }

    pub fn fill_disk(&self, is_full: bool) {
        self.disk_full.store(is_full, SeqCst);
    }

    pub fn failed_commits(&self) -> u32 {
        self.failed_commits.load(SeqCst)
    }

    /// Puts a step before each commit, where dying rolls it back, and one after, where it is kept unheard.
    pub fn guard(self: Arc<Self>, db: &mut Connection) {
        let rolls_back = move || {
            if !self.step() || self.disk_full.load(SeqCst) {
                self.failed_commits.fetch_add(1, SeqCst);
                return true;
            }
            self.step();
            false
        };
        db.commit_hook(Some(rolls_back)).unwrap();
    }
}
