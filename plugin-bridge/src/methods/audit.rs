//! Erasing text and rebuilding projections.

use serde::{Deserialize, Serialize};
use sideband_actors::{Forgotten, Principal, Result};
use ts_rs::TS;

use super::method::Serve;
use crate::caller::Caller;

methods! {
    "forget": Forget => Forgotten,
    "rebuild": Rebuild => u64,
}

/// Erases the text of finished jobs and runs.
#[derive(Serialize, Deserialize, TS)]
pub struct Forget {
    pub principal: Principal,
    /// Whole ids.
    pub ids: Vec<String>,
}

impl Serve for Forget {
    async fn serve(self, caller: &Caller) -> Result<Forgotten> {
        caller.engine.forget(&self.principal, self.ids).await
    }
}

/// Makes every projection anew from the log. The answer is the number of events.
#[derive(Serialize, Deserialize, TS)]
pub struct Rebuild {
    pub principal: Principal,
}

impl Serve for Rebuild {
    async fn serve(self, caller: &Caller) -> Result<u64> {
        caller.engine.rebuild(&self.principal).await
    }
}
