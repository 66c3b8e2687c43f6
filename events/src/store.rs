//! Opening a store: its folder, its lock, its database and its format.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    sync::{Arc, Once},
    time::Duration,
};

use rusqlite::{
    Connection, ErrorCode, OpenFlags, OptionalExtension, TransactionBehavior, config::DbConfig, ffi,
};
use serde::{Serialize, de::DeserializeOwned};

/// The version of the stored format that this code writes.
pub const FORMAT: u32 = 1;
/// The database's name in the store's folder.
pub const DATABASE: &str = "sideband.db";
const WAL: &str = "sideband.db-wal";
const LOCK: &str = "sideband.lock";
/// How long a statement waits for a lock that another program holds.
pub(crate) const BUSY_TIMEOUT: Duration = Duration::from_secs(5);
/// "SBND", so that another program's database is never taken for ours.
const APPLICATION_ID: u32 = 0x5342_4e44;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no Sideband store in {}: nothing has been sent yet, or --store names the wrong folder", .0.display())]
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
    #[error("cannot use {}: {source}", .path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("the store cannot be used: {0}")]
    Sqlite(rusqlite::Error),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        let cannot_grow = |it: &ffi::Error| {
            matches!(it.extended_code.get(), ffi::SQLITE_IOERR_WRITE | ffi::SQLITE_IOERR_SHMSIZE)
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

/// An open store. One opened for writing holds the engine's lock until it is dropped.
pub struct Store {
    pub db: Connection,
    _lock: Option<File>,
}

impl Store {
    /// Opens the store for writing, and creates it if need be. Fails at once if an engine owns it.
    pub fn open(folder: &Path) -> Result<Self> {
        survive_size_limit();
        let io = |source: io::Error| match source.kind() {
            io::ErrorKind::PermissionDenied if folder.join(DATABASE).exists() => Error::ReadOnly,
            io::ErrorKind::ReadOnlyFilesystem => Error::ReadOnly,
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Error::Full,
            _ => Error::Io { path: folder.into(), source },
        };
        make_private(folder).map_err(io)?;
        let lock = private_file(&folder.join(LOCK)).map_err(io)?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Error::Locked(folder.into()),
            TryLockError::Error(source) => io(source),
        })?;
        let path = folder.join(DATABASE);
        // Closing a descriptor of a database drops this process's SQLite locks on it, so only a new one is touched.
        if !has_database(folder)? {
            private_file(&path).map_err(io)?;
        }
        Ok(Self { _lock: Some(lock), ..Self::over(Connection::open(path)?)? })
    }

    /// A store for writing on a connection that the caller has to itself.
    pub fn over(mut db: Connection) -> Result<Self> {
        // Closing would otherwise write to a database that is refused.
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        let is_new = !has_schema(&db)?;
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        if db.is_readonly(rusqlite::MAIN_DB)? {
            return Err(Error::ReadOnly);
        }
        db.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
             PRAGMA secure_delete = ON; PRAGMA recursive_triggers = ON; PRAGMA journal_size_limit = 16777216;",
        )?;
        db.busy_timeout(BUSY_TIMEOUT)?;
        db.set_prepared_statement_cache_capacity(64);
        if is_new {
            let tx = db.transaction()?;
            tx.execute_batch(include_str!("schema.sql"))?;
            tx.pragma_update(None, "application_id", APPLICATION_ID)?;
            tx.pragma_update(None, "user_version", FORMAT)?;
            tx.commit()?;
        }
        Ok(Self { db, _lock: None })
    }

    /// Opens the store for reading, beside a running engine or without one.
    pub fn read_only(folder: &Path) -> Result<Self> {
        survive_size_limit();
        if !has_database(folder)? {
            return Err(Error::Missing(folder.into()));
        }
        let open = |path: &Path| {
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            let db = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_URI)?;
            if has_schema(&db)? { Ok(Self { db, _lock: None }) } else { Err(Error::Missing(folder.into())) }
        };
        let path = folder.join(DATABASE);
        match open(&path) {
            // A reader makes the write-ahead log's files. Where nobody can, as in an archive, it needs none.
            Err(Error::ReadOnly | Error::Sqlite(_)) if !folder.join(WAL).exists() => {
                let bytes = path.as_os_str().as_encoded_bytes();
                let escaped: String = bytes.iter().map(|byte| format!("%{byte:02x}")).collect();
                open(format!("file:{escaped}?immutable=1").as_ref())
            }
            opened => opened,
        }
    }

    /// Runs `work` in one transaction that rewrites whole tables. It must delete no text, because the pages
    /// that it frees are not overwritten.
    pub fn in_bulk<T>(&mut self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.db.execute_batch("PRAGMA secure_delete = FAST; PRAGMA cache_size = -16000")?;
        let run = |db: &mut Connection| {
            let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let value = work(&transaction)?;
            transaction.commit()?;
            Ok(value)
        };
        let outcome = run(&mut self.db);
        self.db
            .execute_batch("PRAGMA secure_delete = ON; PRAGMA cache_size = -2000; PRAGMA shrink_memory")?;
        outcome
    }

    /// What the plugin last recorded under `name`.
    pub fn recall<T: DeserializeOwned>(db: &Connection, name: &str) -> Result<Option<T>> {
        let value: Option<String> = db
            .query_row("SELECT value FROM environment WHERE name = ?", [name], |row| row.get(0))
            .optional()?;
        Ok(value.map(|json| serde_json::from_str(&json)).transpose()?)
    }

    /// Records `value` for the command line. An unchanged value writes nothing.
    pub fn remember(db: &Connection, name: &str, value: &impl Serialize) -> Result<()> {
        db.execute(
            "INSERT INTO environment VALUES (?1, ?2) ON CONFLICT DO UPDATE SET value = ?2 WHERE value <> ?2",
            (name, serde_json::to_string(value)?),
        )?;
        Ok(())
    }
}

