//! The folders in which Claude Code and Codex keep their conversations.
//!
//! The engine has no environment of its own, so it learns them from its clients. The paths are kept in the store,
//! for the next engine. The environments hold keys, and are kept in memory alone.

use std::{
    cell::RefCell,
    fs,
    io::Write,
    path::{Path, PathBuf},
    sync::Arc,
};

use sha2::{Digest, Sha256};
use sideband_actors::ports::{Environment, HostError, HostResult};
use sideband_events::HostKind;
use sideband_hosts::{Activity, Conversation, Home, Host, Transcript};

use super::witness::Witnesses;

const FILE: &str = "homes.json";

pub(crate) struct Homes {
    pub witnesses: Witnesses,
    file: PathBuf,
    /// Each with the environment of the latest client that had it.
    known: RefCell<Vec<(Home, Option<Arc<Environment>>)>>,
}

impl Homes {
    pub fn recall(store: &Path) -> Self {
        let file = store.join(FILE);
        // Without the file, each home is learnt again from the next client that has it.
        let stored: Vec<(Host, PathBuf)> =
            fs::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default();
        let known = stored.into_iter().map(|(host, path)| (Home::new(host, path), None)).collect();
        Self { witnesses: Witnesses::default(), file, known: RefCell::new(known) }
    }

    /// Notes the homes that exist in a client's environment.
    pub fn learn(&self, environment: &Arc<Environment>) {
        for host in [Host::ClaudeCode, Host::Codex] {
            let Some(home) = Self::named(host, environment) else { continue };
            let place = self.known.borrow().iter().position(|(known, _)| *known == home);
            if let Some(index) = place {
                let kept = &mut self.known.borrow_mut()[index].1;
                if kept.is_none() || !Self::is_filtered(environment) {
                    *kept = Some(environment.clone());
                }
                continue;
            }
            self.known.borrow_mut().push((home, Some(environment.clone())));
            if let Err(error) = self.save() {
                tracing::warn!(%error, "a host's home could not be noted for the next engine");
            }
        }
    }

    /// The home that `host` has in `environment`, if it exists.
    pub fn named(host: Host, environment: &Environment) -> Option<Home> {
        let named = Home::from_env(host, environment).filter(|home| home.path.is_absolute())?;
        Some(Home::new(host, named.path.canonicalize().ok()?))
    }

    /// Whether these are the few variables that Codex leaves an MCP server, with no key or proxy among them.
    pub fn is_filtered(environment: &Environment) -> bool {
        environment.get(sideband_relay::HOST_VARIABLE).is_some_and(|host| host == "codex")
    }

    pub fn store(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }

    fn save(&self) -> std::io::Result<()> {
        let known = self.known.borrow();
        let paths: Vec<_> = known.iter().map(|(home, _)| (home.host, &home.path)).collect();
        let mut file = tempfile::NamedTempFile::new_in(self.store())?;
        file.write_all(&serde_json::to_vec(&paths)?)?;
        file.as_file().sync_all()?;
        file.persist(&self.file)?;
        Ok(())
    }

    pub fn of(&self, kind: HostKind) -> Vec<Home> {
        let known = self.known.borrow();
        known.iter().map(|(home, _)| home).filter(|home| kind == home.host.into()).cloned().collect()
    }

    /// The conversation with this whole id, with its home. Before its first prompt it has no transcript.
    pub async fn locate(&self, kind: HostKind, id: &str) -> HostResult<Option<(Home, Conversation)>> {
        let (homes, id) = (self.of(kind), id.to_owned());
        off_thread(move || {
            for home in homes {
                if let Some(conversation) = home.find(&id)? {
                    return Ok(Some((home, conversation)));
                }
            }
            Ok(None)
        })
        .await
    }

    /// The position in the conversation's transcript at which its next record will be.
    pub async fn end_of(&self, kind: HostKind, id: &str) -> HostResult<u64> {
        let Some((home, conversation)) = self.locate(kind, id).await? else { return Ok(0) };
        off_thread(move || Ok(Transcript::open(home.host, &conversation.path)?.end())).await
    }

    /// The home in which a process has the conversation open.
    pub async fn open_in(&self, kind: HostKind, id: &str) -> HostResult<Option<Home>> {
        let (homes, id) = (self.of(kind), id.to_owned());
        off_thread(move || {
            for home in homes {
                if home.activity(&id)? != Activity::Closed {
                    return Ok(Some(home));
                }
            }
            Ok(None)
        })
        .await
    }

    /// What stands for a home in the log, which holds no path.
    pub fn digest(home: &Home) -> String {
        hex::encode(&Sha256::digest(home.path.as_os_str().as_encoded_bytes())[..12])
    }

    pub fn with_digest(&self, kind: HostKind, digest: &str) -> Option<Home> {
        self.of(kind).into_iter().find(|home| Self::digest(home) == digest)
    }

    /// The variables to run the host's own program with; `None` until a client of this engine has had that home.
    pub fn environment(&self, home: &Home) -> Option<Arc<Environment>> {
        self.known.borrow().iter().find(|(known, _)| known == home)?.1.clone()
    }
}

/// Reads a host's files without holding up the actors.
pub(super) async fn off_thread<T: Send + 'static>(
    read: impl FnOnce() -> sideband_hosts::Result<T> + Send + 'static,
) -> HostResult<T> {
    let outcome =
        tokio::task::spawn_blocking(read).await.map_err(|error| HostError::Silent(error.to_string()))?;
    outcome.map_err(|error| HostError::Refused(error.to_string()))
}
