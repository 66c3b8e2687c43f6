//! What has changed for one Session since a place in the log.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use serde::{Deserialize, Serialize};
use sideband_events::{Address, Connection, Result, log};
use sideband_projections::{Participant, Viewer, inbox, jobs};
use ts_rs::TS;

use super::view::JobView;

#[derive(Serialize, Deserialize, TS)]
pub struct FeedUpdate {
    /// A place in the log, so it holds across a restart of the engine.
    pub cursor: u64,
    /// `jobs` replaces all that the page had.
    pub whole: bool,
    pub jobs: Vec<JobView>,
    /// Capsules that their senders took back.
    pub gone: Vec<String>,
}

/// One wait. Its probe runs after every commit, so it looks at each event only once, and
/// parses nothing that belongs to another Session.
#[derive(Clone)]
pub(super) struct Feed {
    participant: Participant,
    /// The last event that the page knows of or that does not concern it. Past the log's end, it knows nothing.
    checked: Arc<AtomicU64>,
    limit: usize,
}

impl Feed {
    pub fn new(participant: Participant, after: Option<u64>, limit: usize) -> Self {
        Self { participant, checked: Arc::new(AtomicU64::new(after.unwrap_or(u64::MAX))), limit }
    }

    pub fn probe(&self, db: &Connection) -> Result<Option<FeedUpdate>> {
        let cursor = log::head(db)?.seq;
        let after = self.checked.swap(cursor, Relaxed);
        let viewer = Viewer::Participant(self.participant.clone());
        let mut update = FeedUpdate { cursor, whole: after > cursor, jobs: Vec::new(), gone: Vec::new() };
        if update.whole {
            update.jobs = self.everything(db, &viewer)?;
            return Ok(Some(update));
        }
        // CROSS JOIN fixes the order: the new events first, then one index step for each.
        let mut changed = db.prepare_cached(
            "SELECT DISTINCT id FROM events CROSS JOIN jobs ON id = stream WHERE seq > ?1 AND ?2 IN (+source, +target)",
        )?;
        for id in changed
            .query_map((after, self.participant.conversation.as_ref().map(Address::to_string)), |row| {
                row.get::<_, String>(0)
            })?
        {
            match jobs::get(db, &id?)? {
                Some(job) if viewer.sees(&job) => update.jobs.push(JobView::of(db, &viewer, &job)?),
                Some(job) if job.arrived => update.gone.push(job.id),
                _ => {}
            }
        }
        Ok((!update.jobs.is_empty() || !update.gone.is_empty()).then_some(update))
    }

    /// The newest jobs, and the front of the inbox however old it is.
    fn everything(&self, db: &Connection, viewer: &Viewer) -> Result<Vec<JobView>> {
        let mut found = inbox::oldest(db, &self.participant, self.limit)?;
        found.extend(jobs::newest(db, viewer, self.limit, |_| true)?);
        found.sort_by_key(|job| job.first_seq);
        found.dedup_by_key(|job| job.first_seq);
        found.iter().map(|job| JobView::of(db, viewer, job)).collect()
    }
}
