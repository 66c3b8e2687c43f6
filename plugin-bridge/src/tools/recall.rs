//! The tool that searches a handoff's originals.

use schemars::JsonSchema;
use serde::Deserialize;
use sideband_actors::Result;

use super::tool::{Access, Call, Tool, ToolResult, answer};

/// Search the original messages behind a handoff that you received with an `Originals` line, or open one.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Recall {
    /// The `Sideband job` of its header.
    #[serde(alias = "jobId", alias = "id")]
    job: String,
    /// Words or names to search for.
    query: Option<String>,
    /// The number of a message to open instead.
    message: Option<usize>,
    /// Of a long message.
    page: Option<usize>,
}

impl Tool for Recall {
    const NAME: &'static str = "recall";
    const ACCESS: Access = Access::Reads;

    async fn run(self, call: &Call<'_>) -> Result<ToolResult> {
        let Self { job, query, message, page } = self;
        let request =
            sideband_actors::Recall { principal: call.principal.clone(), job, query, message, page };
        let recalled = call.caller.engine.recall(request).await?;
        answer(&recalled, &recalled.text)
    }
}
