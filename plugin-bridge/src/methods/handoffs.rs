//! Sending, following, steering and taking in jobs.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sideband_actors::{
    Act, ClaimRequest, Claimed, Order, Principal, Queued, Recall, Recalled, Result, Source, Target,
    TargetInfo, ports::Opened,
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
    "findSource": FindSource => Address,
    "sendFrom": SendFrom => Vec<Queued>,
    "recall": Recall => Recalled,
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

impl CaptureRef {
    pub(super) fn opened(self, caller: &Caller, source: Source) -> Opened {
        let conversation = Arc::new(Frozen::lent(caller.peer.clone(), self.id));
        Opened { source, boundary: self.boundary, conversation }
    }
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
        caller.send(self.request, self.principal, self.capture.opened(caller, self.source), self.order).await
    }
}

/// The conversation that a person names as a source.
#[derive(Serialize, Deserialize, TS)]
pub struct FindSource {
    pub principal: Principal,
    /// Absent: the one that they last worked in, in this project.
    pub name: Option<Target>,
}

impl Serve for FindSource {
    async fn serve(self, caller: &Caller) -> Result<Address> {
        caller.engine.find_source(&self.principal, self.name.as_ref()).await
    }
}

/// [`Submit`], for a conversation that the engine is to read from its host.
#[derive(Serialize, Deserialize, TS)]
pub struct SendFrom {
    pub request: String,
    pub principal: Principal,
    pub source: Address,
    pub order: Order,
}

impl Serve for SendFrom {
    async fn serve(self, caller: &Caller) -> Result<Vec<Queued>> {
        let opened = caller.engine.open(&self.principal, &self.source).await?;
        caller.send(self.request, self.principal, opened, self.order).await
    }
}

impl Serve for Recall {
    async fn serve(self, caller: &Caller) -> Result<Recalled> {
        caller.engine.recall(self).await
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
