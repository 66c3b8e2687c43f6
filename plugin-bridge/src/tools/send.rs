//! The tool by which a model hands off.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use sideband_actors::{Order, Result, Source, With, ports::Opened};
use sideband_events::{
    Delivery, Route, Scope,
    snapshot::{Message, Role},
};
use sideband_projections::{Refusal, words::lines};

use super::tool::{Access, Call, Tool, ToolResult, answer};
use crate::{agents::Homes, grammar, in_memory::InMemory};

/// Hand context to other conversations or MCP clients. It arrives as background, not as an instruction, with
/// secrets redacted. Short notes arrive as written; anything else is summarized first.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SendHandoff {
    /// Each an address from the list of targets, or a Session's whole title.
    #[serde(alias = "target", alias = "to")]
    #[schemars(with = "Vec<String>")]
    targets: Names,
    /// What the receiver should know, in your own words.
    notes: Option<String>,
    /// Send this conversation itself, so that you need not retype it.
    conversation: Option<bool>,
    /// Messages to summarize, oldest first.
    messages: Option<Vec<ChatMessage>>,
    /// Only the last N messages. Default: all of `messages`, or the recent part of the conversation.
    last: Option<u32>,
    /// With `conversation`, add its files and commands, let the receiver search it, or pass on what it received.
    with: Option<Vec<Part>>,
    /// What the summary should keep. With a focus, notes are summarized too.
    focus: Option<String>,
    /// `quiet` (default) waits for the target's next turn. `wakeup` starts one, at the user's cost.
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

#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Part {
    Work,
    Originals,
    Received,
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
        let sends_itself = self.conversation == Some(true);
        let last = self.last.filter(|_| sends_itself || !messages.is_empty());
        match (sends_itself, notes.is_some() || !messages.is_empty()) {
            (false, false) => return Err(Refusal::NothingGiven.into()),
            (true, true) => return Err(Refusal::ConversationOrText.into()),
            _ if last == Some(0) => return Err(Refusal::LastIsZero.into()),
            _ => {}
        }
        let names = match self.targets {
            Names::One(name) => vec![name],
            Names::Several(names) => names,
        };
        let has = |part| self.with.iter().flatten().any(|given| *given == part);
        let scope = last.map(|count| Scope::Last(count.saturating_add(notes.is_some().into())));
        let order = Order {
            targets: names.iter().map(|name| grammar::target(name)).collect(),
            // The model chose the text that it gave, so all of it counts.
            scope: scope.or((!sends_itself).then_some(Scope::All)),
            focus: self.focus,
            delivery: self.delivery.map(|mode| match mode {
                Mode::Quiet => Delivery::Quiet,
                Mode::Wakeup => Delivery::Wakeup,
            }),
            route: (notes.is_some() && messages.is_empty()).then_some(Route::Verbatim),
            with: With {
                work: has(Part::Work),
                originals: has(Part::Originals),
                received: has(Part::Received),
            },
            ..Order::default()
        };
        // Notes are the agent's words, and must not be summarized as the user's rules.
        messages.extend(notes.map(|text| Message { role: Role::Assistant, text }));
        let opened = if sends_itself { open_own(call).await? } else { given(call, messages).await? };
        let queued = call.caller.send(call.id.into(), call.principal.clone(), opened, order).await?;

        let mut text = lines(&queued);
        if call.caller.engine.holds_for_review(call.principal) {
            text += "\nIt waits for the user's approval, and goes only then.";
        }
        let jobs: Vec<_> = queued.iter().map(|job| json!({ "id": job.id, "target": job.target })).collect();
        answer(json!({ "jobs": jobs }), text)
    }
}

async fn open_own(call: &Call<'_>) -> Result<Opened> {
    let conversation = call.principal.conversation().ok_or(Refusal::ConversationUnknown)?;
    let mut opened = call.caller.engine.open(call.principal, conversation).await?;
    // Codex gives its MCP servers none of the keys and proxies that its login may need.
    if Homes::is_filtered(&call.caller.environment()) {
        opened.source.route = None;
    }
    Ok(opened)
}

/// What the model wrote comes from its client's inbox or, where it has none, from its Session.
async fn given(call: &Call<'_>, messages: Vec<Message>) -> Result<Opened> {
    let source = match call.principal.agent() {
        Some(address) => {
            Source { address, title: None, folder: call.principal.folder().map(Into::into), route: None }
        }
        None => open_own(call).await?.source,
    };
    let conversation = InMemory::new(messages);
    Ok(Opened { source, boundary: conversation.boundary(), conversation: Arc::new(conversation) })
}
