//! The commands that read, check and erase the record.

mod export;
mod forget;
mod replay;
mod since;
mod timeline;
mod verify;

use anyhow::{Result, bail};
use clap::Subcommand;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use sideband_events::{Connection, Time, log};
use sideband_projections::capsule::shorten;

use crate::{output::Output, place::Place};

#[derive(Subcommand)]
pub enum Command {
    /// Print the timeline of every job, or of one
    Log {
        job: Option<String>,
        /// From this time on: 2h, 3d, yesterday, 14:30, 2026-08-14, "2026-08-14 14:30" or RFC 3339
        #[arg(long, value_name = "TIME", value_parser = since::parse, allow_hyphen_values = true)]
        since: Option<Time>,
    },
    /// Print a job's capsule, rebuilt from its events alone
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
    /// Erase the text of a finished job or run from the store
    Forget { job: String },
}

impl Command {
    pub async fn run(self, place: &Place, output: Output) -> Result<()> {
        match self {
            Self::Log { job, since } => timeline::run(place, output, job.as_deref(), since),
            Self::Replay { job, at } => replay::run(place, output, &job, at),
            Self::Verify { head } => verify::run(place, output, head),
            Self::Rebuild => verify::rebuild(place, output).await,
            Self::Export { text } => export::run(place, text),
            Self::Forget { job } => forget::run(place, output, &job).await,
        }
    }
}

/// The one stream whose id starts with `typed`. It asks the log, so it needs no projection.
fn stream(db: &Connection, typed: &str) -> Result<String> {
    let lower = typed.trim().to_lowercase();
    let mut found = Vec::new();
    for kind in ["sb-", "run-", "setup-"] {
        let rest = lower.strip_prefix(kind).unwrap_or(&lower);
        if !rest.is_empty() {
            found.extend(log::streams(db, &format!("{kind}{rest}"), 5)?);
        }
    }
    let typed = shorten(typed, 80);
    match <[String; 1]>::try_from(found) {
        Ok([id]) => Ok(id),
        Err(none) if none.is_empty() => bail!("no job matches \"{typed}\"; `log` lists them"),
        Err(ids) => bail!("\"{typed}\" matches several jobs; type more of the id:\n{}", ids.join("\n")),
    }
}

/// A bar over the log's events, on standard error if that is a terminal. It goes when it is dropped.
struct Progress(ProgressBar);

impl Progress {
    fn new(verb: &'static str, events: u64) -> Self {
        Self::styled(verb, events, "{msg} {wide_bar} {human_pos}/{human_len} events")
    }

    /// For work that the engine does, whose progress is not known here.
    fn waiting(what: &'static str) -> Self {
        let this = Self::styled(what, 0, "{spinner} {msg} {elapsed}");
        this.0.enable_steady_tick(std::time::Duration::from_millis(200));
        this
    }

    fn styled(message: &'static str, events: u64, template: &str) -> Self {
        let style = ProgressStyle::with_template(template).expect("the templates are valid");
        Self(
            ProgressBar::new(events)
                .with_style(style)
                .with_message(message)
                .with_finish(ProgressFinish::AndClear),
        )
    }

    /// Short work never gets far enough to show a bar.
    fn reach(&self, seq: u64) {
        if seq.is_multiple_of(4096) {
            self.0.set_position(seq);
        }
    }
}
