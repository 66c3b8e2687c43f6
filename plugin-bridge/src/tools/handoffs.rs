//! The tools that list targets, and follow what was sent.

use std::num::NonZeroUsize;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use sideband_actors::{Act, Result, TargetInfo};
use sideband_projections::{
    Action,
    status::Status,
    words::{lines, shorten},
};

use super::{
    paging::{cut_to_fit, cut_to_page},
    tool::{Access, Call, Tool, ToolResult, answer},
};
use crate::replies::acted;

/// A list goes into a model's context, so it stays short.
const LISTED_TARGETS: usize = 100;
const LISTED_JOBS: usize = 20;

/// List the conversations of DSH, Claude Code and Codex, and the MCP clients, that can be handed off to.
#[derive(Deserialize, JsonSchema)]
pub struct ListTargets {
    /// Only those whose address, title or workspace contains this.
    filter: Option<String>,
}

impl Tool for ListTargets {
    const NAME: &'static str = "list_targets";
    const ACCESS: Access = Access::Reads;

    async fn run(self, call: &Call<'_>) -> Result<ToolResult> {
        let filter = self.filter.unwrap_or_default().trim().to_lowercase();
        let line = |target: &TargetInfo| match &target.workspace {
            Some(workspace) => format!("{} · {}", target.party, shorten(workspace, 200)),
            None => target.party.to_string(),
        };
        let mut targets = call.caller.engine.targets(call.principal).await?;
        targets.retain(|target| line(target).to_lowercase().contains(&filter));
        let matching = targets.len();
        targets.truncate(LISTED_TARGETS);
        cut_to_fit(&mut targets);
        let omitted = matching - targets.len();

        let mut text: Vec<_> = targets.iter().map(line).collect();
        text.extend((omitted > 0).then(|| format!("{omitted} more; narrow the list with `filter`.")));
        text.extend(targets.is_empty().then(|| "No target matches.".into()));
        let value = |TargetInfo { party, state, workspace, .. }| json!({ "address": party.address, "title": party.title, "state": state, "workspace": workspace });
        answer(
            json!({ "targets": targets.into_iter().map(value).collect::<Vec<_>>(), "omitted": omitted }),
            text.join("\n"),
        )
    }
}

/// Report on one handoff, with its capsule, or list the newest that this client sent or has read.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HandoffStatus {
    /// A job's id, or a prefix of it.
    #[serde(alias = "jobId", alias = "id")]
    job: Option<String>,
    /// Which page of a long capsule. Default: 1.
    page: Option<NonZeroUsize>,
}

/// A focus can be long enough to crowd the capsule out of a result.
fn brief(status: Status) -> Status {
    Status { focus: status.focus.as_deref().map(|focus| shorten(focus, 200)), ..status }
}

impl Tool for HandoffStatus {
    const NAME: &'static str = "handoff_status";
    const ACCESS: Access = Access::Reads;

    async fn run(self, call: &Call<'_>) -> Result<ToolResult> {
        let engine = &call.caller.engine;
        let Some(job) = self.job.filter(|job| !job.trim().is_empty()) else {
            let mut jobs = engine.jobs(call.principal, LISTED_JOBS).await?.into_iter().map(brief).collect();
            cut_to_fit(&mut jobs);
            let text = if jobs.is_empty() { "This client has no handoffs.".into() } else { lines(&jobs) };
            return answer(json!({ "jobs": jobs }), text);
        };
        let shown = engine.show(call.principal, job).await?;
        let (status, mut capsule) = (brief(shown.status), shown.capsule);
        let position = cut_to_page(&mut capsule, self.page)?;
        let mut report = json!(status);
        report["capsule"] = json!(capsule);
        let text = [status.report()].into_iter().chain(capsule).collect::<Vec<_>>().join("\n\n");
        Ok(answer(report, text)?.with_position(position, |page| format!("handoff_status with page {page}")))
    }
}

/// Stop a handoff that this client sent, or take it back from an inbox. It fails if the target has seen it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CancelHandoff {
    /// A job's id, or a prefix of it. Default: the latest that can be cancelled.
    #[serde(alias = "jobId", alias = "id")]
    job: Option<String>,
}

impl Tool for CancelHandoff {
    const NAME: &'static str = "cancel_handoff";
    const ACCESS: Access = Access::Alters;

    async fn run(self, call: &Call<'_>) -> Result<ToolResult> {
        let act = Act::new(call.principal.clone(), Action::Cancel, self.job);
        let status = call.caller.engine.act(act, &call.caller.environment()).await?;
        answer(&status, acted(Action::Cancel, &status))
    }
}
