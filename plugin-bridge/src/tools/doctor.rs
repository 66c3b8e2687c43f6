//! The tool that tests the connection.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use sideband_actors::Result;

use super::tool::{Access, Call, Tool, ToolResult, answer};
use crate::VERSION;

/// Check the connection to Sideband. Gives this client's inbox address and project, whether DSH runs, the
/// folders that it may work in there, and the highest permission that it may ask for.
#[derive(Deserialize, JsonSchema)]
pub struct Doctor {}

impl Tool for Doctor {
    const NAME: &'static str = "doctor";
    const ACCESS: Access = Access::Reads;

    async fn run(self, call: &Call<'_>) -> Result<ToolResult> {
        let mut report = json!(call.caller.engine.reach().await?);
        report["ok"] = true.into();
        report["version"] = VERSION.into();
        report["inbox"] = json!(call.principal.agent());
        report["project"] = json!(call.principal.project().map(|project| project.root.display().to_string()));
        let dsh = call.caller.engine.dsh_config();
        if let Some(why) = dsh.and_then(|config| sideband_relay::why_off(&config.installation)) {
            report["fix"] = why.into();
        }
        answer(&report, format!("{report:#}"))
    }
}
