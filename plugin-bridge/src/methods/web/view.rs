//! Jobs and their events as codes, which the page words in its own language.

use serde::{Deserialize, Serialize};
use sideband_events::{
    Connection, Event, Failure, Fault, Job, JobEvent, MemberOutcome, Record, Result, TextRef, Time, Usage,
    log,
};
use sideband_projections::{Viewer, capsule, status::Status};
use ts_rs::TS;

#[derive(Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct JobView {
    pub status: Status,
    /// The job's first event, which orders jobs.
    pub first_seq: u64,
    /// Its last, which orders views of one job.
    pub last_seq: u64,
    /// The viewer sent it.
    pub sent: bool,
    /// The provider's or the host's own words about the fault.
    pub detail: Option<String>,
    pub cancel_requested: bool,
    pub calls_a_model: bool,
    /// Secrets taken out.
    pub redacted: u32,
    pub members: Vec<MemberView>,
}

#[derive(Serialize, Deserialize, TS)]
pub struct MemberView {
    pub id: String,
    pub name: Option<String>,
    pub outcome: MemberCode,
    pub detail: Option<String>,
}

#[derive(Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum MemberCode {
    Waiting,
    Sending,
    Sent,
    Received,
    Refused,
    Unknown,
}

/// A job with its capsule and its history.
#[derive(Serialize, Deserialize, TS)]
pub struct Inspection {
    pub job: JobView,
    /// Header and body, as the target gets them; absent before there is a summary, and after erasure.
    pub capsule: Option<String>,
    pub timeline: Vec<JobStep>,
}

/// An event, with those of its particulars that people care about.
#[derive(Default, Serialize, Deserialize, TS)]
pub struct JobStep {
    pub seq: u64,
    pub at: Time,
    /// The event's type, as stored.
    #[serde(rename = "type")]
    pub kind: String,
    /// Messages, parts or members, or the number of the attempt.
    pub count: Option<usize>,
    pub usage: Option<Usage>,
    pub fault: Option<Fault>,
    pub detail: Option<String>,
    pub member: Option<MemberView>,
}

/// The texts of one job.
struct Texts<'a>(&'a Connection, &'a Job);

impl Texts<'_> {
    fn line(&self, text: Option<TextRef>) -> Result<Option<String>> {
        capsule::line(self.0, self.1, text, 400)
    }

    fn member(&self, id: &str, outcome: MemberOutcome) -> Result<MemberView> {
        let (outcome, detail) = match outcome {
            MemberOutcome::Waiting => (MemberCode::Waiting, None),
            MemberOutcome::Sending => (MemberCode::Sending, None),
            MemberOutcome::Sent => (MemberCode::Sent, None),
            MemberOutcome::Received => (MemberCode::Received, None),
            MemberOutcome::Refused { detail } => (MemberCode::Refused, Some(detail)),
            MemberOutcome::Unknown => (MemberCode::Unknown, None),
        };
        let name = self.1.members().iter().find(|member| member.id == id).map(|member| member.name);
        Ok(MemberView { id: id.into(), name: self.line(name)?, outcome, detail: self.line(detail)? })
    }

    fn step(&self, record: &Record) -> Result<JobStep> {
        use JobEvent::*;
        let kind = record.event.name().into();
        let mut step = JobStep { seq: record.seq, at: record.at, kind, ..JobStep::default() };
        match &record.event {
            Event::Job(JobQueued(handoff)) => step.count = Some(handoff.coverage.messages),
            Event::Job(SummaryStarted { parts: count } | CallStarted { attempt: count }) => {
                step.count = Some(*count as usize)
            }
            Event::Job(MembersListed { members }) => step.count = Some(members.len()),
            Event::Job(CallAnswered { usage, .. }) => step.usage = Some(*usage),
            Event::Job(
                CallFailed { failure: Failure { fault, detail }, .. } | JobFailed(Failure { fault, detail }),
            ) => (step.fault, step.detail) = (Some(*fault), self.line(*detail)?),
            Event::Job(MemberChanged { member, outcome }) => {
                step.member = Some(self.member(member, *outcome)?)
            }
            _ => {}
        }
        Ok(step)
    }
}

impl JobView {
    pub fn of(db: &Connection, viewer: &Viewer, job: &Job) -> Result<Self> {
        let texts = Texts(db, job);
        Ok(Self {
            status: Status::of(db, viewer, job)?,
            first_seq: job.first_seq,
            last_seq: job.last_seq,
            sent: viewer.sent(job),
            detail: texts.line(job.failure.and_then(|failure| failure.detail))?,
            cancel_requested: job.cancel_requested,
            calls_a_model: job.route.calls_a_model(),
            redacted: job.handoff.redacted + job.summary.map_or(0, |summary| summary.redacted),
            members: job
                .members()
                .iter()
                .map(|member| texts.member(&member.id, member.outcome))
                .collect::<Result<_>>()?,
        })
    }
}

impl Inspection {
    pub fn of(db: &Connection, viewer: &Viewer, job: &Job) -> Result<Self> {
        let timeline = log::stream(db, &job.id)?
            .iter()
            .map(|record| Texts(db, job).step(record))
            .collect::<Result<_>>()?;
        Ok(Self { job: JobView::of(db, viewer, job)?, capsule: capsule::render(db, job)?, timeline })
    }
}
