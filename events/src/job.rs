//! A job's state, and how each event changes it.

use std::sync::Arc;

use chrono::serde::ts_milliseconds;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    Address, Claim, Delivery, Exchange, Failure, Handoff, JobEvent, Member, MemberOutcome, Record, Route,
    Summary, Time, Usage,
};

/// The states that users see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS, strum::Display)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "lowercase")]
pub enum State {
    Queued,
    Summarizing,
    Review,
    Delivering,
    Delivered,
    Received,
    Failed,
    Cancelled,
    Dismissed,
}

impl State {
    /// Nothing more happens unless someone asks for a retry.
    pub fn is_finished(self) -> bool {
        matches!(self, Self::Received | Self::Failed | Self::Cancelled | Self::Dismissed)
    }

    /// The job counts against `maxPendingJobs`.
    pub fn is_pending(self) -> bool {
        matches!(self, Self::Queued | Self::Summarizing | Self::Review | Self::Delivering)
    }
}

/// What a job cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Spend {
    pub calls: u32,
    /// Calls that another job, or an earlier run of this one, paid for.
    pub reused: u32,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

/// A job, as its events leave it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub id: String,
    pub first_seq: u64,
    pub last_seq: u64,
    #[serde(with = "ts_milliseconds")]
    pub created_at: Time,
    #[serde(with = "ts_milliseconds")]
    pub updated_at: Time,
    pub handoff: Arc<Handoff>,
    pub state: State,
    pub route: Route,
    /// Only answers recorded after this event may be reused.
    pub fresh_after: u64,
    pub parts: u32,
    pub parts_done: u32,
    pub open_calls: u32,
    pub spend: Spend,
    pub summary: Option<Summary>,
    pub edited: bool,
    /// The capsule has been in the target's inbox.
    pub arrived: bool,
    /// `wakeup` while a turn is owed or was had, `quiet` once the wake is dropped.
    pub delivery: Delivery,
    pub claim: Option<Claim>,
    pub releases: u32,
    /// The capsule once went out to a reader or a member, and no receipt came back.
    pub exposed: bool,
    pub cancel_requested: bool,
    pub members: Vec<Member>,
    /// Why the job failed or, while it is summarizing, why a call is being tried again.
    pub failure: Option<Failure>,
    pub erased: bool,
}

impl Job {
    fn new(record: &Record, handoff: &Handoff) -> Self {
        Self {
            id: record.stream.clone(),
            first_seq: record.seq,
            last_seq: record.seq,
            created_at: record.at,
            updated_at: record.at,
            handoff: Arc::new(handoff.clone()),
            state: State::Queued,
            route: handoff.route.clone(),
            fresh_after: 0,
            parts: 0,
            parts_done: 0,
            open_calls: 0,
            spend: Spend::default(),
            summary: None,
            edited: false,
            arrived: false,
            delivery: handoff.delivery,
            claim: None,
            releases: 0,
            exposed: false,
            cancel_requested: false,
            members: Vec::new(),
            failure: None,
            erased: false,
        }
    }

    pub fn is_for_room(&self) -> bool {
        matches!(self.handoff.target, Address::Room(_))
    }

    /// The capsule is in an inbox, and nobody is taking it.
    pub fn is_waiting(&self) -> bool {
        self.state == State::Delivered && self.claim.is_none() && !self.is_for_room()
    }

    /// The target is owed a turn for this capsule.
    pub fn wants_wake(&self) -> bool {
        self.is_waiting() && self.delivery == Delivery::Wakeup
    }

    /// Someone has the capsule, or may have it.
    pub fn may_be_seen(&self) -> bool {
        self.exposed
            || self
                .members
                .iter()
                .any(|m| !matches!(m.outcome, MemberOutcome::Waiting | MemberOutcome::Refused { .. }))
    }

    fn end_call(&mut self, usage: Usage) {
        self.open_calls = self.open_calls.saturating_sub(1);
        self.spend.input_tokens = self.spend.input_tokens.saturating_add(usage.input_tokens);
        self.spend.output_tokens = self.spend.output_tokens.saturating_add(usage.output_tokens);
    }

