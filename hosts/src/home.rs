//! The folder in which a host keeps its conversations.

use std::{
    collections::{BTreeMap, HashSet},
    path::PathBuf,
};

use crate::{
    claude, codex,
    conversation::{Activity, Conversation, Live},
    entry::Host,
    error::Result,
    program::is_summary_folder,
};

/// Such as `~/.claude` or `~/.codex`. One that does not exist has no conversations.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home {
    pub host: Host,
    pub path: PathBuf,
}

impl Home {
    /// The variables that [`Self::from_env`] looks at.
    pub const VARIABLES: [&str; 4] = ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "HOME", "USERPROFILE"];

    pub fn new(host: Host, path: impl Into<PathBuf>) -> Self {
        Self { host, path: path.into() }
    }

    /// The home that `host` would use with these environment variables.
    pub fn from_env(host: Host, variables: &BTreeMap<String, String>) -> Option<Self> {
        let [claude_home, codex_home, home, profile] = Self::VARIABLES
            .map(|name| variables.get(name).filter(|value| !value.is_empty()).map(PathBuf::from));
        let user = if cfg!(windows) { profile.or(home) } else { home };
        let (chosen, default) = match host {
            Host::ClaudeCode => (claude_home, ".claude"),
            Host::Codex => (codex_home, ".codex"),
        };
        Some(Self::new(host, chosen.or_else(|| Some(user?.join(default)))?))
    }

    /// Every conversation, the last active first. One whose transcript cannot be understood is listed with what
    /// is known, so that choosing it gives the reason.
    pub fn list(&self) -> Result<Vec<Conversation>> {
        let mut conversations = match self.host {
            Host::ClaudeCode => claude::list::all(&self.path)?,
            Host::Codex => codex::list::all(&self.path)?,
        };
        conversations.sort_by(|a, b| (b.last_active, &b.id).cmp(&(a.last_active, &a.id)));
        // A moved project can leave an older copy behind.
        let mut seen = HashSet::new();
        conversations.retain(|conversation| seen.insert(conversation.id.clone()));
        Ok(conversations)
    }

    /// The conversation with this whole id.
    pub fn find(&self, id: &str) -> Result<Option<Conversation>> {
        if !is_id(id) {
            return Ok(None);
        }
        match self.host {
            Host::ClaudeCode => claude::list::find(&self.path, id),
            Host::Codex => codex::list::find(&self.path, id),
        }
    }

    /// The conversations that are open now.
    pub fn live(&self) -> Result<Vec<Live>> {
        self.live_where(|_| true)
    }

    /// The conversation of the host that started this process. Codex's processes serve several.
    pub fn conversation_of_this_process(&self) -> Option<String> {
        match self.host {
            Host::ClaudeCode => claude::live::of_this_process(&self.path),
            Host::Codex => None,
        }
    }

    pub fn activity(&self, id: &str) -> Result<Activity> {
        let live = self.live_where(|found| found == id)?;
        Ok(live.first().map_or(Activity::Closed, |live| live.activity))
    }

    fn live_where(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<Live>> {
        let mut live = match self.host {
            Host::ClaudeCode => claude::live::all(&self.path, is_wanted)?,
            Host::Codex => codex::live::all(&self.path, is_wanted)?,
        };
        // Claude Code registers even the calls in which it summarizes for us.
        live.retain(|live| !live.folder.as_deref().is_some_and(is_summary_folder));
        // Two processes of Claude Code can have one conversation open. It is idle only if both are.
        live.sort_by_key(|live| (live.id.clone(), live.activity == Activity::Idle));
        live.dedup_by(|a, b| a.id == b.id);
        Ok(live)
    }
}

/// An id becomes part of a path, and may come from a model.
fn is_id(id: &str) -> bool {
    (1..=128).contains(&id.len())
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}
