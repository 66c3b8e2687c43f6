//! Opening a store: its folder, its lock, its database and its format.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use rusqlite::{Connection, OpenFlags, TransactionBehavior, backup::Backup, config::DbConfig};
use sideband_platform::{FileId, create_private_file, make_folder_private, survive_file_size_limit};

use crate::error::{DATABASE, Error, FORMAT, Result};

const WAL: &str = "sideband.db-wal";
const LOCK: &str = "sideband.lock";
/// How long a statement waits for a lock that another program holds.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);
/// "SBND", so that another program's database is never taken for ours.
const APPLICATION_ID: u32 = 0x5342_4e44;

/// An open store. One opened for writing holds the engine's lock until it is dropped.
pub struct Store {
    pub db: Connection,
    pub identity: Identity,
    _lock: Option<File>,
}

impl Store {
    /// Opens the store for writing, and creates it if need be. Fails at once if an engine owns it.
    pub fn open(folder: &Path) -> Result<Self> {
        survive_file_size_limit();
        let io = |source: io::Error| match source.kind() {
            io::ErrorKind::PermissionDenied if folder.join(DATABASE).exists() => Error::ReadOnly,
            io::ErrorKind::ReadOnlyFilesystem => Error::ReadOnly,
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Error::Full,
            _ => Error::Io { path: folder.into(), source },
        };
        make_private(folder).map_err(io)?;
        let lock = create_private_file(&folder.join(LOCK)).map_err(io)?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Error::Locked(folder.into()),
            TryLockError::Error(source) => io(source),
        })?;
        let path = folder.join(DATABASE);
        // Closing a descriptor of a database drops this process's SQLite locks on it, so only a new one is touched.
        if !has_database(folder)? {
            create_private_file(&path).map_err(io)?;
        }
        let Self { db, .. } = Self::over(Connection::open(path)?)?;
        // A database that has only now gone over to a write-ahead log, as a backup does, gets that file at a read.
        db.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(()))?;
        Ok(Self { db, identity: Identity::of(folder), _lock: Some(lock) })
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
        Ok(Self::unlocked(db))
    }

    fn unlocked(db: Connection) -> Self {
        Self { db, identity: Identity::default(), _lock: None }
    }

    /// Opens the store for reading, beside a running engine or without one.
    pub fn read_only(folder: &Path) -> Result<Self> {
        survive_file_size_limit();
        if !has_database(folder)? {
            return Err(Error::Missing(folder.into()));
        }
        let open = |path: &Path| {
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            let db = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_URI)?;
            db.set_prepared_statement_cache_capacity(64);
            if has_schema(&db)? { Ok(Self::unlocked(db)) } else { Err(Error::Missing(folder.into())) }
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

    /// A copy that can be written, and that leaves no text on any disk.
    pub fn copy_in_memory(&self) -> Result<Self> {
        let mut copy = Connection::open_in_memory()?;
        Backup::new(&self.db, &mut copy)?.step(-1)?;
        Ok(Self::unlocked(copy))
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

    /// Moves the write-ahead log into the database and empties it. False, at once, if a reader is in the way.
    pub fn checkpoint(db: &Connection) -> Result<bool> {
        db.busy_timeout(Duration::ZERO)?;
        let is_blocked: rusqlite::Result<bool> =
            db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0));
        db.busy_timeout(BUSY_TIMEOUT)?;
        Ok(!is_blocked?)
    }

    /// The format that the store has now. One older than [`FORMAT`] has yet to be migrated.
    pub fn format(db: &Connection) -> Result<u32> {
        Ok(db.pragma_query_value(None, "user_version", |row| row.get(0))?)
    }

    /// Ends a migration, inside its transaction.
    pub fn mark_migrated(db: &Connection) -> Result<()> {
        Ok(db.pragma_update(None, "user_version", FORMAT)?)
    }

    /// Whether an engine owns the store in `folder`.
    pub fn is_locked(folder: &Path) -> bool {
        let lock = File::open(folder.join(LOCK));
        lock.is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

/// The files that an engine has open, by name. What it writes to a file that has lost its name is lost, and
/// a lock that has lost its name keeps no second engine out.
#[derive(Clone, Default)]
pub struct Identity(Vec<(PathBuf, Option<FileId>)>);

impl Identity {
    fn of(folder: &Path) -> Self {
        let file = |name| (folder.join(name), FileId::of(&folder.join(name)));
        Self([LOCK, DATABASE, WAL].map(file).into())
    }

    pub fn check(&self) -> Result<()> {
        if self.0.iter().all(|(path, id)| FileId::of(path) == *id) { Ok(()) } else { Err(Error::Replaced) }
    }
}

/// False for a missing or empty file. SQLite would delete a write-ahead log beside that, events and all.
fn has_database(folder: &Path) -> Result<bool> {
    let has_bytes = |name| match fs::metadata(folder.join(name)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        found => {
            found.map(|file| file.len() > 0).map_err(|source| Error::Io { path: folder.join(name), source })
        }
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
        Ok(1..=FORMAT) if application == i64::from(APPLICATION_ID) => Ok(true),
        Ok(newer) if application == i64::from(APPLICATION_ID) && newer > FORMAT => Err(Error::Newer(newer)),
        _ => Err(Error::Foreign),
    }
}

/// Creates the folder, owner only. One that holds other people's files keeps its mode.
fn make_private(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let is_ours = |entry: io::Result<fs::DirEntry>| {
        let name = entry.map(|entry| entry.file_name()).unwrap_or_default();
        name.to_string_lossy().starts_with("sideband.") || name == "config.toml"
    };
    if fs::read_dir(folder)?.all(is_ours) { make_folder_private(folder) } else { Ok(()) }
}
