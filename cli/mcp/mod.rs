//! `sideband mcp`: an MCP server on the standard streams. It decides nothing: each tool runs in the engine.

mod link;
mod transport;

use std::{sync::Arc, time::Duration};

use anyhow::{Result, anyhow, bail};
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        JsonObject, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
        ToolAnnotations,
    },
    service::{RequestContext, ServerInitializeError},
};
use serde_json::json;
use sideband_bridge::{
    VERSION,
    methods::CallTool,
    rpc,
    tools::{self, Access, Entry, ToolResult},
};
use sideband_projections::Refusal;

use self::{
    link::Link,
    transport::{Receipt, Receipts, Stdio},
};
use crate::place::Place;

const INSTRUCTIONS: &str = "\
Passes context between the user's coding agents. To give another one context, use list_targets and send_handoff. \
To get context that the user sent here, use read_inbox. To have DeepSeek Harness (DSH) do a task, use start_run, \
then wait_run until it ends. Only the user can answer DSH's approvals and questions.";

const MAY_HAVE_RUN: &str =
    "The call may have taken effect: look with handoff_status or list_runs before repeating it.";

/// Beyond the longest `wait_run`, and under the 60 seconds after which hosts give up.
const DEADLINE: Duration = Duration::from_secs(50);

struct Server {
    link: Link,
    receipts: Arc<Receipts>,
    /// True once the host has hung up.
    closing: tokio::sync::watch::Receiver<bool>,
}

/// Serves until the standard input ends, or a signal comes.
pub async fn serve(place: &Place) -> Result<()> {
    let transport = Stdio::open()?;
    let server = Server {
        link: Link::new(place.clone()),
        receipts: transport.receipts.clone(),
        closing: transport.closing.subscribe(),
    };
    match server.serve(transport).await {
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        running => Ok(running?.waiting().await.map(|_| ())?),
    }
}

impl Server {
    async fn call(
        &self,
        tool: &Entry,
        arguments: JsonObject,
        context: &RequestContext<RoleServer>,
    ) -> Result<ToolResult> {
        let principal = self.link.principal(|| context.client_info().map(|client| client.name));
        let engine = self.link.engine(&principal).await?;
        let call =
            CallTool { id: uuid::Uuid::new_v4().to_string(), principal, name: tool.name.into(), arguments };
        let (only_reads, mut closing) = (tool.access == Access::Reads, self.closing.clone());
        let outcome = tokio::select! {
            outcome = engine.call(&call) => outcome,
            () = context.ct.cancelled(), if only_reads => bail!("the call was cancelled"),
            _ = closing.wait_for(|is_closing| *is_closing), if tool.name == "wait_run" => {
                bail!("the server is closing; the run goes on")
            }
        };
        let result = outcome.map_err(|error| match error {
            rpc::Error::Closed => anyhow!("Sideband's engine stopped before it answered. {MAY_HAVE_RUN}"),
            error => error.into(),
        })?;
        if result.needs_receipt {
            self.receipts.after_reply(context, Receipt::new(engine, call.id));
        }
        Ok(result)
    }
}

fn describe(tool: &Entry) -> Tool {
    let description = (tool.describe)();
    let hints = ToolAnnotations::new()
        .read_only(tool.access == Access::Reads)
        .destructive(tool.access == Access::Alters);
    Tool::new(tool.name, description.text, description.arguments).annotate(hints)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("sideband", VERSION))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = ListToolsResult::with_all_items(tools::CATALOGUE.iter().map(describe).collect());
        Ok(tools.with_ttl_ms(0).with_cache_scope(CacheScope::Public))
    }

    /// A failure is a result too, so that the model reads its cause.
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = tools::find(&request.name) else {
            let refusal = Refusal::UnknownTool { typed: (*request.name).into() };
            return Err(ErrorData::invalid_params(refusal.to_string(), None));
        };
        let call = self.call(tool, request.arguments.unwrap_or_default(), &context);
        let overdue = |_| bail!("there was no answer in {} s. {MAY_HAVE_RUN}", DEADLINE.as_secs());
        let (mut result, value) = match tokio::time::timeout(DEADLINE, call).await.unwrap_or_else(overdue) {
            Ok(ToolResult { value, text, .. }) => {
                (CallToolResult::success(vec![ContentBlock::text(text)]), value)
            }
            Err(error) => {
                let why = error.to_string();
                (CallToolResult::error(vec![ContentBlock::text(&why)]), json!({ "error": why }))
            }
        };
        result.structured_content = Some(value);
        Ok(result.into())
    }
}
