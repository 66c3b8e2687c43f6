//! The tool catalogue, for every client that gives a model tools.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sideband_actors::{Principal, Result};
use ts_rs::TS;

use super::method::Serve;
use crate::{
    caller::Caller,
    tools::{self, Call, ToolResult},
};

methods! {
    "register": Register => (),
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
