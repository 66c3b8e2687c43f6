//! Connects Codex, Cursor and Claude Code to Sideband's MCP server.
//!
//! - [`block`] builds the command that a host runs, and [`usual_file`] finds the host's file.
//! - [`plan`] previews a setup and [`write()`] performs it; [`plan_removal`] and [`remove`] undo it.
//! - [`doctor`] inspects the installation and starts nothing; [`probe`] launches a written entry.
//! - [`ClaudeCodeFiles`] and [`CodexFiles`] give the [`Step`]s of `sideband setup` and `sideband remove`.
//!
//! Every function is synchronous. Those that write may wait for a lock, and [`probe`] for a
//! process, so call them where blocking is allowed.

mod block;
mod doctor;
mod document;
mod error;
mod file;
mod handshake;
mod hosts;
mod lock;
mod parts;
mod paths;
mod probe;
mod profile;
mod settings;
mod setup;
mod step;

pub use block::{Block, HOME_VARIABLE, HOST_VARIABLE, block, launcher};
pub use doctor::{
    Credentials, DataDirectory, Doctor, EXTRA_INPUT, LauncherCheck, NodeCheck, Package, WorkspacePolicy,
    doctor, setup_text, why_off,
};
pub use error::{Error, MAX_FILE_BYTES};
pub use file::{FileChange, real_file};
pub use hosts::{Environment, default_file, project_file, usual_file};
pub use parts::{ClaudeCodeFiles, CodexFiles, OWN_NAME, read_json};
pub use paths::{PACKAGE_NAME, workspace_roots};
pub use probe::{Probe, ProbeStatus, WITHOUT_DSH, probe};
pub use settings::{DEFAULT_DSH_PACKAGE, Host, Installation, Launcher, Permission, Settings};
pub use setup::{Outcome, Plan, WriteError, WriteResult, plan, plan_removal, remove, write};
pub use step::{Step, file_hash};
