//! What a job is asked to do: fixed when the job is admitted.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    address::{Address, HostKind},
    texts::TextRef,
    time::Time,
};

/// One snapshot going to one target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Handoff {
    #[serde(default)]
    pub author: Author,
    pub source: Address,
    pub source_title: Option<TextRef>,
    /// Absent for a chat file.
    #[serde(default)]
    pub source_project: Option<ProjectId>,
    pub target: Address,
    pub target_title: Option<TextRef>,
    /// For `agent:<name>`: the one project whose clients get it. Absent: any that asks by `read_inbox`.
    #[serde(default)]
    pub target_project: Option<ProjectId>,
    /// The target is a conversation that Sideband creates.
    pub creates_target: bool,
    /// The longest message that the target accepts, in UTF-16 units.
    pub target_limit: Option<usize>,
    pub scope: Scope,
    pub focus: Option<TextRef>,
    pub delivery: Delivery,
    pub preview: bool,
    pub route: Route,
    /// DSH's settings chose the route, so an endpoint's key and proxies are in DSH's environment.
    #[serde(default)]
    pub route_from_dsh: bool,
    pub captured_at: Time,
    /// The source's log position at the command.
    pub boundary: u64,
    pub snapshot: TextRef,
    pub coverage: Coverage,
    /// Secrets taken out of the messages, the focus and the source's title.
    pub redacted: u32,
    /// The limits that the sender set for this job alone, by their settings' names.
    #[serde(default)]
    pub limits: BTreeMap<String, u64>,
    /// The conversation in which a person ordered it, where that is not the source, as with `pull`.
    #[serde(default)]
    pub ordered_in: Option<Address>,
    /// Where the source works.
    #[serde(default)]
    pub folder: Option<TextRef>,
    /// What is checked out there, with its commit.
    #[serde(default)]
    pub branch: Option<TextRef>,
    /// The receiver may search the snapshot.
    #[serde(default)]
    pub originals: bool,
    /// What follows the summary in the body: the source's work, and the capsules that it received.
    #[serde(default)]
    pub annex: Option<TextRef>,
    /// The jobs whose capsules the annex quotes, oldest first.
    #[serde(default)]
    pub carried: Vec<String>,
}

impl Handoff {
    /// Such a job follows DSH's settings, and every other the store's own.
    pub fn is_from_dsh(&self) -> bool {
        self.source.host() == Some(HostKind::Dsh)
    }

    /// Mail with no project is for a model that asks for it, and never joins a prompt unasked.
    pub fn is_for_anyone(&self) -> bool {
        matches!(self.target, Address::Agent(_)) && self.target_project.is_none()
    }

    pub(crate) fn texts(&self) -> Vec<TextRef> {
        [
            Some(self.snapshot),
            self.focus,
            self.source_title,
            self.target_title,
            self.folder,
            self.branch,
            self.annex,
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}

/// Who started a job. A model is trusted with less.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Author {
    #[default]
    Person,
    Model,
}

/// A project, by a digest of its path: the path itself is erasable text.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ProjectId(pub String);

/// Which visible messages were asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Scope {
    Last(u32),
    All,
    New,
    /// None: the sender typed the text with the command.
    Note,
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Last(count) => write!(f, "last {count}"),
            Self::All => f.write_str("all"),
            Self::New => f.write_str("new"),
            Self::Note => f.write_str("note"),
        }
    }
}

/// How much of the scope the snapshot holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Coverage {
    pub messages: usize,
    pub chars: usize,
    /// The scope's oldest messages, left out past `maxCaptureChars`.
    pub omitted: usize,
    /// Characters cut from the start of a message that was too long on its own.
    pub cut_chars: usize,
    /// The newest message was still being written.
    pub partial: bool,
    /// With `--new`, the key of the message that the scope starts after.
    pub after: Option<String>,
    /// The key of the newest finished message.
    pub through: Option<String>,
}

/// Whether a capsule waits for the target's next turn or starts one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS, strum::Display)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "lowercase")]
pub enum Delivery {
    Quiet,
    Wakeup,
}

/// What writes the summary.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Route {
    /// DSH's own model service.
    Host { provider: String, model: String },
    /// An OpenAI-compatible server. `key_env` names the key's variable; the key is never stored.
    Endpoint { url: String, model: String, key_env: Option<String> },
    /// The command line of Claude Code or Codex, on the login of the home with this digest.
    Login { host: HostKind, model: Option<String>, home: String },
    /// The extractive summarizer, which calls no model.
    BuiltIn,
    /// Nothing: the sender wrote the notes.
    Verbatim,
}

impl Route {
    pub fn calls_a_model(&self) -> bool {
        matches!(self, Self::Host { .. } | Self::Endpoint { .. } | Self::Login { .. })
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Host { provider, model } => write!(f, "{provider}/{model}"),
            Self::Endpoint { model, .. } => write!(f, "{model} (endpoint)"),
            Self::Login { host, model: Some(model), .. } => write!(f, "{model} ({host})"),
            Self::Login { host, model: None, .. } => write!(f, "{host}'s default model"),
            Self::BuiltIn => f.write_str("built-in extractive (no model)"),
            Self::Verbatim => f.write_str("none (the sender's own notes)"),
        }
    }
}
