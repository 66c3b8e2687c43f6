//! The requests that several actors make. Those of one actor alone stand beside it.

use sideband_events::{Command, Conflict, Failure, Fault, Job};

use super::tx::{Request, Tx};
use crate::error::Result;

/// One command. The answer is the job afterwards, or why nothing changed.
pub(crate) struct Attempt {
    pub job: String,
    pub command: Command,
}

impl Request for Attempt {
    type Answer = Result<Job, Conflict>;

    fn apply(&self, tx: &mut Tx) -> Result<Self::Answer> {
        Ok(tx.attempt(&self.job, self.command.clone())?.cloned())
    }
}

/// Commands for several jobs. A job that has moved on ignores its own.
pub(crate) struct AttemptEach(pub Vec<(String, Command)>);

impl Request for AttemptEach {
    type Answer = ();

    fn apply(&self, tx: &mut Tx) -> Result<()> {
        self.0.iter().try_for_each(|(job, command)| tx.offer(job, command.clone()))
    }
}

/// These jobs' target cannot be reached. One that is being taken in is left to its outcome.
pub(crate) struct FailDelivery {
    pub jobs: Vec<String>,
    pub why: String,
}

impl Request for FailDelivery {
    type Answer = ();

    fn apply(&self, tx: &mut Tx) -> Result<()> {
        for job in &self.jobs {
            let failure = Failure { fault: Fault::Target, detail: Some(tx.text(&self.why)?) };
            tx.offer(job, Command::FailDelivery(failure))?;
        }
        Ok(())
    }
}
