//! Work that nobody waits on. While there is any, the engine stays.

use std::{
    cell::Cell,
    future::poll_fn,
    panic::{AssertUnwindSafe, catch_unwind},
    pin::pin,
    task::Poll,
    time::Duration,
};

use sideband_redact::redact;
use sideband_text::frame::truncate;
use tokio::{sync::watch, task::AbortHandle};
use tracing::Instrument;

use crate::error::{Error, Result};

/// Input below this many bytes is quicker to work through than to hand to another thread.
const INLINE_BYTES: usize = 32 * 1024;

#[derive(Clone, Default)]
pub(crate) struct Background {
    /// Each piece of work holds a receiver.
    at_work: watch::Sender<()>,
}

impl Background {
    /// Runs `work` in the span of the job, or whatever else, that `id` names.
    pub fn spawn(&self, id: &str, work: impl Future<Output = Result<()>> + 'static) -> AbortHandle {
        let at_work = self.hold();
        let work = async move {
            report(work.await);
            drop(at_work);
        };
        actix::spawn(work.instrument(tracing::warn_span!("job", id))).abort_handle()
    }

    /// Counts as work until it is dropped.
    pub fn hold(&self) -> watch::Receiver<()> {
        self.at_work.subscribe()
    }

    pub fn is_idle(&self) -> bool {
        self.at_work.is_closed()
    }

    pub async fn idle(&self) {
        self.at_work.closed().await;
    }
}

/// Logs how work ended that has nobody to tell.
pub(crate) fn report(outcome: Result<()>) {
    match outcome {
        // A refusal means that a race was lost, which is in the log. An absent host's work goes on at its return.
        Ok(()) | Err(Error::Refused(_) | Error::HostAbsent(_) | Error::Stopped) => {}
        // The host's words may quote a conversation.
        Err(Error::Host(_)) => tracing::warn!("a host failed a call"),
        Err(error @ (Error::Store(_) | Error::Internal(_))) => tracing::error!(%error, "work stopped"),
    }
}

/// A provider's or a host's words about a failure, as they may be stored.
pub(crate) fn detail(why: &impl ToString) -> String {
    truncate(&redact(&why.to_string()).text, 1_000).into()
}

/// Repeats a harmless host call for some seconds, since the host may still be starting.
pub(crate) async fn patiently<T>(mut call: impl AsyncFnMut() -> Result<T>) -> Result<T> {
    for pause_ms in [100, 400, 1_500, 5_000] {
        match call().await {
            Err(Error::Host(_)) => tokio::time::sleep(Duration::from_millis(pause_ms)).await,
            done => return done,
        }
    }
    call().await
}

/// Computes over `bytes` of input without holding up the other actors.
pub(crate) async fn compute<T: Send + 'static>(
    bytes: usize,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    if bytes < INLINE_BYTES {
        return catch_panic(work);
    }
    tokio::task::spawn_blocking(|| catch_panic(work)).await.map_err(|_| Error::Stopped)?
}

thread_local! {
    static IS_CONTAINED: Cell<bool> = const { Cell::new(false) };
}

/// Whether a panic on this thread would cost one job alone. After any other, the engine must stop and recover.
pub fn is_panic_contained() -> bool {
    IS_CONTAINED.get()
}

fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T> {
    let outer = IS_CONTAINED.replace(true);
    let outcome = catch_unwind(AssertUnwindSafe(work));
    IS_CONTAINED.set(outer);
    outcome.map_err(|_| Error::Internal("it panicked".into()))
}

/// Turns a panic in `work` into an error. It is for work on untrusted text, which no other job depends on.
pub(crate) async fn contain<T>(work: impl Future<Output = T>) -> Result<T> {
    let mut work = pin!(work);
    poll_fn(|context| match catch_panic(|| work.as_mut().poll(context)) {
        Ok(poll) => poll.map(Ok),
        Err(error) => Poll::Ready(Err(error)),
    })
    .await
}
