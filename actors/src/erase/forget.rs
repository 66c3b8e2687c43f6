//! `forget`.

use std::{sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};
use sideband_events::texts::IdSet;
use sideband_projections::{Refusal, holds};
use ts_rs::TS;

use super::stream::{TEXTS_PER_COMMIT, TEXTS_PER_EVENT, erase};
use crate::{
    error::{Error, Result},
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
    pub forgotten: Vec<String>,
    /// Those that had been forgotten before.
    pub already: Vec<String>,
    /// Why each of the rest keeps its text.
    pub refused: Vec<Refusal>,
    /// Stored texts that nothing else held.
    pub deleted: usize,
    /// How many other jobs and runs still hold some of their text.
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

/// Erases the text of the finished jobs and runs with exactly these ids.
pub(crate) async fn forget(journal: &Journal, ids: Vec<String>) -> Result<Forgotten> {
    let ids: Arc<[String]> = ids.into();
    let (mut forgotten, mut texts, mut done) = (Forgotten::default(), IdSet::default(), 0);
    while done < ids.len() {
        for outcome in journal.write(EraseSome { ids: ids.clone(), done }).await? {
            match outcome {
                Outcome::Erased { held, deleted } => {
                    forgotten.forgotten.push(ids[done].clone());
                    forgotten.deleted += deleted;
                    texts.extend(held.ids());
                }
                Outcome::ErasedBefore => forgotten.already.push(ids[done].clone()),
                Outcome::Refused(refusal) => forgotten.refused.push(*refusal),
            }
            done += 1;
        }
    }
    if !texts.0.is_empty() {
        (forgotten.sharers, forgotten.shared_with) = journal.write(FindSharers(texts)).await?;
    }
    for _ in 0..PAUSES {
        forgotten.complete = journal.scrub().await?;
        if forgotten.complete {
            break;
        }
        tokio::time::sleep(PAUSE).await;
    }
    Ok(forgotten)
}

/// Erases as many of the ids after the first `done` as one commit should.
struct EraseSome {
    ids: Arc<[String]>,
    done: usize,
}

enum Outcome {
    Erased { held: IdSet, deleted: usize },
    ErasedBefore,
    Refused(Box<Refusal>),
}

impl Request for EraseSome {
    /// One for each id that it got to: none while the first erasure on a long log is catching up.
    type Answer = Vec<Outcome>;

    fn apply(&self, tx: &mut Tx) -> Result<Vec<Outcome>> {
        let (mut outcomes, mut work) = (Vec::new(), 0);
        for id in &self.ids[self.done..] {
            if work >= TEXTS_PER_COMMIT || !holds::advance(tx.db()?)? {
                break;
            }
            let held = holds::held(tx.db()?, id)?;
            work += TEXTS_PER_EVENT;
            outcomes.push(match erase(tx, id) {
                Ok(Some(deleted)) => {
                    work += deleted;
                    Outcome::Erased { held, deleted }
                }
                Ok(None) => Outcome::ErasedBefore,
                Err(Error::Refused(refusal)) => Outcome::Refused(refusal),
                Err(error) => return Err(error),
            });
        }
        Ok(outcomes)
    }
}

/// Who still holds any of these texts.
struct FindSharers(IdSet);

impl Request for FindSharers {
    type Answer = (usize, Vec<Sharer>);

    fn apply(&self, tx: &mut Tx) -> Result<Self::Answer> {
        let (sharers, named) = holds::holders(tx.db()?, &self.0, NAMED)?;
        Ok((sharers, named.into_iter().map(|(id, texts)| Sharer { id, texts }).collect()))
    }
}
