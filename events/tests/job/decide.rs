//! The races that the state machine decides.

use serde_json::json;
use sideband_events::{
    Command, Conflict, Failure, Fault, JobEvent, JobEvent::*, MemberOutcome, Route, Seal, State,
};

use crate::story::{Story, TEXT, change, claim, claim_by, claim_on_word, receive, release};

const STOPPED: JobEvent = JobFailed(Failure { fault: Fault::Stopped, detail: None });
const GONE: Failure = Failure { fault: Fault::Target, detail: Some(TEXT) };
const SEAL: Seal = Seal { frame: TEXT, body: TEXT, body_at: 0 };

fn claimed() -> Story {
    Story::waiting("session:target").given([claim("a")])
}

#[test]
fn a_claim_has_one_holder_and_only_that_one_ends_it() {
    let job = claimed();
    let others = [claim("b"), release("b", true), receive("b")];
    for command in others.into_iter().chain([Command::Dismiss, Command::Find, Command::FailDelivery(GONE)]) {
        assert_eq!(job.when(command), Err(Conflict::Claimed));
    }
    assert_eq!(job.when(receive("a")), Ok(vec![JobReceived]));
    assert_eq!(job.given([receive("a")]).when(Command::Cancel), Err(Conflict::State(State::Received)));
}

#[test]
fn a_cancel_that_meets_a_claim_is_decided_by_its_outcome() {
    assert_eq!(claimed().when(Command::Cancel), Ok(vec![CancelRequested]));
    let job = claimed().given([Command::Cancel]);
    assert_eq!(job.when(Command::Cancel), Ok(vec![]));
    assert_eq!(job.when(release("a", true)), Ok(vec![ClaimReleased { unseen: true }, JobCancelled]));
    assert_eq!(job.when(release("a", false)), Ok(vec![ClaimReleased { unseen: false }, STOPPED]));
    assert_eq!(job.when(receive("a")), Ok(vec![JobReceived]));
}

#[test]
fn a_capsule_that_a_client_left_without_a_receipt_is_never_called_cancelled() {
    let job = Story::waiting("agent:codex").given([claim_on_word("a"), release("a", false)]);
    assert_eq!(job.when(Command::Cancel), Ok(vec![STOPPED]));
    let job = job.given([claim_by("b", Some("codex:other")), Command::Cancel]);
    assert_eq!(job.when(release("b", true)), Ok(vec![ClaimReleased { unseen: true }, STOPPED]));
}

#[test]
fn an_unreadable_record_is_noted_once_and_keeps_the_claim_until_it_can_be_read() {
    assert_eq!(claimed().when(Command::NoteUnreadable(TEXT)), Ok(vec![RecordUnreadable { detail: TEXT }]));
    let job = claimed().given([Command::NoteUnreadable(TEXT)]);
    for command in [Command::NoteUnreadable(TEXT), claim("b")] {
        assert_eq!(job.when(command), Err(Conflict::Claimed));
    }
    assert_eq!(job.when(Command::Cancel), Ok(vec![STOPPED]));
    assert_eq!(job.when(receive("a")), Ok(vec![JobReceived]));
    assert_eq!(job.given([release("a", true)]).when(Command::Cancel), Ok(vec![JobCancelled]));
}

#[test]
fn a_claim_that_was_given_up_stays_a_doubt_whatever_the_next_reader_shows() {
    let job = Story::waiting("agent:codex").given([
        claim_by("a", Some("codex:first")),
        Command::NoteUnreadable(TEXT),
        Command::Cancel,
        Command::Retry(Route::BuiltIn),
        Command::Deliver { wake: false },
        claim_by("b", Some("codex:second")),
        release("b", true),
    ]);
    assert_eq!(job.when(Command::Cancel), Ok(vec![STOPPED]));
}

#[test]
fn a_waiting_capsule_can_be_found_in_its_target_or_fail_with_it() {
    let job = Story::waiting("session:target");
    assert_eq!(job.when(Command::Find), Ok(vec![JobReceived]));
    assert_eq!(job.when(Command::FailDelivery(GONE)), Ok(vec![JobFailed(GONE)]));
    assert_eq!(job.given([Command::Cancel]).when(Command::Find), Err(Conflict::State(State::Cancelled)));
}

