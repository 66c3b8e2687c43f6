//! The tools that send, and follow what was sent.

use std::{num::NonZeroUsize, sync::Arc};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use sideband_actors::{Act, Order, Result, Source, Submission, TargetInfo};
use sideband_events::{
    Delivery, Route, Scope,
    snapshot::{Message, Role},
};
use sideband_projections::{
    Action, Refusal,
    status::Status,
    words::{lines, shorten},
};

use super::{
    paging::{cut_to_fit, cut_to_page},
    tool::{Access, Call, Tool, ToolResult, answer},
};
use crate::{grammar, in_memory::InMemory, replies::acted};

/// A list goes into a model's context, so it stays short.
const LISTED_TARGETS: usize = 100;
const LISTED_JOBS: usize = 20;

/// List the DSH Sessions, most recent first, and the other MCP clients that send_handoff can reach.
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

/// Hand context to DSH Sessions or other MCP clients. It arrives as background, not as an instruction, with
/// secrets redacted. Short notes arrive as written; messages and long notes are summarized first.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SendHandoff {
    /// Each an address from list_targets, or a Session's whole title.
    #[serde(alias = "target", alias = "to")]
    #[schemars(with = "Vec<String>")]
    targets: Names,
    /// What the receiver should know, in your own words.
    notes: Option<String>,
    /// A conversation to summarize, oldest message first.
    messages: Option<Vec<ChatMessage>>,
    /// Only the last N of `messages`. Default: all.
    last: Option<u32>,
    /// What the summary should keep. With a focus, notes are summarized too.
    focus: Option<String>,
    /// `quiet` (default) waits for the Session's next turn. `wakeup` starts one, at the user's cost.
    delivery: Option<Mode>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a list of addresses or titles")]
enum Names {
    One(String),
    Several(Vec<String>),
}

#[derive(Deserialize, JsonSchema)]
struct ChatMessage {
    role: Speaker,
    content: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Speaker {
    User,
    Assistant,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Quiet,
    Wakeup,
}

impl From<ChatMessage> for Message {
    fn from(ChatMessage { role, content }: ChatMessage) -> Self {
        let role = match role {
            Speaker::User => Role::User,
            Speaker::Assistant => Role::Assistant,
        };
        Self { role, text: content }
    }
}

impl Tool for SendHandoff {
    const NAME: &'static str = "send_handoff";
    const ACCESS: Access = Access::Adds;

    async fn run(self, call: &Call<'_>) -> Result<ToolResult> {
        let mut messages: Vec<Message> = self.messages.into_iter().flatten().map(Message::from).collect();
        let notes = self.notes.filter(|notes| !notes.trim().is_empty());
        let last = self.last.filter(|_| !messages.is_empty());
        if notes.is_none() && messages.is_empty() {
            return Err(Refusal::NothingGiven.into());
        }
        if last == Some(0) {
            return Err(Refusal::LastIsZero.into());
        }
        let names = match self.targets {
            Names::One(name) => vec![name],
            Names::Several(names) => names,
        };
        let order = Order {
            targets: names.iter().map(|name| grammar::target(name)).collect(),
            scope: last.map(|count| Scope::Last(count.saturating_add(notes.is_some().into()))),
            focus: self.focus,
            delivery: self.delivery.map(|mode| match mode {
                Mode::Quiet => Delivery::Quiet,
                Mode::Wakeup => Delivery::Wakeup,
            }),
            route: messages.is_empty().then_some(Route::Verbatim),
            ..Order::default()
        };
        // Notes are the agent's words, and must not be summarized as the user's rules.
        messages.extend(notes.map(|text| Message { role: Role::Assistant, text }));
        let conversation = InMemory::new(messages);
        let address = call.principal.agent().ok_or(Refusal::OnlyAClient)?;
        let submission = Submission {
            request: call.id.into(),
            principal: call.principal.clone(),
            environment: call.caller.environment(),
            source: Source {
                address,
                title: None,
                folder: call.principal.folder().map(Into::into),
                route: None,
            },
            order,
            boundary: conversation.boundary(),
            conversation: Arc::new(conversation),
        };
        let queued = call.caller.engine.send(submission).await?;
        answer(json!({ "jobs": queued }), lines(&queued))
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
