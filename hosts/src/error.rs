//! Why a host's files could not be read.

use std::{
    io,
    path::{Path, PathBuf},
};

use crate::entry::Host;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// No variant quotes a conversation's text.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{}: the record at byte {offset} is broken, or in no format of {host} that this Sideband knows", path.display())]
    UnknownFormat { path: PathBuf, host: Host, offset: u64 },
    #[error("{}: it had {expected} bytes, and now has {found}", path.display())]
    Shrunk { path: PathBuf, expected: u64, found: u64 },
    #[error("{}: the record that ends at byte {offset} is over the limit of {} MB", path.display(), limit >> 20)]
    RecordTooLarge { path: PathBuf, offset: u64, limit: usize },
    #[error("{}: its earlier messages are in Codex's rollout {base}, which is missing", path.display())]
    MissingBase { path: PathBuf, base: String },
}

impl Error {
    /// For `map_err`.
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { path: path.into(), cause }
    }
}
