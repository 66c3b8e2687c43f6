//! Looks in a conversation's record, and records what that proves. Nothing else ends a conversation's claim.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use sideband_events::{
    Address, Claim, Command, Job, Proof,
    receipt::{Evidence, Presence, presence},
};
use sideband_projections::inbox;

use crate::{
    background::detail,
    error::Result,
    journal::{AttemptEach, Request, Tx},
    ports::{RecordQuery, Sought},
    services::Services,
};

/// A record's times come from a clock that may have been set back since the job was queued.
const CLOCK_SLACK: TimeDelta = TimeDelta::hours(1);

/// Pauses between looks at a record that gives no answer. After the last, the next turn looks again.
pub(super) const LOOK_AGAIN_MS: [u64; 6] = [100, 500, 2_000, 5_000, 15_000, 60_000];

/// Asks what became of each capsule that the conversation has claimed, and tells `found` of each answer.
pub(super) async fn check_claims(
    services: &Services,
    conversation: &Address,
    mut found: impl FnMut(Presence),
) -> Result<()> {
    let Some((kind, id)) = conversation.conversation() else { return Ok(()) };
    let mut by_claim: BTreeMap<(u64, String), Vec<String>> = BTreeMap::new();
    for job in services.reader.look_up(inbox::claimed)?.iter().filter(|job| job.reader() == conversation) {
        if let Some(Claim { id, proof: Proof::Record { position, .. } }) = job.claim() {
            by_claim.entry((*position, id.clone())).or_default().push(job.id.clone());
        }
    }
    for ((position, claim), jobs) in by_claim {
        let sought = Sought::Claimed { claim: claim.clone(), position };
        let query = RecordQuery { conversation: id.into(), sought, jobs };
        let findings = Findings::new(Some(claim), &query.jobs, &services.hosts.look(kind, &query).await?);
        for (_, presence) in &findings.jobs {
            found(*presence);
        }
        findings.record(services).await?;
    }
    Ok(())
}

/// Looks for capsules that nobody has claimed, as far as the store knows, and gives those that are absent.
pub(super) async fn check_earlier(
    services: &Services,
    conversation: &Address,
    jobs: Vec<Job>,
) -> Result<Vec<String>> {
    let findings = look_back(services, conversation, jobs).await?;
    let absent = findings.with(Presence::Absent);
    findings.record(services).await?;
    Ok(absent)
}

/// Puts back into the inbox those of these received capsules that the conversation no longer has.
pub(crate) async fn offer_rewound(services: &Services, conversation: &Address, ids: &[String]) -> Result<()> {
    let mut jobs = ids.iter().map(|id| services.job(id)).collect::<Result<Vec<_>>>()?;
    jobs.retain(|job| job.receiver() == conversation);
    let rewound = look_back(services, conversation, jobs).await?.with(Presence::Absent);
    if rewound.is_empty() {
        return Ok(());
    }
    services.journal.write(AttemptEach(rewound.into_iter().map(|job| (job, Command::Rewind)).collect())).await
}

/// Looks through all that the conversation has recorded since the jobs were queued.
async fn look_back(services: &Services, conversation: &Address, jobs: Vec<Job>) -> Result<Findings> {
    let (Some((kind, id)), Some(oldest)) =
        (conversation.conversation(), jobs.iter().map(|job| job.created_at).min())
    else {
        return Ok(Findings::new(None, &[], &[]));
    };
    let since_ms = (oldest - CLOCK_SLACK).timestamp_millis().max(0).cast_unsigned();
    let jobs = jobs.into_iter().map(|job| job.id).collect();
    let query = RecordQuery { conversation: id.into(), sought: Sought::Earlier { since_ms }, jobs };
    let mut looks = services.hosts.look(kind, &query).await?;
    // No attempt is open, so whatever a host is busy with, it is not these capsules.
    for evidence in &mut looks {
        evidence.attempt_ended = true;
    }
    Ok(Findings::new(None, &query.jobs, &looks))
}

/// What one look proved about some jobs.
struct Findings {
    /// The claim that they are under, if any.
    claim: Option<String>,
    jobs: Vec<(String, Presence)>,
    /// Why the record was not understood.
    why: String,
}

impl Findings {
    fn new(claim: Option<String>, jobs: &[String], looks: &[Evidence]) -> Self {
        let why =
            looks.iter().find_map(|evidence| evidence.unreadable.as_ref()).map(detail).unwrap_or_default();
        Self { claim, jobs: jobs.iter().map(|job| (job.clone(), presence(job, looks))).collect(), why }
    }

    fn with(&self, wanted: Presence) -> Vec<String> {
        self.jobs.iter().filter(|(_, presence)| *presence == wanted).map(|(job, _)| job.clone()).collect()
    }

    async fn record(self, services: &Services) -> Result<()> {
        let no_news = if self.claim.is_some() { Presence::Pending } else { Presence::Absent };
        if self.jobs.iter().all(|(_, presence)| *presence == no_news) {
            return Ok(());
        }
        services.journal.write_retrying(self).await
    }
}

impl Request for Findings {
    type Answer = ();

    fn apply(&self, tx: &mut Tx) -> Result<()> {
        for (job, presence) in &self.jobs {
            let command = match (presence, self.claim.clone()) {
                (Presence::Present, Some(claim)) => Command::Receive { claim },
                (Presence::Present, None) => Command::Find,
                (Presence::Absent, Some(claim)) => Command::Release { claim, unseen: true },
                (Presence::Unknown, _) => Command::NoteUnreadable(tx.text(&self.why)?),
                (Presence::Absent, None) | (Presence::Pending, _) => continue,
            };
            tx.offer(job, command)?;
        }
        Ok(())
    }
}
