//! Taking text out of the store's files.
//!
//! A delete overwrites the text, but only in new pages of the write-ahead log. The old pages, there and in
//! the database, go with a checkpoint, which any reader can hold up. So the delete leaves a mark, and the
//! mark goes only after such a checkpoint.

use rusqlite::Connection;

use crate::{
    environment, error::Result, event::JobEvent, log, record::Event, run_event::RunEvent, store::Store,
    texts::IdRanges,
};

const MARK: &str = "unscrubbed";
/// How an erasure shows in an event's stored bytes. No string can hold it, since JSON escapes quotes.
const TYPE: &str = r#""type":"TextErased""#;

/// The texts that went with `event`, if it is an erasure.
pub fn of(event: &Event) -> Option<&IdRanges> {
    match event {
        Event::Job(JobEvent::TextErased { texts }) | Event::Run(RunEvent::TextErased { texts }) => {
            Some(texts)
        }
        _ => None,
    }
}

/// Deletes texts, inside the transaction that records their erasure.
pub fn delete(db: &Connection, texts: &IdRanges) -> Result<()> {
    for range in &texts.0 {
        db.prepare_cached("DELETE FROM texts WHERE id BETWEEN ? AND ?")?.execute(*range)?;
    }
    if texts.0.is_empty() { Ok(()) } else { environment::set(db, MARK, &true) }
}

/// Whether deleted text may still be in the files.
pub fn is_unfinished(db: &Connection) -> Result<bool> {
    Ok(environment::get(db, MARK)? == Some(true))
}

/// Takes deleted text out of the files, outside any transaction. False, at once, if a reader is in the way.
pub fn scrub(db: &Connection) -> Result<bool> {
    if !is_unfinished(db)? {
        return Ok(true);
    }
    let is_done = Store::checkpoint(db)?;
    if is_done {
        environment::set(db, MARK, &false)?;
    }
    Ok(is_done)
}

/// Shows `each` the texts of every erasure in the log. It passes over events that cannot be read.
pub fn scan(db: &Connection, mut each: impl FnMut(&IdRanges)) -> Result<()> {
    log::visit(db, "SELECT * FROM events WHERE instr(body, ?)", TYPE, |row| {
        row.parse().iter().filter_map(|record| of(&record.event)).for_each(&mut each);
        Ok(())
    })
}

/// Whether the log holds an erasure of this stream's text.
pub fn is_recorded(db: &Connection, stream: &str) -> Result<bool> {
    Ok(db
        .prepare_cached("SELECT 1 FROM events WHERE stream = ? AND instr(body, ?)")?
        .exists([stream, TYPE])?)
}
