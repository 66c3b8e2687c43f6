//! The commands about where a handoff can go, and about what waits or has arrived.

use anyhow::Result;
use clap::Subcommand;
use sideband_actors::{Act, Recall};
use sideband_bridge::{methods::ListTargets, replies};
use sideband_projections::{Action, Viewer, inbox, status::Status};

use crate::{
    output::{self, Output},
    place::{self, Place, owner},
};

#[derive(Subcommand)]
pub enum Command {
    /// List the conversations and clients that can be sent to, this project's first
    Targets,
    /// List the capsules that wait, in every inbox
    Inbox,
    /// Drop a waiting capsule unread, or all that `inbox` lists
    Dismiss {
        #[arg(value_name = "JOB|all")]
        job: String,
    },
    /// Search the original messages of a received handoff, or open one
    Recall {
        job: String,
        #[arg(required_unless_present = "message")]
        query: Vec<String>,
        /// The number that the capsule, or a search, shows
        #[arg(long, value_name = "N", conflicts_with = "query")]
        message: Option<usize>,
        /// Of a long message
        #[arg(long, value_name = "N", requires = "message")]
        page: Option<usize>,
    },
}

impl Command {
    pub async fn run(self, place: &Place, output: Output) -> Result<()> {
        match self {
            Self::Targets => {
                let targets = place.engine().await?.call(&ListTargets { principal: owner() }).await?;
                output.report(&targets, |targets| {
                    output::lines(targets.iter().map(|target| replies::target_line(target, true)))
                })
            }
            Self::Inbox => output.report(&waiting(place).await?, |jobs| {
                let line = |job: &Status| format!("{job} · from {}", job.source);
                if jobs.is_empty() {
                    replies::EMPTY_INBOX.into()
                } else {
                    output::lines(jobs.iter().map(line))
                }
            }),
            Self::Dismiss { job } if job.eq_ignore_ascii_case("all") => {
                let jobs = waiting(place).await?;
                if jobs.is_empty() && !output.json {
                    return output::print(replies::EMPTY_INBOX);
                }
                dismiss(place, jobs.into_iter().map(|job| job.id), output).await
            }
            Self::Dismiss { job } => {
                dismiss(place, [place::job(&place.read().await?, &job)?.id], output).await
            }
            Self::Recall { job, query, message, page } => {
                let request = Recall { principal: owner(), job, query: Some(query.join(" ")), message, page };
                output.report(&place.engine().await?.call(&request).await?, |recalled| recalled.text.clone())
            }
        }
    }
}

async fn waiting(place: &Place) -> Result<Vec<Status>> {
    let Some(store) = place::if_stored(place.read_live().await)? else { return Ok(Vec::new()) };
    let mut jobs = Vec::new();
    for target in inbox::targets(&store.db)? {
        jobs.extend(inbox::all(&store.db, &target)?.into_iter().filter(|job| job.is_waiting()));
    }
    jobs.sort_by_key(|job| job.first_seq);
    jobs.iter().map(|job| Ok(Status::of(&store.db, &Viewer::Owner, job)?)).collect()
}

/// One that cannot be dismissed does not hold up the rest.
async fn dismiss(place: &Place, jobs: impl IntoIterator<Item = String>, output: Output) -> Result<()> {
    let (client, mut outcome) = (place.engine().await?, Ok(()));
    for job in jobs {
        match client.call(&Act::new(owner(), Action::Dismiss, Some(job))).await {
            Ok(status) => output.report(&status, |status| replies::acted(Action::Dismiss, status))?,
            Err(error) => outcome = Err(error.into()),
        }
    }
    outcome
}
