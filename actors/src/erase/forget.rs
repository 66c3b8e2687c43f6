//! `forget`.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use sideband_projections::holds;
use ts_rs::TS;

use super::stream::erase;
use crate::{
    error::Result,
    journal::{Journal, Request, Tx},
};

/// How many of the jobs that share a text are named.
const NAMED: usize = 20;
/// `forget` gives readers this many pauses to get out of the way.
const PAUSES: u32 = 40;
const PAUSE: Duration = Duration::from_millis(50);

/// What `forget` did.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Forgotten {
    pub id: String,
    /// It had been forgotten before, so nothing more was deleted.
    pub already: bool,
    /// Stored texts that nothing else held.
    pub deleted: usize,
    /// How many other jobs and runs still hold some of its text.
    pub sharers: usize,
    /// Those that hold most of it.
    pub shared_with: Vec<Sharer>,
    /// The deleted text has left every file. False while a reader holds the store's old pages.
    pub complete: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Sharer {
    pub id: String,
    pub texts: u32,
}

/// Erases the text of the finished job or run with exactly this id.
pub(crate) async fn forget(journal: &Journal, id: String) -> Result<Forgotten> {
    let mut forgotten = loop {
        if let Some(forgotten) = journal.write(Forget(id.clone())).await? {
            break forgotten;
        }
    };
    for _ in 0..PAUSES {
        forgotten.complete = journal.scrub().await?;
        if forgotten.complete {
            break;
        }
        tokio::time::sleep(PAUSE).await;
    }
    Ok(forgotten)
}

struct Forget(String);

impl Request for Forget {
    /// On a long log, the first erasure has much to catch up on. `None` lets other writes in between the pages.
    type Answer = Option<Forgotten>;

    fn apply(&self, tx: &mut Tx) -> Result<Option<Forgotten>> {
        if !holds::advance(tx.db()?)? {
            return Ok(None);
        }
        let id = self.0.clone();
        let (sharers, named) = holds::sharers(tx.db()?, &id, NAMED)?;
        let shared_with = named.into_iter().map(|(id, texts)| Sharer { id, texts }).collect();
        Ok(Some(match erase(tx, &id)? {
            Some(deleted) => Forgotten { id, deleted, sharers, shared_with, ..Forgotten::default() },
            None => Forgotten { id, already: true, ..Forgotten::default() },
        }))
    }
}
