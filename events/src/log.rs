//! The append-only, hash-chained log.

use std::{mem, sync::mpsc, thread};

use rusqlite::{Connection, OptionalExtension};
use sha2::{Digest, Sha256};

pub use crate::texts::Hash;
use crate::{
    error::{Error, FORMAT, Result},
    format_1,
    record::{Event, Record},
    time::Time,
};

/// The end of the log. An empty log's hash is all zeros.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Head {
    pub seq: u64,
    pub hash: Hash,
}

/// An event as the database holds it.
pub struct Row<'a> {
    pub seq: u64,
    pub stream: &'a str,
    pub body: &'a [u8],
    pub hash: &'a [u8],
}

impl Row<'_> {
    pub fn parse(&self) -> Result<Record> {
        self.record().map_err(|why| self.damaged(why))
    }

    /// The event, if it is the one that follows `previous`; else what is wrong with it.
    pub fn check(&self, previous: &Head) -> Result<(Record, Head), String> {
        let head = Head { seq: previous.seq + 1, hash: chain(&previous.hash, self.body) };
        if self.seq != head.seq {
            return Err(format!("it is missing, and the log goes on with event {}", self.seq));
        }
        if self.hash != head.hash {
            return Err("its hash does not match its bytes and the event before it".into());
        }
        match self.record()? {
            record if record.seq != self.seq => Err(format!("it was written as event {}", record.seq)),
            record if record.stream != self.stream => Err("it is filed under another stream".into()),
            record => Ok((record, head)),
        }
    }

    fn record(&self) -> Result<Record, String> {
        let body = str::from_utf8(self.body).map_err(|_| "it is not UTF-8")?;
        let parsed = if body.starts_with(format_1::PREFIX) {
            format_1::parse(body)
        } else {
            serde_json::from_str(body)
        };
        parsed.map_err(|error| format!("it cannot be read: {error}"))
    }

    fn damaged(&self, why: String) -> Error {
        Error::Damaged(format!("event {}: {why}", self.seq))
    }
}

/// The hash of an event with these stored bytes.
pub fn chain(previous: &Hash, body: impl AsRef<[u8]>) -> Hash {
    Sha256::new().chain_update(previous).chain_update(body).finalize().into()
}

pub fn head(db: &Connection) -> Result<Head> {
    head_before(db, i64::MAX as u64)
}

fn head_before(db: &Connection, seq: u64) -> Result<Head> {
    let last = db
        .prepare_cached("SELECT seq, hash FROM events WHERE seq < ? ORDER BY seq DESC LIMIT 1")?
        .query_row([seq], |row| Ok(Head { seq: row.get(0)?, hash: row.get(1)? }));
    Ok(last.optional()?.unwrap_or_default())
}

/// Adds an event after `head`, inside the caller's transaction, and moves `head` to it.
pub fn append(db: &Connection, head: &mut Head, at: Time, stream: &str, event: Event) -> Result<Record> {
    let record = Record { v: FORMAT, seq: head.seq + 1, at, stream: stream.into(), event };
    let body = serde_json::to_string(&record)?;
    let hash = chain(&head.hash, &body);
    db.prepare_cached("INSERT INTO events VALUES (?, ?, ?, ?)")?.execute((record.seq, stream, body, hash))?;
    *head = Head { seq: record.seq, hash };
    Ok(record)
}

/// One stream's events, oldest first, each checked against its link of the chain.
pub fn stream(db: &Connection, stream: &str) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    visit(db, "SELECT * FROM events WHERE stream = ? ORDER BY seq", stream, |row| {
        let checked = row.check(&head_before(db, row.seq)?);
        checked.map(|(record, _)| records.push(record)).map_err(|why| row.damaged(why))
    })?;
    Ok(records)
}