    /// A shared call can outlive the job that started it, so only a summarizing job makes progress.
    fn advance(&mut self, exchange: Option<&Exchange>) {
        if self.state == State::Summarizing {
            self.failure = None;
            self.parts_done += u32::from(exchange.is_some_and(|it| it.part));
            self.parts = self.parts.max(self.parts_done);
        }
    }
}

/// The state after `event`, which `record` carries. `None` means that the job was never queued.
pub fn evolve(job: Option<Job>, record: &Record, event: &JobEvent) -> Option<Job> {
    use JobEvent::*;
    let mut job = match (job, event) {
        (None, JobQueued(handoff)) => return Some(Job::new(record, handoff)),
        (job, _) => job?,
    };
    job.last_seq = record.seq;
    job.updated_at = record.at;
    match event {
        JobQueued(_) => {}
        SummaryStarted { parts } => (job.state, job.parts, job.parts_done) = (State::Summarizing, *parts, 0),
        CallStarted { .. } => {
            job.open_calls += 1;
            job.spend.calls += 1;
        }
        CallAnswered { exchange, usage } => {
            job.end_call(*usage);
            job.advance(exchange.as_ref());
        }
        CallFailed { failure, usage, retry_in_ms } => {
            job.end_call(*usage);
            if job.state == State::Summarizing && retry_in_ms.is_some() {
                job.failure = Some(*failure);
            }
        }
        CallReused { exchange } => {
            job.spend.reused += 1;
            job.advance(Some(exchange));
        }
        CallsAbandoned { .. } => job.open_calls = 0,
        SummaryWritten(summary) => {
            job.state = if job.handoff.preview { State::Review } else { State::Delivering };
            (job.summary, job.failure) = (Some(*summary), None);
            (job.parts, job.parts_done) = (summary.parts, summary.parts);
        }
        SummaryEdited { body, redacted } => {
            job.edited = true;
            job.summary =
                job.summary.map(|it| Summary { body: *body, redacted: it.redacted + redacted, ..it });
        }
        JobApproved => job.state = State::Delivering,
        JobDelivered { wake } => {
            (job.state, job.arrived, job.cancel_requested) = (State::Delivered, true, false);
            job.delivery = if *wake { Delivery::Wakeup } else { Delivery::Quiet };
        }
        WakeRequested => (job.delivery, job.releases) = (Delivery::Wakeup, 0),
        WakeDropped => job.delivery = Delivery::Quiet,
        CapsuleClaimed(claim) => job.claim = Some(claim.clone()),
        ClaimReleased { unseen } => {
            job.claim = None;
            job.releases += 1;
            job.exposed |= !unseen;
        }
        JobReceived => (job.state, job.claim, job.cancel_requested) = (State::Received, None, false),
        MembersListed { members } => job.members.clone_from(members),
        MemberChanged { member, outcome } => {
            job.members.iter_mut().filter(|it| it.id == *member).for_each(|it| it.outcome = *outcome);
            job.exposed |= *outcome == MemberOutcome::Unknown;
        }
        CancelRequested => job.cancel_requested = true,
        JobCancelled => (job.state, job.failure, job.cancel_requested) = (State::Cancelled, None, false),
        JobDismissed => job.state = State::Dismissed,
        JobFailed(failure) => {
            (job.state, job.failure, job.cancel_requested) = (State::Failed, Some(*failure), false)
        }
        JobRetried { route, fresh } => {
            if *fresh {
                (job.summary, job.edited, job.fresh_after) = (None, false, record.seq);
            }
            job.state = if job.summary.is_some() { State::Delivering } else { State::Queued };
            (job.route, job.failure) = (route.clone(), None);
            for member in &mut job.members {
                if matches!(member.outcome, MemberOutcome::Refused { .. } | MemberOutcome::Unknown) {
                    member.outcome = MemberOutcome::Waiting;
                }
            }
        }
        TextErased { .. } => job.erased = true,
    }
    Some(job)
}
