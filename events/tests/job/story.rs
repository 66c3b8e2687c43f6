//! Given these commands, when this one, then these events.

use serde_json::{Value, json};
use sideband_events::{
    Claim, Command, Conflict, Event, FORMAT, Job, JobEvent, Member, MemberOutcome, Proof, Record, Summary,
    TextRef, Time, decide, evolve,
};

pub const TEXT: TextRef = TextRef { id: 1, digest: [0; 32] };
pub const SUMMARY: Summary = Summary { body: TEXT, parts: 1, redacted: 0, unverified: 0 };

/// A stored handoff with only the fields that format 1 had, and `changes` laid over it.
pub fn stored_handoff(changes: Value) -> Value {
    let mut handoff = json!({
        "source": "session:source", "sourceTitle": null, "target": "session:target", "targetTitle": null,
        "createsTarget": false, "targetLimit": null, "scope": "all", "focus": null, "delivery": "quiet",
        "preview": false, "route": { "kind": "builtIn" }, "capturedAt": Time::UNIX_EPOCH, "boundary": 0,
        "snapshot": TEXT, "redacted": 0,
        "coverage": {
            "messages": 1, "chars": 1, "omitted": 0, "cutChars": 0, "partial": false, "after": null,
            "through": null,
        },
    });
    for (field, value) in changes.as_object().unwrap() {
        handoff[field] = value.clone();
    }
    handoff
}

#[derive(Clone)]
pub struct Story(Option<Job>);

impl Story {
    pub fn queued(changes: Value) -> Self {
        Self(None)
            .given([Command::Queue(serde_json::from_str(&stored_handoff(changes).to_string()).unwrap())])
    }

    pub fn summarized(changes: Value) -> Self {
        Self::queued(changes).given([Command::StartSummary { parts: 1 }, Command::WriteSummary(SUMMARY)])
    }

    /// Its quiet capsule is in the inbox of `target`.
    pub fn waiting(target: &str) -> Self {
        Self::summarized(json!({ "target": target })).given([Command::Deliver { wake: false }])
    }

    /// It is about to be sent to these members of a Room.
    pub fn for_room(members: &[&str]) -> Self {
        let member = |id: &&str| Member {
            id: (*id).into(),
            name: TEXT,
            session: None,
            outcome: MemberOutcome::Waiting,
        };
        let listed = Command::ListMembers(members.iter().map(member).collect());
        Self::summarized(json!({ "target": "room:room" })).given([listed])
    }

    pub fn given(mut self, commands: impl IntoIterator<Item = Command>) -> Self {
        for command in commands {
            for event in self.when(command).unwrap() {
                let record = Record {
                    v: FORMAT,
                    seq: self.0.as_ref().map_or(1, |job| job.last_seq + 1),
                    at: Time::UNIX_EPOCH,
                    stream: "sb-1".into(),
                    event: Event::Job(event.clone()),
                };
                self.0 = evolve(self.0.take(), &record, &event);
            }
        }
        self
    }

    pub fn when(&self, command: Command) -> Result<Vec<JobEvent>, Conflict> {
        decide(self.0.as_ref(), command)
    }

    pub fn job(&self) -> &Job {
        self.0.as_ref().unwrap()
    }
}

/// A claim that only the record of its reader can end. `reader` is for a shared inbox.
pub fn claim_by(id: &str, reader: Option<&str>) -> Command {
    let conversation = reader.map(|reader| reader.parse().unwrap());
    Command::Claim(Claim { id: id.into(), proof: Proof::Record { position: 0, turn: None, conversation } })
}

pub fn claim(id: &str) -> Command {
    claim_by(id, None)
}

pub fn claim_on_word(id: &str) -> Command {
    Command::Claim(Claim { id: id.into(), proof: Proof::Word })
}

pub fn release(id: &str, unseen: bool) -> Command {
    Command::Release { claim: id.into(), unseen }
}

pub fn receive(id: &str) -> Command {
    Command::Receive { claim: id.into() }
}

pub fn change(member: &str, outcome: MemberOutcome) -> Command {
    Command::ChangeMember { member: member.into(), outcome }
}
