//! Where a handoff comes from and where it goes, and what differs between the kinds of target.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A program that holds conversations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum HostKind {
    Dsh,
    ClaudeCode,
    Codex,
}

impl HostKind {
    pub const ALL: [Self; 3] = [Self::Dsh, Self::ClaudeCode, Self::Codex];

    /// What its conversations' addresses start with.
    pub fn scheme(self) -> &'static str {
        match self {
            Self::Dsh => "session",
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
        }
    }

    /// The shared inbox that its conversations read beside their own.
    pub fn agent(self) -> Option<Address> {
        match self {
            Self::Dsh => None,
            Self::ClaudeCode | Self::Codex => Some(Address::Agent(self.scheme().into())),
        }
    }
}

impl fmt::Display for HostKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Dsh => "DSH",
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
        })
    }
}

/// One end of a handoff, written as `kind:name`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
#[serde(into = "String", try_from = "String")]
#[ts(type = "string")]
pub enum Address {
    /// One conversation of a host, by its id there. DSH calls it a Session.
    Conversation(HostKind, String),
    /// The conversation of Claude Code or Codex that is yet to be started for this capsule.
    Fresh(HostKind),
    /// An Agent Team Room.
    Room(String),
    /// The clients that give this name.
    Agent(String),
    /// A chat file, by a digest of its path: the path itself is erasable text.
    File(String),
    /// The standard output of `sideband send`.
    Stdout,
    /// The person who typed a note in a terminal.
    Terminal,
}

impl Address {
    pub fn session(id: impl Into<String>) -> Self {
        Self::Conversation(HostKind::Dsh, id.into())
    }

    /// The host and the id, if this is a conversation.
    pub fn conversation(&self) -> Option<(HostKind, &str)> {
        match self {
            Self::Conversation(host, id) => Some((*host, id)),
            _ => None,
        }
    }

    /// The host that it lives in. Nothing can be delivered to it while that host is absent.
    pub fn host(&self) -> Option<HostKind> {
        match self {
            Self::Conversation(host, _) | Self::Fresh(host) => Some(*host),
            Self::Room(_) => Some(HostKind::Dsh),
            Self::Agent(_) | Self::File(_) | Self::Stdout | Self::Terminal => None,
        }
    }

    pub fn budget(&self) -> Budget {
        match self {
            // Codex drops the middle of a tool's result past about 40,000 bytes.
            Self::Agent(_) => Budget::JsonBytes(32_000),
            _ => Budget::Chars(48_000),
        }
    }

    /// Whether it can take this one capsule whole.
    pub fn can_take(&self, capsule: &str) -> bool {
        // Claude Code swaps a longer text from a mod for its beginning and the name of a file.
        self.host() != Some(HostKind::ClaudeCode) || capsule.encode_utf16().count() <= 100_000
    }

    pub fn waking(&self) -> Waking {
        match self {
            Self::Conversation(..) => Waking::OnRequest,
            Self::Room(_) => Waking::Always,
            Self::Fresh(_) | Self::Agent(_) | Self::File(_) | Self::Stdout | Self::Terminal => Waking::Never,
        }
    }
}

/// How much a reader takes in at once: the oldest capsules that fit, and at least one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Budget {
    Chars(usize),
    /// As a JSON string, escapes included.
    JsonBytes(usize),
}

impl Budget {
    pub fn limit(self) -> usize {
        let (Self::Chars(limit) | Self::JsonBytes(limit)) = self;
        limit
    }

    pub fn cost(self, text: &str) -> usize {
        match self {
            Self::Chars(_) => text.chars().count(),
            Self::JsonBytes(_) => serde_json::Value::from(text).to_string().len(),
        }
    }
}

/// Whether a capsule can start a turn in a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Waking {
    /// It reads its inbox when it likes.
    Never,
    OnRequest,
    /// It has no inbox: its members take a turn at once.
    Always,
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Conversation(host, id) => write!(f, "{}:{id}", host.scheme()),
            Self::Fresh(host) => write!(f, "new:{}", host.scheme()),
            Self::Room(id) => write!(f, "room:{id}"),
            Self::Agent(name) => write!(f, "agent:{name}"),
            Self::File(digest) => write!(f, "file:{digest}"),
            Self::Stdout => f.write_str("stdout"),
            Self::Terminal => f.write_str("terminal"),
        }
    }
}

impl FromStr for Address {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let invalid = || format!("{text:?} is not an address");
        let host =
            |scheme| HostKind::ALL.into_iter().find(|host| host.scheme() == scheme).ok_or_else(invalid);
        match text.split_once(':') {
            Some(("new", scheme)) => Ok(Self::Fresh(host(scheme)?)),
            Some(("room", id)) => Ok(Self::Room(id.into())),
            Some(("agent", name)) => Ok(Self::Agent(name.into())),
            Some(("file", digest)) => Ok(Self::File(digest.into())),
            Some((scheme, id)) => Ok(Self::Conversation(host(scheme)?, id.into())),
            None if text == "terminal" => Ok(Self::Terminal),
            None if text == "stdout" => Ok(Self::Stdout),
            None => Err(invalid()),
        }
    }
}

impl From<Address> for String {
    fn from(address: Address) -> Self {
        address.to_string()
    }
}

impl TryFrom<String> for Address {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
