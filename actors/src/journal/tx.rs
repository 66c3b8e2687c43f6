//! A commit in the making: decide, append and project, in one transaction.

use std::collections::BTreeMap;

use sideband_events::{
    Address, Command, Connection, Delivery, Event, Job, Refusal, State, TextRef, Time, decide,
    log::{self, Head},
    snapshot::{self, Message},
    texts::Staging,
};
use sideband_projections::{Projector, inbox, jobs};

use super::{Changes, InboxChange};
use crate::{Error, Result};

/// What the writer keeps in memory between commits.
pub(super) struct Books {
    head: Head,
    projector: Projector,
    pending: usize,
}

impl Books {
    pub fn read(db: &Connection) -> Result<Self> {
        Ok(Self { head: log::head(db)?, projector: Projector::default(), pending: jobs::pending(db)? })
    }
}

pub(crate) struct Tx<'a> {
    db: &'a Connection,
    books: Books,
    now: Time,
    staging: Staging,
    entered: Vec<Job>,
    /// Sessions whose inbox changed, and whether a wake took part.
    inboxes: BTreeMap<String, bool>,
}

impl<'a> Tx<'a> {
    pub(super) fn new(db: &'a Connection, books: Books, now: Time) -> Self {
        Self { db, books, now, staging: Staging::default(), entered: Vec::new(), inboxes: BTreeMap::new() }
    }

    pub fn now(&self) -> Time {
        self.now
    }

    /// The number of the newest event.
    pub fn head(&self) -> u64 {
        self.books.head.seq
    }

    /// Jobs that count against `maxPendingJobs`.
    pub fn pending(&self) -> usize {
        self.books.pending
    }

    /// The database, with the projections brought up to the newest event.
    pub fn db(&mut self) -> Result<&'a Connection> {
        self.books.projector.flush(self.db)?;
        Ok(self.db)
    }

    pub fn job(&mut self, id: &str) -> Result<Option<&Job>> {
        Ok(self.books.projector.job(self.db, id)?)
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
        let record = log::append(self.db, &mut self.books.head, self.now, stream, event)?;
        tracing::debug!(id = stream, seq = record.seq, "{}", record.event.name());
        Ok(self.books.projector.apply(self.db, &record)?)
    }

    /// Decides `command` and records its events. A refusal is the inner error, and records nothing.
    pub fn attempt(&mut self, id: &str, command: Command) -> Result<Result<&Job, Refusal>> {
        let before = self.books.projector.job(self.db, id)?;
        let was = before.map(|job| (job.state, job.delivery));
        let events = match decide(before, command) {
            Ok(events) => events,
            Err(refusal) => return Ok(Err(refusal)),
        };
        for event in events {
            self.append(id, Event::Job(event))?;
        }
        let Some(job) = self.books.projector.job(self.db, id)? else { return Ok(Err(Refusal::Unknown)) };
        let old_state = was.map(|(state, _)| state);
        if old_state != Some(job.state) {
            self.books.pending += usize::from(job.state.is_pending());
            self.books.pending -= usize::from(old_state.is_some_and(State::is_pending));
            if matches!(job.state, State::Queued | State::Delivering) {
                self.entered.push(job.clone());
            }
        }
        if let Address::Session(session) = &job.handoff.target
            && (job.state == State::Delivered || old_state == Some(State::Delivered))
        {
            let wakes = job.delivery == Delivery::Wakeup || was == Some((State::Delivered, Delivery::Wakeup));
            *self.inboxes.entry(session.clone()).or_default() |= wakes;
        }
        Ok(Ok(job))
    }

    /// [`Self::attempt`], with a refusal as the error.
    pub fn execute(&mut self, id: &str, command: Command) -> Result<&Job> {
        self.attempt(id, command)?.map_err(|refusal| Error::Refused(format!("{id}: {refusal}")))
    }

    pub(super) fn finish(mut self) -> Result<(Books, Changes)> {
        let db = self.db()?;
        let inboxes = self.inboxes.into_iter().map(|(session, concerns_wake)| {
            let flags = inbox::flags(db, &Address::Session(session.clone()))?;
            Ok(InboxChange { session, flags, concerns_wake })
        });
        Ok((self.books, Changes { entered: self.entered, inboxes: inboxes.collect::<Result<_>>()? }))
    }
}
