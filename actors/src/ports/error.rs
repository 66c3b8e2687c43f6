//! How a call into a host can fail.

use sideband_events::HostKind;

#[derive(Clone, Debug, thiserror::Error)]
pub enum HostError {
    /// The host answered with an error, so the effect did not happen.
    #[error("{0}")]
    Refused(String),
    /// No usable answer came, so the effect may have happened.
    #[error("{0}")]
    Silent(String),
    /// The host hung up. Nothing may be concluded from that: the work goes on when one attaches.
    #[error("{0} has stopped")]
    Gone(HostKind),
}

pub type HostResult<T> = Result<T, HostError>;
