//! Folds events into the tables. The live engine and a rebuild run this same code.

use std::collections::{BTreeMap, HashMap};

use sideband_events::{Connection, Error, Event, Job, JobEvent, Record, Result, environment, evolve, log};

use crate::{answers, jobs, runs, setups};

/// Raise this when a table or `Job` changes shape: the next start then rebuilds.
const VERSION: u32 = 4;
const SCHEMA: &str = include_str!("schema.sql");
const VERSION_KEY: &str = "projections";
/// Jobs kept in memory between flushes, so that a job's burst of events costs one read and one write.
const CACHED_JOBS: usize = 1024;
/// The same in a rebuild, where no commit forces a write.
const REPLAYED_JOBS: usize = 8192;

/// A write-back view of the projections. After a rollback, drop it and make a new one.
#[derive(Default)]
pub struct Projector {
    jobs: HashMap<String, Job>,
    /// Those that have changed, by their first event, which is the order of the table.
    dirty: BTreeMap<u64, String>,
}

impl Projector {
    /// The job with every applied event, flushed or not.
    pub fn job(&mut self, db: &Connection, id: &str) -> Result<Option<&Job>> {
        if !self.jobs.contains_key(id) {
            self.jobs.extend(jobs::get(db, id)?.map(|job| (id.into(), job)));
        }
        Ok(self.jobs.get(id))
    }

    pub fn apply(&mut self, db: &Connection, record: &Record) -> Result<()> {
        match &record.event {
            Event::Job(event) => self.apply_to_job(db, record, event),
            Event::Run(event) => runs::apply(db, record, event),
            Event::Setup(event) => setups::apply(db, &record.stream, event),
        }
    }

    fn apply_to_job(&mut self, db: &Connection, record: &Record, event: &JobEvent) -> Result<()> {
        let (id, before) = match self.jobs.remove_entry(&record.stream) {
            Some((id, job)) => (id, Some(job)),
            None if matches!(event, JobEvent::JobQueued(_)) => (record.stream.clone(), None),
            None => (record.stream.clone(), jobs::get(db, &record.stream)?),
        };
        let job = evolve(before, record, event).ok_or_else(|| {
            Error::Damaged(format!("event {} belongs to a job that was never queued", record.seq))
        })?;
        if let JobEvent::CallAnswered { exchange: Some(exchange), .. } = event {
            answers::put(db, record.seq, exchange)?;
        }
        self.dirty.entry(job.first_seq).or_insert_with(|| id.clone());
        self.jobs.insert(id, job);
        Ok(())
    }

    /// Writes what has changed, so that queries see it.
    pub fn flush(&mut self, db: &Connection) -> Result<()> {
        for id in std::mem::take(&mut self.dirty).into_values() {
            jobs::put(db, &self.jobs[&id])?;
        }
        if self.jobs.len() >= CACHED_JOBS {
            self.jobs.clear();
        }
        Ok(())
    }

    /// Applies the next event of a long run, in flat memory.
    pub fn replay(&mut self, db: &Connection, record: &Record) -> Result<()> {
        self.apply(db, record)?;
        if self.jobs.len() >= REPLAYED_JOBS {
            self.flush(db)?;
        }
        Ok(())
    }

    /// Replaces the tables with empty ones.
    pub fn reset(db: &Connection) -> Result<Self> {
        db.execute_batch(SCHEMA)?;
        Ok(Self::default())
    }
}

/// Whether this version of the code made the tables, and all of them are there.
pub fn is_current(db: &Connection) -> Result<bool> {
    for table in SCHEMA.lines().filter_map(|line| line.strip_prefix("CREATE TABLE ")?.split(' ').next()) {
        if !db.table_exists(None, table)? {
            return Ok(false);
        }
    }
    Ok(environment::get(db, VERSION_KEY)? == Some(VERSION))
}

/// Makes the tables anew from the log, inside the caller's transaction.
pub fn rebuild(db: &Connection) -> Result<()> {
    let mut projector = Projector::reset(db)?;
    log::scan_parsed(db, |record| projector.replay(db, record))?;
    projector.flush(db)?;
    environment::set(db, VERSION_KEY, &VERSION)
}
