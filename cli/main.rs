//! The `sideband` command.

mod audit;
mod engine;
mod follow;
mod jobs;
mod logging;
mod mcp;
mod output;
mod place;
mod relay;
mod send;
mod status;
mod stream;
mod summarizer;
mod time;

use std::{io, path::PathBuf, process};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::{output::Output, place::Place};

/// Hands context from one coding agent to another, exactly once, with an auditable log.
#[derive(Parser)]
#[command(name = "sideband", version)]
struct Cli {
    /// The store's folder [default: $SIDEBAND_HOME, else $DSH_HOME/sideband]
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
    #[command(flatten)]
    Engine(engine::Command),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

fn main() {
    let Cli { store, json, command } = Cli::parse();
    match command {
        Command::Engine(engine::Command::Serve) => logging::start_for_engine(),
        _ => logging::start_for_command(),
    }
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
        Command::Engine(command) => command.run(&place, output).await,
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
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        process::exit(0);
    }
    output::note(format_args!("sideband: {error}"));
    process::exit(1)
}
