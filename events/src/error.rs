//! Why a store cannot be used.

use std::{io, path::PathBuf};

use rusqlite::{ErrorCode, ffi};

/// The version of the stored format that this code writes.
pub const FORMAT: u32 = 2;
/// The database's name in the store's folder.
pub const DATABASE: &str = "sideband.db";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no Sideband store in {}: nothing has been sent yet, or that is the wrong folder", .0.display())]
    Missing(PathBuf),
    #[error("another Sideband engine is using the store in {}", .0.display())]
    Locked(PathBuf),
    #[error("the store has format {0}, and this Sideband reads format {FORMAT}: upgrade Sideband")]
    Newer(u32),
    #[error("{DATABASE} is another program's database: move it away, or choose another store")]
    Foreign,
    #[error(
        "the store is damaged ({0}): run `sideband verify`, and restore its folder from a backup or move it away"
    )]
    Damaged(String),
    #[error("the store's disk is full, or a quota or a file-size limit is reached: make room and try again")]
    Full,
    #[error("the store is read-only: check the permissions of its folder and of {DATABASE}")]
    ReadOnly,
    #[error(
        "the store was deleted, moved or replaced while its engine ran, so nothing more is written to it"
    )]
    Replaced,
    #[error("cannot use {}: {source}", .path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("the store cannot be used: {0}")]
    Sqlite(rusqlite::Error),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        let cannot_grow = |error: &ffi::Error| {
            matches!(error.extended_code.get(), ffi::SQLITE_IOERR_WRITE | ffi::SQLITE_IOERR_SHMSIZE)
        };
        match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => Self::Full,
            _ if error.sqlite_error().is_some_and(cannot_grow) => Self::Full,
            Some(ErrorCode::ReadOnly) => Self::ReadOnly,
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Damaged(error.to_string()),
            _ => Self::Sqlite(error),
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}
