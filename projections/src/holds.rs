//! Who holds which text. A text is stored once, so it can go only with the last job or run that holds it.
//!
//! Only erasure asks, so only erasure brings these tables up to date. Sending pays nothing for them.

use std::collections::BTreeMap;

use rusqlite::OptionalExtension;
use sideband_events::{
    Connection, Event, JobEvent, Record, Result, RunEvent, Time, erasure, log, snapshot::Manifest,
    texts::IdSet,
};

/// What an event means for its stream's texts.
pub(crate) enum Change {
    Take(IdSet),
    Finish { at: Time, texts: IdSet, of_dsh: bool },
    Resume,
    LetGo,
}

impl Change {
    /// The stream's first event, and the change; `None` if the event changes nothing.
    pub(crate) fn of(db: &Connection, record: &Record) -> Result<Option<(u64, Self)>> {
        use JobEvent::*;
        let mut texts = IdSet::default();
        texts.extend(record.event.texts().iter().map(|text| text.id));
        texts.extend(Manifest::of(db, &record.event)?.iter().flat_map(|manifest| manifest.messages.ids()));
        let change = match &record.event {
            event if erasure::of(event).is_some() => Self::LetGo,
            Event::Job(JobReceived | JobFailed(_) | JobCancelled | JobDismissed) => {
                Self::Finish { at: record.at, texts, of_dsh: is_from_dsh(db, &record.stream)? }
            }
            Event::Run(RunEvent::RunEnded(_)) => Self::Finish { at: record.at, texts, of_dsh: true },
            Event::Job(JobRetried { .. } | CapsuleRewound) => Self::Resume,
            _ if texts.0.is_empty() => return Ok(None),
            _ => Self::Take(texts),
        };
        Ok(Some((holder(db, &record.stream)?, change)))
    }

    pub(crate) fn apply(&self, db: &Connection, holder: u64) -> Result<()> {
        if let Self::Take(texts) | Self::Finish { texts, .. } = self {
            let sql = "INSERT INTO holds VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET mask = mask | ?3";
            for (block, mask) in &texts.0 {
                db.prepare_cached(sql)?.execute((block, holder, mask.cast_signed()))?;
            }
        }
        if let Self::Finish { at, of_dsh, .. } = self {
            db.prepare_cached("INSERT OR REPLACE INTO holds_finished VALUES (?, ?, ?)")?.execute((
                holder,
                at.timestamp_millis(),
                of_dsh,
            ))?;
        }
        if let Self::Resume | Self::LetGo = self {
            db.prepare_cached("DELETE FROM holds_finished WHERE holder = ?")?.execute([holder])?;
        }
        if let Self::LetGo = self {
            db.prepare_cached("DELETE FROM holds WHERE holder = ?")?.execute([holder])?;
        }
        Ok(())
    }
}

/// By the job's first event. Its projection may be the very thing that `verify` finds damaged.
fn is_from_dsh(db: &Connection, stream: &str) -> Result<bool> {
    let sql = "SELECT seq, body FROM events WHERE stream = ? ORDER BY seq LIMIT 1";
    let (seq, body): (u64, String) = db.prepare_cached(sql)?.query_row([stream], |row| row.try_into())?;
    let first = log::Row { seq, stream, body: body.as_bytes(), hash: &[] }.parse()?;
    Ok(matches!(first.event, Event::Job(JobEvent::JobQueued(handoff)) if handoff.is_from_dsh()))
}

fn holder(db: &Connection, stream: &str) -> Result<u64> {
    let sql = "SELECT coalesce(min(seq), 0) FROM events WHERE stream = ?";
    Ok(db.prepare_cached(sql)?.query_row([stream], |row| row.get(0))?)
}

fn stream(db: &Connection, holder: u64) -> Result<String> {
    Ok(db.prepare_cached("SELECT stream FROM events WHERE seq = ?")?.query_row([holder], |row| row.get(0))?)
}

/// The last event that the tables know of; `None` unless they are all there.
pub(crate) fn position(db: &Connection) -> Result<Option<u64>> {
    let sql =
        "SELECT count(*) = 3 FROM sqlite_schema WHERE name IN ('holds', 'holds_finished', 'holds_position')";
    if !db.prepare_cached(sql)?.query_row([], |row| row.get(0))? {
        return Ok(None);
    }
    Ok(db.prepare_cached("SELECT seq FROM holds_position")?.query_row([], |row| row.get(0)).optional()?)
}

