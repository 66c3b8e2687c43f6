//! Connects Codex, Cursor and Claude Code to DSH: launch blocks, host files and the doctor.

mod settings;

pub use settings::{DEFAULT_DSH_PACKAGE, Host, Installation, Launcher, Permission, Settings};
