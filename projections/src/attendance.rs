//! Which DSH processes the engine has with it. It is stored, so that `status` can say what a job waits for.

use serde::{Deserialize, Serialize};
use sideband_events::{Connection, HostKind, Job, Result, environment, needed_host};

const KEY: &str = "attendance";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attendance {
    /// Process ids.
    pub attached: Vec<u32>,
    /// Those that were attached and still run. They may hold Sessions, and are likely to attach again.
    pub expected: Vec<u32>,
}

impl Attendance {
    pub fn read(db: &Connection) -> Result<Self> {
        Ok(environment::get(db, KEY)?.unwrap_or_default())
    }

    pub fn write(&self, db: &Connection) -> Result<()> {
        environment::set(db, KEY, self)
    }
}

/// The absent host that the job waits for. The others are read from their files, and so are never absent.
pub fn awaited_host(db: &Connection, job: &Job) -> Result<Option<HostKind>> {
    match needed_host(job) {
        Some(HostKind::Dsh) if Attendance::read(db)?.attached.is_empty() => Ok(Some(HostKind::Dsh)),
        _ => Ok(None),
    }
}
