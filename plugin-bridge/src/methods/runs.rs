//! What an MCP client asks of the engine beyond handoffs: its runs, and how far it reaches.

use std::{path::PathBuf, time::Duration};

use serde::{Deserialize, Serialize};
use sideband_actors::{Result, RunRef, StartRun};
use sideband_projections::runs::RunStatus;
use sideband_relay::Permission;
use ts_rs::TS;

use super::Serve;
use crate::server::Caller;

methods! {
    "reach": GetReach => Reach,
    "startRun": StartRun => RunStatus,
    "steerRun": SteerRun => RunStatus,
    "cancelRun": CancelRun => RunStatus,
    "waitRun": WaitRun => RunStatus,
    "runs": ListRuns => Vec<RunStatus>,
    "runChanged": RunChanged => (),
}

#[derive(Serialize, Deserialize, TS)]
pub struct GetReach {}

/// What the running DSH lets a client do.
#[derive(Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Reach {
    pub url: Option<String>,
    pub workspace_roots: Vec<PathBuf>,
    pub max_permission: Permission,
}

impl Serve for GetReach {
    async fn serve(self, Caller { engine, .. }: &Caller) -> Result<Reach> {
        Ok(Reach {
            url: engine.dsh_url().await,
            workspace_roots: engine.client_roots().await?,
            max_permission: engine.config().relay.max_permission,
        })
    }
}

impl Serve for StartRun {
    async fn serve(self, caller: &Caller) -> Result<RunStatus> {
        caller.engine.start_run(self).await
    }
}

#[derive(Serialize, Deserialize, TS)]
pub struct SteerRun {
    pub run: RunRef,
    pub task: String,
}

impl Serve for SteerRun {
    async fn serve(self, caller: &Caller) -> Result<RunStatus> {
        caller.engine.steer_run(self.run, self.task).await
    }
}

#[derive(Serialize, Deserialize, TS)]
pub struct CancelRun {
    pub run: RunRef,
}

impl Serve for CancelRun {
    async fn serve(self, caller: &Caller) -> Result<RunStatus> {
        caller.engine.cancel_run(self.run).await
    }
}

/// Gives a run's status once it has ended or newly needs the user, or else when the time is up.
#[derive(Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct WaitRun {
    pub run: RunRef,
    pub timeout_ms: u64,
    /// The ids of the pending asks that the client has been told of.
    pub known: Vec<u64>,
}

impl Serve for WaitRun {
    const ONLY_WAITS: bool = true;

    async fn serve(self, caller: &Caller) -> Result<RunStatus> {
        caller.engine.wait_run(self.run, Duration::from_millis(self.timeout_ms), self.known).await
    }
}

#[derive(Serialize, Deserialize, TS)]
pub struct ListRuns {
    pub client: String,
}

impl Serve for ListRuns {
    async fn serve(self, caller: &Caller) -> Result<Vec<RunStatus>> {
        caller.engine.list_runs(&self.client).await
    }
}

/// A look at this Session's run may have a new answer.
#[derive(Serialize, Deserialize, TS)]
pub struct RunChanged {
    pub session: String,
}

impl Serve for RunChanged {
    async fn serve(self, caller: &Caller) -> Result<()> {
        caller.engine.run_changed(self.session);
        Ok(())
    }
}
