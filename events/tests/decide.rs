//! The races that the state machine decides: given these commands, when this one, then these events.

use sideband_events::{
    Address, Claim, Command, Coverage, Delivery, Event, Handoff, Job, Member, MemberOutcome, Record, Refusal,
    Route, Scope, State, Summary, TextRef, Time, decide, evolve,
};

const TEXT: TextRef = TextRef { id: 1, digest: [0; 32] };

struct Story(Option<Job>);

impl Story {
    /// A job whose summary is written.
    fn to(target: &str, delivery: Delivery) -> Self {
        let handoff = Handoff {
            source: Address::Session("source".into()),
            source_title: None,
            target: target.parse().unwrap(),
            target_title: None,
            creates_target: false,
            target_limit: None,
            scope: Scope::All,
            focus: None,
            delivery,
            preview: false,
            route: Route::BuiltIn,
            captured_at: Time::default(),
            boundary: 0,
            snapshot: TEXT,
            coverage: Coverage::default(),
            redacted: 0,
        };
        let summary = Summary { body: TEXT, parts: 1, redacted: 0, unverified: 0 };
        let start = [
            Command::Queue(Box::new(handoff)),
            Command::StartSummary { parts: 1 },
            Command::WriteSummary(summary),
        ];
        Self(None).given(start)
    }

    fn given(mut self, commands: impl IntoIterator<Item = Command>) -> Self {
        commands.into_iter().for_each(|command| drop(self.when(command).unwrap()));
        self
    }

    fn when(&mut self, command: Command) -> Result<Vec<&'static str>, Refusal> {
        let mut names = Vec::new();
        for event in decide(self.0.as_ref(), command)? {
            let record = Record {
                v: 1,
                seq: 1,
                at: Time::default(),
                stream: "sb-1".into(),
                event: Event::Job(event.clone()),
            };
            self.0 = evolve(self.0.take(), &record, &event);
            names.push(record.event.name());
        }
        Ok(names)
    }
}

fn claim(id: &str) -> Command {
    Command::Claim(Claim { id: id.into(), turn: 1, position: 0 })
}

fn release(id: &str, unseen: bool) -> Command {
    Command::Release { claim: id.into(), unseen }
}

fn claimed(target: &str) -> Story {
    Story::to(target, Delivery::Quiet).given([Command::Deliver { wake: false }, claim("a")])
}

#[test]
fn a_claim_has_one_holder_and_only_that_one_ends_it() {
    let mut job = claimed("session:t");
    for command in [claim("b"), release("b", true), Command::Receive { claim: "b".into() }, Command::Dismiss]
    {
        assert_eq!(job.when(command), Err(Refusal::Claimed));
    }
    assert_eq!(job.when(Command::Receive { claim: "a".into() }), Ok(vec!["JobReceived"]));
    assert_eq!(job.when(Command::Cancel), Err(Refusal::State(State::Received)));
}

#[test]
fn a_cancel_that_meets_a_claim_is_decided_by_its_outcome() {
    let asked = |target| claimed(target).given([Command::Cancel]);
    assert_eq!(asked("session:t").when(release("a", true)), Ok(vec!["ClaimReleased", "JobCancelled"]));
    assert_eq!(asked("session:t").when(Command::Receive { claim: "a".into() }), Ok(vec!["JobReceived"]));
    assert_eq!(asked("agent:codex").when(release("a", false)), Ok(vec!["ClaimReleased", "JobFailed"]));
}

#[test]
fn a_target_that_keeps_dropping_a_capsule_is_not_woken_for_ever() {
    let mut job = Story::to("session:t", Delivery::Wakeup).given([Command::Deliver { wake: true }]);
    for _ in 0..4 {
        job = job.given([claim("a"), release("a", true)]);
        assert!(job.0.as_ref().unwrap().wants_wake());
    }
    assert_eq!(job.given([claim("a")]).when(release("a", true)), Ok(vec!["ClaimReleased", "WakeDropped"]));
}

#[test]
fn a_room_job_is_cancelled_only_if_no_member_has_it() {
    let change = |member: &str, outcome| Command::ChangeMember { member: member.into(), outcome };
    let member =
        |id: &str| Member { id: id.into(), name: TEXT, session: None, outcome: MemberOutcome::Waiting };
    for (outcome, end) in [
        (MemberOutcome::Refused { detail: TEXT }, "JobCancelled"),
        (MemberOutcome::Sent, "JobFailed"),
        (MemberOutcome::Unknown, "JobFailed"),
    ] {
        let mut job = Story::to("room:r", Delivery::Wakeup).given([
            Command::ListMembers(vec![member("a"), member("b")]),
            change("a", MemberOutcome::Sending),
            Command::Cancel,
            change("a", outcome),
        ]);
        assert!(job.when(change("b", MemberOutcome::Sending)).is_err());
        assert_eq!(job.when(Command::ConcludeRoom), Ok(vec![end]));
    }
}

#[test]
fn only_a_finished_job_is_erased_and_then_it_cannot_be_retried() {
    let mut job = claimed("agent:codex").given([release("a", false)]);
    assert_eq!(job.when(Command::Erase(Default::default())), Err(Refusal::State(State::Delivered)));
    let mut job = job.given([Command::Cancel, Command::Erase(Default::default())]);
    assert_eq!(job.when(Command::Retry(Route::BuiltIn)), Err(Refusal::Erased));
}

#[test]
fn a_conclusion_that_a_retry_overtook_leaves_the_retry_to_run() {
    let change = |outcome| Command::ChangeMember { member: "a".into(), outcome };
    let member = Member { id: "a".into(), name: TEXT, session: None, outcome: MemberOutcome::Waiting };
    let mut job = Story::to("room:r", Delivery::Wakeup).given([
        Command::ListMembers(vec![member]),
        change(MemberOutcome::Sending),
        change(MemberOutcome::Refused { detail: TEXT }),
        Command::ConcludeRoom,
        Command::Retry(Route::BuiltIn),
    ]);
    assert_eq!(job.when(Command::ConcludeRoom), Err(Refusal::State(State::Delivering)));
    let mut job = job.given([change(MemberOutcome::Sending), change(MemberOutcome::Sent)]);
    assert_eq!(job.when(Command::ConcludeRoom), Ok(vec!["JobDelivered"]));
}
