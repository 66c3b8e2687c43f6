//! Claims: a reader takes capsules out of its inbox, and each ends as received or goes back.

use std::ops::ControlFlow::{Break, Continue};

use actix::Message;
use serde::{Deserialize, Serialize};
use sideband_events::{Address, Budget, Claim, Command, Connection, Job, Proof, texts};
use sideband_projections::{Participant, capsule, inbox, jobs, words::shorten};
use ts_rs::TS;

use crate::{
    error::Result,
    journal::{FailDelivery, RecordAttendance, Request, Tx},
    principal::Principal,
    services::Services,
};

/// One claim looks at no more of an inbox than this, and counts no more of what it leaves.
const MAX_CAPSULES: usize = 200;
/// Why a job for standard output fails when its command has gone.
pub(crate) const NO_READER: &str = "the command that was to print it has ended";

#[derive(Clone, Debug, Serialize, Deserialize, TS, Message)]
#[rtype("Result<Claimed>")]
pub struct ClaimRequest {
    pub principal: Principal,
    pub claim: Claim,
    /// Take only this job. The owner, who has no inbox, takes one that was sent to standard output.
    #[ts(optional)]
    pub job: Option<String>,
}

impl ClaimRequest {
    /// The conversation whose record will prove the receipt, if one will.
    pub(super) fn recording_conversation(&self) -> Option<&Address> {
        self.principal.conversation().filter(|_| matches!(self.claim.proof, Proof::Record { .. }))
    }