/// Up to `limit` of the streams whose ids start with `prefix`.
pub fn streams(db: &Connection, prefix: &str, limit: usize) -> Result<Vec<String>> {
    let sql = "SELECT DISTINCT stream FROM events WHERE stream >= ?1 AND stream < ?1 || '~' LIMIT ?2";
    Ok(db.prepare_cached(sql)?.query_map((prefix, limit), |row| row.get(0))?.collect::<Result<_, _>>()?)
}

/// The next events after `seq`: a few milliseconds' worth.
pub fn page(db: &Connection, seq: u64) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    visit(db, "SELECT * FROM events WHERE seq > ? ORDER BY seq LIMIT 2048", seq, |row| {
        row.parse().map(|record| records.push(record))
    })?;
    Ok(records)
}

/// Shows `each` every event after `seq`, in order and in flat memory.
pub fn scan<E: From<Error>>(
    db: &Connection,
    seq: u64,
    each: impl FnMut(Row) -> Result<(), E>,
) -> Result<(), E> {
    visit(db, "SELECT * FROM events WHERE seq > ? ORDER BY seq", seq, each)
}

/// [`scan`] for a reader that has work of its own: another thread parses one batch while it takes the last.
pub fn scan_parsed(db: &Connection, mut each: impl FnMut(&Record) -> Result<()>) -> Result<()> {
    const BATCH: usize = 512;
    let parse = |(seq, body): &(u64, Vec<u8>)| Row { seq: *seq, stream: "", body, hash: &[] }.parse();
    let (to_parse, unparsed) = mpsc::channel::<Vec<_>>();
    let (to_read, parsed) = mpsc::channel::<Vec<_>>();
    thread::scope(move |scope| {
        scope.spawn(move || {
            unparsed.iter().try_for_each(|rows| to_read.send(rows.iter().map(parse).collect()))
        });
        let mut take =
            |records: Vec<Result<Record>>| records.into_iter().try_for_each(|record| each(&record?));
        let mut batch = Vec::new();
        // An empty batch first keeps the parser one ahead.
        let _ = to_parse.send(Vec::new());
        scan(db, 0, |row| {
            batch.push((row.seq, row.body.to_vec()));
            if batch.len() < BATCH {
                return Ok(());
            }
            let _ = to_parse.send(mem::take(&mut batch));
            parsed.iter().take(1).try_for_each(&mut take)
        })?;
        let _ = to_parse.send(batch);
        drop(to_parse);
        parsed.iter().try_for_each(take)
    })
}

/// Shows `each` the events whose type starts with one of `types`, oldest first, and parses no others.
pub fn scan_types(
    db: &Connection,
    types: [&str; 2],
    mut each: impl FnMut(Record) -> Result<()>,
) -> Result<()> {
    // No string in an event can look like this, since JSON escapes quotes.
    let marks = serde_json::json!(types.map(|name| format!(r#""type":"{name}"#))).to_string();
    let sql = "SELECT * FROM events WHERE instr(body, ?1 ->> 0) OR instr(body, ?1 ->> 1) ORDER BY seq";
    visit(db, sql, marks, |row| each(row.parse()?))
}

pub(crate) fn visit<E: From<Error>>(
    db: &Connection,
    sql: &str,
    argument: impl rusqlite::ToSql,
    mut each: impl FnMut(Row) -> Result<(), E>,
) -> Result<(), E> {
    fn columns<'a>(row: &'a rusqlite::Row) -> rusqlite::Result<Row<'a>> {
        let (stream, body, hash) =
            (row.get_ref(1)?.as_str()?, row.get_ref(2)?.as_bytes()?, row.get_ref(3)?.as_bytes()?);
        Ok(Row { seq: row.get(0)?, stream, body, hash })
    }
    let mut statement = db.prepare_cached(sql).map_err(Error::from)?;
    let mut rows = statement.query([argument]).map_err(Error::from)?;
    while let Some(row) = rows.next().map_err(Error::from)? {
        each(columns(row).map_err(Error::from)?)?;
    }
    Ok(())
}
