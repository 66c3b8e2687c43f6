//! The connection to the engine, made anew whenever DSH has gone and come back, and the tool that tests it.

use std::{io::ErrorKind, path::PathBuf, sync::OnceLock};

use anyhow::{Error, Result, anyhow};
use rmcp::model::CallToolResult;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use sideband_bridge::{
    client::Client,
    methods::{Meet, runs::GetReach},
    rpc,
};
use tokio::sync::Mutex;

use super::tool::{Call, Effect, Tool, answer};

pub const UNKNOWN: &str =
    "The call may have taken effect: look with handoff_status or list_runs before repeating it.";

/// The names that hosts give themselves, where those differ from their inbox's.
const OWN_NAMES: [(&str, &str); 2] = [("codex-mcp-client", "codex"), ("cursor-vscode", "cursor")];

#[derive(Debug)]
struct Stopped(PathBuf);

impl std::fmt::Display for Stopped {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let store = self.0.display();
        write!(f, "Start `dsh web`, with the Sideband plugin: no running DSH has the store {store}.")
    }
}

impl std::error::Error for Stopped {}

pub struct Link {
    store: PathBuf,
    name: OnceLock<String>,
    client: Mutex<Option<Client>>,
}

impl Link {
    /// `given` is the name in the launch block.
    pub fn new(store: PathBuf, given: Option<String>) -> Self {
        let given = given.map(|it| it.trim().to_lowercase()).filter(|it| !it.is_empty());
        Self { store, name: given.map(OnceLock::from).unwrap_or_default(), client: Mutex::default() }
    }

    /// The client's name, which stays the same from the first call on. The engine checks it.
    pub fn name(&self, own: impl FnOnce() -> Option<String>) -> &str {
        self.name.get_or_init(|| {
            let own = own().unwrap_or_default().to_lowercase();
            let words = own.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
            let name = words.collect::<Vec<_>>().join("-");
            OWN_NAMES.iter().find(|(own, _)| *own == name).map_or(name, |(_, usual)| (*usual).into())
        })
    }

    pub async fn engine(&self, name: &str) -> Result<Client> {
        let mut slot = self.client.lock().await;
        if let Some(client) = slot.as_ref().filter(|it| !it.is_closed()) {
            return Ok(client.clone());
        }
        let client = Client::connect(&self.store).await.map_err(|error| match error.kind() {
            ErrorKind::NotFound | ErrorKind::ConnectionRefused => Stopped(self.store.clone()).into(),
            _ => anyhow!("cannot reach DSH through {}: {error}", self.store.display()),
        })?;
        client.call(&Meet { name: name.into() }).await.map_err(explain)?;
        Ok(slot.insert(client).clone())
    }
}

/// The wire's error, in words that fit a model which has only these tools.
pub fn explain(error: rpc::Error) -> Error {
    match error {
        rpc::Error::Closed => {
            anyhow!("DSH stopped before it answered; start `dsh web` if it is not running. {UNKNOWN}")
        }
        error => error.into(),
    }
}

/// Check the connection to DSH. Gives this client's inbox address, the folders that it may work in, and the
/// highest permission that it may ask for.
#[derive(Deserialize, JsonSchema)]
pub struct Doctor {}

impl Tool for Doctor {
    const NAME: &'static str = "doctor";
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call<'_>) -> Result<CallToolResult> {
        let (version, inbox) = (env!("CARGO_PKG_VERSION"), call.address());
        let report = match call.ask(GetReach {}).await {
            Ok(reach) => json!({
                "ok": true,
                "dshRunning": true,
                "version": version,
                "inbox": inbox,
                "url": reach.url,
                "workspaceRoots": reach.workspace_roots,
                "maxPermission": reach.max_permission,
            }),
            Err(error) => {
                let running = !error.is::<Stopped>();
                json!({ "ok": false, "dshRunning": running, "version": version, "fix": error.to_string() })
            }
        };
        answer(&report, format!("{report:#}"))
    }
}
