//! Reads the store as it stands after the newest commit, on connections that Journal does not use.

use std::sync::{Arc, Mutex, PoisonError};

use sideband_events::Connection;

use crate::error::{Error, Result};

/// Opens another connection to the store, for reading.
pub type OpenReader = Arc<dyn Fn() -> sideband_events::Result<Connection> + Send + Sync>;

pub(crate) struct Reader {
    /// The actors' own, which no large read ever holds.
    own: Connection,
    open: OpenReader,
    spare: Arc<Mutex<Option<Connection>>>,
    has_threads: bool,
}

impl Reader {
    pub fn new(open: OpenReader, has_threads: bool) -> Result<Self> {
        Ok(Self { own: open()?, open, spare: Arc::default(), has_threads })
    }

    /// For a few steps through an index, which are quicker than a change of thread.
    pub fn look_up<T, E: Into<Error>>(&self, work: impl FnOnce(&Connection) -> Result<T, E>) -> Result<T> {
        in_one_view(&self.own, |db| work(db).map_err(Into::into))
    }

    /// For a read of any size. It has a thread of its own, so that it never delays a claim.
    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if !self.has_threads {
            return self.look_up(work);
        }
        let (open, spare) = (self.open.clone(), self.spare.clone());
        let read = move || {
            let spare = || spare.lock().unwrap_or_else(PoisonError::into_inner);
            let kept = spare().take();
            let db = kept.map_or_else(|| open(), Ok)?;
            let outcome = in_one_view(&db, work);
            *spare() = Some(db);
            outcome
        };
        tokio::task::spawn_blocking(read).await.map_err(|_| Error::Stopped)?
    }
}

/// Without a transaction, a commit could come between two statements of one read.
fn in_one_view<T>(db: &Connection, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
    let view = db.unchecked_transaction()?;
    work(&view)
}
