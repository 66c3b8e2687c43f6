//! What can go wrong. Each message names the cause and the fix, and never quotes a host's file.

use std::io;
use std::path::{Path, PathBuf};

/// Larger files are refused unread.
pub const MAX_FILE_BYTES: u64 = 64 << 20;

/// Why a block could not be built, or a file read or changed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("The MCP config path must be absolute, and {0} is not.")]
    RelativePath(PathBuf),
    #[error("mcpServerName {0:?} must be one or more letters, digits, `_` or `-`.")]
    ServerName(String),
    #[error(
        "Codex reads only TOML, so it would ignore {0}. Give its config.toml, or choose the host cursor or \
         claude-code for a JSON file."
    )]
    CodexNeedsToml(PathBuf),
    #[error("Only Codex reads TOML. Give a JSON file in place of {0}, or choose the host codex.")]
    HostNeedsJson(PathBuf),
    #[error("{path} was left untouched: line {line}: {cause}.")]
    Syntax { path: PathBuf, line: usize, cause: String },
    #[error("{path} was left untouched: {cause}.")]
    Unusable { path: PathBuf, cause: String },
    #[error("{0} was left untouched: it is larger than {limit} MB.", limit = MAX_FILE_BYTES >> 20)]
    TooLarge(PathBuf),
    #[error("Another program holds the lock {0}. Try again; if none is running, delete the lock.")]
    Locked(PathBuf),
    #[error(
        "{0} is a `codex` profile that Sideband did not create, so nothing was written. Use the launcher \
         `direct`, which needs no profile."
    )]
    ForeignProfile(PathBuf),
    #[error(
        "Sideband does not know where {0} is. Start `dsh web` once with the plugin installed, or use the \
         launcher `direct`."
    )]
    Unknown(&'static str),
    #[error("{what} is not at {path}. Restart `dsh web` so that Sideband finds it, or reinstall it.")]
    Missing { what: &'static str, path: PathBuf },
    #[error("{text:?} cannot go into a launch block, because {cause}. Move or rename that folder.")]
    Inexpressible { text: String, cause: &'static str },
    #[error("There is no home folder to look in: set HOME, or give the file's path.")]
    NoHome,
    #[error("Cannot {action} {path}: {cause}.")]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
}

impl Error {
    /// For `map_err`: says what was being done to which path.
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.into(), cause }
    }

    pub(crate) fn unusable(path: &Path, cause: impl Into<String>) -> Self {
        Self::Unusable { path: path.into(), cause: cause.into() }
    }

    /// A parser's complaint at byte `at`. Names a character there that pasting tends to bring along.
    pub(crate) fn unparsable(path: &Path, text: &str, at: usize, format: &str, complaint: &str) -> Self {
        let (before, rest) = text.split_at_checked(at).unwrap_or((text, ""));
        let stray = match rest.chars().next() {
            _ if text.trim_start().starts_with("```") => "; remove the Markdown fence".into(),
            Some(odd) if !odd.is_ascii() && !odd.is_alphanumeric() => {
                format!("; retype the character {odd:?} (U+{:04X})", u32::from(odd))
            }
            _ => String::new(),
        };
        Self::syntax(path, before.as_bytes(), format!("not valid {format} ({complaint}){stray}"))
    }

    /// A syntax error just after the bytes `before`.
    pub(crate) fn syntax(path: &Path, before: &[u8], cause: impl Into<String>) -> Self {
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
        Self::Syntax { path: path.into(), line, cause: cause.into() }
    }
}
