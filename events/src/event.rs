//! The events, as they are stored. None holds anything that a person or a model wrote.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Handoff, Route, RunEvent, SetupEvent, TextRef, Time, texts::IdRanges};

/// An event with its place in the log. Its JSON is what the hash chain covers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The version of the event's shape.
    pub v: u32,
    pub seq: u64,
    pub at: Time,
    /// The id of the thing that the event is about.
    pub stream: String,
    pub event: Event,
}

/// Everything that the log records, by kind of stream.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Event {
    Job(JobEvent),
    Run(RunEvent),
    Setup(SetupEvent),
}

impl Event {
    /// The event's type, as stored.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Job(event) => event.into(),
            Self::Run(event) => event.into(),
            Self::Setup(event) => event.into(),
        }
    }

    /// The texts that the event refers to. A snapshot's messages are behind its manifest.
    pub fn texts(&self) -> Vec<TextRef> {
        match self {
            Self::Job(event) => event.texts(),
            Self::Run(event) => event.texts(),
            Self::Setup(_) => Vec::new(),
        }
    }
}

/// What happened to a job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(tag = "type", content = "data", rename_all_fields = "camelCase")]
pub enum JobEvent {
    JobQueued(Box<Handoff>),
    SummaryStarted {
        parts: u32,
    },
    /// Intent: a model call is about to be made.
    CallStarted {
        attempt: u32,
    },
    /// `exchange` is absent when the job was erased meanwhile.
    CallAnswered {
        exchange: Option<Exchange>,
        usage: Usage,
    },
    CallFailed {
        failure: Failure,
        usage: Usage,
        retry_in_ms: Option<u64>,
    },
    /// An equal call was already paid for.
    CallReused {
        exchange: Exchange,
    },
    /// Calls that were in flight when the engine stopped.
    CallsAbandoned {
        calls: u32,
    },
    SummaryWritten(Summary),
    SummaryEdited {
        body: TextRef,
        redacted: u32,
    },
    JobApproved,
    /// The capsule is in the target's inbox, or every member of the Room has accepted it.
    JobDelivered {
        wake: bool,
    },
    WakeRequested,
    WakeDropped,
    /// Intent: a reader is about to take the capsule in.
    CapsuleClaimed(Claim),
    /// `unseen` is false when the reader went away without saying whether it read the capsule.
    ClaimReleased {
        unseen: bool,
    },
    JobReceived,
    /// The Room's members at delivery.
    MembersListed {
        members: Vec<Member>,
    },
    MemberChanged {
        member: String,
        outcome: MemberOutcome,
    },
    /// A cancel met a delivery whose outcome was not known.
    CancelRequested,
    JobCancelled,
    JobDismissed,
    JobFailed(Failure),
    /// `fresh` throws the summary away and reuses no earlier answer.
    JobRetried {
        route: Route,
        fresh: bool,
    },
    /// The job let go of its text. `texts` are those that nothing else held, and that are now gone.
    TextErased {
        texts: IdRanges,
    },
}

impl JobEvent {
    fn texts(&self) -> Vec<TextRef> {
        match self {
            Self::JobQueued(it) => [Some(it.snapshot), it.focus, it.source_title, it.target_title]
                .into_iter()
                .flatten()
                .collect(),
            Self::CallAnswered { exchange: Some(it), .. } | Self::CallReused { exchange: it } => {
                vec![it.prompt, it.answer]
            }
            Self::CallFailed { failure, .. } | Self::JobFailed(failure) => {
                failure.detail.into_iter().collect()
            }
            Self::SummaryWritten(Summary { body, .. }) | Self::SummaryEdited { body, .. } => vec![*body],
            Self::MembersListed { members } => members.iter().map(|member| member.name).collect(),
            Self::MemberChanged { outcome: MemberOutcome::Refused { detail }, .. } => vec![*detail],
            _ => Vec::new(),
        }
    }
}

/// A model call that can be reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exchange {
    /// A digest of the call. It is kept as text, because it would confirm a guess at erased messages.
    pub prompt: TextRef,
    pub answer: TextRef,
    /// Secrets taken out of the answer.
    pub redacted: u32,
    /// The call summarized a part of the transcript, and merged nothing.
    pub part: bool,
}

/// Tokens that a provider reported, cache hits included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
}

/// A capsule's body, with what its header says about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    pub body: TextRef,
    pub parts: u32,
    /// Secrets taken out of the model's output.
    pub redacted: u32,
    pub unverified: u32,
}

/// One attempt of a reader to take capsules in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Claim {
    /// Chosen by the reader, new for every attempt.
    pub id: String,
    /// The Session's turn; 0 for other readers.
    pub turn: u64,
    /// The Session's log position, from which the message is looked for; 0 for other readers.
    pub position: u64,
}

/// A member of a Room.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    pub id: String,
    pub name: TextRef,
    /// Absent for a member that is not a DSH Session.
    pub session: Option<String>,
    pub outcome: MemberOutcome,
}

/// How far a capsule got with one member.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum MemberOutcome {
    Waiting,
    /// Intent: the Room is about to be asked.
    Sending,
    /// The Room accepted it; it is not yet in the member's log.
    Sent,
    Received,
    Refused {
        detail: TextRef,
    },
    /// It may have gone out, but the member shows no trace of it.
    Unknown,
}

/// Why a call or a job failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub fault: Fault,
    /// The provider's or the host's own words.
    pub detail: Option<TextRef>,
}

/// The kinds of failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Fault {
    RateLimit,
    Server,
    Transport,
    Timeout,
    Empty,
    CutOff,
    ReasoningOnly,
    Overflow,
    Auth,
    Quota,
    Rejected,
    /// The model, or its provider's filter, declined to write the summary.
    Refused,
    /// The answer was a tool call.
    ToolCall,
    /// The answer said the same thing again and again.
    Repetition,
    /// The answer was a draft, a reply, a copy of its prompt, or broken off.
    NoSummary,
    /// The target is gone, or no longer takes handoffs.
    Target,
    /// Some members of a Room lack the capsule.
    Members,
    /// A cancel stopped a job that someone has, or may have, already seen.
    Stopped,
    /// The store could not give back what the job needs.
    Store,
    /// Nothing in the scope bears on the focus.
    NoMatch,
}
