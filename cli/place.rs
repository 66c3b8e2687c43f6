//! Where the store is, and the two ways into it: read it directly, or ask an engine to write.

use std::{env, path::PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use sideband_actors::{Config, Settings};
use sideband_bridge::client::Client;
use sideband_events::{Error, Job, Store};
use sideband_projections::jobs::{self, Viewer};
use sideband_relay::Installation;

use crate::output;

/// Tries at the store's lock before the wait is long enough to mention.
const QUIET_WAITS: u32 = 40;

pub struct Place {
    pub dsh_home: PathBuf,
    pub store: PathBuf,
}

impl Place {
    pub fn find(store: Option<PathBuf>) -> Result<Self> {
        let dsh_home = env::var_os("DSH_HOME").filter(|it| !it.is_empty()).map(PathBuf::from);
        let dsh_home = dsh_home.or_else(|| Some(env::home_dir()?.join(".dsh")));
        let dsh_home = std::path::absolute(dsh_home.context("set DSH_HOME: there is no home folder")?)?;
        let store = store.map_or_else(|| Ok(dsh_home.join("sideband")), std::path::absolute)?;
        Ok(Self { dsh_home, store })
    }

    /// The log, read-only, as it stands now: later commits do not show.
    pub fn read_log(&self) -> Result<Store> {
        let store = Store::read_only(&self.store)?;
        store.db.execute_batch("BEGIN").map_err(Error::from)?;
        Ok(store)
    }

    /// [`Self::read_log`], with projections that this version can read.
    pub fn read(&self) -> Result<Store> {
        let store = self.read_log()?;
        ensure!(
            sideband_projections::is_current(&store.db)?,
            "the store's projections are out of date: run `sideband rebuild`"
        );
        Ok(store)
    }

    /// What the plugin last ran with, or the defaults where it never ran.
    pub fn config(&self, recalled: Option<Config>) -> Config {
        recalled.unwrap_or_else(|| {
            let binary = env::current_exe().unwrap_or_else(|_| "sideband".into());
            let store = Some(self.store.clone()).filter(|store| *store != self.dsh_home.join("sideband"));
            let installation = Installation { store, ..Installation::new(&self.dsh_home, binary) };
            Config { settings: Settings::default(), relay: sideband_relay::Settings::default(), installation }
        })
    }

    /// The engine that DSH runs or, with none, one in this process.
    pub async fn engine(&self) -> Result<Client> {
        let mut waits = 0;
        let on_wait = || {
            waits += 1;
            if waits == QUIET_WAITS {
                output::note(Error::Locked(self.store.clone()).to_string() + "; waiting for it");
            }
        };
        Ok(Client::connect_or_embed(&self.store, |recalled| self.config(recalled), on_wait).await?)
    }
}

/// The one job whose id starts with `typed`.
pub fn job(store: &Store, typed: &str) -> Result<Job> {
    jobs::resolve(&store.db, &Viewer::Owner, typed)?.map_err(|why| anyhow!(why))
}

/// What `read` gives, or nothing where there is no store yet.
pub fn if_stored<T>(read: Result<T>) -> Result<Option<T>> {
    match read {
        Err(error) if matches!(error.downcast_ref(), Some(Error::Missing(_))) => Ok(None),
        read => read.map(Some),
    }
}
