//! What every actor works with: the journal, the host, the clock and the configuration.

use std::{rc::Rc, time::Duration};

use serde::{Deserialize, Serialize};
use sideband_events::{Connection, Store};
use sideband_redact::redact;
use sideband_relay::Installation;
use sideband_text::frame::truncate;
use tokio::sync::watch;
use tracing::Instrument;

use crate::{
    Error, Result, Settings,
    journal::Journal,
    ports::{Clock, Host, HostResult},
};

/// Input below this many bytes is quicker to work through than to hand to another thread.
const INLINE_BYTES: usize = 32 * 1024;

/// Both rows' settings, and where everything is installed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Config {
    pub settings: Settings,
    pub relay: sideband_relay::Settings,
    pub installation: Installation,
}

impl Config {
    const KEY: &str = "config";

    /// What the plugin last ran with on this store.
    pub fn recall(db: &Connection) -> sideband_events::Result<Option<Self>> {
        Store::recall(db, Self::KEY)
    }

    pub(crate) fn remember(&self, db: &Connection) -> sideband_events::Result<()> {
        Store::remember(db, Self::KEY, self)
    }
}

pub(crate) struct Shared {
    pub journal: Journal,
    /// Absent when a command runs the engine by itself, without DSH.
    pub host: Option<Rc<dyn Host>>,
    pub clock: Clock,
    /// Subscribe to hear of new settings.
    pub config: watch::Sender<Rc<Config>>,
}

impl Shared {
    pub fn config(&self) -> Rc<Config> {
        self.config.borrow().clone()
    }

    pub fn host(&self) -> Result<&dyn Host> {
        self.host.as_deref().ok_or_else(|| Error::Refused("DSH is not running: start `dsh web`".into()))
    }
}

/// A provider's or the host's words about a failure, as they may be stored.
pub(crate) fn detail(why: &impl ToString) -> String {
    truncate(&redact(&why.to_string()).text, 1_000).into()
}

/// Runs a job's background work in its span. A refusal means that a race was lost, which is in the log.
pub(crate) fn spawn_for(
    job: &str,
    work: impl Future<Output = Result<()>> + 'static,
) -> tokio::task::AbortHandle {
    let work = async {
        match work.await {
            Ok(()) | Err(Error::Refused(_) | Error::Stopped) => {}
            // The host's words may quote a conversation.
            Err(Error::Host(_)) => tracing::warn!("DSH failed a call"),
            Err(error) => tracing::warn!(%error, "work stopped"),
        }
    };
    actix::spawn(work.instrument(tracing::warn_span!("job", id = job))).abort_handle()
}

/// Repeats a harmless host call for some seconds, since DSH may still be starting.
pub(crate) async fn patiently<T>(mut call: impl AsyncFnMut() -> HostResult<T>) -> HostResult<T> {
    for pause_ms in [100, 400, 1_500, 5_000] {
        match call().await {
            Err(_) => tokio::time::sleep(Duration::from_millis(pause_ms)).await,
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
        Ok(work())
    } else {
        tokio::task::spawn_blocking(work).await.map_err(|_| Error::Stopped)
    }
}
