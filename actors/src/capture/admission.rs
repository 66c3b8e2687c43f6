//! The request that queues an order's jobs: all of them, or none.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use chrono::TimeDelta;
use sideband_events::{Address, Author, Command, Delivery, Handoff, ProjectId, Route, Scope, Time, Waking};
use sideband_projections::{Party, Refusal, jobs};

use super::{
    annex::Annex,
    order::{LeftOut, Queued},
    snapshot::Snapshot,
    targets::Resolved,
};
use crate::{
    directory::clean_title,
    error::{Result, refuse},
    journal::{Request, Tx},
};

/// Two agents that thank each other would otherwise wake each other for ever.
const MODEL_WAKEUPS: usize = 5;
const WAKEUP_WINDOW_MINUTES: usize = 10;

pub(super) struct Admission {
    pub author: Author,
    pub source: Address,
    pub source_title: Option<String>,
    pub source_project: Option<ProjectId>,
    pub scope: Scope,
    pub focus: Option<String>,
    pub delivery: Option<Delivery>,
    pub preview: bool,
    pub route: Route,
    pub route_from_dsh: bool,
    pub captured_at: Time,
    pub boundary: u64,
    /// Secrets taken out of the focus and the title.
    pub redacted: u32,
    pub limits: BTreeMap<String, u64>,
    pub ordered_in: Option<Address>,
    pub folder: Option<PathBuf>,
    /// The same, redacted.
    pub shown_folder: Option<String>,
    pub branch: Option<String>,
    pub originals: bool,
    /// The source has received capsules, and the order does not pass them on.
    pub leaves_out_received: bool,
    pub max_pending: usize,
    /// Never empty.
    pub jobs: Vec<NewJob>,
}

pub(super) struct NewJob {
    pub id: String,
    pub target: Resolved,
    pub snapshot: Arc<Snapshot>,
    pub annex: Arc<Annex>,
}

impl Request for Admission {
    type Answer = Vec<Queued>;

    fn apply(&self, tx: &mut Tx) -> Result<Vec<Queued>> {
        let is_repeat = tx.job(&self.jobs[0].id)?.is_some();
        if !is_repeat {
            self.check_limits(tx)?;
            self.queue(tx)?;
        }
        let queued = |job: &NewJob| Queued {
            id: job.id.clone(),
            source: Party {
                address: self.source.clone(),
                title: self.source_title.as_deref().map(clean_title),
            },
            target: job.target.party.clone(),
            folder: self.folder.clone(),
            left_out: LeftOut { earlier: job.snapshot.has_earlier, received: self.leaves_out_received },
        };
        Ok(self.jobs.iter().map(queued).collect())
    }
}

impl Admission {
    /// These count other jobs, so only the writer can check them without a race.
    fn check_limits(&self, tx: &mut Tx) -> Result<()> {
        if tx.pending_jobs() + self.jobs.len() > self.max_pending {
            return refuse(Refusal::TooManyPending { pending: tx.pending_jobs(), max: self.max_pending });
        }
        if self.author == Author::Model && self.delivery == Some(Delivery::Wakeup) {
            let since = tx.now() - TimeDelta::minutes(WAKEUP_WINDOW_MINUTES as i64);
            for NewJob { target, .. } in &self.jobs {
                if jobs::model_wakeups(tx.db()?, &target.party.address, since)? >= MODEL_WAKEUPS {
                    let (target, count, minutes) =
                        (target.party.clone(), MODEL_WAKEUPS, WAKEUP_WINDOW_MINUTES);
                    return refuse(Refusal::WakeLimit { target, count, minutes });
                }
            }
        }
        Ok(())
    }

    fn queue(&self, tx: &mut Tx) -> Result<()> {
        let mut staged = None;
        for NewJob { id, target, snapshot, annex } in &self.jobs {
            let handle = match staged {
                Some((previous, handle)) if Arc::ptr_eq(previous, snapshot) => handle,
                _ => tx.snapshot(&snapshot.messages)?,
            };
            staged = Some((snapshot, handle));
            let usual = if target.party.address.waking() == Waking::Always {
                Delivery::Wakeup
            } else {
                Delivery::Quiet
            };
            let handoff = Handoff {
                author: self.author,
                source: self.source.clone(),
                source_title: tx.optional_text(self.source_title.as_deref())?,
                source_project: self.source_project.clone(),
                target: target.party.address.clone(),
                target_title: tx.optional_text(target.party.title.as_deref())?,
                target_project: target.project.clone(),
                creates_target: target.is_new,
                target_limit: target.limit,
                scope: self.scope,
                focus: tx.optional_text(self.focus.as_deref())?,
                delivery: self.delivery.unwrap_or(usual),
                preview: self.preview,
                route: self.route.clone(),
                route_from_dsh: self.route_from_dsh,
                captured_at: self.captured_at,
                boundary: self.boundary,
                snapshot: handle,
                coverage: snapshot.coverage.clone(),
                redacted: self.redacted + snapshot.redacted + annex.redacted,
                limits: self.limits.clone(),
                ordered_in: self.ordered_in.clone(),
                folder: tx.optional_text(self.shown_folder.as_deref())?,
                branch: tx.optional_text(self.branch.as_deref())?,
                originals: self.originals,
                annex: tx.optional_text(Some(&*annex.text).filter(|text| !text.is_empty()))?,
                carried: annex.carried.clone(),
            };
            tx.execute(id, Command::Queue(Box::new(handoff)))?;
        }
        Ok(())
    }
}
