//! Tells the engine whether the capsules in a reply reached the client.
//!
//! MCP has no acknowledgement, and a client that cancels a request throws its reply away, even one that is on
//! its way. So capsules are received once the client has read the reply and then called another tool, hung up, or
//! let [`GRACE`] pass, without cancelling.

use std::{
    collections::HashMap,
    io,
    sync::{Arc, MutexGuard, PoisonError},
    time::Duration,
};

use anyhow::Result;
use rmcp::model::RequestId;
use sideband_actors::{ClaimRequest, Principal};
use sideband_bridge::{client::Client, methods::EndClaim, tools::Receipt};
use sideband_events::{Claim, Proof};
use tokio::{
    sync::{Mutex, watch},
    time::{Instant, timeout},
};

use super::{
    link::{Link, has_gone},
    output,
};

const GRACE: Duration = Duration::from_secs(1);

/// A receipt that has been neither signed nor refused.
pub struct Owed {
    pub receipt: Receipt,
    pub principal: Principal,
    /// The connection that holds the claim.
    pub engine: Arc<Client>,
}

#[derive(Clone, Copy, PartialEq)]
enum Reply {
    Unsent,
    Sent(Instant),
    Read(Instant),
    /// It was cancelled, or could not be written.
    Lost,
}

pub struct Receipts {
    link: Arc<Link>,
    open: std::sync::Mutex<HashMap<RequestId, (Owed, Reply)>>,
    /// Tells of each change in a reply's state.
    changes: watch::Sender<()>,
    /// Held while the engine is being told, so that the next call finds the inbox as the client left it.
    telling: Mutex<()>,
}

impl Receipts {
    pub fn new(link: Arc<Link>) -> Arc<Self> {
        Arc::new(Self {
            link,
            open: Default::default(),
            changes: watch::Sender::new(()),
            telling: Mutex::default(),
        })
    }

    fn open(&self) -> MutexGuard<'_, HashMap<RequestId, (Owed, Reply)>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, request: RequestId, owed: Owed) {
        self.open().insert(request, (owed, Reply::Unsent));
    }

    /// False if the request owes no receipt. A reply that is lost stays so.
    fn mark(&self, request: &RequestId, state: Reply) -> bool {
        let mut open = self.open();
        let Some((_, reply)) = open.get_mut(request).filter(|(_, reply)| *reply != Reply::Lost) else {
            return false;
        };
        *reply = state;
        drop(open);
        self.changes.send_replace(());
        true
    }

    /// Puts the capsules of this request's reply back.
    pub fn lose(self: &Arc<Self>, request: &RequestId) {
        if self.mark(request, Reply::Lost) {
            let receipts = self.clone();
            tokio::spawn(async move { receipts.end(|_, _| false).await });
        }
    }

    /// Follows the reply to `request` from its writing to its receipt, if it owes one.
    pub fn follow(
        self: Arc<Self>,
        request: RequestId,
        writing: impl Future<Output = io::Result<()>>,
        mut closing: watch::Receiver<bool>,
    ) -> impl Future<Output = io::Result<()>> {
        let sent = Instant::now();
        let owes_receipt = self.mark(&request, Reply::Sent(sent));
        async move {
            writing.await.inspect_err(|_| self.lose(&request))?;
            if owes_receipt {
                output::taken().await;
                self.mark(&request, Reply::Read(sent));
                let _ = timeout(GRACE, closing.wait_for(|is_closing| *is_closing)).await;
                self.end(|id, sent_at| *id == request && sent_at == sent).await;
            }
            Ok(())
        }
    }

    /// A client that makes a new call at `time` has accepted the replies that it had read by then.
    pub async fn settle_before(&self, time: Instant) {
        // The client can be quicker to call than this process is to learn that its write has ended.
        let is_on_its_way = |(_, reply): &(Owed, Reply)| matches!(reply, Reply::Sent(sent) if *sent < time);
        let mut changes = self.changes.subscribe();
        let _ = timeout(GRACE, changes.wait_for(|()| !self.open().values().any(is_on_its_way))).await;
        self.end(|_, sent| sent < time).await;
    }

    /// Ends the claims of the replies that are lost, and then of those that are read and `is_accepted`.
    async fn end(&self, is_accepted: impl Fn(&RequestId, Instant) -> bool) {
        let _telling = self.telling.lock().await;
        let is_due = |request: &RequestId, (_, reply): &mut (Owed, Reply)| match reply {
            Reply::Read(sent) => is_accepted(request, *sent),
            reply => *reply == Reply::Lost,
        };
        let mut due: Vec<_> = self.open().extract_if(is_due).map(|(_, due)| due).collect();
        // The pages of one capsule share a claim, and one lost page must undo them all.
        due.sort_by_key(|(_, reply)| *reply != Reply::Lost);
        for (owed, reply) in due {
            if let Err(error) = self.tell(owed, reply != Reply::Lost).await {
                tracing::warn!(%error, "a receipt was not recorded; its capsules will be offered again");
            }
        }
    }

    async fn tell(&self, owed: Owed, received: bool) -> Result<()> {
        let Owed { receipt: Receipt { claim, jobs }, principal, engine } = owed;
        if received && jobs.is_empty() {
            return Ok(());
        }
        let end = EndClaim { claim, received };
        match engine.call(&end).await {
            Err(error) if received && has_gone(&engine, &error).await => {}
            told => return Ok(told?),
        }
        // The next engine puts back what the last had granted, and the client would get it twice.
        let engine = self.link.engine(&principal).await?;
        engine.call(&end).await?;
        for job in jobs {
            let claim = Claim { id: end.claim.clone(), proof: Proof::Word };
            engine.call(&ClaimRequest { principal: principal.clone(), claim, job: Some(job) }).await?;
            engine.call(&end).await?;
        }
        Ok(())
    }
}
