//! Erasure: `forget`, and `retainTextDays`.

mod retention;

use std::{fmt::Display, time::Duration};

use serde::{Deserialize, Serialize};
use sideband_events::{Command, Refusal, RunCommand, RunRefusal, erasure, texts::IdRanges};
use sideband_projections::holds;
use ts_rs::TS;

pub(crate) use self::retention::start_retention;
use crate::{Engine, Result, error::refuse, journal::Tx};

/// How many of the jobs that share a text are named.
const NAMED: usize = 20;
/// `forget` gives readers this many pauses to get out of the way.
const PATIENCE: (u32, Duration) = (40, Duration::from_millis(50));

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

impl Engine {
    /// Erases the text of the finished job or run with exactly this id.
    pub async fn forget(&self, id: String) -> Result<Forgotten> {
        let journal = &self.shared.journal;
        let mut forgotten = loop {
            // On a long log, the first erasure has much to catch up on. Other writes get in between the pages.
            let id = id.clone();
            let work = move |tx: &mut Tx| holds::advance(tx.db()?)?.then(|| forget(tx, id)).transpose();
            if let Some(forgotten) = journal.write(work).await? {
                break forgotten;
            }
        };
        for _ in 0..PATIENCE.0 {
            forgotten.complete = journal.scrub().await?;
            if forgotten.complete {
                break;
            }
            tokio::time::sleep(PATIENCE.1).await;
        }
        Ok(forgotten)
    }

    /// Makes every projection anew from the log, and gives the number of events.
    pub async fn rebuild(&self) -> Result<u64> {
        self.shared.journal.rebuild().await
    }
}

fn forget(tx: &mut Tx, id: String) -> Result<Forgotten> {
    let (sharers, named) = holds::sharers(tx.db()?, &id, NAMED)?;
    let shared_with = named.into_iter().map(|(id, texts)| Sharer { id, texts }).collect();
    Ok(match erase(tx, &id)? {
        Some(deleted) => Forgotten { id, deleted, sharers, shared_with, ..Forgotten::default() },
        None => Forgotten { id, already: true, ..Forgotten::default() },
    })
}

/// Records the erasure, deletes the texts that nothing else holds, and gives their number; `None` if the
/// stream was erased before. `holds` is up to date before and after.
fn erase(tx: &mut Tx, id: &str) -> Result<Option<usize>> {
    let texts: IdRanges = holds::alone(tx.db()?, id)?.ids().collect();
    let unfinished = |why: &dyn Display| {
        refuse(format!("cannot forget {id}: {why}, and it still needs its text; cancel it first"))
    };
    match tx.attempt(id, Command::Erase(texts.clone()))? {
        Ok(_) => {}
        Err(Refusal::Erased) => return Ok(None),
        Err(Refusal::Unknown) => match tx.attempt_run(id, RunCommand::Erase(texts.clone()))? {
            Ok(()) => {}
            Err(RunRefusal::Erased) => return Ok(None),
            Err(RunRefusal::Unknown) => {
                return refuse(format!("cannot forget {id}: it is no job and no run"));
            }
            Err(why) => return unfinished(&why),
        },
        Err(why) => return unfinished(&why),
    }
    let db = tx.db()?;
    holds::advance(db)?;
    erasure::delete(db, &texts)?;
    Ok(Some(texts.ids().count()))
}
