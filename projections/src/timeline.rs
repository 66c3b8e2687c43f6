//! The log in words, one line to an event.

use serde::{Deserialize, Serialize};
use sideband_events::{Connection, Event, Job, JobEvent, Proof, Record, Result, Time, Usage};
use ts_rs::TS;

use crate::{
    capsule,
    party::Party,
    reason, runs, setups,
    words::{counted, shorten},
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(rename = "TimelineEntry")]
pub struct Entry {
    pub seq: u64,
    pub at: Time,
    pub stream: String,
    /// The event's type, as stored.
    #[serde(rename = "type")]
    pub kind: String,
    pub text: String,
}

impl Entry {
    /// `job` is the present state of the record's stream, where that is a job.
    pub fn of(db: &Connection, record: &Record, job: Option<&Job>) -> Result<Self> {
        let text = match (&record.event, job) {
            (Event::Job(event), Some(job)) => describe(db, job, event)?,
            (Event::Job(_), None) => "its job is missing from the projections".into(),
            (Event::Run(event), _) => runs::describe(db, &record.stream, event)?,
            (Event::Setup(event), _) => setups::describe(event),
        };
        Ok(Self {
            seq: record.seq,
            at: record.at,
            stream: record.stream.clone(),
            kind: record.event.name().into(),
            text,
        })
    }
}

fn describe(db: &Connection, job: &Job, event: &JobEvent) -> Result<String> {
    use JobEvent::*;
    let tokens =
        |usage: &Usage| format!("{} input and {} output tokens", usage.input_tokens, usage.output_tokens);
    Ok(match event {
        JobQueued(handoff) => {
            let source = Party {
                address: handoff.source.clone(),
                title: capsule::line(db, job, handoff.source_title, 80)?,
            };
            let target = Party {
                address: handoff.target.clone(),
                title: capsule::line(db, job, handoff.target_title, 80)?,
            };
            let messages = counted(handoff.coverage.messages, "message");
            format!("queued from {source} to {target}: {} ({messages}), {}", handoff.scope, handoff.delivery)
        }
        SummaryStarted { parts } => format!("summarizing, in {}", counted(*parts, "part")),
        CallStarted { attempt } => format!("model call started, attempt {attempt}"),
        CallAnswered { usage, .. } => format!("model call answered, for {}", tokens(usage)),
        CallFailed { failure, retry_in_ms, .. } => {
            let next = retry_in_ms.map(|ms| format!("; next try in {ms} ms")).unwrap_or_default();
            format!("model call failed: {}{next}", reason::cause(db, job, *failure)?)
        }
        CallReused { .. } => "an earlier answer was reused, at no cost".into(),
        CallsAbandoned { calls } => format!("{} ended with no answer", counted(*calls, "model call")),
        SummaryWritten(summary) => {
            format!("summary written, with {} marked unverified", counted(summary.unverified, "literal"))
        }
        SummaryEdited { .. } => "edited by the sender".into(),
        SummaryResumed => "taken up by a new engine".into(),
        CapsuleSealed(_) => "capsule sealed".into(),
        JobApproved => "approved by the sender".into(),
        JobDelivered { .. } if job.is_for_room() => "delivered to every member".into(),
        JobDelivered { wake: true } => "delivered to the target's inbox, with a turn scheduled".into(),
        JobDelivered { wake: false } => "delivered to the target's inbox".into(),
        WakeRequested => "the receiver asked for a turn now".into(),
        WakeSent => "the target is asked for a turn".into(),
        CapsuleRewound => "back in the inbox; the target's conversation was rewound to before it".into(),
        WakeDropped => "the scheduled turn was dropped; the capsule waits quietly".into(),
        CapsuleClaimed(claim) => match &claim.proof {
            Proof::Record { conversation: Some(reader), .. } => format!("claimed by {reader}"),
            Proof::Record { turn: Some(turn), .. } => format!("claimed by the target's turn {turn}"),
            Proof::Record { .. } => "claimed by the target's next prompt".into(),
            Proof::Word => "claimed by the reader".into(),
        },
        RecordUnreadable { detail } => {
            let detail = capsule::line(db, job, Some(*detail), 400)?.map(|detail| format!(": {detail}"));
            format!("the target's record cannot be understood{}", detail.unwrap_or_default())
        }
        ClaimReleased { unseen: true } => "back in the inbox, unseen".into(),
        ClaimReleased { unseen: false } => "back in the inbox; the reader left without a receipt".into(),
        JobReceived => "received by the target".into(),
        OriginalsRecalled { reader, messages, .. } => {
            let reader = reader.as_ref().map_or("the user, in a terminal".into(), ToString::to_string);
            format!("text of {} recalled by {reader}", counted(messages.len(), "original message"))
        }
        MembersListed { members } => format!("the Room has {}", counted(members.len(), "member")),
        MemberChanged { member, outcome } => {
            let name = job
                .members()
                .iter()
                .find(|listed| listed.id == *member)
                .map(|found| reason::member_name(db, job, found));
            let name = name.transpose()?.unwrap_or_else(|| shorten(member, 80));
            format!("member {name}: {}", reason::outcome(db, job, *outcome)?)
        }
        CancelRequested => "cancel requested while the capsule was being handed over".into(),
        JobCancelled => "cancelled; the target never saw it".into(),
        JobDismissed => "dismissed by the receiver".into(),
        JobFailed(failure) => format!("failed: {}", reason::cause(db, job, *failure)?),
        JobRetried { route, fresh: true } => {
            format!("a fresh summary was asked of {}", shorten(&route.to_string(), 200))
        }
        JobRetried { .. } => "retried".into(),
        TextErased { texts } => {
            format!("text erased ({} deleted)", counted(texts.ids().count(), "stored text"))
        }
    })
}
