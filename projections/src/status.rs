//! A job as its sender or its receiver sees it, in every interface.

use std::fmt;

use serde::{Deserialize, Serialize};
use sideband_events::{
    Address, Author, Connection, Delivery, Fault, Job, Result, Scope, Spend, State, Time, texts,
};
use ts_rs::TS;

use crate::{
    capsule, jobs,
    party::Party,
    reason,
    viewer::{Action, Viewer},
    words::{counted, shorten, timestamp},
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct MemberStatus {
    pub id: String,
    pub name: String,
    pub outcome: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub id: String,
    pub state: State,
    pub author: Author,
    pub source: Party,
    pub target: Party,
    pub scope: Scope,
    pub focus: Option<String>,
    pub delivery: Delivery,
    pub created_at: Time,
    pub updated_at: Time,
    pub fault: Option<Fault>,
    /// Why the job stands where it does, and the fix.
    pub reason: Option<String>,
    pub summarizer: String,
    pub messages: usize,
    pub parts: u32,
    pub parts_done: u32,
    pub spend: Spend,
    /// The start of the capsule's content; absent until there is a capsule.
    pub first_line: Option<String>,
    pub members: Vec<MemberStatus>,
    pub edited: bool,
    /// The receiver may search the captured messages.
    pub originals: bool,
    pub erased: bool,
    pub actions: Vec<Action>,
}

impl Status {
    pub fn of(db: &Connection, viewer: &Viewer, job: &Job) -> Result<Self> {
        let handoff = &job.handoff;
        let party = |address: &Address, title| {
            Result::<_>::Ok(Party { address: address.clone(), title: capsule::line(db, job, title, 200)? })
        };
        let members = job.members().iter().map(|member| {
            let (name, outcome) =
                (reason::member_name(db, job, member)?, reason::outcome(db, job, member.outcome)?);
            Ok(MemberStatus { id: member.id.clone(), name, outcome })
        });
        Ok(Self {
            id: job.id.clone(),
            state: job.state,
            author: handoff.author,
            source: party(&handoff.source, handoff.source_title)?,
            target: party(job.addressee(), handoff.target_title)?,
            scope: handoff.scope,
            focus: handoff
                .focus
                .filter(|_| !job.erased)
                .map(|focus| texts::require(db, focus))
                .transpose()?,
            delivery: job.delivery,
            created_at: job.created_at,
            updated_at: job.updated_at,
            fault: job.failure.map(|failure| failure.fault),
            reason: reason::of(db, job)?,
            summarizer: job.route.to_string(),
            messages: handoff.coverage.messages,
            parts: job.parts,
            parts_done: job.parts_done,
            spend: job.spend,
            first_line: capsule::body(db, job)?.map(|body| capsule::first_line(&body)),
            members: members.collect::<Result<_>>()?,
            edited: job.edited,
            originals: job.originals && !job.erased,
            erased: job.erased,
            actions: Action::ALL.into_iter().filter(|action| action.fits(viewer, job)).collect(),
        })
    }

    /// The viewer's newest jobs, newest first.
    pub fn newest(db: &Connection, viewer: &Viewer, limit: usize) -> Result<Vec<Self>> {
        jobs::newest(db, viewer, limit, |_| true)?.iter().map(|job| Self::of(db, viewer, job)).collect()
    }

    /// The status line, then the job's particulars, one to a line.
    pub fn report(&self) -> String {
        let Spend { calls, reused, input_tokens, output_tokens } = self.spend;
        let mut lines = vec![
            self.to_string(),
            format!("From: {}", self.source),
            format!("Created: {}", timestamp(self.created_at)),
            format!("Updated: {}", timestamp(self.updated_at)),
        ];
        lines.extend(self.focus.as_ref().map(|focus| format!("Focus: {}", shorten(focus, 200))));
        lines.push(format!(
            "Summarizer: {}, over {}",
            shorten(&self.summarizer, 200),
            counted(self.messages, "message")
        ));
        lines.push(format!(
            "Cost: {}, {reused} reused, {input_tokens} input tokens, {output_tokens} output tokens",
            counted(calls, "model call")
        ));
        lines.extend(self.members.iter().map(|member| format!("Member {}: {}", member.name, member.outcome)));
        lines.extend(self.originals.then(|| "Originals: the receiver may search them".into()));
        lines.extend(self.erased.then(|| "Text: erased".into()));
        lines.join("\n")
    }
}

/// The status line: id, state, target, scope, delivery and, where there is one, the reason.
impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} · {} · {} · {}", self.id, self.state, self.target, self.scope, self.delivery)?;
        if self.state == State::Summarizing && self.parts > 1 {
            write!(f, " · {} of {} parts done", self.parts_done, self.parts)?;
        }
        match &self.reason {
            Some(reason) => write!(f, " · {reason}"),
            None => Ok(()),
        }
    }
}

/// A job with its capsule.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Shown {
    #[serde(flatten)]
    pub status: Status,
    /// Header and body, as the target gets them; absent before there is a summary, and after erasure.
    pub capsule: Option<String>,
    pub body: Option<String>,
}

impl Shown {
    pub fn of(db: &Connection, viewer: &Viewer, job: &Job) -> Result<Self> {
        let (capsule, body) = (capsule::render(db, job)?, capsule::body(db, job)?);
        Ok(Self { status: Status::of(db, viewer, job)?, capsule, body })
    }
}

/// The status line, then the capsule or why there is none.
impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let absent = if self.status.erased { "Its text has been erased." } else { "It has no capsule." };
        write!(f, "{}\n\n{}", self.status, self.capsule.as_deref().unwrap_or(absent))
    }
}
