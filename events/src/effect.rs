//! What a job needs next. Commits, start-up, an attaching host and a waiting command all ask [`next`].

use crate::{
    address::HostKind,
    event::Proof,
    handoff::Route,
    job::{Handover, Job, State},
};

/// Work outside the log. Each can be begun again at any time, since it first looks at where the job stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Summarize,
    /// Make sure that the target is there, and put the capsule in its inbox.
    Deliver,
    /// Send to each member of the Room, and look for the capsule in their logs.
    ServeRoom,
    /// Have the target start a turn.
    Wake,
    /// Look for the claimed capsule in its reader's record.
    CheckRecord,
    /// Wait for the word of a reader that keeps no record.
    AwaitWord,
}

/// `None` if the job is finished, or waits for a person or for its target's next turn.
pub fn next(job: &Job) -> Option<Effect> {
    match (job.state, &job.handover) {
        (State::Queued | State::Summarizing, _) => Some(Effect::Summarize),
        (State::Delivering | State::Delivered, Handover::Room { .. }) => Some(Effect::ServeRoom),
        (State::Delivering, Handover::Inbox { .. }) => Some(Effect::Deliver),
        (State::Delivered, Handover::Inbox { claim: Some(claim), .. }) => Some(match claim.proof {
            Proof::Record { .. } => Effect::CheckRecord,
            Proof::Word => Effect::AwaitWord,
        }),
        (State::Delivered, _) if job.is_owed_a_wake() => Some(Effect::Wake),
        (State::Review | State::Delivered, _) => None,
        (State::Received | State::Failed | State::Cancelled | State::Dismissed, _) => None,
    }
}

/// The host that must be attached before the job's next effect can begin.
pub fn needed_host(job: &Job) -> Option<HostKind> {
    match next(job)? {
        Effect::Summarize => match job.route {
            Route::Host { .. } => Some(HostKind::Dsh),
            Route::Endpoint { .. } if job.handoff.route_from_dsh && job.route == job.handoff.route => {
                Some(HostKind::Dsh)
            }
            _ => None,
        },
        Effect::Deliver | Effect::ServeRoom | Effect::Wake => job.handoff.target.host(),
        Effect::CheckRecord => job.reader().host(),
        Effect::AwaitWord => None,
    }
}
