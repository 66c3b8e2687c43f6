//! The commands that look at a job, or act on one.

use anyhow::{Result, ensure};
use clap::Subcommand;
use sideband_actors::{Act, Config};
use sideband_bridge::{
    acted,
    client::Client,
    methods::{AwaitJob, TakeAction},
};
use sideband_events::{Address, State};
use sideband_projections::{
    jobs::Viewer,
    status::{Action, Shown, Status},
};

use crate::{
    output::{self, Output},
    place::{self, Place},
    send::{self, Summarizer},
};

#[derive(Subcommand)]
pub enum Command {
    /// List the newest jobs, or report on one
    Status { job: Option<String> },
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
            Self::Status { job: None } => output.report(&newest(place)?, |jobs| {
                if jobs.is_empty() { "No jobs yet.".into() } else { output::lines(jobs) }
            }),
            Self::Status { job: Some(job) } => output.report(&shown(place, &job)?.status, Status::report),
            Self::Show { job } => output.report(&shown(place, &job)?, Shown::to_string),
            Self::Cancel { job } => act(place, output, Action::Cancel, &job, Summarizer::default()).await,
            Self::Retry { job, summarizer } => act(place, output, Action::Retry, &job, summarizer).await,
            Self::Approve { job } => act(place, output, Action::Approve, &job, Summarizer::default()).await,
        }
    }
}

fn newest(place: &Place) -> Result<Vec<Status>> {
    let Some(store) = place::if_stored(place.read())? else { return Ok(Vec::new()) };
    let limit = place.config(Config::recall(&store.db)?).settings.max_retained_jobs;
    Ok(Status::newest(&store.db, &Viewer::Owner, limit)?)
}

fn shown(place: &Place, typed: &str) -> Result<Shown> {
    let store = place.read()?;
    Ok(Shown::of(&store.db, &Viewer::Owner, &place::job(&store, typed)?)?)
}

async fn act(
    place: &Place,
    output: Output,
    action: Action,
    typed: &str,
    summarizer: Summarizer,
) -> Result<()> {
    let job = place::job(&place.read()?, typed)?;
    // A chat file's job keeps its endpoint, whose key only this process has.
    let own_route = matches!(job.handoff.source, Address::File(_)).then(|| job.route.clone());
    let route = summarizer.route().or(own_route).filter(|_| action == Action::Retry);
    let access = send::access(route.as_ref());
    let act = Act { viewer: Viewer::Owner, action, job: Some(job.id.clone()), route, sender_route: None };
    let client = place.engine().await?;
    let mut status = client.call(&TakeAction { act, access }).await?;
    if action == Action::Retry && job.handoff.target == Address::Stdout {
        return send::print_capsule(&client, &job.id, output).await;
    }
    if client.is_embedded {
        status = see_through(&client, &job.id).await?;
    }
    output.report(&status, |status| acted(action, status))
}

/// Waits for the engine to take a job as far as it can. A job that fails is an error.
pub async fn see_through(client: &Client, id: &str) -> Result<Status> {
    let status = client.call(&AwaitJob { viewer: Viewer::Owner, job: id.into() }).await?;
    ensure!(status.state != State::Failed, "{status}");
    if status.state != State::Review && status.state.is_pending() {
        output::note(format_args!("{id} goes on when DSH runs: start `dsh web`"));
    }
    Ok(status)
}
