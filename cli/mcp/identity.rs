//! Who the client is: its name, its conversation, and the folder that gives its project.
#![expect(deprecated, reason = "hosts still name their folder by roots")]

use std::{env, path::PathBuf, sync::OnceLock, time::Duration};

use anyhow::{Result, bail};
use rmcp::{
    RoleServer, ServiceError,
    model::{
        ExperimentalCapabilities, InputRequest, InputRequiredResult, InputResponses, ListRootsRequest,
        ListRootsResult,
    },
    service::RequestContext,
};
use serde::Deserialize;
use sideband_actors::Principal;
use sideband_events::{Address, HostKind};
use sideband_hosts::{Home, Host};
use tokio::time::timeout;
use url::Url;

/// The names that hosts give themselves, where those differ from their inbox's.
const OWN_NAMES: [(&str, &str); 2] = [("codex-mcp-client", "codex"), ("cursor-vscode", "cursor")];
const ROOTS: &str = "roots";
const ROOTS_PATIENCE: Duration = Duration::from_secs(10);

pub struct Identity {
    name: OnceLock<String>,
    started_in: Option<PathBuf>,
}

impl Identity {
    pub fn new() -> Self {
        let given = env::var(sideband_relay::HOST_VARIABLE).unwrap_or_default().trim().to_lowercase();
        let name = if given.is_empty() { OnceLock::new() } else { OnceLock::from(given) };
        Self { name, started_in: env::current_dir().ok() }
    }

    /// The folder is asked for at each call, since a host can move to another project while its server runs.
    pub async fn principal(
        &self,
        context: &RequestContext<RoleServer>,
        answers: Option<&InputResponses>,
    ) -> Result<Principal> {
        let roots = match codex_folder(context) {
            Some(folder) => vec![folder],
            None => roots(context, answers).await?,
        };
        let started_in = self.started_in.as_ref();
        let holds_start = |root: &&PathBuf| {
            root.canonicalize().is_ok_and(|root| started_in.is_some_and(|start| start.starts_with(root)))
        };
        let folder = roots.iter().find(holds_start).or(roots.first()).or(started_in).cloned();
        let name = self.name(context);
        Ok(Principal::Client { name: name.into(), conversation: conversation(name, context), folder })
    }

    /// The name is the launch block's, else the one in the handshake, and then stays. The engine checks it.
    fn name(&self, context: &RequestContext<RoleServer>) -> &str {
        self.name.get_or_init(|| {
            let own = context.client_info().map(|client| client.name).unwrap_or_default().to_lowercase();
            let words =
                own.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
            let name = words.collect::<Vec<_>>().join("-");
            OWN_NAMES.iter().find(|(own, _)| *own == name).map_or(name, |(_, usual)| (*usual).into())
        })
    }
}

/// The conversation that calls, where its host says so. One server can serve several, in turn or at once.
fn conversation(name: &str, context: &RequestContext<RoleServer>) -> Option<Address> {
    let host = HostKind::ALL.into_iter().find(|host| host.scheme() == name)?;
    let id = match host {
        HostKind::Codex => context.meta.get("threadId")?.as_str()?.into(),
        HostKind::ClaudeCode => {
            let variable = |name: &str| Some((name.to_owned(), env::var(name).ok()?));
            let variables = Home::VARIABLES.into_iter().filter_map(variable).collect();
            Home::from_env(Host::ClaudeCode, &variables)?.conversation_of_this_process()?
        }
        HostKind::Dsh => return None,
    };
    Some(Address::Conversation(host, id))
}

/// Has Codex, which has no roots, name the calling conversation's folder in each call.
pub fn capabilities() -> ExperimentalCapabilities {
    [("codex/sandbox-state-meta".into(), Default::default())].into()
}

fn codex_folder(context: &RequestContext<RoleServer>) -> Option<PathBuf> {
    let state =
        ["codex/sandbox-state", "codex/sandbox-state-meta"].iter().find_map(|key| context.meta.get(*key));
    path_of(state?["sandboxCwd"].as_str()?)
}

fn has_roots(context: &RequestContext<RoleServer>) -> bool {
    context.client_capabilities().is_some_and(|client| client.roots.is_some())
}

fn takes_requests(context: &RequestContext<RoleServer>) -> bool {
    context.protocol_version().is_none_or(|version| version.has_initialize())
}

/// Since MCP 2026-07-28 a server sends no requests: it answers with a question, and the client calls again.
pub fn question(
    context: &RequestContext<RoleServer>,
    answers: Option<&InputResponses>,
) -> Option<InputRequiredResult> {
    let must_ask = has_roots(context) && !takes_requests(context) && answers.is_none();
    let request = (ROOTS.into(), InputRequest::ListRoots(ListRootsRequest::default()));
    must_ask.then(|| InputRequiredResult::from_input_requests([request].into()))
}

async fn roots(
    context: &RequestContext<RoleServer>,
    answers: Option<&InputResponses>,
) -> Result<Vec<PathBuf>> {
    let listed = if has_roots(context) && takes_requests(context) {
        match timeout(ROOTS_PATIENCE, context.peer.list_roots()).await {
            Ok(Ok(listed)) => Some(listed),
            // It says that it has none after all.
            Ok(Err(ServiceError::McpError(_))) => None,
            // To guess could give it another project's mail.
            _ => bail!("this client did not answer `roots/list`, so its project is unknown"),
        }
    } else {
        answers.and_then(|answers| answers.get(ROOTS)).map(ListRootsResult::deserialize).transpose()?
    };
    let roots = listed.map(|listed| listed.roots).unwrap_or_default();
    let folders: Vec<_> = roots.iter().filter_map(|root| path_of(&root.uri)).collect();
    if folders.is_empty() && !roots.is_empty() {
        bail!("none of this client's roots is a folder on this machine, so its project is unknown");
    }
    Ok(folders)
}

/// A `file:` URL or, as some hosts send it, a bare path.
fn path_of(uri: &str) -> Option<PathBuf> {
    let bare = Some(PathBuf::from(uri)).filter(|path| path.is_absolute());
    bare.or_else(|| Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok())
}
