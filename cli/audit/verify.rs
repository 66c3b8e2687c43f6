//! `sideband verify`, and `sideband rebuild`, which mends what it finds in the projections.

use std::{panic, thread};

use anyhow::{Result, bail};
use serde_json::json;
use sideband_bridge::methods::audit::Rebuild;
use sideband_events::log;
use sideband_projections::{
    verify::{self, Report},
    words::counted,
};

use super::progress::Progress;
use crate::{
    output::Output,
    place::{Place, owner},
};

pub fn parse_hash(typed: &str) -> Result<log::Hash, &'static str> {
    let mut hash = log::Hash::default();
    let decoded = hex::decode_to_slice(typed.trim(), &mut hash);
    decoded.map(|()| hash).map_err(|_| "give all 64 hex digits that `sideband verify` printed")
}

pub fn run(place: &Place, output: Output, earlier: Option<log::Hash>) -> Result<()> {
    let (store, file) = (place.read_log()?, place.read_log()?);
    let file = thread::spawn(move || verify::check_file(&file.db));
    // A damaged head is for the check to name.
    let progress = Progress::new("Verifying", log::head(&store.db).unwrap_or_default().seq);
    let report = verify::check(&store.db, earlier, |seq| progress.reach(seq));
    let damage = file.join().unwrap_or_else(|panic| panic::resume_unwind(panic))?;
    drop(progress);
    let mut report = report?;
    // Damage to the file explains whatever else was found, but a bad event is the more exact news.
    report.problem = report.problem.take_if(|problem| problem.seq.is_some() || damage.is_none()).or(damage);
    if output.json || report.problem.is_none() {
        output.report(&report, words)?;
    }
    report.problem.map_or(Ok(()), |problem| bail!("verification failed: {problem}"))
}

fn words(report: &Report) -> String {
    let (events, texts) = (counted(report.events, "event"), counted(report.texts, "stored text"));
    let mut lines = vec![
        format!("Verified: {events}, {texts} ({} erased) and the projections.", report.erased_texts),
        format!("Head: {}", report.head),
    ];
    lines.push(match report.earlier_head {
        Some(seq) => format!("The given head is event {seq}: nothing up to there was changed or cut off."),
        None => {
            "A chain alone cannot show a cut-off tail or a full rewrite. Keep the head elsewhere, for --head."
                .into()
        }
    });
    if report.erasure_unfinished {
        lines.push(
            "An erasure is unfinished: run `sideband forget` again once nothing reads the store.".into(),
        );
    }
    lines.join("\n")
}

pub async fn rebuild(place: &Place, output: Output) -> Result<()> {
    // Where there is no store, none is made.
    place.read_log()?;
    let client = place.engine().await?;
    let progress = Progress::waiting("Rebuilding");
    let events = client.call(&Rebuild { principal: owner() }).await?;
    drop(progress);
    output.report(&json!({ "events": events }), |_| {
        format!("Rebuilt the projections from {}.", counted(events, "event"))
    })
}
