//! The tools for runs.

use std::collections::HashMap;

use anyhow::{Result, bail};
use rmcp::model::CallToolResult;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use sideband_actors::{RunRef, StartRun};
use sideband_bridge::methods::runs::{CancelRun, ListRuns, SteerRun, WaitRun};
use sideband_projections::runs::RunStatus;
use sideband_relay::Permission;
use tokio::sync::Mutex;

use super::tool::{Call, Effect, Tool, answer};
use crate::output::lines;

/// By run, the pending ask that the client has been told of. A wait does not end for that one again.
pub type Told = Mutex<HashMap<String, u64>>;

impl Call<'_> {
    fn run(&self, run: String) -> RunRef {
        RunRef { client: self.client.into(), run }
    }

    async fn report(&self, status: RunStatus) -> Result<CallToolResult> {
        let mut told = self.server.told.lock().await;
        match &status.pending {
            Some(pending) => told.insert(status.run_id.clone(), pending.id),
            None => told.remove(&status.run_id),
        };
        answer(&status, status.to_string())
    }
}

/// Give DSH's agent a task, in a Session that the user can watch. It answers at once with a runId for
/// wait_run. The run goes on if this client exits, and spends the user's model quota.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Start {
    /// The whole task: the agent sees nothing of this conversation.
    task: String,
    /// The absolute path of the folder to work in, under a root that doctor lists.
    workspace: String,
    /// The sessionId of an earlier run, to continue that conversation.
    session_id: Option<String>,
    /// Default: read-only.
    permission: Option<Permission>,
}

impl Tool for Start {
    const NAME: &'static str = "start_run";
    const EFFECT: Effect = Effect::Alters;

    async fn run(self, call: &Call<'_>) -> Result<CallToolResult> {
        let Self { task, workspace, session_id: session, permission } = self;
        let request = StartRun { client: call.client.into(), task, workspace, session, permission };
        call.report(call.ask(request).await?).await
    }
}

/// Wait until a run ends or needs the user, for 30 seconds at most. A run that has ended comes with its
/// answer. While it is `running`, call again; when it is `waiting`, tell the user what is pending.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Wait {
    run_id: String,
    /// Default and most: 30000.
    timeout_ms: Option<u64>,
}

impl Tool for Wait {
    const NAME: &'static str = "wait_run";
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call<'_>) -> Result<CallToolResult> {
        let known = call.server.told.lock().await.values().copied().collect();
        let wait =
            WaitRun { run: call.run(self.run_id), timeout_ms: self.timeout_ms.unwrap_or(u64::MAX), known };
        let mut closing = call.server.closing.clone();
        let status = tokio::select! {
            status = call.ask(wait) => status?,
            () = call.context.ct.cancelled() => bail!("the wait was cancelled; the run goes on"),
            _ = closing.wait_for(|it| *it) => bail!("the server is closing; the run goes on"),
        };
        call.report(status).await
    }
}

/// Add an instruction to a run that is going. The agent reads it before its next step.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Steer {
    run_id: String,
    task: String,
}

impl Tool for Steer {
    const NAME: &'static str = "steer_run";
    const EFFECT: Effect = Effect::Alters;

    async fn run(self, call: &Call<'_>) -> Result<CallToolResult> {
        call.report(call.ask(SteerRun { run: call.run(self.run_id), task: self.task }).await?).await
    }
}

/// Stop a run. What it has already done stays done.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cancel {
    run_id: String,
}

impl Tool for Cancel {
    const NAME: &'static str = "cancel_run";
    const EFFECT: Effect = Effect::Alters;

    async fn run(self, call: &Call<'_>) -> Result<CallToolResult> {
        call.report(call.ask(CancelRun { run: call.run(self.run_id) }).await?).await
    }
}

/// Report on a run without waiting, with its answer if it has ended.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Get {
    run_id: String,
}

impl Tool for Get {
    const NAME: &'static str = "get_run";
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call<'_>) -> Result<CallToolResult> {
        let look = WaitRun { run: call.run(self.run_id), timeout_ms: 0, known: Vec::new() };
        call.report(call.ask(look).await?).await
    }
}

/// List this client's runs, newest first, without their answers.
#[derive(Deserialize, JsonSchema)]
pub struct List {}

impl Tool for List {
    const NAME: &'static str = "list_runs";
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call<'_>) -> Result<CallToolResult> {
        let runs = call.ask(ListRuns { client: call.client.into() }).await?;
        answer(
            json!({ "runs": runs }),
            if runs.is_empty() { "This client has no runs.".into() } else { lines(&runs) },
        )
    }
}
