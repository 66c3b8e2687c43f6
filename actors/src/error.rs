//! Why the engine did not do what was asked.

use std::sync::Arc;

use crate::ports::HostError;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The request is wrong, or comes too late. The text names the cause and the fix.
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Store(Arc<sideband_events::Error>),
    #[error("DSH could not be asked: {0}")]
    Host(#[from] HostError),
    #[error("the engine has stopped")]
    Stopped,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl From<sideband_events::Error> for Error {
    fn from(error: sideband_events::Error) -> Self {
        Self::Store(Arc::new(error))
    }
}

impl From<sideband_events::rusqlite::Error> for Error {
    fn from(error: sideband_events::rusqlite::Error) -> Self {
        sideband_events::Error::from(error).into()
    }
}

impl From<actix::MailboxError> for Error {
    fn from(_: actix::MailboxError) -> Self {
        Self::Stopped
    }
}

impl Error {
    /// The store may take the same write later, as after a full disk.
    pub(crate) fn may_pass(&self) -> bool {
        matches!(self, Self::Store(error) if !matches!(**error, sideband_events::Error::Damaged(_)))
    }
}

pub(crate) fn refuse<T>(why: impl Into<String>) -> Result<T> {
    Err(Error::Refused(why.into()))
}
