//! `sideband status`: the list of jobs and runs, or a report on one.

use anyhow::Result;
use clap::Args;
use sideband_actors::Settings;
use sideband_events::Time;
use sideband_projections::{
    Refusal, Viewer,
    history::{self, Listed},
    jobs,
    runs::{self, RunStatus},
    status::Status,
};

use crate::{
    output::{self, Output},
    place::{self, Place},
    stream, time,
};

#[derive(Args)]
pub struct Query {
    /// A job or a run
    #[arg(conflicts_with_all = ["all", "since", "grep"])]
    job: Option<String>,
    /// List every one, past maxRetainedJobs
    #[arg(long)]
    all: bool,
    /// Those from this time on: 2h, 3d, yesterday, 14:30, 2026-08-14, "2026-08-14 14:30" or RFC 3339
    #[arg(long, value_name = "TIME", value_parser = time::parse, allow_hyphen_values = true)]
    since: Option<Time>,
    /// Those whose capsule, focus, titles or folder hold this text, in any letter case
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    grep: Option<String>,
}

impl Query {
    pub async fn run(self, place: &Place, output: Output) -> Result<()> {
        match &self.job {
            Some(typed) => report(place, output, typed).await,
            None => self.list(place, output).await,
        }
    }

    async fn list(&self, place: &Place, output: Output) -> Result<()> {
        let (mut listed, mut stops_short) = (Vec::new(), false);
        if let Some(store) = place::if_stored(place.read_live().await)? {
            // A slip in config.toml is no reason to hide the jobs.
            let settings = place.settings(&store).unwrap_or_else(|error| {
                output::note(format_args!("sideband: {error}"));
                Settings::default()
            });
            history::visit(&store.db, |work| {
                if self.since.is_some_and(|since| work.created_at() < since) {
                    return Ok(true);
                }
                if let Some(text) = &self.grep
                    && !work.mentions(&store.db, text.trim())?
                {
                    return Ok(true);
                }
                stops_short = !self.all && listed.len() == settings.max_retained_jobs;
                if !stops_short {
                    listed.push(work.listed(&store.db)?);
                }
                Ok(!stops_short)
            })?;
        }
        let line = |one: &Listed| format!("{} · {}", one.line(), time::local(one.created_at()));
        output.report(&listed, |listed| match (listed.is_empty(), self.since) {
            (true, _) if self.grep.is_some() => "No job mentions that.".into(),
            (true, None) => "No jobs yet.".into(),
            (true, Some(_)) => "No jobs since then.".into(),
            (false, _) => output::lines(listed.iter().map(line)),
        })?;
        // Not on standard output, where every line starts with an id.
        if stops_short {
            output::note(format_args!(
                "These are the newest {}; `--all` lists the older ones too.",
                listed.len()
            ));
        }
        Ok(())
    }
}

async fn report(place: &Place, output: Output, typed: &str) -> Result<()> {
    let db = &place.read_live().await?.db;
    let refusal = match jobs::resolve(db, &Viewer::Owner, typed)? {
        Ok(job) => return output.report(&Status::of(db, &Viewer::Owner, &job)?, Status::report),
        Err(refusal) => refusal,
    };
    if let (Refusal::UnknownJob { .. }, Ok(id)) = (&refusal, stream::find(db, typed))
        && let Some(run) = runs::get(db, &id)?
    {
        return output.report(&RunStatus::of(db, &run)?, RunStatus::to_string);
    }
    Err(refusal.into())
}
