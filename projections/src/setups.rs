//! The hosts' files that hold our entry, and the setups whose outcome is not yet recorded.

use std::path::PathBuf;

use sideband_events::{ConfigChange, Connection, Result, SetupEvent};

use crate::words::{counted, shorten};

pub(crate) fn apply(db: &Connection, stream: &str, event: &SetupEvent) -> Result<()> {
    match event {
        SetupEvent::SetupStarted { files } => {
            db.execute("INSERT INTO open_setups VALUES (?, ?)", [stream, &serde_json::to_string(files)?])?
        }
        SetupEvent::ConfigWritten(ConfigChange { host: None, .. }) => 0,
        SetupEvent::ConfigWritten(ConfigChange { host: Some(host), path, removal, .. }) => {
            let sql = match removal {
                true => "DELETE FROM host_files WHERE host = ? AND path = ?",
                false => "INSERT OR IGNORE INTO host_files VALUES (?, ?)",
            };
            db.execute(sql, (host, path.to_string_lossy()))?
        }
        SetupEvent::SetupEnded { .. } => db.execute("DELETE FROM open_setups WHERE id = ?", [stream])?,
    };
    Ok(())
}

/// Each host's name with a file that setup wrote for it, and that no removal has undone.
pub fn host_files(db: &Connection) -> Result<Vec<(String, PathBuf)>> {
    let mut statement = db.prepare("SELECT host, path FROM host_files ORDER BY host, path")?;
    let rows = statement.query_map([], |row| Ok((row.get(0)?, row.get::<_, String>(1)?.into())))?;
    Ok(rows.collect::<Result<_, _>>()?)
}

/// The setups that started and never ended, by id, with what each meant to do.
pub fn unfinished(db: &Connection) -> Result<Vec<(String, Vec<ConfigChange>)>> {
    let mut statement = db.prepare("SELECT id, files FROM open_setups ORDER BY id")?;
    let rows = statement.query_map([], |row| <(String, String)>::try_from(row))?;
    rows.map(|row| {
        let (id, files) = row?;
        Ok((id, serde_json::from_str(&files)?))
    })
    .collect()
}

pub(crate) fn describe(event: &SetupEvent) -> String {
    match event {
        SetupEvent::SetupStarted { files } => format!("about to change {}", counted(files.len(), "file")),
        SetupEvent::ConfigWritten(ConfigChange { path, before, after, host, removal }) => {
            let what = match (host, removal) {
                (None, false) => "Sideband's part put in".into(),
                (None, true) => "Sideband's part taken out of".into(),
                (Some(host), false) => format!("the entry for {host} put in"),
                (Some(host), true) => format!("the entry for {host} taken out of"),
            };
            let before = before.as_ref().map_or("a new file".into(), |hash| format!("was {hash:.12}"));
            let path = shorten(&path.to_string_lossy(), 400);
            format!("ConfigWritten: {what} {path} (SHA-256 {after:.12}; {before})")
        }
        SetupEvent::SetupEnded { complete: true } => "done".into(),
        SetupEvent::SetupEnded { complete: false } => "stopped, with files left unchanged".into(),
    }
}
