//! What a job needs next, and of which host.

use serde_json::json;
use sideband_events::{
    Command, Effect, Failure, Fault,
    HostKind::{self, Codex, Dsh},
    MemberOutcome, Route, needed_host, next,
};

use crate::story::{SUMMARY, Story, change, claim, claim_by, claim_on_word, receive, release};

fn needs(story: &Story) -> (Option<Effect>, Option<HostKind>) {
    (next(story.job()), needed_host(story.job()))
}

#[test]
fn a_job_needs_one_thing_at_each_step_of_its_way() {
    let mut job = Story::queued(json!({ "preview": true }));
    for (command, need) in [
        (Command::StartSummary { parts: 1 }, (Some(Effect::Summarize), None)),
        (Command::WriteSummary(SUMMARY), (None, None)),
        (Command::Approve, (Some(Effect::Deliver), Some(Dsh))),
        (Command::Deliver { wake: true }, (Some(Effect::Wake), Some(Dsh))),
        (claim("a"), (Some(Effect::CheckRecord), Some(Dsh))),
        (release("a", true), (Some(Effect::Wake), Some(Dsh))),
        (Command::DropWake, (None, None)),
        (claim("b"), (Some(Effect::CheckRecord), Some(Dsh))),
        (Command::Cancel, (Some(Effect::CheckRecord), Some(Dsh))),
        (receive("b"), (None, None)),
    ] {
        job = job.given([command.clone()]);
        assert_eq!(needs(&job), need, "after {command:?}");
    }
}

#[test]
fn a_wake_that_has_been_sent_is_not_sent_again_after_a_release_or_a_rewind() {
    let mut job = Story::summarized(json!({ "target": "codex:one" }));
    for (command, need) in [
        (Command::Deliver { wake: true }, (Some(Effect::Wake), Some(Codex))),
        (Command::SendWake, (None, None)),
        (claim("a"), (Some(Effect::CheckRecord), Some(Codex))),
        (release("a", true), (None, None)),
        (Command::Wake, (Some(Effect::Wake), Some(Codex))),
        (claim("b"), (Some(Effect::CheckRecord), Some(Codex))),
        (receive("b"), (None, None)),
        (Command::Rewind, (None, None)),
        (claim("c"), (Some(Effect::CheckRecord), Some(Codex))),
    ] {
        job = job.given([command.clone()]);
        assert_eq!(needs(&job), need, "after {command:?}");
    }
}

#[test]
fn a_shared_inbox_needs_only_the_host_of_the_conversation_that_claimed() {
    assert_eq!(needs(&Story::summarized(json!({ "target": "agent:codex" }))), (Some(Effect::Deliver), None));
    let claimed = |claim| Story::waiting("agent:codex").given([claim]);
    assert_eq!(needs(&claimed(claim_on_word("a"))), (Some(Effect::AwaitWord), None));
    assert_eq!(needs(&claimed(claim_by("a", Some("codex:one")))), (Some(Effect::CheckRecord), Some(Codex)));
}

#[test]
fn a_room_is_served_until_every_member_has_the_capsule() {
    let sent = [change("a", MemberOutcome::Sending), change("a", MemberOutcome::Sent), Command::ConcludeRoom];
    let job = Story::for_room(&["a"]).given(sent);
    assert_eq!(needs(&job), (Some(Effect::ServeRoom), Some(Dsh)));
    assert_eq!(
        needs(&job.given([change("a", MemberOutcome::Received), Command::ConcludeRoom])),
        (None, None)
    );
}

#[test]
fn a_summary_waits_for_dsh_only_if_dsh_has_the_model_or_its_key() {
    let endpoint =
        |model: &str| Route::Endpoint { url: "http://127.0.0.1".into(), model: model.into(), key_env: None };
    let queued = |route, from_dsh| Story::queued(json!({ "route": route, "routeFromDsh": from_dsh }));
    let of_dsh = Route::Host { provider: "provider".into(), model: "model".into() };
    let failure = Command::FailSummary(Failure { fault: Fault::Auth, detail: None });
    for (job, host) in [
        (queued(of_dsh, false), Some(Dsh)),
        (queued(endpoint("first"), true), Some(Dsh)),
        (queued(endpoint("first"), false), None),
        (queued(endpoint("first"), true).given([failure, Command::Retry(endpoint("second"))]), None),
    ] {
        assert_eq!(needs(&job), (Some(Effect::Summarize), host), "{:?}", job.job().route);
    }
}
