//! The settings in force: DSH's rows for handoffs from DSH, and the store's `config.toml` for all others.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
    rc::Rc,
};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sideband_events::{Connection, Job, environment};
use sideband_projections::Refusal;
use sideband_relay::Installation;
use tokio::sync::watch;

use crate::{error::Result, settings::Settings};

const FILE: &str = "config.toml";

/// What DSH runs with: both rows' settings, and where everything is installed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Config {
    pub settings: Settings,
    pub relay: sideband_relay::Settings,
    pub installation: Installation,
}

impl Config {
    const KEY: &str = "config";

    pub fn without_dsh(installation: Installation) -> Self {
        Self { settings: Settings::default(), relay: sideband_relay::Settings::default(), installation }
    }

    /// What DSH last ran with on this store.
    pub fn recall(db: &Connection) -> sideband_events::Result<Option<Self>> {
        environment::get(db, Self::KEY)
    }

    pub(crate) fn remember(&self, db: &Connection) -> sideband_events::Result<()> {
        environment::set(db, Self::KEY, self)
    }
}

/// The store's `config.toml`, over the limits that DSH last ran with. DSH's summarizer is not inherited.
pub fn store_settings(store: &Path, dsh: Option<&Config>) -> Result<Settings> {
    let inherited = dsh.map(|dsh| dsh.settings.without_route()).unwrap_or_default();
    let path = store.join(FILE);
    let read = || match fs::read(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(inherited.clone()),
        Err(error) => Err(error.to_string()),
        Ok(bytes) => {
            // A byte-order mark says if it is UTF-16, as PowerShell writes it.
            let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
            // Text that was pasted from a page brings these along, and no value needs one.
            let text = text.replace("\r\n", "\n").replace('\r', "\n").replace(['\u{A0}', '\u{3000}'], " ");
            if text.trim_start().starts_with("```") {
                return Err("remove the Markdown fence around the settings".into());
            }
            // The parser's own report quotes the line, which may hold a key that was pasted there.
            let values: Map<String, Value> = toml::from_str(&text).map_err(|error| {
                let before = text.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default();
                format!("line {}: {}", 1 + before.matches('\n').count(), error.message())
            })?;
            inherited.with(values)
        }
    };
    read().map_err(|why| Refusal::InvalidSettingsFile { path: path.clone(), why }.into())
}

pub(crate) struct Configuration {
    store: PathBuf,
    dsh: RefCell<Option<Rc<Config>>>,
    /// The store's settings as they were last read whole. Subscribe to hear of any new settings.
    current: watch::Sender<Rc<Settings>>,
}

impl Configuration {
    pub fn new(store: PathBuf, dsh: Option<Config>) -> Self {
        // A faulty file refuses the requests that need it, and keeps nothing else from starting. Nothing is
        // erased by a setting that it may have overridden.
        let settings = store_settings(&store, dsh.as_ref()).unwrap_or_default();
        Self { store, dsh: RefCell::new(dsh.map(Rc::new)), current: watch::Sender::new(Rc::new(settings)) }
    }

    pub fn changes(&self) -> watch::Receiver<Rc<Settings>> {
        self.current.subscribe()
    }

    /// `None` if DSH has never run on this store.
    pub fn dsh(&self) -> Option<Rc<Config>> {
        self.dsh.borrow().clone()
    }

    pub fn set_dsh(&self, config: Config) {
        self.dsh.replace(Some(Rc::new(config)));
        let _ = self.reread();
        self.current.send_modify(|_| {});
    }

    pub fn dsh_settings(&self) -> Settings {
        self.dsh().map(|dsh| dsh.settings.clone()).unwrap_or_default()
    }

    pub fn relay(&self) -> sideband_relay::Settings {
        self.dsh().map(|dsh| dsh.relay.clone()).unwrap_or_default()
    }

    /// The roots that the user has named.
    pub fn roots(&self) -> Vec<PathBuf> {
        self.dsh()
            .map(|dsh| sideband_relay::workspace_roots(&dsh.relay, &dsh.installation))
            .unwrap_or_default()
    }

    /// The store's settings as the file has them now.
    pub fn reread(&self) -> Result<Settings> {
        let settings = store_settings(&self.store, self.dsh().as_deref())?;
        if **self.current.borrow() != settings {
            self.current.send_replace(Rc::new(settings.clone()));
        }
        Ok(settings)
    }

    /// The store's settings as they were last read whole.
    pub fn store_settings(&self) -> Settings {
        Settings::clone(&self.current.borrow())
    }

    /// For a new request.
    pub fn for_request(&self, is_from_dsh: bool) -> Result<Settings> {
        if is_from_dsh { Ok(self.dsh_settings()) } else { self.reread() }
    }

    /// For a job that was admitted, which no later slip in the file may fail.
    pub fn for_job(&self, job: &Job) -> Settings {
        let settings = if job.handoff.is_from_dsh() { self.dsh_settings() } else { self.store_settings() };
        with_limits(&settings, &job.handoff.limits).unwrap_or(settings)
    }
}

fn with_limits(settings: &Settings, limits: &BTreeMap<String, u64>) -> Option<Settings> {
    if limits.is_empty() {
        return None;
    }
    settings.with(limits.iter().map(|(key, limit)| (key.clone(), Value::from(*limit))).collect()).ok()
}
