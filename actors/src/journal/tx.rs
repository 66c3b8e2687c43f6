//! A commit in the making: decide, append and project, in one transaction.

use std::collections::BTreeMap;

use sideband_events::{
    Address, Command, Conflict, Connection, Effect, Event, Job, Run, RunCommand, RunConflict, State, TextRef,
    Time, decide,
    log::{self, Head},
    next,
    snapshot::{self, Message},
    texts::Staging,
};
use sideband_projections::{Projector, Refusal, capsule, inbox, jobs, runs};

use super::changes::{Committed, InboxChange};
use crate::error::Result;

/// Something to record.
pub(crate) trait Request: Send + Sync + 'static {
    type Answer: Send + 'static;

    /// A refusal undoes nothing that came before it, so refuse first. After a failed commit it may run again.
    fn apply(&self, tx: &mut Tx) -> Result<Self::Answer>;
}

/// What the writer keeps in memory between commits.
pub(super) struct Cache {
    head: Head,
    projector: Projector,
    pending_jobs: usize,
}

impl Cache {
    pub fn read(db: &Connection) -> Result<Self> {
        Ok(Self { head: log::head(db)?, projector: Projector::default(), pending_jobs: jobs::pending(db)? })
    }
}

pub(crate) struct Tx<'a> {
    db: &'a Connection,
    cache: Cache,
    now: Time,
    staging: Staging,
    changed_jobs: Vec<Job>,
    /// The conversations whose inbox changed, and whether a wake took part.
    changed_inboxes: BTreeMap<Address, bool>,
}

impl<'a> Tx<'a> {
    pub(super) fn new(db: &'a Connection, cache: Cache, now: Time) -> Self {
        let (staging, changed_jobs, changed_inboxes) = Default::default();
        Self { db, cache, now, staging, changed_jobs, changed_inboxes }
    }

    pub fn now(&self) -> Time {
        self.now
    }

    /// The number of the newest event.
    pub fn head(&self) -> u64 {
        self.cache.head.seq
    }

    /// Jobs that count against `maxPendingJobs`.
    pub fn pending_jobs(&self) -> usize {
        self.cache.pending_jobs
    }

    /// The database, with the projections brought up to the newest event.
    pub fn db(&mut self) -> Result<&'a Connection> {
        self.cache.projector.flush(self.db)?;
        Ok(self.db)
    }

    pub fn job(&mut self, id: &str) -> Result<Option<&Job>> {
        Ok(self.cache.projector.job(self.db, id)?)
    }

    /// The handle for `text`, which is stored with the next event, and not at all if none follows.
    pub fn text(&mut self, text: &str) -> Result<TextRef> {
        Ok(self.staging.add(self.db, text)?)
    }

    pub fn optional_text(&mut self, text: Option<&str>) -> Result<Option<TextRef>> {
        text.map(|text| self.text(text)).transpose()
    }

    /// [`Self::text`] for a whole snapshot.
    pub fn snapshot(&mut self, messages: &[Message]) -> Result<TextRef> {
        Ok(snapshot::stage(self.db, &mut self.staging, messages)?)
    }

    pub(super) fn drop_staged_texts(&mut self) {
        self.staging = Staging::default();
    }

    pub fn append(&mut self, stream: &str, event: Event) -> Result<()> {
        std::mem::take(&mut self.staging).store(self.db)?;
        let record = log::append(self.db, &mut self.cache.head, self.now, stream, event)?;
        tracing::debug!(id = stream, seq = record.seq, "{}", record.event.name());
        Ok(self.cache.projector.apply(self.db, &record)?)
    }

    /// Decides `command` and records its events. A conflict is the inner error, and records nothing.
    pub fn attempt(&mut self, id: &str, command: Command) -> Result<Result<&Job, Conflict>> {
        let before = self.job(id)?.map(|job| (job.state, next(job)));
        if let Err(conflict) = self.record(id, command)? {
            return Ok(Err(conflict));
        }
        self.seal_if_due(id)?;

        let Some(job) = self.cache.projector.job(self.db, id)? else { return Ok(Err(Conflict::Unknown)) };
        let (old_state, old_effect) = (before.map(|(state, _)| state), before.and_then(|(_, effect)| effect));
        self.cache.pending_jobs += usize::from(job.state.is_pending());
        self.cache.pending_jobs -= usize::from(old_state.is_some_and(State::is_pending));
        if next(job) != old_effect {
            self.changed_jobs.push(job.clone());
        }
        let touches_inbox = job.state == State::Delivered || old_state == Some(State::Delivered);
        if touches_inbox && job.handoff.target.conversation().is_some() {
            let concerns_wake = [next(job), old_effect].contains(&Some(Effect::Wake));
            *self.changed_inboxes.entry(job.handoff.target.clone()).or_default() |= concerns_wake;
        }
        Ok(Ok(job))
    }

    /// [`Self::attempt`], where a conflict ends the request.
    pub fn execute(&mut self, id: &str, command: Command) -> Result<&Job> {
        self.attempt(id, command)?.map_err(|conflict| Refusal::JobMovedOn { job: id.into(), conflict }.into())
    }

    /// [`Self::attempt`], where a conflict only means that someone else was quicker.
    pub fn offer(&mut self, id: &str, command: Command) -> Result<()> {
        self.attempt(id, command).map(|_| ())
    }

    /// [`Self::attempt`] for a run.
    pub fn attempt_run(&mut self, id: &str, command: RunCommand) -> Result<Result<(), RunConflict>> {
        match Run::decide(runs::get(self.db, id)?.as_ref(), command) {
            Ok(events) => events.into_iter().try_for_each(|event| self.append(id, Event::Run(event))).map(Ok),
            Err(conflict) => {
                self.drop_staged_texts();
                Ok(Err(conflict))
            }
        }
    }

    fn record(&mut self, id: &str, command: Command) -> Result<Result<(), Conflict>> {
        match decide(self.job(id)?, command) {
            Ok(events) => events.into_iter().try_for_each(|event| self.append(id, Event::Job(event))).map(Ok),
            Err(conflict) => {
                // The next event would otherwise store texts that nothing refers to, and `forget` cannot reach.
                self.drop_staged_texts();
                Ok(Err(conflict))
            }
        }
    }

    /// A job is sealed in the commit that begins its delivery, so nothing unsealed is ever delivered.
    fn seal_if_due(&mut self, id: &str) -> Result<()> {
        let job = self.cache.projector.job(self.db, id)?;
        let Some(job) = job.filter(|job| job.state == State::Delivering && job.seal.is_none()) else {
            return Ok(());
        };
        let Some(seal) = capsule::seal(self.db, &mut self.staging, job)? else { return Ok(()) };
        self.record(id, Command::Seal(seal)).map(|_| ())
    }

    pub(super) fn finish(mut self) -> Result<(Cache, Committed)> {
        let db = self.db()?;
        let mut inboxes = Vec::new();
        for (conversation, concerns_wake) in self.changed_inboxes {
            inboxes.push(InboxChange {
                flags: inbox::flags(db, &conversation)?,
                conversation,
                concerns_wake,
            });
        }
        Ok((self.cache, Committed { jobs: self.changed_jobs, inboxes }))
    }
}
