//! The connection to the engine. It is made when a call needs it, and dropped soon after, so that a server that
//! sits idle all day keeps no engine running.

use std::{
    env,
    path::PathBuf,
    sync::{Arc, Weak},
    time::Duration,
};

use anyhow::Result;
use sideband_actors::Principal;
use sideband_bridge::{client::Client, methods::Register, rpc};
use tokio::{
    sync::Mutex,
    task::AbortHandle,
    time::{sleep, timeout},
};

use crate::place::Place;

/// Calls come in bursts.
const LINGER: Duration = Duration::from_secs(1);
/// How long a model may take to go on with what the connection remembers, such as a capsule that it has read in part.
const LINGER_TO_GO_ON: Duration = Duration::from_secs(300);
/// An engine that has made its last commit refuses requests for a moment before it hangs up.
const LAST_MOMENT: Duration = Duration::from_millis(250);
const MAX_ENGINES: usize = 3;

pub struct Link {
    pub place: Place,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The connection lasts while a call, a receipt or `keeper` holds it.
    engine: Weak<Client>,
    keeper: Option<AbortHandle>,
}

impl Link {
    pub fn new(mut place: Place) -> Self {
        // The host names a link that outlasts an upgrade, while the file that it led to at the start may go.
        if let Some(link) = env::args_os().next().map(PathBuf::from).filter(|link| link.is_absolute()) {
            place.executable = link;
        }
        Self { place, state: Mutex::default() }
    }

    pub async fn engine(&self, principal: &Principal) -> Result<Arc<Client>> {
        let mut state = self.state.lock().await;
        if let Some(engine) = state.engine.upgrade().filter(|engine| !engine.is_closed()) {
            return Ok(engine);
        }
        let register = Register { principal: principal.clone() };
        let mut engines = 1;
        loop {
            let engine = Arc::new(self.place.engine().await?);
            match engine.call(&register).await {
                Err(error) if engines < MAX_ENGINES && has_gone(&engine, &error).await => engines += 1,
                Err(error) => return Err(error.into()),
                Ok(()) => {
                    state.engine = Arc::downgrade(&engine);
                    return Ok(engine);
                }
            }
        }
    }

    /// Holds the connection for the next call.
    pub async fn keep(&self, engine: Arc<Client>, has_memory: bool) {
        let keeper = tokio::spawn(async move {
            sleep(if has_memory { LINGER_TO_GO_ON } else { LINGER }).await;
            drop(engine);
        });
        if let Some(earlier) = self.state.lock().await.keeper.replace(keeper.abort_handle()) {
            earlier.abort();
        }
    }

    /// Has the next call start afresh. What the old connection had claimed goes back.
    pub async fn reset(&self) {
        if let Some(keeper) = std::mem::take(&mut *self.state.lock().await).keeper {
            keeper.abort();
        }
    }
}

/// Whether the call failed because the engine left or died, so that the next one could answer it.
pub async fn has_gone(engine: &Client, error: &rpc::Error) -> bool {
    match error {
        rpc::Error::Closed => true,
        rpc::Error::Answered(answer) if answer.code == rpc::ErrorAnswer::FAILED => {
            timeout(LAST_MOMENT, engine.closed()).await.is_ok()
        }
        _ => false,
    }
}
