//! What a relay setup did to files. The events hold paths and hashes, never contents: those files hold tokens.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// What happened in one setup or removal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(tag = "type", content = "data")]
pub enum SetupEvent {
    /// Intent: these files are about to change.
    SetupStarted {
        files: Vec<ConfigChange>,
    },
    ConfigWritten(ConfigChange),
    /// `complete` is false when it failed, or was cut short, with files left to write.
    SetupEnded {
        complete: bool,
    },
}

/// The change of one file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ConfigChange {
    pub path: PathBuf,
    /// The SHA-256 of the old bytes in hex; absent if there was no file.
    pub before: Option<String>,
    /// That of the new bytes. A deleted file counts as empty.
    pub after: String,
    /// The MCP host whose relay entry is in the file; absent for any other file.
    pub host: Option<String>,
    /// Our entry was taken out.
    pub removal: bool,
}
