//! The one catalogue of tools. A tool is its arguments' type, whose doc comments are what the model reads.

mod doctor;
mod handoffs;
mod inbox;
mod paging;
mod recall;
mod runs;
mod send;
mod tool;

use serde_json::{Map, Value, json};
use sideband_actors::Result;
use sideband_projections::Refusal;

pub(crate) use self::tool::Call;
pub use self::tool::{Access, Description, Entry, Receipt, ToolResult};

pub const CATALOGUE: [Entry; 13] = [
    Entry::of::<doctor::Doctor>(),
    Entry::of::<handoffs::ListTargets>(),
    Entry::of::<send::SendHandoff>(),
    Entry::of::<inbox::ReadInbox>(),
    Entry::of::<handoffs::HandoffStatus>(),
    Entry::of::<handoffs::CancelHandoff>(),
    Entry::of::<recall::Recall>(),
    Entry::of::<runs::Start>(),
    Entry::of::<runs::Wait>(),
    Entry::of::<runs::Steer>(),
    Entry::of::<runs::Cancel>(),
    Entry::of::<runs::Get>(),
    Entry::of::<runs::List>(),
];

/// The tools that DSH's model gets, each with the name that it has among that model's others.
const FOR_DSH: [(&str, &str); 3] =
    [("list_targets", "sideband_targets"), ("send_handoff", "sideband_send"), ("recall", "sideband_recall")];

/// [`FOR_DSH`], as the plugin registers them. `calls` is the name that `callTool` takes.
pub(crate) fn for_dsh() -> Value {
    let describe = |(calls, name): (&str, &str)| {
        let Description { text, arguments } = (find(calls)?.describe)();
        Some(json!({ "name": name, "calls": calls, "description": text, "arguments": arguments }))
    };
    FOR_DSH.into_iter().filter_map(describe).collect()
}

pub fn find(name: &str) -> Option<&'static Entry> {
    CATALOGUE.iter().find(|tool| tool.name == name)
}

pub(crate) async fn call(name: &str, arguments: Map<String, Value>, call: &Call<'_>) -> Result<ToolResult> {
    let tool = find(name).ok_or_else(|| Refusal::UnknownTool { typed: name.into() })?;
    let result = (tool.run)(call, arguments).await?;
    let connection_remembers =
        call.caller.reading.borrow().is_some() || !call.caller.known_asks.borrow().is_empty();
    Ok(ToolResult { connection_remembers, ..result })
}
