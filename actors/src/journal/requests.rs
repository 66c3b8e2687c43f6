//! The requests that several actors make. Those of one actor alone stand beside it.

use sideband_events::{Command, Conflict, Failure, Fault, Job};
use sideband_projections::attendance::Attendance;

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

/// Which processes may hold conversations, so that the next engine waits for them.
pub(crate) struct RecordAttendance(pub Attendance);

impl Request for RecordAttendance {
    type Answer = ();

    fn apply(&self, tx: &mut Tx) -> Result<()> {
        let db = tx.db()?;
        // A store that no DSH has seen then needs no write at start-up.
        if Attendance::read(db)? != self.0 {
            self.0.write(db)?;
        }
        Ok(())
    }
}
