//! What the user chose (row `relay`) and what the running plugin knows about its installation.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::de::value::{Error as WordError, StrDeserializer};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The package that the `npx` launcher runs when `dshPackage` is unset.
pub const DEFAULT_DSH_PACKAGE: &str = "@deepseek-ai/dsh@0.1.0-rc.5";

/// A POSIX, drive-letter or UNC path.
const ABSOLUTE_PATH: &str = r"^(/|[A-Za-z]:[\\/]|\\\\)";

/// Row `relay` of `cordis.patch.yml`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[ts(rename = "RelaySettings")]
pub struct Settings {
    /// The name of our entry in a host's list of MCP servers.
    #[schemars(pattern(r"^[A-Za-z0-9_-]+$"), length(min = 1, max = 64))]
    pub mcp_server_name: String,
    /// The absolute path of the file that `/relay-setup` writes. Unset, it only prints.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(pattern(ABSOLUTE_PATH))]
    #[ts(optional)]
    pub mcp_config_path: Option<PathBuf>,
    /// Absolute folders that MCP clients may work in. Empty reads `DSH_MCP_WORKSPACE_ROOTS`.
    #[schemars(inner(pattern(ABSOLUTE_PATH)))]
    pub allowed_workspace_roots: Vec<PathBuf>,
    /// DSH's credentials file. Unset: `DSH_MCP_CREDENTIALS_PATH`, else `$DSH_HOME/.credentials.yaml`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(pattern(ABSOLUTE_PATH))]
    #[ts(optional)]
    pub credentials_path: Option<PathBuf>,
    /// Reported and passed on. Unset: `DSH_MCP_DATA_DIR`, else `$DSH_HOME/codex-services`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(pattern(ABSOLUTE_PATH))]
    #[ts(optional)]
    pub data_directory: Option<PathBuf>,
    /// The package that the `npx` launcher runs. Setting it selects that launcher.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(pattern(r"^\S+$"))]
    #[ts(optional)]
    pub dsh_package: Option<String>,
    /// The host that `/relay-setup` writes for.
    pub host: Host,
    /// The highest permission preset that an MCP client may ask for.
    pub max_permission: Permission,
    /// How hosts start the server. Unset: `npx` if `dshPackage` is set, else `dsh`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub launcher: Option<Launcher>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            mcp_server_name: "dsh-relay".into(),
            mcp_config_path: None,
            allowed_workspace_roots: Vec::new(),
            credentials_path: None,
            data_directory: None,
            dsh_package: None,
            host: Host::Codex,
            max_permission: Permission::WorkspaceWrite,
            launcher: None,
        }
    }
}

/// What the running plugin knows, and records in the store for the command line.
///
/// A command line that never saw DSH knows only the home and its own path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Installation {
    /// DSH's home folder.
    pub dsh_home: PathBuf,
    /// The `sideband` executable.
    pub binary: PathBuf,
    /// The Node executable that runs DSH: `process.execPath`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node: Option<PathBuf>,
    /// Its version: `process.version`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node_version: Option<String>,
    /// DSH's entry script: `process.argv[1]`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dsh_entry: Option<PathBuf>,
    /// The version of the running DSH.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dsh_version: Option<String>,
    /// The folder of the plugin's package, which holds `package.json` and `lib/`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub package_dir: Option<PathBuf>,
    /// The store, if it is not `$DSH_HOME/sideband`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub store: Option<PathBuf>,
    /// The value of `DSH_MCP_WORKSPACE_ROOTS`: folders, separated as in `PATH`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub env_workspace_roots: Option<String>,
    /// The value of `DSH_MCP_CREDENTIALS_PATH`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub env_credentials_path: Option<String>,
    /// The value of `DSH_MCP_DATA_DIR`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub env_data_dir: Option<String>,
}

impl Installation {
    /// Whether DSH is one executable with Node inside it, as in its Python wheel.
    pub(crate) fn is_single_executable(&self) -> bool {
        self.node.is_some() && self.node == self.dsh_entry
    }

    /// An installation of which only the home and the executable are known.
    pub fn new(dsh_home: impl Into<PathBuf>, binary: impl Into<PathBuf>) -> Self {
        Self {
            dsh_home: dsh_home.into(),
            binary: binary.into(),
            node: None,
            node_version: None,
            dsh_entry: None,
            dsh_version: None,
            package_dir: None,
            store: None,
            env_workspace_roots: None,
            env_credentials_path: None,
            env_data_dir: None,
        }
    }
}

/// A program that starts MCP servers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "McpHost")]
pub enum Host {
    Codex,
    Cursor,
    ClaudeCode,
}

impl Host {
    pub const ALL: [Self; 3] = [Self::Codex, Self::Cursor, Self::ClaudeCode];

    /// The product's name, for sentences.
    pub fn title(self) -> &'static str {
        match self {
            Self::Codex => "Codex",
            Self::Cursor => "Cursor",
            Self::ClaudeCode => "Claude Code",
        }
    }
}

/// How a host starts the server: through the running DSH, through `npx`, or directly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Launcher {
    Dsh,
    Npx,
    Direct,
}

/// DSH's permission presets, from least to most access.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, TS,
)]
#[serde(rename_all = "kebab-case")]
pub enum Permission {
    ReadOnly,
    WorkspaceWrite,
    DangerFullAccess,
}

/// Prints and parses an enum by its serialized names.
macro_rules! words {
    ($($name:ty),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.serialize(formatter)
            }
        }

        impl FromStr for $name {
            type Err = WordError;

            fn from_str(word: &str) -> Result<Self, WordError> {
                Self::deserialize(StrDeserializer::new(word))
            }
        }
    )*};
}

words!(Host, Launcher, Permission);
