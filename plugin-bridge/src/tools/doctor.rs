//! The tool that tests the connection.

use std::path::PathBuf;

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
        let reach = call.caller.engine.reach().await?;
        let mut report = json!(reach);
        report["ok"] = true.into();
        report["version"] = VERSION.into();
        report["inbox"] = json!(call.principal.agent());
        report["project"] = json!(call.principal.project().map(|project| project.root.display().to_string()));
        if !reach.dsh_running {
            match dsh_home(call).and_then(|home| sideband_relay::why_off(&home)) {
                Some(why) => report["fix"] = why.into(),
                None => report["note"] = sideband_relay::WITHOUT_DSH.into(),
            }
        }
        answer(&report, format!("{report:#}"))
    }
}

/// A DSH that Sideband cannot work with has never told the engine of itself, but every launch block names its home.
fn dsh_home(call: &Call) -> Option<PathBuf> {
    let named = call.caller.environment().get(sideband_relay::HOME_VARIABLE).map(PathBuf::from);
    named.or_else(|| Some(call.caller.engine.dsh_config()?.installation.dsh_home.clone()))
}
