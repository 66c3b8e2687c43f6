//! `sideband log`.

use std::io::{BufWriter, Write, stdout};

use anyhow::Result;
use sideband_events::{Record, Time, log};
use sideband_projections::{Projector, timeline::Entry, words::timestamp};
use sideband_text::frame::printable;

use crate::{
    output::{self, Output},
    place::Place,
    stream,
};

/// Prints one line to an event or, with `--json`, one array with an entry on each line.
pub async fn run(place: &Place, output: Output, job: Option<&str>, since: Option<Time>) -> Result<()> {
    let db = &place.read().await?.db;
    let stream = job.map(|typed| stream::find(db, typed)).transpose()?;
    let width = log::head(db)?.seq.to_string().len();
    let (mut out, mut jobs, mut is_empty) = (BufWriter::new(stdout().lock()), Projector::default(), true);
    let mut print = |record: Record| -> Result<()> {
        if since.is_some_and(|since| record.at < since) {
            return Ok(());
        }
        let entry = Entry::of(db, &record, jobs.job(db, &record.stream)?)?;
        // Nothing was applied, so this only keeps the cache small.
        jobs.flush(db)?;
        if output.json {
            write!(out, "{}\n{}", if is_empty { "[" } else { "," }, output::json(&entry)?)?;
        } else {
            let Entry { seq, at, stream, text, .. } = entry;
            writeln!(out, "{}", printable(&format!("{seq:>width$}  {}  {stream}  {text}", timestamp(at))))?;
        }
        is_empty = false;
        Ok(())
    };
    match stream {
        Some(stream) => log::stream(db, &stream)?.into_iter().try_for_each(print)?,
        None => log::scan(db, 0, |row| print(row.parse()?))?,
    }
    match (output.json, is_empty) {
        (true, true) => writeln!(out, "[]")?,
        (true, false) => writeln!(out, "\n]")?,
        (false, true) => {
            output::note(if since.is_some() { "No events since then." } else { "No events yet." })
        }
        (false, false) => {}
    }
    Ok(out.flush()?)
}
