//! Every legal transition of a job, in one match.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    address::{Address, Waking},
    event::{Claim, Exchange, Failure, Fault, JobEvent, Member, MemberOutcome, Seal, Summary, Usage},
    handoff::{Author, Delivery, Handoff, Route},
    job::{Handover, Job, State},
    texts::{IdRanges, TextRef},
};

/// Turns that may take a capsule and drop it before Sideband stops waking the target for it.
const MAX_WAKES: u32 = 5;
/// Engines in a row that may die on one summary before the job is taken for the cause.
const MAX_RESUMES: u32 = 5;

/// What someone wants to happen to a job.
#[derive(Clone, Debug)]
pub enum Command {
    Queue(Box<Handoff>),
    StartSummary {
        parts: u32,
    },
    ResumeSummary,
    StartCall {
        attempt: u32,
    },
    AnswerCall {
        exchange: Option<Exchange>,
        usage: Usage,
    },
    FailCall {
        failure: Failure,
        usage: Usage,
        retry_in_ms: Option<u64>,
    },
    ReuseCall(Exchange),
    WriteSummary(Summary),
    FailSummary(Failure),
    Edit {
        body: TextRef,
        redacted: u32,
        keeps_originals: bool,
    },
    Approve,
    Seal(Seal),
    Deliver {
        wake: bool,
    },
    FailDelivery(Failure),
    Wake,
    DropWake,
    SendWake,
    Claim(Claim),
    Release {
        claim: String,
        unseen: bool,
    },
    Receive {
        claim: String,
    },
    /// A capsule that nobody has claimed is already in its target's record, as after a restored backup.
    Find,
    /// A received capsule is no longer in its conversation.
    Rewind,
    NoteUnreadable(TextRef),
    Recall {
        author: Author,
        reader: Option<Address>,
        messages: Vec<usize>,
    },
    ListMembers(Vec<Member>),
    ChangeMember {
        member: String,
        outcome: MemberOutcome,
    },
    /// Draws the conclusion from the members' outcomes.
    ConcludeRoom,
    Cancel,
    Dismiss,
    Retry(Route),
    Erase(IdRanges),
}

/// Why a command changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Conflict {
    /// There is no such job.
    Unknown,
    State(State),
    /// Its target is taking it in.
    Claimed,
    Erased,
}