pub(crate) fn move_to(db: &Connection, seq: u64) -> Result<()> {
    db.prepare_cached("UPDATE holds_position SET seq = ?")?.execute([seq])?;
    Ok(())
}

/// Replaces the tables with empty ones, which the next erasure fills.
pub fn reset(db: &Connection) -> Result<()> {
    Ok(db.execute_batch(include_str!("holds.sql"))?)
}

/// Follows the log for one page, inside the caller's transaction. True once the tables are up to date.
pub fn advance(db: &Connection) -> Result<bool> {
    let from = position(db)?.map_or_else(|| reset(db).map(|()| 0), Ok)?;
    let page = log::page(db, from)?;
    for record in &page {
        Change::of(db, record)?.map_or(Ok(()), |(holder, change)| change.apply(db, holder))?;
    }
    let Some(last) = page.last() else { return Ok(true) };
    move_to(db, last.seq)?;
    Ok(last.seq == log::head(db)?.seq)
}

/// Who else holds texts of a block (`?1`) beside a holder (`?2`), out of a mask (`?3`), and which.
const OTHERS: &str = "SELECT holder, mask & ?3 FROM holds WHERE block = ?1 AND holder <> ?2 AND mask & ?3";

fn with_mask(row: &rusqlite::Row) -> rusqlite::Result<(u64, u64)> {
    Ok((row.get(0)?, row.get::<_, i64>(1)?.cast_unsigned()))
}

/// The texts that the stream `id` holds.
pub fn held(db: &Connection, id: &str) -> Result<IdSet> {
    held_by(db, holder(db, id)?)
}

fn held_by(db: &Connection, holder: u64) -> Result<IdSet> {
    let mut blocks = db.prepare_cached("SELECT block, mask FROM holds WHERE holder = ?")?;
    Ok(IdSet(blocks.query_map([holder], with_mask)?.collect::<Result<_, _>>()?))
}

/// The texts that nothing but the stream `id` holds.
pub fn alone(db: &Connection, id: &str) -> Result<IdSet> {
    let (holder, mut others) = (holder(db, id)?, db.prepare_cached(OTHERS)?);
    let mut texts = held_by(db, holder)?;
    for (block, mask) in &mut texts.0 {
        let mut others = others.query_map((block, holder, mask.cast_signed()), with_mask)?;
        while *mask != 0
            && let Some((_, shared)) = others.next().transpose()?
        {
            *mask &= !shared;
        }
    }
    Ok(texts)
}

/// How many streams hold any of `texts`, and the `limit` that hold most, each with its count.
pub fn holders(db: &Connection, texts: &IdSet, limit: usize) -> Result<(usize, Vec<(String, u32)>)> {
    // Events are numbered from 1, so this leaves nobody out.
    let (holder, mut others) = (0, db.prepare_cached(OTHERS)?);
    let mut counts: BTreeMap<u64, u32> = BTreeMap::new();
    for (block, mask) in &texts.0 {
        for other in others.query_map((block, holder, mask.cast_signed()), with_mask)? {
            let (other, shared) = other?;
            *counts.entry(other).or_default() += shared.count_ones();
        }
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, texts)| std::cmp::Reverse(*texts));
    let most = counts.iter().take(limit).map(|(other, texts)| Ok((stream(db, *other)?, *texts)));
    Ok((counts.len(), most.collect::<Result<_>>()?))
}

/// The stream that has been finished for longest without being erased, and since when.
pub fn oldest_finished(db: &Connection, of_dsh: bool) -> Result<Option<(String, Time)>> {
    let oldest: Option<(u64, i64)> = db
        .prepare_cached("SELECT holder, at_ms FROM holds_finished WHERE of_dsh = ? ORDER BY at_ms LIMIT 1")?
        .query_row([of_dsh], |row| row.try_into())
        .optional()?;
    let Some((holder, at_ms)) = oldest else { return Ok(None) };
    Ok(Some((stream(db, holder)?, Time::from_timestamp_millis(at_ms).unwrap_or_default())))
}
