//! Why the engine did not do what was asked.

use std::sync::Arc;

use sideband_events::HostKind;
use sideband_projections::{Language, Refusal, Say};

use crate::ports::HostError;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The request is wrong, or comes too late.
    #[error(transparent)]
    Refused(Box<Refusal>),
    /// Nothing is wrong with the request, but it needs a host that is not attached.
    #[error("{0} is not running: start `dsh web`")]
    HostAbsent(HostKind),
    #[error("the host could not be asked: {0}")]
    Host(HostError),
    #[error(transparent)]
    Store(Arc<sideband_events::Error>),
    /// A bug of ours. Whoever meets it logs it.
    #[error("Sideband has a bug: {0}")]
    Internal(String),
    #[error("the engine has stopped")]
    Stopped,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Say for Error {
    fn say(&self, language: Language) -> String {
        match (self, language) {
            (Self::Refused(refusal), _) => refusal.say(language),
            (_, Language::English) => self.to_string(),
            (Self::HostAbsent(host), _) => format!("{host} 没有运行：请启动 `dsh web`"),
            (Self::Host(error), _) => format!("无法询问宿主程序：{error}"),
            (Self::Store(error), _) => format!("存储无法使用：{error}"),
            (Self::Internal(why), _) => format!("Sideband 出现了程序错误：{why}"),
            (Self::Stopped, _) => "引擎已停止".into(),
        }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(Box::new(refusal))
    }
}

impl From<Box<Refusal>> for Error {
    fn from(refusal: Box<Refusal>) -> Self {
        Self::Refused(refusal)
    }
}

impl From<HostError> for Error {
    fn from(error: HostError) -> Self {
        match error {
            HostError::Gone(host) => Self::HostAbsent(host),
            other => Self::Host(other),
        }
    }
}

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

impl From<tokio::sync::oneshot::error::RecvError> for Error {
    fn from(_: tokio::sync::oneshot::error::RecvError) -> Self {
        Self::Stopped
    }
}

impl Error {
    /// The store may take the same write later, as after a full disk.
    pub(crate) fn may_pass(&self) -> bool {
        use sideband_events::Error::{Damaged, Replaced};
        matches!(self, Self::Store(error) if !matches!(**error, Damaged(_) | Replaced))
    }
}

pub(crate) fn refuse<T>(refusal: Refusal) -> Result<T> {
    Err(refusal.into())
}