    fn reader(&self) -> Participant {
        let participant = self.principal.participant();
        match &self.principal {
            Principal::Owner { .. } => Participant { conversation: Some(Address::Stdout), ..participant },
            _ => participant,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Claimed {
    pub capsules: Vec<Capsule>,
    /// How many more wait, counted up to 200.
    pub left: usize,
}

impl Claimed {
    pub const MAX_LEFT: usize = MAX_CAPSULES;
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Capsule {
    pub job: String,
    pub text: String,
    /// One line for people: the source, then how the content starts.
    pub summary: String,
}

/// Whether the capsule could be in a record already: a backup may have been restored since it was queued, or
/// an earlier claim may have ended without proof.
fn is_doubtful(job: &Job, started_after: u64) -> bool {
    job.first_seq <= started_after || job.exposed || job.unreadable.is_some()
}

/// The waiting capsules that must be looked for in the reader's record before it may claim them.
pub(super) fn doubtful(services: &Services, request: &ClaimRequest) -> Result<Vec<Job>> {
    let reader = request.reader();
    let mut waiting = services.reader.look_up(|db| match &request.job {
        Some(id) => Ok(jobs::get(db, id)?
            .into_iter()
            .filter(|job| job.is_waiting() && reader.may_ask_for(job))
            .collect()),
        None => inbox::oldest(db, &reader, MAX_CAPSULES),
    })?;
    waiting.retain(|job| is_doubtful(job, services.started_after));
    Ok(waiting)
}

/// `cleared` are the doubtful jobs that are known to be absent from the reader's record, if it has one.
pub(super) async fn grant(
    services: &Services,
    request: ClaimRequest,
    cleared: Option<Vec<String>>,
) -> Result<Claimed> {
    let reader = request.reader();
    let own_inbox = request.recording_conversation().cloned();
    let budget = own_inbox.or(reader.agent.clone()).unwrap_or(Address::Stdout).budget();
    let ClaimRequest { claim, job: only, .. } = request;
    let (attendance, started_after) = (RecordAttendance(services.hosts.attendance()), services.started_after);
    services.journal.write(Grant { reader, claim, only, budget, cleared, started_after, attendance }).await
}

struct Grant {
    reader: Participant,
    claim: Claim,
    only: Option<String>,
    budget: Budget,
    cleared: Option<Vec<String>>,
    started_after: u64,
    /// The next engine must know of the process that has this claim, though its attach may have met a full disk.
    attendance: RecordAttendance,
}

impl Request for Grant {
    type Answer = Claimed;

    fn apply(&self, tx: &mut Tx) -> Result<Claimed> {
        self.attendance.apply(tx)?;
        let db = tx.db()?;
        // A reader that never got its answer asks again, and gets the same one.
        let mut granted = inbox::claimed(db)?;
        granted.retain(|job| {
            job.claim().is_some_and(|claim| claim.id == self.claim.id) && self.reader.is_target_of(job)
        });
        if !granted.is_empty() {
            let capsules = granted.iter().map(|job| open(db, job)).collect::<Result<_, _>>()?;
            return Ok(Claimed { capsules, left: 0 });
        }

        let (mut claimed, mut claims, mut cost) = (Claimed::default(), Vec::new(), 0);
        let mut consider = |job: Job| {
            if !self.may_take(&job) {
                return Ok(Continue(()));
            }
            if cost <= self.budget.limit() {
                let capsule = open(db, &job)?;
                if self.reader.conversation.as_ref().is_some_and(|reader| !reader.can_take(&capsule.text)) {
                    return Ok(Continue(()));
                }
                cost += self.budget.cost(&capsule.text);
                if cost <= self.budget.limit() || claims.is_empty() {
                    claims.push((job.id.clone(), self.claim_for(&job)));
                    claimed.capsules.push(capsule);
                    return Ok(Continue(()));
                }
            }
            claimed.left += 1;
            Ok(if claimed.left < MAX_CAPSULES { Continue(()) } else { Break(()) })
        };
        match &self.only {
            None => inbox::waiting(db, &self.reader, consider)?,
            Some(id) => {
                if let Some(job) = tx.job(id)?.filter(|job| job.is_waiting() && self.reader.may_ask_for(job))
                {
                    let _ = consider(job.clone())?;
                }
            }
        }
        for (job, claim) in claims {
            tx.execute(&job, Command::Claim(claim))?;
        }
        Ok(claimed)
    }
}

impl Grant {
    fn may_take(&self, job: &Job) -> bool {
        let handoff = &job.handoff;
        match &self.cleared {
            // A conversation's own mail needs the proof of its record.
            None => handoff.target.host().is_none(),
            Some(cleared) => {
                !handoff.is_for_anyone()
                    && (!is_doubtful(job, self.started_after) || cleared.contains(&job.id))
            }
        }
    }

    /// A claim on a shared inbox's mail says whose record to look in.
    fn claim_for(&self, job: &Job) -> Claim {
        let mut claim = self.claim.clone();
        if let Proof::Record { conversation, .. } = &mut claim.proof {
            *conversation = self.reader.conversation.clone().filter(|reader| *reader != job.handoff.target);
        }
        claim
    }
}

fn open(db: &Connection, job: &Job) -> sideband_events::Result<Capsule> {
    let title = job.handoff.source_title.map(|title| texts::require(db, title)).transpose()?;
    let source = shorten(&title.unwrap_or_else(|| job.handoff.source.to_string()), 44);
    let start = capsule::first_line(&capsule::body(db, job)?.unwrap_or_default());
    let summary = shorten(&format!("From {source}: {start}"), 120);
    Ok(Capsule { job: job.id.clone(), text: capsule::require(db, job)?, summary })
}

/// Ends the claim of a reader that keeps no record: received if it says so, else back in the inbox, perhaps seen.
pub(crate) struct EndClaim {
    pub claim: String,
    pub received: bool,
}

impl Request for EndClaim {
    type Answer = ();

    fn apply(&self, tx: &mut Tx) -> Result<()> {
        let ended = Claim { id: self.claim.clone(), proof: Proof::Word };
        for job in inbox::claimed(tx.db()?)?.into_iter().filter(|job| job.claim() == Some(&ended)) {
            let claim = ended.id.clone();
            if self.received {
                tx.execute(&job.id, Command::Receive { claim })?;
                continue;
            }
            tx.execute(&job.id, Command::Release { claim, unseen: false })?;
            if job.handoff.target == Address::Stdout {
                FailDelivery { jobs: vec![job.id], why: NO_READER.into() }.apply(tx)?;
            }
        }
        Ok(())
    }
}
