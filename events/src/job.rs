//! A job's state, and how each event changes it.

use std::sync::Arc;

use chrono::serde::ts_milliseconds;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    address::Address,
    event::{Claim, Exchange, Failure, JobEvent, Member, MemberOutcome, Proof, Seal, Summary, Usage},
    handoff::{Delivery, Handoff, Route},
    record::Record,
    texts::TextRef,
    time::Time,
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

/// How a capsule gets to its target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Handover {
    /// It waits in an inbox until a reader claims it. `releases` counts the claims that came to nothing.
    Inbox { claim: Option<Claim>, releases: u32 },
    /// It is sent to each member in turn.
    Room { members: Vec<Member> },
}

/// A job, as its events leave it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub id: String,
    /// The store's format when the job was queued.
    pub format: u32,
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
    /// Engines in a row that took up the summary, and got no answer recorded.
    pub resumes: u32,
    pub spend: Spend,
    pub summary: Option<Summary>,
    pub edited: bool,
    /// The receiver may search the snapshot.
    pub originals: bool,
    pub seal: Option<Seal>,
    /// The capsule has been in the target's inbox.
    pub arrived: bool,
    /// `wakeup` while a turn is owed or was had, `quiet` once the wake is dropped.
    pub delivery: Delivery,
    /// Its one wake has been spent.
    pub woken: bool,
    pub handover: Handover,
    /// The conversation that has taken the capsule out of a shared inbox, or that was started for it.
    pub taken_by: Option<Address>,
    /// Why the target's record could not be understood at the last look.
    pub unreadable: Option<TextRef>,
    /// The capsule once went out to a reader or a member, and no receipt came back.
    pub exposed: bool,
    pub cancel_requested: bool,
    /// Why the job failed or, while it is summarizing, why a call is being tried again.
    pub failure: Option<Failure>,
    pub erased: bool,
}

impl Job {
    fn new(record: &Record, handoff: &Handoff) -> Self {
        Self {
            id: record.stream.clone(),
            format: record.v,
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
            resumes: 0,
            spend: Spend::default(),
            summary: None,
            edited: false,
            originals: handoff.originals,
            seal: None,
            arrived: false,
            delivery: handoff.delivery,
            woken: false,
            handover: match handoff.target {
                Address::Room(_) => Handover::Room { members: Vec::new() },
                _ => Handover::Inbox { claim: None, releases: 0 },
            },
            taken_by: None,
            unreadable: None,
            exposed: false,
            cancel_requested: false,
            failure: None,
            erased: false,
        }
    }

    pub fn is_for_room(&self) -> bool {
        matches!(self.handover, Handover::Room { .. })
    }

    pub fn claim(&self) -> Option<&Claim> {
        match &self.handover {
            Handover::Inbox { claim, .. } => claim.as_ref(),
            Handover::Room { .. } => None,
        }
    }

    pub fn members(&self) -> &[Member] {
        match &self.handover {
            Handover::Inbox { .. } => &[],
            Handover::Room { members } => members,
        }
    }

    /// The conversation that has claimed the capsule out of a shared inbox, else the target.
    pub fn reader(&self) -> &Address {
        match self.claim() {
            Some(Claim { proof: Proof::Record { conversation: Some(conversation), .. }, .. }) => conversation,
            _ => self.addressee(),
        }
    }

    /// Whose inbox the capsule goes to. A fresh conversation has an address only from its first claim on.
    pub fn addressee(&self) -> &Address {
        match (&self.handoff.target, &self.taken_by) {
            (Address::Fresh(_), Some(conversation)) => conversation,
            (target, _) => target,
        }
    }

    /// Who has a received capsule.
    pub fn receiver(&self) -> &Address {
        self.taken_by.as_ref().unwrap_or(&self.handoff.target)
    }

    /// The capsule is in an inbox, and nobody is taking it.
    pub fn is_waiting(&self) -> bool {
        self.state == State::Delivered && matches!(self.handover, Handover::Inbox { claim: None, .. })
    }

    pub fn is_owed_a_wake(&self) -> bool {
        self.delivery == Delivery::Wakeup && !self.woken
    }

    /// Someone has the capsule, or may have it.
    pub fn may_be_seen(&self) -> bool {
        let went_out = |member: &Member| {
            !matches!(member.outcome, MemberOutcome::Waiting | MemberOutcome::Refused { .. })
        };
        self.exposed || self.unreadable.is_some() || self.members().iter().any(went_out)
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
            self.parts_done += u32::from(exchange.is_some_and(|exchange| exchange.part));
            self.parts = self.parts.max(self.parts_done);
        }
    }
}

