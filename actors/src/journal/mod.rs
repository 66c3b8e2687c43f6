//! Journal: the only writer. Writes that arrive together share one commit, and nobody hears of one before it.

mod tx;
mod upkeep;

use std::{sync::Arc, time::Duration};

use actix::{Actor, Addr, ArbiterHandle, AsyncContext, Context, Handler, Message, Recipient, SpawnHandle};
use sideband_events::{Command, Connection, Job, Store, rusqlite::TransactionBehavior};
use sideband_projections::inbox::Flags;
use tokio::sync::{oneshot, watch};

use self::tx::Books;
pub(crate) use self::tx::Tx;
pub use self::upkeep::rebuild;
use crate::{Error, Result, ports::Clock};

/// What a commit changed.
#[derive(Default)]
pub(crate) struct Changes {
    /// Jobs that now need summarizing or delivering, in order.
    pub entered: Vec<Job>,
    pub inboxes: Vec<InboxChange>,
}

pub(crate) struct InboxChange {
    pub session: String,
    pub flags: Flags,
    /// A capsule that is, or was, owed a turn took part.
    pub concerns_wake: bool,
}

/// Sent to every listener after a commit, and at start-up for the work that was left unfinished.
#[derive(Clone, Message)]
#[rtype("()")]
pub(crate) struct Committed(pub Arc<Changes>);

/// Gives a write its answer, once the commit's outcome is known.
type Reply = Box<dyn FnOnce(Result<()>)>;

/// Runs in the transaction. The error beside the reply, if any, is the write's own.
#[derive(Message)]
#[rtype("()")]
#[allow(clippy::type_complexity)]
struct Write(Box<dyn FnOnce(Result<&mut Tx>) -> (Reply, Option<Error>) + Send>);

#[derive(Message)]
#[rtype("()")]
#[allow(clippy::type_complexity)]
struct Read(Box<dyn FnOnce(&Connection) + Send>);

#[derive(Message)]
#[rtype("()")]
struct Listen(Recipient<Committed>);

#[derive(Message)]
#[rtype("()")]
struct Commit;

struct Writer {
    store: Store,
    clock: Clock,
    /// Absent after a rollback, until the next commit reads it back.
    books: Option<Books>,
    batch: Vec<Write>,
    listeners: Vec<Recipient<Committed>>,
    head: watch::Sender<u64>,
    next_scrub: Option<SpawnHandle>,
}

impl Writer {
    /// Runs `writes` in one transaction. It stops at the first that leaves the transaction in doubt.
    fn transact(
        &mut self,
        writes: &mut impl Iterator<Item = Write>,
        replies: &mut Vec<Reply>,
    ) -> Result<(Changes, u64)> {
        let transaction = self.store.db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let books = self.books.take().map_or_else(|| Books::read(&transaction), Ok)?;
        let mut tx = Tx::new(&transaction, books, (self.clock)());
        for Write(write) in writes {
            let before = tx.head();
            let (reply, error) = write(Ok(&mut tx));
            replies.push(reply);
            tx.drop_staged_texts();
            match error {
                None | Some(Error::Refused(_)) => {}
                Some(error) if error.may_pass() || tx.head() != before => return Err(error),
                Some(_) => {}
            }
        }
        let head = tx.head();
        let (books, changes) = tx.finish()?;
        transaction.commit()?;
        self.books = Some(books);
        Ok((changes, head))
    }
}

impl Actor for Writer {
    type Context = Context<Self>;

    /// Finishes an erasure that a reader or a crash cut short.
    fn started(&mut self, ctx: &mut Context<Self>) {
        drop(self.scrub(ctx));
    }
}

impl Handler<Write> for Writer {
    type Result = ();

    fn handle(&mut self, write: Write, ctx: &mut Context<Self>) {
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
        let mut writes = std::mem::take(&mut self.batch).into_iter();
        let mut replies = Vec::new();
        let outcome = self.transact(&mut writes, &mut replies).map(|(changes, head)| {
            if !changes.entered.is_empty() || !changes.inboxes.is_empty() {
                let committed = Committed(Arc::new(changes));
                self.listeners.iter().for_each(|listener| listener.do_send(committed.clone()));
            }
            self.head.send_if_modified(|seen| std::mem::replace(seen, head) != head);
        });
        if let Err(error) = &outcome {
            tracing::error!(%error, "a commit failed");
            replies.extend(writes.map(|Write(write)| write(Err(error.clone())).0));
        }
        replies.into_iter().for_each(|reply| reply(outcome.clone()));
    }
}

impl Handler<Read> for Writer {
    type Result = ();

    fn handle(&mut self, Read(read): Read, _: &mut Context<Self>) {
        read(&self.store.db);
    }
}

impl Handler<Listen> for Writer {
    type Result = ();

    fn handle(&mut self, Listen(listener): Listen, _: &mut Context<Self>) {
        self.listeners.push(listener);
    }
}

/// The handle on the writer. A request that has been made runs even if its caller goes away.
#[derive(Clone)]
pub(crate) struct Journal {
    writer: Addr<Writer>,
    head: watch::Receiver<u64>,
}

impl Journal {
    pub fn start(store: Store, clock: Clock, arbiter: &ArbiterHandle) -> Self {
        let (sender, head) = watch::channel(0);
        let writer = Writer {
            store,
            clock,
            books: None,
            batch: Vec::new(),
            listeners: Vec::new(),
            head: sender,
            next_scrub: None,
        };
        Self { writer: Writer::start_in_arbiter(arbiter, |_| writer), head }
    }

    pub fn listen(&self, listener: Recipient<Committed>) {
        self.writer.do_send(Listen(listener));
    }

    /// Runs `work` in the next commit, and answers once that is on disk. A refusal undoes nothing that
    /// `work` did before it, so refuse first.
    pub async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Tx) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (sender, answer) = oneshot::channel();
        self.writer.do_send(Write(Box::new(|tx| {
            let result = tx.and_then(work);
            let error = result.as_ref().err().cloned();
            (Box::new(|committed| drop(sender.send(committed.and(result)))), error)
        })));
        answer.await.map_err(|_| Error::Stopped)?
    }

    /// [`Self::write`] for work that nobody waits on: it keeps trying while the store is full or failing.
    pub async fn insist<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Tx) -> Result<T> + Clone + Send + 'static,
    ) -> Result<T> {
        let mut pause = Duration::from_millis(100);
        loop {
            match self.write(work.clone()).await {
                Err(error) if error.may_pass() => tokio::time::sleep(pause).await,
                done => return done,
            }
            pause = (pause * 2).min(Duration::from_secs(10));
        }
    }

    /// Insists on one command.
    pub async fn execute(&self, job: &str, command: Command) -> Result<Job> {
        let job = job.to_owned();
        self.insist(move |tx| tx.execute(&job, command).cloned()).await
    }

    /// Runs `work` between commits, outside any transaction.
    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (sender, answer) = oneshot::channel();
        self.writer.do_send(Read(Box::new(|db| drop(sender.send(work(db))))));
        answer.await.map_err(|_| Error::Stopped)?
    }

    /// Reads now and after every commit, until `probe` finds what it looks for.
    pub async fn until<T: Send + 'static>(
        &self,
        probe: impl FnOnce(&Connection) -> Result<Option<T>> + Clone + Send + 'static,
    ) -> Result<T> {
        let mut head = self.head.clone();
        loop {
            head.mark_unchanged();
            if let Some(found) = self.read(probe.clone()).await? {
                return Ok(found);
            }
            head.changed().await.map_err(|_| Error::Stopped)?;
        }
    }
}
