//! `sideband export`. docs/audit.md has the schema.

use std::io::{BufWriter, IsTerminal, Write, stdout};

use anyhow::{Result, ensure};
use serde::Serialize;
use sideband_events::{Error, log, texts};
use sideband_projections::words::timestamp;

use super::progress::Progress;
use crate::{output, place::Place};

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
enum Line<'a> {
    /// `body` stays a string, because the hash is over its exact bytes.
    Event {
        seq: u64,
        at: String,
        stream: &'a str,
        r#type: &'a str,
        hash: String,
        body: &'a str,
    },
    Text {
        id: u64,
        salt: String,
        body: &'a str,
    },
}

pub fn run(place: &Place, with_text: bool) -> Result<()> {
    let db = &place.read_log()?.db;
    let head = log::head(db)?.seq;
    // On a terminal, the lines themselves are the progress.
    let progress = (!stdout().is_terminal()).then(|| Progress::new("Exporting", head));
    let mut out = BufWriter::with_capacity(1 << 16, stdout().lock());
    let mut print = |line: Line| anyhow::Ok(writeln!(out, "{}", output::json(&line)?)?);
    log::scan(db, 0, |row| {
        if let Some(progress) = &progress {
            progress.reach(row.seq);
        }
        let (record, hash, body) = (row.parse()?, hex::encode(row.hash), str::from_utf8(row.body)?);
        let (at, r#type) = (timestamp(record.at), record.event.name());
        print(Line::Event { seq: row.seq, at, stream: row.stream, r#type, hash, body })
    })?;
    if with_text {
        texts::scan(db, 0..=u64::MAX, |row| {
            ensure!(row.is_intact(), Error::Damaged(format!("text {} does not match its digest", row.id)));
            print(Line::Text { id: row.id, salt: hex::encode(row.salt), body: str::from_utf8(row.body)? })
        })?;
    }
    Ok(out.flush()?)
}
