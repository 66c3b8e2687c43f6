//! `sideband replay`: a job or a run from its events and their texts, and from no projection.

use anyhow::{Result, bail, ensure};
use sideband_events::{Event, Job, Run, State, erasure, evolve, log};
use sideband_projections::{Viewer, runs::RunStatus, status::Shown};

use crate::{
    output::{self, Output},
    place::Place,
    stream,
};

pub fn run(place: &Place, output: Output, typed: &str, at: Option<u64>) -> Result<()> {
    let db = &place.read_log()?.db;
    let (id, head) = (stream::find(db, typed)?, log::head(db)?.seq);
    let until = at.unwrap_or(head);
    ensure!(until <= head, "there is no event {until}: the log ends at {head}");
    let records = log::stream(db, &id)?;
    let (mut job, mut run) = (None, None);
    for record in records.iter().take_while(|record| record.seq <= until) {
        match &record.event {
            Event::Job(event) => job = evolve(job, record, event),
            Event::Run(event) => run = Run::evolve(run, record, event),
            Event::Setup(_) => bail!("{id} is a relay setup, which has no text; `log {id}` shows it"),
        }
    }
    // Going back in the log brings no erased text back, even where another job still holds it.
    let erased = records.iter().any(|record| erasure::of(&record.event).is_some());
    match (job, run) {
        (Some(job), _) => {
            let mut shown = Shown::of(db, &Viewer::Owner, &Job { erased, ..job })?;
            shown.status.actions.clear();
            if at.is_some() { output.report(&shown, Shown::to_string) } else { print_capsule(&shown, output) }
        }
        (_, Some(run)) => {
            let run = Run { erased, ask: run.ask.filter(|_| !erased), ..run };
            output.report(&RunStatus::of(db, &run)?, RunStatus::to_string)
        }
        (None, None) => bail!("{id} did not exist yet at event {until}; `log {id}` shows its events"),
    }
}

fn print_capsule(shown: &Shown, output: Output) -> Result<()> {
    let Shown { status, capsule, .. } = shown;
    ensure!(
        !status.erased,
        "the text of {0} has been erased; `log {0}` shows what happened to it",
        status.id
    );
    let Some(capsule) = capsule else { bail!("there is no capsule to replay: {status}") };
    if status.state != State::Received {
        output::note(format_args!("No receipt is on record: {status}"));
    }
    output.report(shown, |_| capsule.clone())
}
