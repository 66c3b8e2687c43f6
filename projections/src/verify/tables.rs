//! The projections, against a fresh rebuild in a scratch database. That holds no text, and goes when closed.

use std::{
    mem, panic,
    sync::mpsc::{self, Receiver, SyncSender},
    thread::{Scope, ScopedJoinHandle},
};

use rusqlite::types::ValueRef;
use sideband_events::{Connection, Error, Record, Result};

use super::problem::Stop;
use crate::{
    holds::{self, Change},
    projector::{Projector, is_current},
};

const BATCH: usize = 512;

type Batch = Vec<(Record, Option<(u64, Change)>)>;

/// A rebuild on a thread of its own, fed by the scan of the log.
pub(super) struct Rebuild<'a> {
    db: &'a Connection,
    /// How far the store's own `holds` have followed the log.
    holds_position: Option<u64>,
    batch: Batch,
    batches: SyncSender<Batch>,
    worker: ScopedJoinHandle<'a, Result<Connection, Stop>>,
}

impl<'a> Rebuild<'a> {
    pub fn start(scope: &'a Scope<'a, '_>, db: &'a Connection) -> Result<Self> {
        // Those of an earlier version have another shape.
        let holds_position = if is_current(db)? { holds::position(db)? } else { None };
        let (batches, received) = mpsc::sync_channel(8);
        let worker = scope.spawn(move || rebuild(received, holds_position));
        Ok(Self { db, holds_position, batch: Vec::new(), batches, worker })
    }

    pub fn push(&mut self, record: Record) -> Result<(), Stop> {
        let is_held = self.holds_position.is_some_and(|position| record.seq <= position);
        let change = if is_held { Change::of(self.db, &record)? } else { None };
        self.batch.push((record, change));
        // A worker that has stopped says why in `finish`.
        if self.batch.len() == BATCH {
            let _ = self.batches.send(mem::replace(&mut self.batch, Vec::with_capacity(BATCH)));
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Connection, Stop> {
        let _ = self.batches.send(self.batch);
        drop(self.batches);
        self.worker.join().unwrap_or_else(|panic| panic::resume_unwind(panic))
    }
}

fn rebuild(batches: Receiver<Batch>, holds_position: Option<u64>) -> Result<Connection, Stop> {
    let fresh = Connection::open("")?;
    fresh.execute_batch("PRAGMA journal_mode = OFF; PRAGMA cache_size = -16000; BEGIN")?;
    let mut projector = Projector::reset(&fresh)?;
    if holds_position.is_some() {
        holds::reset(&fresh)?;
    }
    let mut last = 0;
    for (record, change) in batches.into_iter().flatten() {
        projector.replay(&fresh, &record).map_err(|error| match error {
            Error::Damaged(why) => Stop::at(record.seq, why),
            error => Stop::Failed(error),
        })?;
        change.map_or(Ok(()), |(holder, change)| change.apply(&fresh, holder))?;
        last = record.seq;
    }
    projector.flush(&fresh)?;
    holds_position.map_or(Ok(()), |position| holds::move_to(&fresh, position.min(last)))?;
    Ok(fresh)
}

/// Every table and index of `fresh` is in `db`, defined alike and with the same rows.
pub(super) fn compare(db: &Connection, fresh: &Connection) -> Result<(), Stop> {
    let stale =
        |why: String| Err(Stop::at(None, format!("the log is sound, but {why}: run `sideband rebuild`")));
    let mut objects =
        fresh.prepare("SELECT type, name, sql FROM sqlite_schema WHERE sql NOT LIKE '%sqlite_%'")?;
    for object in objects.query_map([], |row| <(String, String, String)>::try_from(row))? {
        let (kind, name, sql) = object?;
        if !db.prepare("SELECT 1 FROM sqlite_schema WHERE name = ? AND sql = ?")?.exists([&name, &sql])? {
            return stale(format!("the projections' {kind} `{name}` is missing or out of date"));
        }
        if kind == "table"
            && let Some(row) = first_difference(db, fresh, &name)?
        {
            return stale(format!("the projection `{name}` differs from a fresh rebuild, first at {row}"));
        }
    }
    Ok(())
}

/// The first row that the two tables do not have alike, named by its first column.
fn first_difference(db: &Connection, fresh: &Connection, table: &str) -> Result<Option<String>> {
    let key = "SELECT coalesce(group_concat(name ORDER BY pk), 'rowid') FROM pragma_table_info(?) WHERE pk";
    let key: String = fresh.query_row(key, [table], |row| row.get(0))?;
    let sql = format!("SELECT * FROM {table} ORDER BY {key}");
    let (mut stored, mut rebuilt) = (db.prepare(&sql)?, fresh.prepare(&sql)?);
    let (columns, first) = (rebuilt.column_count(), rebuilt.column_name(0)?.to_owned());
    let (mut stored, mut rebuilt) = (stored.query([])?, rebuilt.query([])?);
    loop {
        let row = match (stored.next()?, rebuilt.next()?) {
            (None, None) => return Ok(None),
            (Some(a), Some(b)) if (0..columns).all(|column| a.get_ref(column) == b.get_ref(column)) => {
                continue;
            }
            (_, Some(row)) | (Some(row), None) => row,
        };
        return Ok(Some(match row.get_ref(0)? {
            ValueRef::Integer(number) => format!("{first} {number}"),
            other => format!("{first} {}", other.as_str().unwrap_or_default()),
        }));
    }
}
