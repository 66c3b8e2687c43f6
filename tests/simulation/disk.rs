//! What the engine finds on disk: its database, which is kept in memory here, and two projects' folders.

use std::{
    fs,
    path::PathBuf,
    sync::atomic::{AtomicU64, Ordering::SeqCst},
};

use sideband_events::{Connection, Store, rusqlite::backup::Backup};
use tempfile::TempDir;

pub const PROJECTS: usize = 2;

/// Nothing writes to them, so all histories share them.
pub struct Folders(TempDir);

impl Folders {
    pub fn new() -> Self {
        let folders = Self(TempDir::new().unwrap());
        for project in 0..PROJECTS {
            fs::create_dir_all(folders.project(project).join(".git")).unwrap();
        }
        folders
    }

    pub fn project(&self, project: usize) -> PathBuf {
        self.0.path().join(format!("project-{project}"))
    }

    /// It has no `config.toml`.
    pub fn store(&self) -> PathBuf {
        self.0.path().join("store")
    }
}

/// A database that several connections can share. It lasts as long as one of them does.
pub struct Database {
    pub uri: String,
    pub db: Connection,
}

impl Database {
    pub fn new() -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let uri = format!("file:/store{}?vfs=memdb", MADE.fetch_add(1, SeqCst));
        Self { db: Store::over(Connection::open(&uri).unwrap()).unwrap().db, uri }
    }

    pub fn open_store(&self) -> Store {
        Store::over(Connection::open(&self.uri).unwrap()).unwrap()
    }

    pub fn back_up(&self) -> Self {
        let mut copy = Self::new();
        Backup::new(&self.db, &mut copy.db).unwrap().step(-1).unwrap();
        copy
    }
}
