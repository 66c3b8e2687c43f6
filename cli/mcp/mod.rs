//! `sideband mcp`: an MCP server on the standard streams, attached to the engine that `dsh web` runs.
//!
//! It decides nothing and hosts nothing. Each tool is a call to the engine, so it works only while DSH does.

mod handoffs;
mod link;
mod runs;
mod tool;
mod transport;

use std::{env, sync::Arc};

use anyhow::Result;
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CacheScope, CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult,
        PaginatedRequestParams, ServerCapabilities, ServerConfig,
    },
    service::{RequestContext, ServerInitializeError},
};
use sideband_projections::capsule::shorten;

use self::{
    link::Link,
    tool::{Call, Entry},
    transport::{Receipts, Stdio},
};
use crate::place::Place;

const INSTRUCTIONS: &str = "\
Works with the user's running DeepSeek Harness (DSH). To give a DSH Session context, use list_targets and \
send_handoff. To get context that the user sent here from DSH, use read_inbox. To have DSH do a task, use \
start_run, then wait_run until it ends. Only the user can answer DSH's approvals and questions.";

const TOOLS: [Entry; 12] = [
    Entry::of::<link::Doctor>(),
    Entry::of::<handoffs::Targets>(),
    Entry::of::<handoffs::SendHandoff>(),
    Entry::of::<handoffs::ReadInbox>(),
    Entry::of::<handoffs::HandoffStatus>(),
    Entry::of::<handoffs::CancelHandoff>(),
    Entry::of::<runs::Start>(),
    Entry::of::<runs::Wait>(),
    Entry::of::<runs::Steer>(),
    Entry::of::<runs::Cancel>(),
    Entry::of::<runs::Get>(),
    Entry::of::<runs::List>(),
];

struct Server {
    link: Link,
    receipts: Arc<Receipts>,
    told: runs::Told,
    /// True once the host has hung up.
    closing: tokio::sync::watch::Receiver<bool>,
}

/// Serves until the standard input ends, or a signal comes.
pub async fn serve(place: &Place) -> Result<()> {
    let transport = Stdio::open()?;
    let server = Server {
        link: Link::new(place.store.clone(), env::var(sideband_relay::HOST_VARIABLE).ok()),
        receipts: transport.receipts.clone(),
        told: runs::Told::default(),
        closing: transport.closing.subscribe(),
    };
    match server.serve(transport).await {
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        running => Ok(running?.waiting().await.map(drop)?),
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("sideband", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = ListToolsResult::with_all_items(TOOLS.iter().map(|it| (it.describe)()).collect());
        Ok(tools.with_ttl_ms(0).with_cache_scope(CacheScope::Public))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = TOOLS.iter().find(|it| it.name == request.name) else {
            return Err(ErrorData::invalid_params(
                format!("unknown tool {}", shorten(&request.name, 80)),
                None,
            ));
        };
        let client = self.link.name(|| context.client_info().map(|it| it.name));
        let call = Call { server: self, client, context: &context };
        Ok(tool.answer(&call, request.arguments.unwrap_or_default()).await.into())
    }
}
