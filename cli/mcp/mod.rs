//! `sideband mcp`: an MCP server on the standard streams. It decides nothing: each tool runs in the engine.

mod identity;
mod link;
mod output;
mod receipts;
mod transport;

use std::{sync::Arc, time::Duration};

use anyhow::{Error, Result, anyhow, bail};
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
    },
    service::{RequestContext, ServerInitializeError},
};
use serde_json::json;
use sideband_bridge::{
    VERSION,
    methods::CallTool,
    rpc::{self, ErrorAnswer},
    tools::{self, Access, Entry, ToolResult},
};
use sideband_projections::Refusal;
use tokio::{
    sync::{Mutex, watch},
    time::{Instant, sleep, timeout},
};

use self::{
    identity::Identity,
    link::{Link, has_gone},
    receipts::{Owed, Receipts},
    transport::Stdio,
};
use crate::place::Place;

const INSTRUCTIONS: &str = "\
Passes context between the user's coding agents. To give another one context, use list_targets and send_handoff. \
To get context that the user sent here, use read_inbox; recall searches the messages behind it. \
To have DeepSeek Harness (DSH) do a task, use start_run, \
then wait_run until it ends. Only the user can answer DSH's approvals and questions.";

const MAY_HAVE_RUN: &str =
    "The call may have taken effect: look with handoff_status or list_runs before repeating it.";

/// Beyond the longest `wait_run`, and under the 60 seconds after which hosts give up.
const DEADLINE: Duration = Duration::from_secs(50);
/// How long replies and receipts may take once a signal has come. The host may not be reading.
const LAST_WORDS: Duration = Duration::from_secs(1);

struct Server {
    identity: Identity,
    link: Arc<Link>,
    receipts: Arc<Receipts>,
    /// Held by the one call that is reading the inbox, so that pages go out in order.
    inbox: Mutex<()>,
    /// True once the host has hung up.
    closing: watch::Receiver<bool>,
}

/// Serves until the standard input ends, or a signal comes: hosts use either.
pub async fn serve(place: &Place) -> Result<()> {
    let termination = sideband_platform::termination()?;
    let link = Arc::new(Link::new(place.clone()));
    let (receipts, closing) = (Receipts::new(link.clone()), watch::Sender::new(false));
    let transport = Stdio::open(receipts.clone(), closing.clone());
    let server = Server {
        identity: Identity::new(),
        link,
        receipts,
        inbox: Mutex::default(),
        closing: closing.subscribe(),
    };
    let serving = async {
        match server.serve(transport).await {
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            running => Ok(running?.waiting().await.map(|_| ())?),
        }
    };
    let terminated = async {
        termination.await;
        closing.send_replace(true);
        sleep(LAST_WORDS).await;
    };
    tokio::select! {
        outcome = serving => outcome,
        () = terminated => Ok(()),
    }
}

impl Server {
    async fn call(
        &self,
        tool: &Entry,
        request: CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Result<ToolResult> {
        let arrived = Instant::now();
        let call = CallTool {
            id: uuid::Uuid::new_v4().to_string(),
            principal: self.identity.principal(context, request.input_responses.as_ref()).await?,
            name: tool.name.into(),
            arguments: request.arguments.unwrap_or_default(),
        };
        let _inbox = if tool.name == "read_inbox" { Some(self.inbox.lock().await) } else { None };
        self.receipts.settle_before(arrived).await;

        // A call's id keeps a repeat from adding anything twice, but nothing keeps it from altering twice.
        let mut may_repeat = tool.access != Access::Alters;
        let mut closing = self.closing.clone();
        let (engine, mut result) = loop {
            if context.ct.is_cancelled() {
                bail!("the call was cancelled");
            }
            let engine = self.link.engine(&call.principal).await?;
            let outcome = tokio::select! {
                outcome = engine.call(&call) => outcome,
                () = context.ct.cancelled(), if tool.access == Access::Reads => bail!("the call was cancelled"),
                _ = closing.wait_for(|is_closing| *is_closing), if tool.name == "wait_run" => {
                    bail!("the server is closing; the run goes on")
                }
            };
            match outcome {
                Ok(result) => break (engine, result),
                Err(error) if may_repeat && has_gone(&engine, &error).await => may_repeat = false,
                Err(error) => return Err(self.explain(error)),
            }
        };

        self.link.keep(engine.clone(), result.connection_remembers).await;
        if let Some(receipt) = result.receipt.take() {
            self.receipts.add(context.id.clone(), Owed { receipt, principal: call.principal, engine });
            if context.ct.is_cancelled() {
                self.receipts.lose(&context.id);
            }
        }
        Ok(result)
    }

    fn explain(&self, error: rpc::Error) -> Error {
        match &error {
            rpc::Error::Closed => anyhow!("Sideband's engine stopped before it answered. {MAY_HAVE_RUN}"),
            // To start DSH is no help where Sideband turns itself off in it.
            rpc::Error::Answered(answer) if answer.code == ErrorAnswer::HOST_ABSENT => {
                sideband_relay::why_off(&self.link.place.dsh_home).map_or(error.into(), Error::msg)
            }
            _ => error.into(),
        }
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
        let mut capabilities = ServerCapabilities::builder().enable_tools().build();
        capabilities.experimental = Some(identity::capabilities());
        ServerConfig::new(capabilities)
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
        if let Some(question) = identity::question(&context, request.input_responses.as_ref()) {
            return Ok(question.into());
        }
        let outcome = match timeout(DEADLINE, self.call(tool, request, &context)).await {
            Ok(outcome) => outcome,
            Err(_) => {
                // The engine may yet count a page as given that never went out.
                self.link.reset().await;
                Err(anyhow!("there was no answer in {} s. {MAY_HAVE_RUN}", DEADLINE.as_secs()))
            }
        };
        let (mut result, value) = match outcome {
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
