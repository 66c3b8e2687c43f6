//! Where the store is, and the two ways into it: read it directly, or ask its engine to write.

use std::{env, path::PathBuf};

use anyhow::{Context, Result};
use sideband_actors::{Config, Principal};
use sideband_bridge::client::{Client, ConnectError};
use sideband_events::{Error, Job, Store};
use sideband_projections::{Viewer, attendance::Attendance, is_current, jobs};
use sideband_relay::Installation;

#[derive(Clone)]
pub struct Place {
    pub dsh_home: PathBuf,
    pub store: PathBuf,
    /// This program, by the name that it had at its start: an upgrade may replace the file while it runs.
    pub executable: PathBuf,
}

impl Place {
    pub fn find(store: Option<PathBuf>) -> Result<Self> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let store = store.or_else(|| variable("SIDEBAND_HOME")).map(std::path::absolute).transpose()?;
        let dsh_home = variable("DSH_HOME").or_else(|| Some(env::home_dir()?.join(".dsh"))).or(store.clone());
        let dsh_home = std::path::absolute(dsh_home.context("set SIDEBAND_HOME: there is no home folder")?)?;
        let store = store.unwrap_or_else(|| dsh_home.join("sideband"));
        Ok(Self { dsh_home, store, executable: env::current_exe()? })
    }

    /// The log, read-only, as it stands now: later commits do not show.
    pub fn read_log(&self) -> Result<Store> {
        let store = Store::read_only(&self.store)?;
        store.db.execute_batch("BEGIN").map_err(Error::from)?;
        Ok(store)
    }

    /// [`Self::read_log`], with projections that this version can read.
    pub async fn read(&self) -> Result<Store> {
        let store = self.read_log()?;
        if is_current(&store.db)? {
            return Ok(store);
        }
        // An engine brings the store up to date as it starts. An archive, which none can write, is left as it is.
        match self.engine().await {
            Ok(_) => self.read_log(),
            Err(ConnectError::ReadOnly(_) | ConnectError::OldEngine(_)) => {
                let copy = store.copy_in_memory()?;
                sideband_projections::rebuild(&copy.db)?;
                Ok(copy)
            }
            Err(error) => Err(error.into()),
        }
    }

    /// [`Self::read`] for a report on how jobs stand. If an engine died on them, another is started first.
    pub async fn read_live(&self) -> Result<Store> {
        let store = self.read().await?;
        let was_cut_short = || {
            Result::<_, Error>::Ok(
                !Attendance::read(&store.db)?.attached.is_empty() || jobs::any_can_go_on(&store.db)?,
            )
        };
        // Where none can start, the report is still true of the store.
        if !Store::is_locked(&self.store) && was_cut_short()? && self.engine().await.is_ok() {
            return self.read_log();
        }
        Ok(store)
    }

    /// What DSH last ran with, or the defaults where it never ran.
    pub fn config(&self) -> Result<Config> {
        let recalled = if_stored(self.read_log())?.map(|store| Config::recall(&store.db)).transpose()?;
        Ok(recalled.flatten().unwrap_or_else(|| Config::without_dsh(self.installation())))
    }

    /// What this command knows of its installation, with no DSH to ask.
    pub fn installation(&self) -> Installation {
        let store = Some(self.store.clone()).filter(|store| *store != self.dsh_home.join("sideband"));
        Installation { store, ..Installation::new(&self.dsh_home, &self.executable) }
    }

    /// The store's engine, which is started if none runs.
    pub async fn engine(&self) -> Result<Client, ConnectError> {
        Client::start(&self.store, &self.executable).await
    }
}

/// The person at this terminal.
pub fn owner() -> Principal {
    Principal::Owner { folder: env::current_dir().ok() }
}

/// The one job whose id starts with `typed`.
pub fn job(store: &Store, typed: &str) -> Result<Job> {
    Ok(jobs::resolve(&store.db, &Viewer::Owner, typed)??)
}

/// What `read` gives, or nothing where there is no store yet.
pub fn if_stored<T>(read: Result<T>) -> Result<Option<T>> {
    match read {
        Err(error) if matches!(error.downcast_ref(), Some(Error::Missing(_))) => Ok(None),
        read => read.map(Some),
    }
}
