//! The one catalogue of tools. A tool is its arguments' type, whose doc comments are what the model reads.

mod doctor;
mod handoffs;
mod inbox;
mod paging;
mod runs;
mod tool;

use serde_json::{Map, Value};
use sideband_actors::Result;
use sideband_projections::Refusal;

pub(crate) use self::tool::Call;
pub use self::tool::{Access, Description, Entry, Receipt, ToolResult};

pub const CATALOGUE: [Entry; 12] = [
    Entry::of::<doctor::Doctor>(),
    Entry::of::<handoffs::ListTargets>(),
    Entry::of::<handoffs::SendHandoff>(),
    Entry::of::<inbox::ReadInbox>(),
    Entry::of::<handoffs::HandoffStatus>(),
    Entry::of::<handoffs::CancelHandoff>(),
    Entry::of::<runs::Start>(),
    Entry::of::<runs::Wait>(),
    Entry::of::<runs::Steer>(),
    Entry::of::<runs::Cancel>(),
    Entry::of::<runs::Get>(),
    Entry::of::<runs::List>(),
];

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
