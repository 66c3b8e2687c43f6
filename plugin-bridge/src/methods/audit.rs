//! Erasing text and rebuilding projections.

use serde::{Deserialize, Serialize};
use sideband_actors::{Result, erase::Forgotten};
use ts_rs::TS;

use super::Serve;
use crate::server::Caller;

methods! {
    "forget": Forget => Forgotten,
    "rebuild": Rebuild => u64,
}

/// Erases the text of a finished job or run.
#[derive(Serialize, Deserialize, TS)]
pub struct Forget {
    /// The whole id.
    pub id: String,
}

impl Serve for Forget {
    async fn serve(self, caller: &Caller) -> Result<Forgotten> {
        caller.engine.forget(self.id).await
    }
}

/// Makes every projection anew from the log. The answer is the number of events.
#[derive(Serialize, Deserialize, TS)]
pub struct Rebuild {}

impl Serve for Rebuild {
    async fn serve(self, caller: &Caller) -> Result<u64> {
        caller.engine.rebuild().await
    }
}
