//! The work on one job's summary: what its calls have in common, and how it can end.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use sideband_events::Job;
use sideband_models::CallError;
use tokio::sync::{Mutex, Semaphore};

use super::progress::{Progress, Step};
use crate::{error::Error, settings::Settings};

/// Further calls that may run at once for each one that was answered.
const CALLS_PER_ANSWER: usize = 4;

/// Why there is no summary.
#[derive(Clone, Debug)]
pub(super) enum SummaryError {
    Call(CallError),
    /// The call was given up, because another of the job that started it had failed for good.
    Skipped,
    Engine(Error),
}

impl From<Error> for SummaryError {
    fn from(error: Error) -> Self {
        Self::Engine(error)
    }
}

impl From<CallError> for SummaryError {
    fn from(error: CallError) -> Self {
        Self::Call(error)
    }
}

/// One attempt at one job's summary.
pub(super) struct Task {
    pub job: Job,
    pub focus: Option<String>,
    /// With `--new`, the summary that the target last got from this source.
    pub earlier: Option<String>,
    pub settings: Settings,
    /// The number of parts, until the start is recorded: a job is `queued` until it gets to a model.
    pub unannounced: Cell<Option<u32>>,
    /// The batch of calls that is being made.
    pub batch: RefCell<Rc<Batch>>,
}

impl Task {
    pub fn new(job: Job, focus: Option<String>, earlier: Option<String>, settings: Settings) -> Self {
        let batch = RefCell::new(Rc::new(Batch::new(settings.concurrency)));
        Self { job, focus, earlier, settings, unannounced: Cell::new(Some(1)), batch }
    }

    /// The request that records `step`, and the start too if nothing has yet.
    pub fn progress(&self, step: Step) -> Progress {
        Progress { job: self.job.id.clone(), start: self.unannounced.take(), step }
    }

    /// Lets calls be made again after one has failed for good, starting with one alone.
    pub fn new_batch(&self) {
        self.batch.replace(Rc::new(Batch::new(self.settings.concurrency)));
    }
}

/// Calls of one job that would all meet the same error, so that few of them need to find it out.
///
/// The first goes alone, and each answer lets more run at once. Calls that fail try again one at a time, and
/// no new one starts meanwhile. Once one has failed for good, the rest are skipped.
pub(super) struct Batch {
    /// Held by a call from before its first attempt to its end.
    pub places: Semaphore,
    /// Held by the call that is trying again.
    pub retrying: Mutex<()>,
    pub answers: Cell<usize>,
    pub has_failed: Cell<bool>,
    max_places: usize,
}

impl Batch {
    fn new(max_places: usize) -> Self {
        let (answers, has_failed) = Default::default();
        Self { places: Semaphore::new(1), retrying: Mutex::new(()), answers, has_failed, max_places }
    }

    pub fn count_answer(&self) {
        let places_after = |answers: usize| (1 + answers * CALLS_PER_ANSWER).min(self.max_places);
        let before = self.answers.replace(self.answers.get() + 1);
        self.places.add_permits(places_after(before + 1) - places_after(before));
    }
}
