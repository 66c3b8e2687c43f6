//! The request that records one step of a summary, with its texts.

use sideband_events::{Command, Exchange, Failure, Fault, Summary, Usage};
use sideband_projections::answers::Answer;
use sideband_text::compose::Body;

use crate::{
    error::Result,
    journal::{Request, Tx},
};

pub(super) struct Progress {
    pub job: String,
    /// The number of parts, if this is the first step: a job is `queued` until it gets to a model.
    pub start: Option<u32>,
    pub step: Step,
}

pub(super) enum Step {
    /// It waits for a call that another job is making.
    Joined,
    CallStarted {
        attempt: u32,
    },
    CallAnswered {
        reply: Reply,
        usage: Usage,
    },
    CallFailed {
        fault: Fault,
        detail: Option<String>,
        usage: Usage,
        retry_in_ms: Option<u64>,
    },
    CallReused(Reply),
    /// `redacted` counts the secrets that the model's answers had lost before the body was composed.
    Written {
        body: Body,
        parts: u32,
        redacted: u32,
    },
    Failed {
        fault: Fault,
        detail: Option<String>,
    },
}

/// An answer, with the call that it is to.
pub(super) struct Reply {
    pub key: String,
    pub answer: Answer,
    pub part: bool,
}

impl Reply {
    fn stage(&self, tx: &mut Tx) -> Result<Exchange> {
        let (prompt, answer) = (tx.text(&self.key)?, tx.text(&self.answer.text)?);
        Ok(Exchange { prompt, answer, redacted: self.answer.redacted, part: self.part })
    }
}

impl Request for Progress {
    type Answer = ();

    fn apply(&self, tx: &mut Tx) -> Result<()> {
        if let Some(parts) = self.start {
            tx.offer(&self.job, Command::StartSummary { parts })?;
        }
        // The job that started a shared call may have been cancelled and erased by the time that the call ends.
        let takes_text = tx.job(&self.job)?.is_some_and(|job| !job.erased);
        let command = match &self.step {
            Step::Joined => return Ok(()),
            Step::CallStarted { attempt } => Command::StartCall { attempt: *attempt },
            Step::CallAnswered { reply, usage } => {
                let exchange = if takes_text { Some(reply.stage(tx)?) } else { None };
                Command::AnswerCall { exchange, usage: *usage }
            }
            Step::CallFailed { fault, detail, usage, retry_in_ms } => {
                let detail = tx.optional_text(detail.as_deref().filter(|_| takes_text))?;
                Command::FailCall {
                    failure: Failure { fault: *fault, detail },
                    usage: *usage,
                    retry_in_ms: *retry_in_ms,
                }
            }
            Step::CallReused(reply) => Command::ReuseCall(reply.stage(tx)?),
            Step::Written { body, parts, redacted } => Command::WriteSummary(Summary {
                body: tx.text(&body.text)?,
                parts: *parts,
                redacted: redacted + body.redacted,
                unverified: body.unverified,
            }),
            Step::Failed { fault, detail } => {
                Command::FailSummary(Failure { fault: *fault, detail: tx.optional_text(detail.as_deref())? })
            }
        };
        tx.execute(&self.job, command).map(|_| ())
    }
}
