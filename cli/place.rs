//! Where the store is, and the two ways into it: read it directly, or ask its engine to write.

use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use sideband_actors::{Config, Principal, Settings, store_settings};
use sideband_bridge::{
    client::{Client, ConnectError},
    methods::hooks::CheckClaims,
};
use sideband_events::{Error, Job, Store};
use sideband_projections::{Viewer, attendance::Attendance, inbox, is_current, jobs};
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
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(expand_tilde);
        let store = store.or_else(|| variable("SIDEBAND_HOME")).map(std::path::absolute).transpose()?;
        let executable = env::current_exe()?;
        let store = store.or_else(|| store_around(&executable).filter(|_| variable("DSH_HOME").is_none()));
        let dsh_home = variable("DSH_HOME").or_else(|| Some(env::home_dir()?.join(".dsh"))).or(store.clone());
        let dsh_home = std::path::absolute(dsh_home.context("set SIDEBAND_HOME: there is no home folder")?)?;
        let store = store.unwrap_or_else(|| dsh_home.join("sideband"));
        Ok(Self { dsh_home, store, executable })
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
        // A reader would keep the engine out of a database that has no write-ahead log yet, as a backup has none.
        drop(store);
        // An engine brings the store up to date as it starts. An archive, which none can write, is left as it is.
        match self.engine().await {
            Ok(_) => self.read_log(),
            Err(ConnectError::ReadOnly(_) | ConnectError::OldEngine(_)) => {
                let copy = self.read_log()?.copy_in_memory()?;
                sideband_projections::rebuild(&copy.db)?;
                Ok(copy)
            }
            Err(error) => Err(error.into()),
        }
    }

    /// [`Self::read`] for a report on how jobs stand. If an engine has work to do on them, one is started.
    pub async fn read_live(&self) -> Result<Store> {
        let store = self.read().await?;
        if !inbox::awaited_transcripts(&store.db)?.is_empty()
            && let Ok(engine) = self.engine().await
            && engine.call(&CheckClaims {}).await.is_ok()
        {
            return self.read_log();
        }
        let was_cut_short = || {
            Result::<_, Error>::Ok(
                !Attendance::read(&store.db)?.attached.is_empty() || jobs::any_can_go_on(&store.db)?,
            )
        };
        // Only an engine erases, and someone who just reads would otherwise never start one.
        let may_be_due = || self.settings(&store).is_ok_and(|settings| settings.retain_text_days.is_some());
        // Where none can start, the report is still true of the store.
        if !Store::is_locked(&self.store) && (was_cut_short()? || may_be_due()) && self.engine().await.is_ok()
        {
            return self.read_log();
        }
        Ok(store)
    }

    /// The settings of handoffs that do not come from DSH.
    pub fn settings(&self, store: &Store) -> Result<Settings> {
        Ok(store_settings(&self.store, Config::recall(&store.db)?.as_ref())?)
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

/// No shell expands a variable that is set in an MCP client's configuration, or in quotes.
fn expand_tilde(typed: OsString) -> PathBuf {
    let path = PathBuf::from(typed);
    match (path.strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path,
    }
}

/// The store in which `setup` put this copy. A `!` command in Codex may lack the variable that names it.
fn store_around(executable: &Path) -> Option<PathBuf> {
    let store = executable.parent().filter(|folder| folder.ends_with("bin"))?.parent()?;
    store.join("sideband.db").is_file().then(|| store.into())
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
