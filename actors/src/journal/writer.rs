//! The actor that holds the store's one writing connection.

use std::{sync::Arc, time::Duration};

use actix::{Actor, AsyncContext, Context, Handler, Message, Recipient, SpawnHandle};
use sideband_events::{Store, erasure, log, rusqlite::TransactionBehavior};
use sideband_projections::holds;
use tokio::sync::{oneshot, watch};

use super::{
    changes::Committed,
    tx::{Cache, Request, Tx},
};
use crate::{
    error::{Error, Result},
    ports::Clock,
};

/// The pause between tries at a scrub that a reader, or a failing disk, holds up.
const SCRUB_AGAIN: Duration = Duration::from_secs(1);

/// A request of any type, on its way through a commit.
#[derive(Message)]
#[rtype("()")]
pub(super) struct Write(Box<dyn InFlight>);

trait InFlight: Send {
    /// Keeps the answer until the commit's outcome is known, and gives the request's own error.
    fn apply(&mut self, tx: &mut Tx) -> Option<Error>;
    fn reply(self: Box<Self>, committed: Result<()>);
}

struct Typed<R: Request> {
    request: Arc<R>,
    answer: Result<R::Answer>,
    caller: oneshot::Sender<Result<R::Answer>>,
}

impl<R: Request> InFlight for Typed<R> {
    fn apply(&mut self, tx: &mut Tx) -> Option<Error> {
        self.answer = self.request.apply(tx);
        self.answer.as_ref().err().cloned()
    }

    fn reply(self: Box<Self>, committed: Result<()>) {
        let _ = self.caller.send(committed.and(self.answer));
    }
}

impl Write {
    pub fn new<R: Request>(request: Arc<R>) -> (Self, oneshot::Receiver<Result<R::Answer>>) {
        let (caller, answer) = oneshot::channel();
        (Self(Box::new(Typed { request, answer: Err(Error::Stopped), caller })), answer)
    }
}

#[derive(Message)]
#[rtype("()")]
pub(super) struct Listen(pub Recipient<Committed>);

#[derive(Message)]
#[rtype("Result<bool>")]
pub(super) struct Scrub;

#[derive(Message)]
#[rtype("Result<u64>")]
pub(super) struct Rebuild;

#[derive(Message)]
#[rtype("()")]
pub(super) struct Close;

#[derive(Message)]
#[rtype("()")]
struct Commit;

pub(super) struct Writer {
    store: Store,
    clock: Clock,
    /// Absent after a rollback, until the next commit reads it back.
    cache: Option<Cache>,
    batch: Vec<Write>,
    listener: Option<Recipient<Committed>>,
    commits: watch::Sender<()>,
    next_scrub: Option<SpawnHandle>,
    is_closed: bool,
}

impl Writer {
    pub fn new(store: Store, clock: Clock, commits: watch::Sender<()>) -> Self {
        let (cache, batch, listener, next_scrub) = Default::default();
        Self { store, clock, cache, batch, listener, commits, next_scrub, is_closed: false }
    }

    fn commit(&mut self) {
        let mut batch = std::mem::take(&mut self.batch);
        let rows_before = self.store.db.total_changes();
        let outcome = match self.transact(&mut batch) {
            Ok(committed) => {
                if let Some(listener) = &self.listener {
                    listener.do_send(committed);
                }
                if self.store.db.total_changes() != rows_before {
                    self.commits.send_replace(());
                }
                Ok(())
            }
            Err(error) => {
                tracing::error!(%error, "a commit failed");
                Err(error)
            }
        };
        for Write(write) in batch {
            write.reply(outcome.clone());
        }
    }

    /// Applies `batch` in one transaction. It stops at the first request that leaves that in doubt.
    fn transact(&mut self, batch: &mut [Write]) -> Result<Committed> {
        self.store.identity.check()?;
        let transaction = self.store.db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let cache = self.cache.take().map_or_else(|| Cache::read(&transaction), Ok)?;
        let mut tx = Tx::new(&transaction, cache, (self.clock)());
        for Write(write) in batch {
            let head_before = tx.head();
            let error = write.apply(&mut tx);
            tx.drop_staged_texts();
            match error {
                None | Some(Error::Refused(_)) => {}
                Some(error) if error.may_pass() || tx.head() != head_before => return Err(error),
                Some(_) => {}
            }
        }
        let (cache, committed) = tx.finish()?;
        transaction.commit()?;
        // Again, since a store that went during the commit took the commit with it.
        self.store.identity.check()?;
        self.cache = Some(cache);
        Ok(committed)
    }

    /// Tries now and, until it succeeds, again and again.
    fn scrub(&mut self, ctx: &mut Context<Self>) -> Result<bool> {
        if let Some(timer) = self.next_scrub.take() {
            ctx.cancel_future(timer);
        }
        let outcome = erasure::scrub(&self.store.db);
        if !matches!(outcome, Ok(true)) {
            self.next_scrub = Some(ctx.run_later(SCRUB_AGAIN, |writer, ctx| {
                writer.next_scrub = None;
                let _ = writer.scrub(ctx);
            }));
        }
        Ok(outcome?)
    }
}

impl Actor for Writer {
    type Context = Context<Self>;

    /// Finishes an erasure that a reader or a crash cut short.
    fn started(&mut self, ctx: &mut Context<Self>) {
        let _ = self.scrub(ctx);
    }
}

impl Handler<Write> for Writer {
    type Result = ();

    fn handle(&mut self, write: Write, ctx: &mut Context<Self>) {
        if self.is_closed {
            return write.0.reply(Err(Error::Stopped));
        }
        // actix empties the mailbox before it handles a notification, so the batch is whatever has arrived.
        if self.batch.is_empty() {
            ctx.notify(Commit);
        }
        self.batch.push(write);
    }
}

impl Handler<Commit> for Writer {
    type Result = ();

    fn handle(&mut self, _: Commit, _: &mut Context<Self>) {
        if !self.batch.is_empty() {
            self.commit();
        }
    }
}

impl Handler<Listen> for Writer {
    type Result = ();

    fn handle(&mut self, Listen(listener): Listen, _: &mut Context<Self>) {
        self.listener = Some(listener);
    }
}

impl Handler<Scrub> for Writer {
    type Result = Result<bool>;

    fn handle(&mut self, _: Scrub, ctx: &mut Context<Self>) -> Result<bool> {
        self.scrub(ctx)
    }
}

impl Handler<Rebuild> for Writer {
    type Result = Result<u64>;

    fn handle(&mut self, _: Rebuild, _: &mut Context<Self>) -> Result<u64> {
        self.cache = None;
        Ok(self.store.in_bulk(|db| {
            sideband_projections::rebuild(db)?;
            holds::reset(db)?;
            Ok(log::head(db)?.seq)
        })?)
    }
}

impl Handler<Close> for Writer {
    type Result = ();

    fn handle(&mut self, _: Close, ctx: &mut Context<Self>) {
        Handler::handle(self, Commit, ctx);
        self.is_closed = true;
        // A store that has been replaced is another engine's, the names of its files included.
        if self.store.identity.check().is_ok() {
            let _ = self.scrub(ctx);
            // The next start then has no write-ahead log to read, and a copy of the database alone is whole.
            let _ = Store::checkpoint(&self.store.db);
        }
    }
}