/// The events that `command` causes, or why it is refused.
pub fn decide(job: Option<&Job>, command: Command) -> Result<Vec<JobEvent>, Conflict> {
    use {Command as C, JobEvent::*, State::*};
    let Some(job) = job else {
        let C::Queue(handoff) = command else { return Err(Conflict::Unknown) };
        return Ok(vec![JobQueued(handoff)]);
    };
    let holds = |claim: &str| job.claim().is_some_and(|held| held.id == claim);
    let can_wake = job.handoff.target.waking() == Waking::OnRequest;
    let any_member = |outcome| job.members().iter().any(|member| member.outcome == outcome);
    let sending = any_member(MemberOutcome::Sending);
    let to_serve = !job.cancel_requested && any_member(MemberOutcome::Waiting);

    Ok(match (job.state, command) {
        (Queued | Summarizing, C::StartSummary { parts }) => match job.open_calls {
            0 => vec![SummaryStarted { parts }],
            calls => vec![CallsAbandoned { calls }, SummaryStarted { parts }],
        },
        (Queued | Summarizing, C::ResumeSummary) if job.resumes >= MAX_RESUMES => {
            vec![JobFailed(Failure { fault: Fault::Internal, detail: None })]
        }
        (Queued | Summarizing, C::ResumeSummary) => vec![SummaryResumed],
        // A call that other jobs share goes on after the job that started it has ended.
        (_, C::StartCall { attempt }) => vec![CallStarted { attempt }],
        (_, C::AnswerCall { exchange, usage }) => vec![CallAnswered { exchange, usage }],
        (_, C::FailCall { failure, usage, retry_in_ms }) => vec![CallFailed { failure, usage, retry_in_ms }],
        (Summarizing, C::ReuseCall(exchange)) => vec![CallReused { exchange }],
        (Summarizing, C::WriteSummary(summary)) => vec![SummaryWritten(summary)],
        (Queued | Summarizing, C::FailSummary(failure)) => vec![JobFailed(failure)],

        (Review, C::Edit { body, redacted, keeps_originals }) => {
            vec![SummaryEdited { body, redacted, keeps_originals }]
        }
        (Review, C::Approve) => vec![JobApproved],
        (Review, C::Retry(route)) => vec![JobRetried { route, fresh: true }],

        (_, C::Seal(seal)) if job.seal.is_none() && !job.erased => vec![CapsuleSealed(seal)],
        (Delivering, C::Deliver { wake }) if !job.is_for_room() => {
            vec![JobDelivered { wake: wake && can_wake }]
        }
        (Queued | Summarizing | Delivering, C::FailDelivery(failure)) if !sending => vec![JobFailed(failure)],
        (Delivered, C::FailDelivery(failure)) if job.is_waiting() => vec![JobFailed(failure)],
        (Delivered, C::Wake) if job.is_waiting() && can_wake => vec![WakeRequested],
        (Delivered, C::DropWake) if job.delivery == Delivery::Wakeup && can_wake => vec![WakeDropped],
        (Delivered, C::SendWake) if job.is_waiting() && job.is_owed_a_wake() => vec![WakeSent],
        (Delivered, C::Claim(claim)) if job.is_waiting() => vec![CapsuleClaimed(claim)],
        (Delivered, C::Receive { claim }) if holds(&claim) => vec![JobReceived],
        (Delivered, C::Find) if job.is_waiting() => vec![JobReceived],
        (Received, C::Rewind) if !job.erased && !job.is_for_room() => vec![CapsuleRewound],
        (Delivered, C::NoteUnreadable(detail)) if job.unreadable.is_none() => {
            vec![RecordUnreadable { detail }]
        }
        (Delivered, C::Release { claim, unseen }) if holds(&claim) => {
            let mut events = vec![ClaimReleased { unseen }];
            let was_last_try =
                matches!(job.handover, Handover::Inbox { releases, .. } if releases + 1 >= MAX_WAKES);
            if job.cancel_requested {
                events.push(stop(job.exposed || !unseen));
            } else if job.delivery == Delivery::Wakeup && was_last_try {
                events.push(WakeDropped);
            }
            events
        }
        (Delivered, C::Dismiss) if job.is_waiting() => vec![JobDismissed],
        (Received, C::Recall { .. }) if job.erased => return Err(Conflict::Erased),
        (Received, C::Recall { author, reader, messages }) if job.originals => {
            vec![OriginalsRecalled { author, reader, messages }]
        }

        (Delivering, C::ListMembers(members)) if job.is_for_room() && !sending && !job.cancel_requested => {
            vec![MembersListed { members }]
        }
        (Delivering, C::ChangeMember { member, outcome: MemberOutcome::Sending })
            if !job.cancel_requested && outcome_of(job, &member) == Some(MemberOutcome::Waiting) =>
        {
            vec![MemberChanged { member, outcome: MemberOutcome::Sending }]
        }
        (Delivering | Delivered | Failed, C::ChangeMember { member, outcome })
            if !job.erased && follows(outcome_of(job, &member), outcome) =>
        {
            vec![MemberChanged { member, outcome }]
        }
        // A retry can overtake the conclusion of an earlier look, and its members have yet to be served.
        (Delivering | Delivered, C::ConcludeRoom) if !job.members().is_empty() && !sending && !to_serve => {
            conclude(job)
        }

        // No outcome will come from a record that cannot be read, and the job must be able to end.
        (Delivered, C::Cancel) if job.unreadable.is_some() => vec![stop(true)],
        // While a reader or a Room has the capsule in hand, only the outcome can decide the cancel.
        (Delivering | Delivered, C::Cancel) if job.claim().is_some() || sending => {
            if job.cancel_requested {
                Vec::new()
            } else {
                vec![CancelRequested]
            }
        }
        (Delivering | Delivered, C::Cancel) if job.is_for_room() && all_sent(job) => {
            return Err(Conflict::State(Delivered));
        }
        (Queued | Summarizing | Review | Delivering | Delivered, C::Cancel) => vec![stop(job.may_be_seen())],

        (Failed, C::Retry(_)) if job.erased => return Err(Conflict::Erased),
        (Failed, C::Retry(route)) => {
            // A summary that stands keeps the name of what wrote it.
            vec![JobRetried {
                route: if job.summary.is_some() { job.route.clone() } else { route },
                fresh: false,
            }]
        }
        (_, C::Erase(_)) if job.erased => return Err(Conflict::Erased),
        (state, C::Erase(texts)) if state.is_finished() => vec![TextErased { texts }],

        _ if job.claim().is_some() => return Err(Conflict::Claimed),
        (state, _) => return Err(Conflict::State(state)),
    })
}

/// `cancelled` promises that nobody saw the capsule. Where that cannot be said, the job fails instead.
fn stop(may_be_seen: bool) -> JobEvent {
    if may_be_seen {
        JobEvent::JobFailed(Failure { fault: Fault::Stopped, detail: None })
    } else {
        JobEvent::JobCancelled
    }
}

fn outcome_of(job: &Job, member: &str) -> Option<MemberOutcome> {
    job.members().iter().find(|other| other.id == member).map(|found| found.outcome)
}

fn follows(before: Option<MemberOutcome>, after: MemberOutcome) -> bool {
    use MemberOutcome::*;
    matches!(
        (before, after),
        (Some(Sending), Sent | Received | Refused { .. } | Unknown) | (Some(Sent), Received | Unknown)
    )
}

fn all_sent(job: &Job) -> bool {
    !job.members().is_empty()
        && job
            .members()
            .iter()
            .all(|member| matches!(member.outcome, MemberOutcome::Sent | MemberOutcome::Received))
}

fn conclude(job: &Job) -> Vec<JobEvent> {
    if !all_sent(job) {
        let failed = JobEvent::JobFailed(Failure { fault: Fault::Members, detail: None });
        return vec![if job.cancel_requested { stop(job.may_be_seen()) } else { failed }];
    }
    let delivered = (job.state == State::Delivering).then_some(JobEvent::JobDelivered { wake: true });
    let received = job.members().iter().all(|member| member.outcome == MemberOutcome::Received);
    delivered.into_iter().chain(received.then_some(JobEvent::JobReceived)).collect()
}
