//! The tool catalogue, for every client that gives a model tools.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sideband_actors::{Principal, Result};
use ts_rs::TS;

use super::method::Serve;
use crate::{
    caller::Caller,
    tools::{self, Call, Description, FOR_DSH, ToolResult},
};

methods! {
    "register": Register => (),
    "modelTools": ListModelTools => Vec<ModelTool>,
    "callTool": CallTool => ToolResult,
}

/// An MCP client gives its name, which makes `agent:<name>` a target.
#[derive(Serialize, Deserialize, TS)]
pub struct Register {
    pub principal: Principal,
}

impl Serve for Register {
    async fn serve(self, caller: &Caller) -> Result<()> {
        caller.engine.register(&self.principal).await
    }
}

/// The tools for DSH's model.
#[derive(Serialize, Deserialize, TS)]
pub struct ListModelTools {}

#[derive(Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ModelTool {
    /// As the model knows it.
    pub name: String,
    /// As `callTool` does.
    pub calls: String,
    pub description: String,
    /// A JSON Schema.
    #[ts(type = "Record<string, unknown>")]
    pub arguments: Value,
}

impl Serve for ListModelTools {
    async fn serve(self, _: &Caller) -> Result<Vec<ModelTool>> {
        let renamed = |text: String| text.replace(FOR_DSH[0].0, FOR_DSH[0].1);
        let describe = |(calls, name): (&str, &str)| {
            let Description { text, arguments } = (tools::find(calls)?.describe)();
            let arguments = serde_json::from_str(&renamed(Value::from(arguments).to_string())).ok()?;
            Some(ModelTool { name: name.into(), calls: calls.into(), description: renamed(text), arguments })
        };
        Ok(FOR_DSH.into_iter().filter_map(describe).collect())
    }
}

#[derive(Serialize, Deserialize, TS)]
pub struct CallTool {
    /// New for each call. It names the claim or the jobs that the call makes, so a repeat makes nothing twice.
    pub id: String,
    pub principal: Principal,
    pub name: String,
    /// As the model wrote them.
    #[ts(type = "Record<string, unknown>")]
    pub arguments: Map<String, Value>,
}

impl Serve for CallTool {
    fn only_waits(&self) -> bool {
        tools::find(&self.name).is_some_and(|tool| tool.access == tools::Access::Reads)
    }

    async fn serve(self, caller: &Caller) -> Result<ToolResult> {
        tools::call(&self.name, self.arguments, &Call { caller, id: &self.id, principal: &self.principal })
            .await
    }
}
