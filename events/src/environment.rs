//! What the engine keeps beside the log, by name, such as DSH's last settings. It is no part of the record.

use rusqlite::{Connection, OptionalExtension};
use serde::{Serialize, de::DeserializeOwned};

use crate::error::Result;

pub fn get<T: DeserializeOwned>(db: &Connection, name: &str) -> Result<Option<T>> {
    let mut select = db.prepare_cached("SELECT value FROM environment WHERE name = ?")?;
    let value: Option<String> = select.query_row([name], |row| row.get(0)).optional()?;
    Ok(value.map(|json| serde_json::from_str(&json)).transpose()?)
}

/// An unchanged value writes nothing.
pub fn set(db: &Connection, name: &str, value: &impl Serialize) -> Result<()> {
    db.execute(
        "INSERT INTO environment VALUES (?1, ?2) ON CONFLICT DO UPDATE SET value = ?2 WHERE value <> ?2",
        (name, serde_json::to_string(value)?),
    )?;
    Ok(())
}
