//! `sideband replay`: a job from its events and their texts, and from no projection.

use anyhow::{Context, Result, bail, ensure};
use sideband_events::{Event, Job, State, erasure, evolve, log};
use sideband_projections::{jobs::Viewer, status::Shown};

use crate::{
    output::{self, Output},
    place::Place,
};

pub fn run(place: &Place, output: Output, typed: &str, at: Option<u64>) -> Result<()> {
    let db = &place.read_log()?.db;
    let (id, head) = (super::stream(db, typed)?, log::head(db)?.seq);
    let until = at.unwrap_or(head);
    ensure!(until <= head, "there is no event {until}: the log ends at {head}");
    let records = log::stream(db, &id)?;
    let mut job = None;
    for record in records.iter().take_while(|record| record.seq <= until) {
        let Event::Job(event) = &record.event else { bail!("{id} is not a job; `log {id}` shows it") };
        job = evolve(job, record, event);
    }
    let job =
        job.with_context(|| format!("{id} did not exist yet: it starts at event {}", records[0].seq))?;
    // Going back in the log brings no erased text back, even where another job still holds it.
    let erased = records.iter().any(|record| erasure::of(&record.event).is_some());
    let mut shown = Shown::of(db, &Viewer::Owner, &Job { erased, ..job })?;
    shown.status.actions.clear();
    if at.is_some() {
        return output.report(&shown, Shown::to_string);
    }
    ensure!(!erased, "the text of {id} has been erased; `log {id}` shows what happened to it");
    let Some(capsule) = &shown.capsule else { bail!("there is no capsule to replay: {}", shown.status) };
    if shown.status.state != State::Received {
        output::note(format_args!("No receipt is on record: {}", shown.status));
    }
    output.report(&shown, |_| capsule.clone())
}