#[test]
fn a_seal_outlasts_a_retry() {
    let job = Story::summarized(json!({}));
    assert_eq!(job.when(Command::Seal(SEAL)), Ok(vec![CapsuleSealed(SEAL)]));
    let job = job.given([Command::Seal(SEAL), Command::FailDelivery(GONE), Command::Retry(Route::Verbatim)]);
    assert_eq!((job.job().seal, &job.job().route), (Some(SEAL), &Route::BuiltIn));
    assert_eq!(job.when(Command::Seal(Seal { body_at: 1, ..SEAL })), Err(Conflict::State(State::Delivering)));
}

/// Only the migration seals a job that is in review.
#[test]
fn an_edit_or_a_fresh_summary_breaks_the_seal() {
    let job = Story::summarized(json!({ "preview": true })).given([Command::Seal(SEAL)]);
    for command in
        [Command::Edit { body: TEXT, redacted: 0, keeps_originals: false }, Command::Retry(Route::BuiltIn)]
    {
        assert_eq!(job.clone().given([command]).job().seal, None);
    }
}

#[test]
fn a_summary_that_engines_keep_dying_on_is_given_up() {
    let job = Story::queued(json!({})).given(vec![Command::ResumeSummary; 4]);
    assert_eq!(job.when(Command::ResumeSummary), Ok(vec![SummaryResumed]));
    let job = job.given([Command::ResumeSummary]);
    let failed = JobFailed(Failure { fault: Fault::Internal, detail: None });
    assert_eq!(job.when(Command::ResumeSummary), Ok(vec![failed]));
    let job = job.given([Command::ResumeSummary, Command::Retry(Route::BuiltIn)]);
    assert_eq!(job.when(Command::ResumeSummary), Ok(vec![SummaryResumed]));
}

#[test]
fn only_a_conversation_is_woken() {
    for (target, wake) in [("session:target", true), ("agent:codex", false), ("stdout", false)] {
        let job = Story::summarized(json!({ "target": target }));
        assert_eq!(job.when(Command::Deliver { wake: true }), Ok(vec![JobDelivered { wake }]));
    }
}

#[test]
fn a_target_that_keeps_dropping_a_capsule_is_not_woken_for_ever() {
    let mut job = Story::summarized(json!({})).given([Command::Deliver { wake: true }, claim("a")]);
    for _ in 0..4 {
        assert_eq!(job.when(release("a", true)), Ok(vec![ClaimReleased { unseen: true }]));
        job = job.given([release("a", true), claim("a")]);
    }
    assert_eq!(job.when(release("a", true)), Ok(vec![ClaimReleased { unseen: true }, WakeDropped]));
}

#[test]
fn a_room_job_is_cancelled_only_if_no_member_has_it() {
    for (outcome, end) in [
        (MemberOutcome::Refused { detail: TEXT }, JobCancelled),
        (MemberOutcome::Sent, STOPPED),
        (MemberOutcome::Unknown, STOPPED),
    ] {
        let job = Story::for_room(&["a", "b"]).given([
            change("a", MemberOutcome::Sending),
            Command::Cancel,
            change("a", outcome),
        ]);
        assert_eq!(job.when(change("b", MemberOutcome::Sending)), Err(Conflict::State(State::Delivering)));
        assert_eq!(job.when(Command::ConcludeRoom), Ok(vec![end]));
    }
}

#[test]
fn a_conclusion_that_a_retry_overtook_leaves_the_retry_to_run() {
    let job = Story::for_room(&["a"]).given([
        change("a", MemberOutcome::Sending),
        change("a", MemberOutcome::Refused { detail: TEXT }),
        Command::ConcludeRoom,
        Command::Retry(Route::BuiltIn),
    ]);
    assert_eq!(job.when(Command::ConcludeRoom), Err(Conflict::State(State::Delivering)));
    let job = job.given([change("a", MemberOutcome::Sending), change("a", MemberOutcome::Sent)]);
    assert_eq!(job.when(Command::ConcludeRoom), Ok(vec![JobDelivered { wake: true }]));
    assert_eq!(job.given([Command::ConcludeRoom]).when(claim("a")), Err(Conflict::State(State::Delivered)));
}

#[test]
fn only_a_finished_job_is_erased_and_then_it_cannot_be_retried() {
    let erase = || Command::Erase(Default::default());
    let job = Story::waiting("session:target");
    assert_eq!(job.when(erase()), Err(Conflict::State(State::Delivered)));
    let job = job.given([Command::FailDelivery(GONE), erase()]);
    for command in [Command::Retry(Route::BuiltIn), erase()] {
        assert_eq!(job.when(command), Err(Conflict::Erased));
    }
}
