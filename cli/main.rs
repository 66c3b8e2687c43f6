//! The `sideband` command.

mod audit;
mod carry_on;
mod chat_file;
mod engine;
mod follow;
mod hook;
mod inside;
mod jobs;
mod logging;
mod mcp;
mod order;
mod output;
mod place;
mod receive;
mod relay;
mod send;
mod setup;
mod status;
mod stream;
mod summarizer;
mod time;
mod usage;

use std::{io, path::PathBuf, process};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand, error::ErrorKind};
use sideband_bridge::grammar;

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
    /// Summarize a conversation or a chat file, and print the capsule or deliver it
    Send(send::Send),
    /// Carry a conversation's work on in a fresh one, with no model call
    Continue(carry_on::Continue),
    /// Send some text as it is, with its secrets redacted
    Note(send::Note),
    /// Ask another conversation, which takes no turn, and print the capsule
    Pull(send::Pull),
    #[command(flatten)]
    Receive(receive::Command),
    /// Run what was typed after /sideband in a conversation
    #[command(hide = true)]
    Typed(inside::Typed),
    #[command(flatten)]
    Jobs(jobs::Command),
    /// Report model calls and tokens by day and model, and what reuse saved
    Usage(usage::Usage),
    #[command(flatten)]
    Audit(audit::Command),
    #[command(flatten)]
    Setup(setup::Command),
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
    if let Some(hook) = hook::Hook::from_arguments() {
        hook.run();
    }
    let Cli { store, json, command } = read_arguments();
    match command {
        Command::Engine(engine::Command::Serve) => logging::start_for_engine(),
        _ => logging::start_for_command(),
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(8).build();
    let runtime = runtime.unwrap_or_else(|error| finish(Err(error.into())));
    // Exiting from inside the runtime, because its shutdown would wait for a read of standard input.
    sideband_actors::block_on(runtime, async { finish(run(command, store, Output { json }).await) })
}

/// Inside a conversation the words mean what they do after `/sideband`, unless only a terminal has them.
fn read_arguments() -> Cli {
    let Some((typed, store)) = inside::Typed::from_arguments() else { return Cli::parse() };
    let is_for_terminal = match Cli::try_parse() {
        Ok(Cli { json: true, .. }) => true,
        Ok(Cli { command: Command::Send(send::Send { file: Some(file), .. }), .. })
            if file.exists() || file == *"-" =>
        {
            true
        }
        parsed => {
            let asks_clap = parsed.as_ref().is_err_and(|error| error.kind() == ErrorKind::DisplayVersion);
            let has_own_verb = !grammar::VERBS.contains(&typed.verb())
                && Cli::command().find_subcommand(typed.verb()).is_some();
            asks_clap || has_own_verb || (parsed.is_ok() && !typed.is_understood())
        }
    };
    if is_for_terminal { Cli::parse() } else { Cli { store, json: false, command: Command::Typed(typed) } }
}

async fn run(command: Command, store: Option<PathBuf>, output: Output) -> Result<()> {
    let place = Place::find(store)?;
    match command {
        Command::Send(send) => send.run(&place, output).await,
        Command::Continue(command) => command.run(&place, output).await,
        Command::Note(note) => note.run(&place, output).await,
        Command::Pull(pull) => pull.run(&place, output).await,
        Command::Receive(command) => command.run(&place, output).await,
        Command::Typed(typed) => typed.run(&place, output).await,
        Command::Jobs(command) => command.run(&place, output).await,
        Command::Usage(usage) => usage.run(&place, output).await,
        Command::Audit(command) => command.run(&place, output).await,
        Command::Setup(command) => command.run(&place, output).await,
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
