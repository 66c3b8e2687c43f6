//! One client's connection, as its requests see it.

use std::{
    cell::RefCell,
    collections::{BTreeSet, HashMap},
    rc::Rc,
    sync::Arc,
};

use sideband_actors::{
    Attachment, ClaimRequest, Claimed, Engine, Order, Principal, Queued, Result, Submission, Target,
    ports::{Environment, Opened},
};
use sideband_events::{Address, Proof};
use sideband_projections::Refusal;
use tokio_util::sync::CancellationToken;

use crate::{agents::Homes, rpc::Peer};

pub(crate) struct Caller {
    pub engine: Engine,
    pub homes: Rc<Homes>,
    pub peer: Peer,
    /// Cancel it to have the engine leave.
    pub leave: CancellationToken,
    /// What it gave with `hello`.
    pub environment: RefCell<Arc<Environment>>,
    /// Set while it is attached as a host.
    pub attachment: RefCell<Option<Attachment>>,
    /// The jobs that it is to print.
    pub prints: RefCell<Vec<String>>,
    /// By run, the pending ask that it has been told of. A wait does not end for that one again.
    pub known_asks: RefCell<HashMap<String, u64>>,
    pub reading: RefCell<Option<Reading>>,
    /// The claims for which it has yet to give its word.
    open_claims: RefCell<BTreeSet<String>>,
}

/// A claimed capsule that goes to an MCP client page by page.
pub(crate) struct Reading {
    pub principal: Principal,
    pub claim: String,
    pub job: String,
    pub pages: Vec<String>,
    pub pages_given: usize,
    /// How many more capsules waited when it was claimed.
    pub left: usize,
}

impl Caller {
    pub fn new(engine: Engine, homes: Rc<Homes>, peer: Peer, leave: CancellationToken) -> Self {
        let (environment, attachment, prints, known_asks, reading, open_claims) = Default::default();
        Self { engine, homes, peer, leave, environment, attachment, prints, known_asks, reading, open_claims }
    }

    pub fn environment(&self) -> Arc<Environment> {
        self.environment.borrow().clone()
    }

    /// Queues an order's jobs. Those for standard output are this caller's to print.
    pub async fn send(
        &self,
        request: String,
        principal: Principal,
        opened: Opened,
        order: Order,
    ) -> Result<Vec<Queued>> {
        let (Opened { source, boundary, conversation }, environment) = (opened, self.environment());
        let submission =
            Submission { request, principal, environment, source, order, boundary, conversation };
        let queued = self.engine.send(submission).await?;
        let prints = queued.iter().filter(|job| job.target.address == Address::Stdout);
        self.prints.borrow_mut().extend(prints.map(|job| job.id.clone()));
        Ok(queued)
    }

    /// Queues a handoff from `source` to the principal's own conversation.
    pub async fn pull(
        &self,
        request: String,
        principal: Principal,
        source: &Target,
        order: Order,
    ) -> Result<Vec<Queued>> {
        let source = self.engine.find_source(&principal, Some(source)).await?;
        let opened = self.engine.open(&principal, &source).await?;
        let (host, id) = principal.conversation().and_then(Address::conversation).ok_or(Refusal::NoTarget)?;
        let order = Order { targets: vec![Target::Conversation(host, id.into())], ..order };
        self.send(request, principal, opened, order).await
    }

    pub async fn claim(&self, request: ClaimRequest) -> Result<Claimed> {
        let claim = request.claim.clone();
        let claimed = self.engine.claim(request).await?;
        if claim.proof == Proof::Word && !claimed.capsules.is_empty() {
            self.open_claims.borrow_mut().insert(claim.id);
        }
        Ok(claimed)
    }

    pub async fn end_claim(&self, claim: String, received: bool) -> Result<()> {
        self.open_claims.borrow_mut().remove(&claim);
        self.reading.borrow_mut().take_if(|reading| reading.claim == claim);
        self.engine.end_claim(claim, received).await
    }

    pub async fn detach(&self) {
        if let Some(attachment) = self.attachment.take() {
            self.engine.detach(attachment).await;
        }
    }

    /// Lets go of all that needed this connection, once it has hung up and its requests have ended.
    pub async fn release(&self) -> Result<()> {
        self.detach().await;
        for claim in self.open_claims.take() {
            self.engine.end_claim(claim, false).await?;
        }
        self.engine.abandon(self.prints.take()).await
    }
}
