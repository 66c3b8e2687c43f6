//! Cancel: asks Journal, aborts the work in flight, and answers with what is true.

use std::{rc::Rc, time::Duration};

use actix::{Actor, Addr, Context, Handler, Message, ResponseFuture};
use sideband_events::{Address, Command, Fault, Job, State};
use sideband_projections::{
    jobs::{self, Viewer},
    status::Status,
};

use crate::{
    Result,
    deliver::{Deliver, Settle},
    error::refuse,
    shared::Shared,
    summarize::{Abort, Summarize},
};

/// How long a cancel that meets a delivery waits for the outcome.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub(crate) struct Cancel {
    pub shared: Rc<Shared>,
    pub summarize: Addr<Summarize>,
    pub deliver: Addr<Deliver>,
}

/// Succeeds only if the target will never see the capsule.
#[derive(Message)]
#[rtype("Result<Status>")]
pub(crate) struct CancelJob(pub Viewer, pub String);

impl Actor for Cancel {
    type Context = Context<Self>;
}

impl Handler<CancelJob> for Cancel {
    type Result = ResponseFuture<Result<Status>>;

    fn handle(&mut self, CancelJob(viewer, id): CancelJob, _: &mut Context<Self>) -> Self::Result {
        Box::pin(self.clone().cancel(viewer, id))
    }
}

impl Cancel {
    async fn cancel(self, viewer: Viewer, id: String) -> Result<Status> {
        let (journal, asked) = (&self.shared.journal, id.clone());
        let accepted =
            journal.write(move |tx| Ok(tx.attempt(&asked, Command::Cancel)?.ok().cloned())).await?;
        if let Some(job) = &accepted {
            self.summarize.send(Abort(id.clone())).await?;
            if job.cancel_requested && self.shared.host.is_some() {
                self.await_outcome(job).await;
            }
        }
        let answer = move |db: &_| {
            let Some(job) = jobs::get(db, &id)? else { return refuse(format!("there is no job {id}")) };
            verdict(&job, Status::of(db, &viewer, &job)?, accepted.is_some())
        };
        journal.read(answer).await
    }

    async fn await_outcome(&self, job: &Job) {
        if let Address::Session(session) = &job.handoff.target {
            self.deliver.do_send(Settle(session.clone()));
        }
        let id = job.id.clone();
        let decided =
            self.shared.journal.until(move |db| Ok(jobs::get(db, &id)?.filter(|job| !job.cancel_requested)));
        drop(tokio::time::timeout(PATIENCE, decided).await);
    }
}

fn verdict(job: &Job, status: Status, accepted: bool) -> Result<Status> {
    let Status { id, target, reason, .. } = &status;
    let reason = reason.as_deref().unwrap_or_default();
    refuse(match job.state {
        State::Cancelled if accepted => return Ok(status),
        State::Cancelled => format!("{id} was cancelled earlier; its target never saw it"),
        State::Received => format!("too late: {target} has received {id}"),
        State::Dismissed => format!("{id} was dismissed by its receiver, so there is nothing to cancel"),
        State::Failed if status.fault == Some(Fault::Stopped) => format!("too late for {id}: {reason}"),
        State::Failed => format!("{id} has already failed, so there is nothing to cancel: {reason}"),
        _ if job.cancel_requested => format!(
            "it is not yet known whether {target} has {id}: it was being handed over. \
             If it did not arrive, the cancel takes effect; `status` will tell"
        ),
        _ => format!("too late: {id} has gone to {target}: {reason}"),
    })
}
