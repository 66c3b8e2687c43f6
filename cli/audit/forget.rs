//! `sideband forget`.

use std::io::{Write, stderr, stdin};

use anyhow::{Result, bail, ensure};
use clap::{ArgGroup, Args};
use serde_json::{Value, json};
use sideband_actors::{Act, Forgotten};
use sideband_bridge::{client::Client, methods::audit::Forget, rpc};
use sideband_events::{Connection, Time};
use sideband_projections::{
    Action,
    history::{self, Work},
    words::{counted, lines},
};

use super::progress::Progress;
use crate::{
    output::Output,
    place::{Place, owner},
    stream, time,
};

#[derive(Args)]
#[command(group = ArgGroup::new("what").required(true).args(["jobs", "before", "all"]))]
pub struct Choice {
    /// Finished jobs or runs
    #[arg(value_name = "JOB")]
    jobs: Vec<String>,
    /// Every job and run from before this time: 30d, yesterday, 2026-08-14, "2026-08-14 14:30" or RFC 3339
    #[arg(long, value_name = "TIME", value_parser = time::parse, allow_hyphen_values = true)]
    before: Option<Time>,
    /// Every job and run
    #[arg(long)]
    all: bool,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

#[derive(Default)]
struct Selection {
    /// Jobs and runs.
    ids: Vec<String>,
    runs: usize,
    /// The jobs among them that are to be cancelled first.
    unfinished: Vec<String>,
}

impl Choice {
    pub async fn run(self, place: &Place, output: Output) -> Result<()> {
        let Selection { ids, unfinished, .. } = self.select(place).await?;
        let client = place.engine().await?;
        let progress = Progress::waiting("Erasing");
        let cancelled = cancel(&client, unfinished).await?;
        let forgotten = client.call(&Forget { principal: owner(), ids }).await?;
        drop(progress);

        let one = match (&forgotten.forgotten[..], &forgotten.already[..]) {
            ([id], []) | ([], [id]) if self.jobs.len() == 1 => Some(id),
            _ => None,
        };
        let was_all_refused = forgotten.forgotten.is_empty() && forgotten.already.is_empty();
        if forgotten.refused.is_empty() || !was_all_refused {
            output.report(&json(&forgotten, one, &cancelled), |_| words(&forgotten, one, cancelled.len()))?;
        }
        let mut problems: Vec<_> = forgotten.refused.iter().map(ToString::to_string).collect();
        if !forgotten.complete {
            problems.push(
                "the text is still in the store's files, because another program is reading the store. \
                 Once that ends, run `sideband forget` again"
                    .into(),
            );
        }
        ensure!(problems.is_empty(), "{}", lines(&problems));
        Ok(())
    }

    /// Each reader here is closed before the question and the erasure, which it would hold up.
    async fn select(&self, place: &Place) -> Result<Selection> {
        if !self.jobs.is_empty() {
            let db = &place.read_log()?.db;
            let mut ids =
                self.jobs.iter().map(|typed| stream::find(db, typed)).collect::<Result<Vec<_>>>()?;
            ids.sort();
            ids.dedup();
            return Ok(Selection { ids, ..Selection::default() });
        }
        let selection = Selection::before(&place.read().await?.db, self.before)?;
        if !self.yes && !selection.ids.is_empty() {
            selection.confirm()?;
        }
        Ok(selection)
    }
}

impl Selection {
    /// All that still holds text and began before `time`, or at any time.
    fn before(db: &Connection, time: Option<Time>) -> Result<Self> {
        let mut selection = Self::default();
        history::visit(db, |work| {
            if !work.is_erased() && time.is_none_or(|time| work.created_at() < time) {
                selection.ids.push(work.id().into());
                match work {
                    Work::Run(_) => selection.runs += 1,
                    Work::Job(job) if !job.state.is_finished() => selection.unfinished.push(job.id),
                    Work::Job(_) => {}
                }
            }
            Ok(true)
        })?;
        Ok(selection)
    }

    fn confirm(&self) -> Result<()> {
        let (jobs, runs) = (counted(self.ids.len() - self.runs, "job"), counted(self.runs, "run"));
        let mut question = format!("This erases the text of {jobs} and {runs}, for good.");
        if !self.unfinished.is_empty() {
            question +=
                &format!(" It first cancels {} still unread.", counted(self.unfinished.len(), "handoff"));
        }
        write!(stderr(), "{question} Go on? [y/N] ")?;
        let mut answer = String::new();
        if stdin().read_line(&mut answer)? == 0 {
            writeln!(stderr())?;
            bail!("nothing was erased, since no answer came; add --yes to go on without one");
        }
        ensure!(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"), "nothing was erased");
        Ok(())
    }
}

/// Gives the jobs that no target will see.
async fn cancel(client: &Client, jobs: Vec<String>) -> Result<Vec<String>> {
    let mut cancelled = Vec::new();
    for job in jobs {
        match client.call(&Act::new(owner(), Action::Cancel, Some(job.clone()))).await {
            Ok(_) => cancelled.push(job),
            // It has ended some other way and can be erased, or the erasure will say that it has not.
            Err(rpc::Error::Answered(_)) => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(cancelled)
}

/// `one` is the job, where just one was named.
fn json(forgotten: &Forgotten, one: Option<&String>, cancelled: &[String]) -> Value {
    let Forgotten { forgotten, already, deleted, sharers, shared_with, complete, refused } = forgotten;
    let mut report =
        json!({ "deleted": deleted, "sharers": sharers, "sharedWith": shared_with, "complete": complete });
    if let Some(id) = one {
        report["id"] = json!(id);
        report["already"] = json!(!already.is_empty());
    } else {
        report["forgotten"] = json!([&forgotten[..], already].concat());
        report["cancelled"] = json!(cancelled);
        report["refused"] = refused.iter().map(ToString::to_string).collect();
    }
    report
}

fn words(forgotten: &Forgotten, one: Option<&String>, cancelled: usize) -> String {
    let Forgotten { forgotten, already, deleted, sharers, shared_with, complete, .. } = forgotten;
    if forgotten.is_empty() && already.is_empty() {
        return "There is nothing to forget.".into();
    }
    let runs = forgotten.iter().filter(|id| id.starts_with("run-")).count();
    let several = || format!("{} and {}", counted(forgotten.len() - runs, "job"), counted(runs, "run"));
    let (what, it) = one.map_or_else(|| (several(), "they"), |id| (id.clone(), "it"));
    let mut lines = vec![match (complete, forgotten.is_empty()) {
        (false, _) => format!("Forgetting {what} is not finished."),
        (true, true) if one.is_some() => format!("{what} is already forgotten."),
        (true, true) => "They are already forgotten.".into(),
        (true, false) => format!("Forgot {what}: {} erased.", counted(*deleted, "stored text")),
    }];
    if cancelled > 0 {
        lines.push(format!("Took back {} still unread.", counted(cancelled, "handoff")));
    }
    if forgotten.is_empty() {
        lines.push(format!(
            "Any text that {it} shared stays until the other jobs that hold it are forgotten too."
        ));
    } else if *sharers > 0 {
        lines.push(format!("Text that {it} shared stays in the store until these are forgotten too:"));
        lines.extend(
            shared_with.iter().map(|other| format!("  {} holds {}", other.id, counted(other.texts, "text"))),
        );
        lines.extend(
            (*sharers > shared_with.len()).then(|| format!("  and {} more", sharers - shared_with.len())),
        );
    }
    lines.push(
        "The target's copy stays, as does the source conversation: Sideband erases only its own.".into(),
    );
    lines.join("\n")
}
