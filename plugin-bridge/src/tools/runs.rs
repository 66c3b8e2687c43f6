//! The tools for runs.

use std::{num::NonZeroUsize, time::Duration};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use sideband_actors::{Result, StartRun};
use sideband_projections::{runs::RunStatus, words::lines};
use sideband_relay::Permission;

use super::{
    paging::{cut_to_fit, cut_to_page},
    tool::{Access, Call, Tool, ToolResult, answer},
};

fn report(call: &Call, status: RunStatus) -> Result<ToolResult> {
    report_page(call, status, None)
}

fn report_page(call: &Call, mut status: RunStatus, page: Option<NonZeroUsize>) -> Result<ToolResult> {
    let mut known_asks = call.caller.known_asks.borrow_mut();
    match &status.pending {
        Some(pending) => known_asks.insert(status.run_id.clone(), pending.id),
        None => known_asks.remove(&status.run_id),
    };
    let position = cut_to_page(&mut status.answer, page)?;
    Ok(answer(&status, status.to_string())?
        .with_position(position, |page| format!("get_run with page {page}")))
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
    const ACCESS: Access = Access::Alters;

    async fn run(self, call: &Call<'_>) -> Result<ToolResult> {
        let Self { task, workspace, session_id: session, permission } = self;
        let request = StartRun { task, workspace, session, permission };
        report(call, call.caller.engine.runs.start(call.principal, request).await?)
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
    const ACCESS: Access = Access::Reads;

    async fn run(self, call: &Call<'_>) -> Result<ToolResult> {
        let known = call.caller.known_asks.borrow().values().copied().collect();
        let timeout = Duration::from_millis(self.timeout_ms.unwrap_or(u64::MAX));
        report(call, call.caller.engine.runs.wait(call.principal, &self.run_id, timeout, known).await?)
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
    const ACCESS: Access = Access::Alters;

    async fn run(self, call: &Call<'_>) -> Result<ToolResult> {
        report(call, call.caller.engine.runs.steer(call.principal, &self.run_id, self.task).await?)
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
    const ACCESS: Access = Access::Alters;

    async fn run(self, call: &Call<'_>) -> Result<ToolResult> {
        report(call, call.caller.engine.runs.cancel(call.principal, &self.run_id).await?)
    }
}

/// Report on a run without waiting, with its answer if it has ended.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Get {
    run_id: String,
    /// Which page of a long answer. Default: 1.
    page: Option<NonZeroUsize>,
}

impl Tool for Get {
    const NAME: &'static str = "get_run";
    const ACCESS: Access = Access::Reads;

    async fn run(self, call: &Call<'_>) -> Result<ToolResult> {
        report_page(call, call.caller.engine.runs.status(call.principal, &self.run_id).await?, self.page)
    }
}

/// List this client's runs, newest first, without their answers.
#[derive(Deserialize, JsonSchema)]
pub struct List {}

impl Tool for List {
    const NAME: &'static str = "list_runs";
    const ACCESS: Access = Access::Reads;

    async fn run(self, call: &Call<'_>) -> Result<ToolResult> {
        let mut runs = call.caller.engine.runs.list(call.principal).await?;
        let omitted = cut_to_fit(&mut runs);
        let mut text = if runs.is_empty() { "This client has no runs.".into() } else { lines(&runs) };
        text.extend((omitted > 0).then(|| format!("\n{omitted} older ones are left out.")));
        answer(json!({ "runs": runs, "omitted": omitted }), text)
    }
}
