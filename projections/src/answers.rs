//! Model answers that have been paid for, by the call that produced them.

use rusqlite::OptionalExtension;
use sideband_events::{Connection, Error, Exchange, Result, texts};

/// A model's answer, with its secrets already taken out.
#[derive(Clone, Debug)]
pub struct Answer {
    pub text: String,
    pub redacted: u32,
}

pub(crate) fn put(db: &Connection, seq: u64, exchange: &Exchange) -> Result<()> {
    db.prepare_cached("INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?)")?.execute((
        exchange.prompt.id,
        seq,
        exchange.answer.to_string(),
        exchange.redacted,
    ))?;
    Ok(())
}

/// The newest answer to the call with this key, if it came after event `after` and is not erased.
pub fn find(db: &Connection, key: &str, after: u64) -> Result<Option<Answer>> {
    let Some(prompt) = texts::find(db, key)? else { return Ok(None) };
    let row: Option<(String, u32)> = db
        .prepare_cached("SELECT answer, redacted FROM answers WHERE prompt = ? AND seq > ?")?
        .query_row((prompt.id, after), |row| row.try_into())
        .optional()?;
    let Some((answer, redacted)) = row else { return Ok(None) };
    let answer = answer.parse().map_err(|error| Error::Damaged(format!("a stored answer is {error}")))?;
    Ok(texts::get(db, answer)?.map(|text| Answer { text, redacted }))
}
