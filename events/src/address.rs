//! Where a handoff comes from and where it goes.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// One end of a handoff, written as `kind:name`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
#[serde(into = "String", try_from = "String")]
#[ts(type = "string")]
pub enum Address {
    /// A DSH Session.
    Session(String),
    /// An Agent Team Room.
    Room(String),
    /// An MCP client, by the name that it gives itself.
    Agent(String),
    /// A chat file, by a digest of its path: the path itself is erasable text.
    File(String),
    /// The standard output of `sideband send`.
    Stdout,
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Session(id) => write!(f, "session:{id}"),
            Self::Room(id) => write!(f, "room:{id}"),
            Self::Agent(name) => write!(f, "agent:{name}"),
            Self::File(digest) => write!(f, "file:{digest}"),
            Self::Stdout => f.write_str("stdout"),
        }
    }
}

impl FromStr for Address {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once(':') {
            Some(("session", id)) => Ok(Self::Session(id.into())),
            Some(("room", id)) => Ok(Self::Room(id.into())),
            Some(("agent", name)) => Ok(Self::Agent(name.into())),
            Some(("file", digest)) => Ok(Self::File(digest.into())),
            None if text == "stdout" => Ok(Self::Stdout),
            _ => Err(format!("{text:?} is not an address")),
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
