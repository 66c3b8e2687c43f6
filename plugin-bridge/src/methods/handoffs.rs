//! Sending, following, steering and taking in jobs.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sideband_actors::{
    Act, ClaimRequest, Claimed, Order, Principal, Queued, Result, Source, Submission, TargetInfo,
};
use sideband_events::{Address, Effect, State, next};
use sideband_projections::{
    attendance::awaited_host,
    jobs,
    status::{Shown, Status},
};
use ts_rs::TS;

use super::method::Serve;
use crate::{caller::Caller, dsh::Frozen};

methods! {
    "submit": Submit => Vec<Queued>,
    "targets": ListTargets => Vec<TargetInfo>,
    "show": ShowJob => Shown,
    "awaitJob": AwaitJob => Status,
    "act": Act => Status,
    "claim": ClaimRequest => Claimed,
    "endClaim": EndClaim => (),
}

/// A conversation that the caller has frozen, and serves until its request is answered.
#[derive(Serialize, Deserialize, TS)]
pub struct CaptureRef {
    pub id: String,
    /// The source's log position at the command.
    pub boundary: u64,
}

/// Queues one job for each of the order's targets.
#[derive(Serialize, Deserialize, TS)]
pub struct Submit {
    /// New for each order. Sending the same one again queues nothing twice.
    pub request: String,
    pub principal: Principal,
    pub source: Source,
    pub order: Order,
    pub capture: CaptureRef,
}

impl Submit {
    /// An order that the person in `source` gave.
    pub(super) fn typed(request: String, source: Source, order: Order, capture: CaptureRef) -> Self {
        Self { request, principal: source.person(), source, order, capture }
    }
}

impl Serve for Submit {
    async fn serve(self, caller: &Caller) -> Result<Vec<Queued>> {
        let Self { request, principal, source, order, capture: CaptureRef { id, boundary } } = self;
        let (environment, conversation) =
            (caller.environment(), Arc::new(Frozen { peer: caller.peer.clone(), capture: id }));
        let submission =
            Submission { request, principal, environment, source, order, boundary, conversation };
        let queued = caller.engine.send(submission).await?;
        let prints = queued.iter().filter(|job| job.target.address == Address::Stdout);
        caller.prints.borrow_mut().extend(prints.map(|job| job.id.clone()));
        Ok(queued)
    }
}

#[derive(Serialize, Deserialize, TS)]
pub struct ListTargets {
    pub principal: Principal,
}

impl Serve for ListTargets {
    async fn serve(self, caller: &Caller) -> Result<Vec<TargetInfo>> {
        caller.engine.targets(&self.principal).await
    }
}

#[derive(Serialize, Deserialize, TS)]
pub struct ShowJob {
    pub principal: Principal,
    /// An id or a prefix.
    pub job: String,
}

impl Serve for ShowJob {
    async fn serve(self, caller: &Caller) -> Result<Shown> {
        caller.engine.show(&self.principal, self.job).await
    }
}

/// Waits until a job is in its inbox, or the engine can take it no further by itself.
#[derive(Serialize, Deserialize, TS)]
pub struct AwaitJob {
    pub principal: Principal,
    pub job: String,
}

impl Serve for AwaitJob {
    fn only_waits(&self) -> bool {
        true
    }

    async fn serve(self, caller: &Caller) -> Result<Status> {
        let (viewer, id) = (caller.engine.viewer(&self.principal).await?, self.job);
        let at_rest = move |db: &_| {
            let job = jobs::resolve(db, &viewer, &id)??;
            let is_on_its_way = match next(&job) {
                Some(Effect::Summarize | Effect::Deliver) => true,
                Some(Effect::ServeRoom) => job.state == State::Delivering,
                _ => false,
            };
            if is_on_its_way && awaited_host(db, &job)?.is_none() {
                return Ok(None);
            }
            Ok(Some(Status::of(db, &viewer, &job)?))
        };
        caller.engine.until(at_rest).await
    }
}

impl Serve for Act {
    async fn serve(self, caller: &Caller) -> Result<Status> {
        let status = caller.engine.act(self, &caller.environment()).await?;
        if status.target.address == Address::Stdout && !status.state.is_finished() {
            caller.prints.borrow_mut().push(status.id.clone());
        }
        Ok(status)
    }
}

impl Serve for ClaimRequest {
    async fn serve(self, caller: &Caller) -> Result<Claimed> {
        caller.claim(self).await
    }
}

/// Ends the claim of a reader that keeps no record. If it hangs up first, the capsules go back.
#[derive(Serialize, Deserialize, TS)]
pub struct EndClaim {
    pub claim: String,
    /// False puts the capsules back: the reader could not pass them on.
    pub received: bool,
}

impl Serve for EndClaim {
    async fn serve(self, caller: &Caller) -> Result<()> {
        caller.end_claim(self.claim, self.received).await
    }
}
