//! Looks for capsules in a transcript, and says what it found in the terms of the one rule for receipts.

use std::rc::Rc;

use async_trait::async_trait;
use chrono::DateTime;
use sideband_actors::ports::{HostError, HostResult, Mail, RecordQuery, Records, Sought};
use sideband_events::{HostKind, receipt::Evidence};
use sideband_hosts::{
    Transcript,
    sightings::{Sighting, Since, Standing},
};

use super::{
    homes::{Homes, off_thread},
    witness::{self, Witness},
};

pub(super) struct Transcripts {
    pub kind: HostKind,
    pub homes: Rc<Homes>,
}

#[async_trait(?Send)]
impl Records for Transcripts {
    /// A hook asks the store itself.
    fn set_mail(&self, _: Mail) {}

    async fn look(&self, query: RecordQuery) -> HostResult<Evidence> {
        let RecordQuery { conversation: id, sought, jobs } = query;
        let witness = self.homes.witnesses.of(&id);
        match sought {
            Sought::Claimed { claim, position } => {
                // Asked first: what a closed conversation's transcript lacks, nothing will add.
                let is_closed =
                    witness::ends_with_process(&claim) && self.homes.open_in(self.kind, &id).await?.is_none();
                let sightings = self.sightings(&id, Since::Position(position)).await?;
                let witness = witness.filter(|witness| witness.ended_claims.contains(&claim));
                Ok(after_claim(&jobs, &sightings, witness.as_deref(), is_closed))
            }
            Sought::Earlier { since_ms } => {
                let time = DateTime::from_timestamp_millis(since_ms.cast_signed()).unwrap_or_default();
                Ok(with_no_claim(self.sightings(&id, Since::Time(time)).await?, witness.as_deref()))
            }
            Sought::Relayed => Err(HostError::Refused(format!("{} has no Rooms", self.kind))),
        }
    }
}

impl Transcripts {
    async fn sightings(&self, id: &str, since: Since) -> HostResult<Vec<Sighting>> {
        match (self.homes.locate(self.kind, id).await?, since) {
            (Some((home, conversation)), _) => {
                off_thread(move || Transcript::open(home.host, &conversation.path)?.sightings(since)).await
            }
            (None, Since::Position(1..)) => Err(HostError::Refused("its transcript is gone".into())),
            // There is none before the first prompt has been taken in.
            (None, _) => Ok(Vec::new()),
        }
    }
}

/// `witness` is a later prompt, which has seen the end of the one that made the claim.
fn after_claim(
    jobs: &[String],
    sightings: &[Sighting],
    witness: Option<&Witness>,
    is_closed: bool,
) -> Evidence {
    let mut evidence = Evidence { busy: !is_closed, attempt_ended: witness.is_some(), ..Evidence::default() };
    // The transcript is written a moment late.
    evidence.queued.extend(witness.and_then(|witness| witness.held.clone()).unwrap_or_default());
    for Sighting { job, standing } in sightings.iter().filter(|sighting| jobs.contains(&sighting.job)) {
        match standing {
            Standing::Kept | Standing::Compacted => evidence.logged.push(job.clone()),
            // After Esc it is dropped, and after a kill or an error it is not. The transcript looks the same.
            Standing::Unanswered if witness.is_none() => evidence.queued.push(job.clone()),
            Standing::Unanswered => {}
            Standing::Misplaced => {
                evidence.unreadable =
                    Some("its transcript has the capsule in a form that is not known".into());
            }
        }
    }
    evidence
}

fn with_no_claim(sightings: Vec<Sighting>, witness: Option<&Witness>) -> Evidence {
    let held = witness.and_then(|witness| witness.held.as_ref());
    let mut evidence = Evidence::default();
    for Sighting { job, standing } in sightings {
        // Claude Code writes nothing of a rewind until the next prompt.
        let is_dropped = held.is_some_and(|held| !held.contains(&job));
        let is_rewound = is_dropped && witness.is_some_and(|witness| witness.gone.contains(&job));
        match standing {
            Standing::Kept if is_rewound => {}
            Standing::Kept | Standing::Compacted => evidence.logged.push(job),
            Standing::Unanswered if !is_dropped => evidence.queued.push(job),
            // No hook has put a misplaced one there, so somebody has quoted it.
            Standing::Unanswered | Standing::Misplaced => {}
        }
    }
    evidence
}
