//! A job's events, as they are stored. None holds anything that a person or a model wrote.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    address::Address,
    handoff::{Author, Handoff, Route},
    texts::{IdRanges, TextRef},
};

/// What happened to a job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(tag = "type", content = "data", rename_all_fields = "camelCase")]
pub enum JobEvent {
    JobQueued(Box<Handoff>),
    SummaryStarted {
        parts: u32,
    },
    /// A new engine took up a summary that the last one left unfinished.
    SummaryResumed,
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
        /// What the edit took out is still in the originals, so they go along only if the sender says so.
        #[serde(default)]
        keeps_originals: bool,
    },
    JobApproved,
    /// Delivery begins, and these are the bytes that the target gets.
    CapsuleSealed(Seal),
    /// The capsule is in the target's inbox, or every member of the Room has accepted it.
    JobDelivered {
        wake: bool,
    },
    WakeRequested,
    WakeDropped,
    /// A host that starts a turn each time it is asked is about to be asked, and will not be again.
    WakeSent,
    /// Intent: a reader is about to take the capsule in.
    CapsuleClaimed(Claim),
    /// `unseen` is false when the reader went away without saying whether it read the capsule.
    ClaimReleased {
        unseen: bool,
    },
    /// The target's record cannot be understood, so the capsule is not offered until it can.
    RecordUnreadable {
        detail: TextRef,
    },
    JobReceived,
    /// The target's user went back to before the capsule, which waits in the inbox again.
    CapsuleRewound,
    /// The receiver was given text of the messages at these positions. `reader` is absent for the terminal.
    OriginalsRecalled {
        author: Author,
        reader: Option<Address>,
        messages: Vec<usize>,
    },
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
    pub(crate) fn texts(&self) -> Vec<TextRef> {
        match self {
            Self::JobQueued(handoff) => handoff.texts(),
            Self::CallAnswered { exchange: Some(exchange), .. } | Self::CallReused { exchange } => {
                vec![exchange.prompt, exchange.answer]
            }
            Self::CallFailed { failure, .. } | Self::JobFailed(failure) => {
                failure.detail.into_iter().collect()
            }
            Self::SummaryWritten(Summary { body, .. }) | Self::SummaryEdited { body, .. } => vec![*body],
            Self::CapsuleSealed(seal) => vec![seal.frame, seal.body],
            Self::RecordUnreadable { detail } => vec![*detail],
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

/// A capsule, byte for byte: `frame`, with `body` put in at byte `body_at`.
///
/// The body is kept apart because the summary, and the other targets of one send, already hold it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Seal {
    pub frame: TextRef,
    pub body: TextRef,
    pub body_at: usize,
}

/// One attempt of a reader to take capsules in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Claim {
    /// Chosen by the reader, new for every attempt.
    pub id: String,
    pub proof: Proof,
}

/// What ends a claim.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Proof {
    /// Evidence from the conversation's own record, and nothing else. The claim outlives its connection.
    Record {
        /// The record's length at the claim, from which the capsule is looked for.
        position: u64,
        /// Where the host numbers its turns.
        turn: Option<u64>,
        /// The reader, where the target is an inbox that several share.
        #[serde(default)]
        #[ts(optional)]
        conversation: Option<Address>,
    },
    /// The reader keeps no record, so its word is the receipt. If it hangs up, the capsule goes back.
    Word,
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
    /// Sideband itself broke on this job.
    Internal,
}
