//! Claims: a reader takes capsules out of its inbox, and each ends as received or goes back.

use std::{collections::BTreeMap, ops::ControlFlow, rc::Rc, time::Duration};

use actix::Message;
use serde::{Deserialize, Serialize};
use sideband_events::{Address, Claim, Command, Connection, Job, texts};
use sideband_projections::{capsule, inbox};
use ts_rs::TS;

use super::renew_wake;
use crate::{
    Error, Result,
    journal::Tx,
    ports::{Sought, Trace, TraceQuery},
    shared::{Shared, spawn_for},
};

/// A turn takes the oldest capsules up to this many characters, and at least one.
const TURN_CHARS: usize = 48_000;
/// The pause before waking a Session again whose claim could not be stored.
const WAKE_AGAIN: Duration = Duration::from_secs(10);
/// Pauses between looks at a log that cannot be read. After the last, the Session's next turn looks again.
const LOOK_AGAIN_MS: [u64; 6] = [100, 500, 2_000, 5_000, 15_000, 60_000];

#[derive(Clone, Debug, Serialize, Deserialize, TS, Message)]
#[rtype("Result<Vec<Capsule>>")]
pub struct ClaimRequest {
    pub reader: Address,
    pub claim: Claim,
    /// Take only this job.
    #[ts(optional)]
    pub job: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Capsule {
    pub job: String,
    pub text: String,
    /// One line for people: the source, then how the content starts.
    pub summary: String,
}

pub(super) async fn claim(shared: Rc<Shared>, request: ClaimRequest) -> Result<Vec<Capsule>> {
    // A capsule that an earlier turn dropped belongs in this one. If that cannot be learnt, it stays claimed.
    let session = if let Address::Session(session) = &request.reader { Some(session.clone()) } else { None };
    if let Some(session) = &session {
        drop(settle(&shared, session).await);
    }
    let granted = shared.journal.write(move |tx| grant(tx, request)).await;
    // The turn has used up the Session's placeholder, and with no commit nothing else would ask for another.
    if let Some(session) = session.filter(|_| granted.as_ref().is_err_and(Error::may_pass)) {
        spawn_for(&session.clone(), async move {
            tokio::time::sleep(WAKE_AGAIN).await;
            renew_wake(&shared, session).await
        });
    }
    granted
}

fn grant(tx: &mut Tx, ClaimRequest { reader, claim, job: only }: ClaimRequest) -> Result<Vec<Capsule>> {
    let db = tx.db()?;
    // A reader that never got its answer asks again, and gets the same one.
    let mut granted = inbox::claimed(db, &reader)?;
    granted.retain(|job| job.claim.as_ref() == Some(&claim));
    if !granted.is_empty() {
        return granted.iter().map(|job| Ok(open(db, job)?)).collect();
    }
    let mut capsules = Vec::new();
    match only {
        Some(id) => {
            let job = tx.job(&id)?.filter(|job| job.handoff.target == reader && job.is_waiting());
            capsules.extend(job.map(|job| open(db, job)).transpose()?);
        }
        None => {
            let mut chars = 0;
            inbox::waiting(db, &reader, |job| {
                let capsule = open(db, &job)?;
                chars += capsule.text.chars().count();
                if chars > TURN_CHARS && !capsules.is_empty() {
                    return Ok(ControlFlow::Break(()));
                }
                capsules.push(capsule);
                Ok(ControlFlow::Continue(()))
            })?;
        }
    }
    for capsule in &capsules {
        tx.execute(&capsule.job, Command::Claim(claim.clone()))?;
    }
    Ok(capsules)
}

fn open(db: &Connection, job: &Job) -> sideband_events::Result<Capsule> {
    let title = job.handoff.source_title.map(|title| texts::require(db, title)).transpose()?;
    let source = capsule::shorten(&title.unwrap_or_else(|| job.handoff.source.to_string()), 44);
    let start = capsule::first_line(&capsule::body(db, job)?.unwrap_or_default());
    let summary = capsule::shorten(&format!("From {source}: {start}"), 120);
    Ok(Capsule { job: job.id.clone(), text: capsule::require(db, job)?, summary })
}

/// Asks the Session's log what became of each claimed capsule. Nothing else ever ends a Session's claim.
async fn settle(shared: &Shared, session: &str) -> Result<()> {
    let reader = Address::Session(session.into());
    let claimed = shared.journal.read(move |db| Ok(inbox::claimed(db, &reader)?)).await?;
    let mut by_claim: BTreeMap<String, (Claim, Vec<String>)> = BTreeMap::new();
    for (claim, job) in claimed.into_iter().filter_map(|job| Some((job.claim?, job.id))) {
        by_claim.entry(claim.id.clone()).or_insert((claim, Vec::new())).1.push(job);
    }
    for (Claim { id: claim, turn, position }, jobs) in by_claim.into_values() {
        let sought = Sought::Claimed { claim: claim.clone(), turn, position };
        let traces =
            shared.host()?.trace(TraceQuery { session: session.into(), sought, jobs: jobs.clone() }).await?;
        let record = move |tx: &mut Tx| {
            for (job, trace) in jobs.iter().zip(traces) {
                let command = match trace {
                    Trace::Present => Command::Receive { claim: claim.clone() },
                    Trace::Absent => Command::Release { claim: claim.clone(), unseen: true },
                    Trace::Pending => continue,
                };
                // Another look at the same log may have been quicker.
                tx.attempt(job, command)?.ok();
            }
            Ok(())
        };
        shared.journal.insist(record).await?;
    }
    Ok(())
}

pub(super) fn settle_in_background(shared: Rc<Shared>, session: String) {
    spawn_for(&session.clone(), async move {
        for pause in LOOK_AGAIN_MS {
            match settle(&shared, &session).await {
                Err(Error::Host(_)) => tokio::time::sleep(Duration::from_millis(pause)).await,
                done => return done,
            }
        }
        settle(&shared, &session).await
    });
}

/// Ends the claim of a reader that has no log: received if it says so, else back in the inbox, perhaps seen.
pub(crate) async fn close(shared: &Shared, reader: Address, claim: String, received: bool) -> Result<()> {
    let command =
        if received { Command::Receive { claim } } else { Command::Release { claim, unseen: false } };
    let record = move |tx: &mut Tx| {
        // Jobs under the reader's other claims refuse it.
        inbox::claimed(tx.db()?, &reader)?
            .iter()
            .try_for_each(|job| tx.attempt(&job.id, command.clone()).map(drop))
    };
    shared.journal.insist(record).await
}

/// Makes every capsule in a Session's inbox quiet.
pub(crate) async fn drop_wakes(shared: &Shared, session: String) -> Result<()> {
    let record = move |tx: &mut Tx| {
        let (db, target) = (tx.db()?, Address::Session(session));
        let jobs = [inbox::waking(db, &target)?, inbox::claimed(db, &target)?].concat();
        jobs.iter().try_for_each(|job| tx.attempt(&job.id, Command::DropWake).map(drop))
    };
    shared.journal.insist(record).await
}
