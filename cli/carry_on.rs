//! `sideband continue`: carries a conversation's work on in a fresh one.

use std::{
    io::{IsTerminal, stdin, stdout},
    process,
};

use anyhow::{Context, Result, anyhow};
use clap::Args;
use sideband_actors::{Order, Target};
use sideband_bridge::{client::Client, grammar, methods::FindSource, replies, rpc};
use sideband_events::{Address, HostKind};
use sideband_hosts::own_words::start_line;
use sideband_projections::{Candidates, Refusal};

use crate::{
    follow, inside,
    output::{self, Output},
    place::{Place, owner},
    send,
};

#[derive(Args)]
pub struct Continue {
    /// dsh, claude-code or codex [default: the source's]
    host: Option<String>,
    /// The conversation to carry on [default: this project's latest]
    #[arg(long, value_name = "SOURCE")]
    from: Option<String>,
    /// Have the source's model write the summary
    #[arg(long, alias = "summarise")]
    summarize: bool,
    /// Print the capsule, and start nothing
    #[arg(long)]
    print: bool,
}

impl Continue {
    pub async fn run(self, place: &Place, output: Output) -> Result<()> {
        let wanted = self.host.as_deref().map(grammar::host).transpose()?;
        let mut client = place.engine().await?;
        let inside = inside::conversation();
        let source = match (&self.from, &inside) {
            (None, Ok(Some(conversation))) => conversation.clone(),
            _ => find_source(&client, self.from.as_deref()).await?,
        };
        let host = wanted.or(source.host()).unwrap_or(HostKind::Dsh);
        let target = if self.print { Target::Stdout } else { Target::Fresh(host) };
        let queued = send::queue(&client, source, Order::to_continue(target, self.summarize)).await?;

        let has_terminal = stdin().is_terminal() && stdout().is_terminal() && matches!(inside, Ok(None));
        let program = replies::program(host).filter(|_| has_terminal && !self.print && !output.json);
        let (Some(program), [job]) = (program, &queued[..]) else {
            return send::see_through(place, client, &queued, replies::queued_from, output).await;
        };
        output::note(format_args!("Carrying on from {}, in {host}.", job.source));
        follow::see_through(place, &mut client, &job.id).await?;
        let mut command = process::Command::new(program);
        // The hook brings the capsule, so that no other process can read it in the list of processes.
        command.arg(start_line(&job.id));
        if let Some(folder) = job.folder.as_ref().filter(|folder| folder.is_dir()) {
            command.current_dir(folder);
        }
        let error = sideband_platform::become_program(command);
        Err(anyhow!("`{program}` cannot be started: {error}\n{}", replies::queued(&queued)))
    }
}

async fn find_source(client: &Client, name: Option<&str>) -> Result<Address> {
    let outcome = client.call(&FindSource { principal: owner(), name: name.map(grammar::target) }).await;
    if let Err(rpc::Error::Answered(answer)) = &outcome
        && let Some(Refusal::SeveralLatest { candidates }) =
            answer.data.as_ref().and_then(|data| data.refusal.as_ref())
        && stdin().is_terminal()
    {
        return ask(candidates);
    }
    Ok(outcome?)
}

fn ask(Candidates(candidates): &Candidates) -> Result<Address> {
    output::note("Several conversations in this project were active in the last hour:");
    for (index, candidate) in candidates.iter().enumerate() {
        output::note(format_args!("  {}. {candidate}", index + 1));
    }
    output::note("Which one is to go on? Type its number.");
    let answer = stdin().lines().next().transpose()?.unwrap_or_default();
    let chosen = answer.trim().parse().ok().and_then(|number: usize| candidates.get(number.wrapping_sub(1)));
    Ok(chosen.context("that is none of the numbers, so nothing was sent")?.party.address.clone())
}
