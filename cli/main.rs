//! The `sideband` command.

mod audit;
mod jobs;
mod mcp;
mod output;
mod place;
mod relay;
mod send;

use std::{env, io, path::PathBuf, process};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use tracing::Level;
use tracing_subscriber::{filter::Targets, prelude::*};

use crate::{output::Output, place::Place};

/// Hands context from one coding agent to another, exactly once, with an auditable log.
#[derive(Parser)]
#[command(name = "sideband", version)]
struct Cli {
    /// The store's folder [default: $DSH_HOME/sideband]
    #[arg(long, global = true, value_name = "DIR")]
    store: Option<PathBuf>,
    /// Report as JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Summarize a chat file, and print the capsule or deliver it
    Send(send::Send),
    #[command(flatten)]
    Jobs(jobs::Command),
    #[command(flatten)]
    Audit(audit::Command),
    /// Connect Codex, Cursor or Claude Code to DSH
    #[command(subcommand)]
    Relay(relay::Command),
    /// Run the MCP server, on standard input and output
    Mcp,
    /// Run the engine for the DSH plugin, on standard input and output
    Serve,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

fn main() {
    let Cli { store, json, command } = Cli::parse();
    start_tracing(if matches!(command, Command::Serve) { Level::WARN } else { Level::ERROR });
    // An actor that panics is not replaced. Stopping lets the next start recover from the log.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        process::exit(1);
    }));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(8).build();
    let runtime = runtime.unwrap_or_else(|error| finish(Err(error.into())));
    // Exiting from inside the runtime, because its shutdown would wait for a read of standard input.
    sideband_actors::block_on(runtime, async { finish(run(command, store, Output { json }).await) })
}

async fn run(command: Command, store: Option<PathBuf>, output: Output) -> Result<()> {
    let place = Place::find(store)?;
    match command {
        Command::Send(send) => send.run(&place, output).await,
        Command::Jobs(command) => command.run(&place, output).await,
        Command::Audit(command) => command.run(&place, output).await,
        Command::Relay(command) => command.run(&place, output).await,
        Command::Mcp => mcp::serve(&place).await,
        Command::Serve => Ok(sideband_bridge::server::serve(&place.store).await?),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "sideband", &mut script);
            output::print(String::from_utf8_lossy(&script).trim_end())
        }
    }
}

fn finish(outcome: Result<()>) -> ! {
    let Err(error) = outcome else { process::exit(0) };
    // The reader has what it wanted, as `head` has.
    if error.downcast_ref::<io::Error>().is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe) {
        process::exit(0);
    }
    output::note(format_args!("sideband: {error}"));
    process::exit(1)
}

/// Only Sideband's own events are traced, since a library's could quote a conversation.
fn start_tracing(default: Level) {
    let level = env::var("SIDEBAND_LOG").ok().and_then(|it| it.parse().ok()).unwrap_or(default);
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_target(false)
        .log_internal_errors(false);
    tracing_subscriber::registry().with(lines).with(Targets::new().with_target("sideband", level)).init();
}
