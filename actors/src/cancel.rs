//! Cancel: asks Journal, waits a moment for an outcome that is still open, and answers with what is true.

use std::{rc::Rc, time::Duration};

use actix::{Actor, Addr, Context, Handler, Message, ResponseFuture};
use sideband_events::{Command, Fault, Job, State, needed_host};
use sideband_projections::{Refusal, Viewer, jobs, status::Status};

use crate::{
    deliver::{CheckEarlier, Deliver, RecordChanged},
    error::{Result, refuse},
    journal::Attempt,
    services::Services,
};

/// How long a cancel that meets a delivery waits for the outcome.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub(crate) struct Cancel {
    pub services: Rc<Services>,
    pub deliver: Addr<Deliver>,
}

/// Succeeds only if the target will never see the capsule.
#[derive(Message)]
#[rtype("Result<Status>")]
pub(crate) struct CancelJob(pub Viewer, pub Job);

impl Actor for Cancel {
    type Context = Context<Self>;
}

impl Handler<CancelJob> for Cancel {
    type Result = ResponseFuture<Result<Status>>;

    fn handle(&mut self, CancelJob(viewer, job): CancelJob, _: &mut Context<Self>) -> Self::Result {
        Box::pin(self.clone().cancel(viewer, job))
    }
}

impl Cancel {
    async fn cancel(self, viewer: Viewer, job: Job) -> Result<Status> {
        if job.is_waiting() && self.services.is_inherited(&job) {
            // In a store that was restored from a backup, a capsule can wait although it has arrived. With its
            // host away or slow, the store's word is all there is.
            let _ = tokio::time::timeout(PATIENCE, self.deliver.send(CheckEarlier(job.clone()))).await;
        }
        let outcome =
            self.services.journal.write(Attempt { job: job.id.clone(), command: Command::Cancel }).await?;
        if let Some(job) = outcome.as_ref().ok().filter(|job| job.cancel_requested) {
            self.await_outcome(job).await;
        }
        let job = self.services.job(&job.id)?;
        let status = self.services.reader.look_up(|db| Status::of(db, &viewer, &job))?;
        verdict(&job, status, outcome.is_ok())
    }

    async fn await_outcome(&self, job: &Job) {
        if needed_host(job).is_some_and(|host| !self.services.hosts.has(host)) {
            return;
        }
        self.deliver.do_send(RecordChanged(job.reader().clone()));
        let id = job.id.clone();
        let decided =
            self.services.until(move |db| Ok(jobs::get(db, &id)?.filter(|job| !job.cancel_requested)));
        let _ = tokio::time::timeout(PATIENCE, decided).await;
    }
}

fn verdict(state: &Job, status: Status, was_accepted: bool) -> Result<Status> {
    let (job, target) = (status.id.clone(), status.target.clone());
    let reason = status.reason.clone().unwrap_or_default();
    refuse(match state.state {
        State::Cancelled if was_accepted => return Ok(status),
        State::Cancelled => Refusal::CancelledEarlier { job },
        State::Received => Refusal::AlreadyReceived { job, target },
        State::Dismissed => Refusal::AlreadyDismissed { job },
        State::Failed if status.fault == Some(Fault::Stopped) => Refusal::MayHaveBeenSeen { job, reason },
        State::Failed => Refusal::AlreadyFailed { job, reason },
        _ if state.cancel_requested => Refusal::CancelUndecided { job, target },
        _ => Refusal::AlreadySent { job, target, reason },
    })
}
