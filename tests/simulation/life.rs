//! The world, as one engine's life meets it: slow, unreliable, and with an end.

use std::{
    cell::{RefCell, RefMut},
    rc::Rc,
    sync::Arc,
    time::Duration,
};

use tokio::sync::Notify;

use crate::{disk::Folders, fuse::Fuse, world::World};

#[derive(Clone)]
pub struct Life {
    pub world: Rc<RefCell<World>>,
    pub folders: Arc<Folders>,
    pub fuse: Arc<Fuse>,
    /// DSH may have something to do by itself.
    pub stirred: Rc<Notify>,
}

impl Life {
    pub fn world(&self) -> RefMut<'_, World> {
        self.world.borrow_mut()
    }

    /// Something goes wrong, one time in `n` at the worst.
    pub fn mishap(&self, n: u32) -> bool {
        let world = &mut *self.world();
        !world.is_calm && world.rng.u32(..n * world.style.mildness) == 0
    }

    pub fn one_in(&self, n: u32) -> bool {
        self.world().rng.u32(..n) == 0
    }

    /// Time passes: mostly none or a little, and now and then enough to miss any deadline.
    pub async fn lag(&self) {
        let limit = if self.mishap(16) { 5_000 } else { 12 };
        let ms = self.world().rng.u64(..limit);
        if ms > 3 {
            tokio::time::sleep(Duration::from_millis(ms)).await;
        }
    }

    /// A host is busy with something of its own.
    pub async fn host_delay(&self) {
        let limit = self.world().style.host_delay_ms;
        let ms = self.world().rng.u64(..limit);
        tokio::time::sleep(Duration::from_millis(ms)).await;
    }

    /// A message crosses the socket, unless the engine dies first.
    pub async fn cross(&self) {
        self.lag().await;
        self.fuse.pass().await;
    }
}