impl Handover {
    fn evolve(&mut self, event: &JobEvent) {
        use JobEvent::*;
        match (self, event) {
            (Self::Inbox { claim, .. }, CapsuleClaimed(new)) => *claim = Some(new.clone()),
            (Self::Inbox { claim, releases }, ClaimReleased { .. }) => {
                *claim = None;
                *releases += 1;
            }
            (Self::Inbox { claim, .. }, JobReceived | JobFailed(_)) => *claim = None,
            (Self::Inbox { releases, .. }, WakeRequested) => *releases = 0,
            (Self::Room { members }, MembersListed { members: listed }) => members.clone_from(listed),
            (Self::Room { members }, MemberChanged { member: id, outcome }) => {
                if let Some(member) = members.iter_mut().find(|member| member.id == *id) {
                    member.outcome = *outcome;
                }
            }
            (Self::Room { members }, JobRetried { .. }) => {
                for member in members {
                    if matches!(member.outcome, MemberOutcome::Refused { .. } | MemberOutcome::Unknown) {
                        member.outcome = MemberOutcome::Waiting;
                    }
                }
            }
            _ => {}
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
    // Both happen to jobs that ended long ago, the first in a migration, and are no news about them.
    if !matches!(event, CapsuleSealed(_) | OriginalsRecalled { .. }) {
        job.updated_at = record.at;
    }
    // A claim that is given up has no outcome, and the next reader's record says nothing of this one's.
    job.exposed |= matches!(event, JobFailed(_)) && job.claim().is_some();
    job.handover.evolve(event);
    match event {
        JobQueued(_) | MembersListed { .. } | OriginalsRecalled { .. } => {}
        SummaryStarted { parts } => (job.state, job.parts, job.parts_done) = (State::Summarizing, *parts, 0),
        SummaryResumed => job.resumes += 1,
        CallStarted { .. } => {
            job.open_calls += 1;
            job.spend.calls += 1;
        }
        CallAnswered { exchange, usage } => {
            job.end_call(*usage);
            job.advance(exchange.as_ref());
            job.resumes = 0;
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
        SummaryEdited { body, redacted, keeps_originals } => {
            job.originals = job.handoff.originals && *keeps_originals;
            (job.edited, job.seal) = (true, None);
            if let Some(summary) = &mut job.summary {
                summary.body = *body;
                summary.redacted += redacted;
            }
        }
        JobApproved => job.state = State::Delivering,
        CapsuleSealed(seal) => job.seal = Some(*seal),
        JobDelivered { wake } => {
            (job.state, job.arrived, job.cancel_requested) = (State::Delivered, true, false);
            job.delivery = if *wake { Delivery::Wakeup } else { Delivery::Quiet };
            job.woken = false;
        }
        WakeRequested => (job.delivery, job.woken) = (Delivery::Wakeup, false),
        WakeSent => job.woken = true,
        CapsuleRewound => (job.state, job.delivery, job.exposed) = (State::Delivered, Delivery::Quiet, true),
        WakeDropped => job.delivery = Delivery::Quiet,
        CapsuleClaimed(claim) => {
            job.unreadable = None;
            job.taken_by = match &claim.proof {
                Proof::Record { conversation, .. } => conversation.clone(),
                Proof::Word => None,
            };
        }
        ClaimReleased { unseen } => {
            job.exposed |= !unseen;
            job.unreadable = None;
        }
        RecordUnreadable { detail } => job.unreadable = Some(*detail),
        JobReceived => (job.state, job.unreadable, job.cancel_requested) = (State::Received, None, false),
        MemberChanged { outcome, .. } => job.exposed |= *outcome == MemberOutcome::Unknown,
        CancelRequested => job.cancel_requested = true,
        JobCancelled => (job.state, job.failure, job.cancel_requested) = (State::Cancelled, None, false),
        JobDismissed => job.state = State::Dismissed,
        JobFailed(failure) => {
            (job.state, job.failure, job.cancel_requested) = (State::Failed, Some(*failure), false)
        }
        JobRetried { route, fresh } => {
            if *fresh {
                (job.summary, job.seal, job.edited, job.fresh_after) = (None, None, false, record.seq);
                job.originals = job.handoff.originals;
            }
            job.state = if job.summary.is_some() { State::Delivering } else { State::Queued };
            (job.route, job.failure, job.resumes) = (route.clone(), None, 0);
        }
        TextErased { .. } => job.erased = true,
    }
    Some(job)
}
