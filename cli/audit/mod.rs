//! The commands that read, check and erase the record.

mod export;
mod forget;
mod progress;
mod replay;
mod timeline;
mod verify;

use anyhow::Result;
use clap::Subcommand;
use sideband_events::{Time, log};

use crate::{output::Output, place::Place, time};

#[derive(Subcommand)]
pub enum Command {
    /// Print the timeline of every job, or of one
    Log {
        job: Option<String>,
        /// From this time on: 2h, 3d, yesterday, 14:30, 2026-08-14, "2026-08-14 14:30" or RFC 3339
        #[arg(long, value_name = "TIME", value_parser = time::parse, allow_hyphen_values = true)]
        since: Option<Time>,
    },
    /// Print a job's capsule as it was sealed, from its events alone
    Replay {
        job: String,
        /// Show the job as it stood after this event of `log`
        #[arg(long, value_name = "SEQ")]
        at: Option<u64>,
    },
    /// Check the hash chain, every text and the projections, and print the head hash
    Verify {
        /// A head hash from an earlier time, which the chain must still hold
        #[arg(long, value_name = "HASH", value_parser = verify::parse_hash)]
        head: Option<log::Hash>,
    },
    /// Make the projections anew from the log
    Rebuild,
    /// Print the log as JSON Lines
    Export {
        /// Add the stored texts: messages, summaries and titles
        #[arg(long)]
        text: bool,
    },
    /// Erase the text of jobs and runs from the store
    Forget(forget::Choice),
}

impl Command {
    pub async fn run(self, place: &Place, output: Output) -> Result<()> {
        match self {
            Self::Log { job, since } => timeline::run(place, output, job.as_deref(), since).await,
            Self::Replay { job, at } => replay::run(place, output, &job, at),
            Self::Verify { head } => verify::run(place, output, head),
            Self::Rebuild => verify::rebuild(place, output).await,
            Self::Export { text } => export::run(place, text),
            Self::Forget(choice) => choice.run(place, output).await,
        }
    }
}
