//! The commands that look at a job, or act on one.

use anyhow::Result;
use clap::Subcommand;
use sideband_actors::Act;
use sideband_bridge::replies::acted;
use sideband_events::Address;
use sideband_projections::{Action, Viewer, status::Shown};

use crate::{
    follow,
    output::Output,
    place::{self, Place, owner},
    status,
    summarizer::Summarizer,
};

#[derive(Subcommand)]
pub enum Command {
    /// List the newest jobs and runs, or report on one
    Status(status::Query),
    /// Print a job's status and its capsule
    Show { job: String },
    /// Stop a job, or take its capsule back out of an inbox
    Cancel { job: String },
    /// Resume a failed job from its stored snapshot, or make a fresh summary for one in review
    Retry {
        job: String,
        #[command(flatten)]
        summarizer: Summarizer,
    },
    /// Deliver a job that --preview holds
    Approve { job: String },
}

impl Command {
    pub async fn run(self, place: &Place, output: Output) -> Result<()> {
        match self {
            Self::Status(query) => query.run(place, output).await,
            Self::Show { job } => output.report(&shown(place, &job).await?, Shown::to_string),
            Self::Cancel { job } => act(place, output, Action::Cancel, &job, Summarizer::default()).await,
            Self::Retry { job, summarizer } => act(place, output, Action::Retry, &job, summarizer).await,
            Self::Approve { job } => act(place, output, Action::Approve, &job, Summarizer::default()).await,
        }
    }
}

async fn shown(place: &Place, typed: &str) -> Result<Shown> {
    let store = place.read_live().await?;
    Ok(Shown::of(&store.db, &Viewer::Owner, &place::job(&store, typed)?)?)
}

async fn act(
    place: &Place,
    output: Output,
    action: Action,
    typed: &str,
    summarizer: Summarizer,
) -> Result<()> {
    // A slip in the id, or a store that is not there, starts no engine.
    let job = place::job(&place.read().await?, typed)?;
    let act = Act { route: summarizer.route(), ..Act::new(owner(), action, Some(job.id.clone())) };
    let mut client = place.engine().await?;
    let mut status = client.call(&act).await?;
    if action == Action::Retry && job.handoff.target == Address::Stdout {
        return follow::print_capsule(place, client, &job.id, output).await;
    }
    if action != Action::Cancel {
        status = follow::see_through(place, &mut client, &job.id).await?;
    }
    output.report(&status, |status| acted(action, status))
}
