//! Journal: the only writer. Requests that arrive together share one commit, and nobody hears of one before it.

mod changes;
mod requests;
mod tx;
mod writer;

use std::{sync::Arc, time::Duration};

use actix::{Actor, Addr, ArbiterHandle, Recipient};
use sideband_events::{Command, Job, Store};
use sideband_projections::Refusal;
use tokio::sync::watch;

use self::writer::{Close, Listen, Rebuild, Scrub, Write, Writer};
pub(crate) use self::{
    changes::{Committed, InboxChange},
    requests::{Attempt, AttemptEach, FailDelivery, RecordAttendance},
    tx::{Request, Tx},
};
use crate::{error::Result, ports::Clock};

/// The handle on the writer. A request that has been made runs even if its caller goes away.
#[derive(Clone)]
pub(crate) struct Journal {
    writer: Addr<Writer>,
    commits: watch::Receiver<()>,
}

impl Journal {
    pub fn start(store: Store, clock: Clock, arbiter: &ArbiterHandle) -> Self {
        let (sender, commits) = watch::channel(());
        let writer = Writer::start_in_arbiter(arbiter, |_| Writer::new(store, clock, sender));
        Self { writer, commits }
    }

    pub fn listen(&self, listener: Recipient<Committed>) {
        self.writer.do_send(Listen(listener));
    }

    /// It changes with every commit that wrote something.
    pub fn commits(&self) -> watch::Receiver<()> {
        self.commits.clone()
    }

    /// Applies `request` in the next commit, and answers once that is on disk.
    pub async fn write<R: Request>(&self, request: R) -> Result<R::Answer> {
        self.send(Arc::new(request)).await
    }

    /// [`Self::write`] for work that nobody waits on: it keeps trying while the store is full or failing.
    pub async fn write_retrying<R: Request>(&self, request: R) -> Result<R::Answer> {
        let request = Arc::new(request);
        let mut pause = Duration::from_millis(100);
        loop {
            match self.send(request.clone()).await {
                Err(error) if error.may_pass() => tokio::time::sleep(pause).await,
                done => return done,
            }
            pause = (pause * 2).min(Duration::from_secs(10));
        }
    }

    /// Records one step of background work. It is refused if the job has moved on, as after a cancel.
    pub async fn execute(&self, job: &str, command: Command) -> Result<Job> {
        let outcome = self.write_retrying(Attempt { job: job.into(), command }).await?;
        outcome.map_err(|conflict| Refusal::JobMovedOn { job: job.into(), conflict }.into())
    }

    /// Whether erased text has left the store's files. If it has not, the writer keeps trying.
    pub async fn scrub(&self) -> Result<bool> {
        self.writer.send(Scrub).await?
    }

    /// Makes every projection anew from the log, and gives the number of events. Writes wait for it.
    pub async fn rebuild(&self) -> Result<u64> {
        self.writer.send(Rebuild).await?
    }

    /// Commits what has arrived, and refuses all that comes later.
    pub async fn close(&self) -> Result<()> {
        Ok(self.writer.send(Close).await?)
    }

    async fn send<R: Request>(&self, request: Arc<R>) -> Result<R::Answer> {
        let (write, answer) = Write::new(request);
        self.writer.do_send(write);
        answer.await?
    }
}