/// Makes a write past the file-size limit an error. Left alone, the signal ends the process without a word.
fn survive_size_limit() {
    static ONCE: Once = Once::new();
    #[cfg(unix)]
    ONCE.call_once(|| drop(signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default())));
}

/// False for a missing or empty file. SQLite would delete a write-ahead log beside that, events and all.
fn has_database(folder: &Path) -> Result<bool> {
    let has_bytes = |name| match fs::metadata(folder.join(name)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        found => found.map(|it| it.len() > 0).map_err(|source| Error::Io { path: folder.join(name), source }),
    };
    // In this order, because an engine that is making the store writes the database first.
    match (has_bytes(WAL)?, has_bytes(DATABASE)?) {
        (true, false) => Err(Error::Damaged(format!("{DATABASE} is missing or empty, and {WAL} is not"))),
        (_, has_database) => Ok(has_database),
    }
}

/// False for an empty database. It only reads, so what it refuses is left as it was.
fn has_schema(db: &Connection) -> Result<bool> {
    let (application, format, tables): (i64, i64, u32) = db.query_row(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version",
        [],
        |row| row.try_into(),
    )?;
    match u32::try_from(format) {
        Ok(0) if (application, tables) == (0, 0) => Ok(false),
        Ok(FORMAT) if application == i64::from(APPLICATION_ID) => Ok(true),
        Ok(newer) if application == i64::from(APPLICATION_ID) && newer > FORMAT => Err(Error::Newer(newer)),
        _ => Err(Error::Foreign),
    }
}

/// Creates the folder, owner only. One that holds other people's files keeps its mode.
fn make_private(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = fs::metadata(folder)?.permissions().mode();
        let ours = |entry: io::Result<fs::DirEntry>| {
            entry.is_ok_and(|it| it.file_name().to_string_lossy().starts_with("sideband."))
        };
        if mode & 0o077 != 0 && fs::read_dir(folder)?.all(ours) {
            fs::set_permissions(folder, fs::Permissions::from_mode(mode & 0o700))?;
        }
    }
    Ok(())
}

fn private_file(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).truncate(false).write(true).open(path)
}
