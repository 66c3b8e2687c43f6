//! The commands that run, start and stop the engine. Every other command starts it when it needs it.

use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Subcommand;
use serde_json::json;
use sideband_bridge::{client::Client, methods::Stop, server};
use sideband_events::Store;
use tokio::time::{Instant, sleep};

use crate::{output::Output, place::Place};

/// Longer than an engine gives its work to end.
const STOP_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Subcommand)]
pub enum Command {
    /// Have the engine finish its commits and exit; unfinished jobs go on in the next
    Stop,
    /// Start the engine if none runs, and print its socket's address
    #[command(hide = true)]
    Start,
    /// Run the engine in this process
    #[command(hide = true)]
    Serve,
}

impl Command {
    pub async fn run(self, place: &Place, output: Output) -> Result<()> {
        match self {
            Self::Stop => stop(place, output).await,
            Self::Start => {
                let process = place.engine().await?.process;
                let socket = sideband_platform::socket_address(&place.store)?;
                output.report(&json!({ "socket": socket, "process": process }), |_| {
                    socket.display().to_string()
                })
            }
            Self::Serve => Ok(server::serve(&place.store).await?),
        }
    }
}

async fn stop(place: &Place, output: Output) -> Result<()> {
    let client = Client::connect(&place.store).await?;
    if let Some(client) = &client {
        // It may be gone before its answer is out.
        let _ = client.call(&Stop {}).await;
        client.closed().await;
    }
    // One that was leaving already has no socket, and holds the lock to the end. A host may start the next at once.
    let deadline = Instant::now() + STOP_PATIENCE;
    while Store::is_locked(&place.store) && sideband_platform::connect(&place.store).await.is_err() {
        ensure!(Instant::now() < deadline, "the engine holds the store and does not answer");
        sleep(Duration::from_millis(2)).await;
    }
    let words = if client.is_some() { "The engine has stopped." } else { "No engine is running." };
    output.report(&json!({ "stopped": client.is_some() }), |_| words.into())
}
