//! The connection to the engine, made anew whenever that has gone, and who this client is to it.

use std::{env, sync::OnceLock};

use anyhow::Result;
use sideband_actors::Principal;
use sideband_bridge::{client::Client, methods::Register};
use tokio::sync::Mutex;

use crate::place::Place;

/// The names that hosts give themselves, where those differ from their inbox's.
const OWN_NAMES: [(&str, &str); 2] = [("codex-mcp-client", "codex"), ("cursor-vscode", "cursor")];

pub struct Link {
    place: Place,
    name: OnceLock<String>,
    client: Mutex<Option<Client>>,
}

impl Link {
    pub fn new(place: Place) -> Self {
        let given = env::var(sideband_relay::HOST_VARIABLE).unwrap_or_default().trim().to_lowercase();
        let name = if given.is_empty() { OnceLock::new() } else { OnceLock::from(given) };
        Self { place, name, client: Mutex::default() }
    }

    /// The name is the launch block's, else the one in the handshake, and then stays. The engine checks it.
    pub fn principal(&self, own_name: impl FnOnce() -> Option<String>) -> Principal {
        let name = self.name.get_or_init(|| {
            let own = own_name().unwrap_or_default().to_lowercase();
            let words =
                own.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
            let name = words.collect::<Vec<_>>().join("-");
            OWN_NAMES.iter().find(|(own, _)| *own == name).map_or(name, |(_, usual)| (*usual).into())
        });
        Principal::Client { name: name.clone(), conversation: None, folder: env::current_dir().ok() }
    }

    pub async fn engine(&self, principal: &Principal) -> Result<Client> {
        let mut slot = self.client.lock().await;
        if let Some(client) = slot.as_ref().filter(|client| !client.is_closed()) {
            return Ok(client.clone());
        }
        let client = self.place.engine().await?;
        client.call(&Register { principal: principal.clone() }).await?;
        Ok(slot.insert(client).clone())
    }
}
