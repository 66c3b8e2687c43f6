//! An error on the wire. A refusal, an absent host and a fault of ours each have a code of their own.

use serde::{Deserialize, Serialize};
use sideband_actors::Error;
use sideband_projections::{Language, Refusal, Say};
use ts_rs::TS;

#[derive(Clone, Debug, Serialize, Deserialize, TS, thiserror::Error)]
#[error("{message}")]
pub struct ErrorAnswer {
    pub code: i32,
    /// In English.
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub data: Option<Box<ErrorData>>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ErrorData {
    /// What a program goes by. Nothing matches on the words.
    pub refusal: Option<Refusal>,
    pub chinese: String,
}

impl ErrorAnswer {
    pub const PARSE: i32 = -32700;
    pub const NO_METHOD: i32 = -32601;
    pub const PARAMS: i32 = -32602;
    pub const INTERNAL: i32 = -32603;
    pub const REFUSED: i32 = -32000;
    pub const HOST_ABSENT: i32 = -32001;
    /// The store or a host failed.
    pub const FAILED: i32 = -32002;

    pub fn new(code: i32, message: impl ToString) -> Self {
        Self { code, message: message.to_string(), data: None }
    }
}

impl From<Error> for ErrorAnswer {
    fn from(error: Error) -> Self {
        log_if_internal(&error);
        let (message, chinese) = (error.to_string(), error.say(Language::Chinese));
        let (code, refusal) = match error {
            Error::Refused(refusal) => (Self::REFUSED, Some(*refusal)),
            Error::HostAbsent(_) => (Self::HOST_ABSENT, None),
            Error::Host(_) | Error::Store(_) | Error::Stopped => (Self::FAILED, None),
            Error::Internal(_) => (Self::INTERNAL, None),
        };
        Self { code, message, data: Some(Box::new(ErrorData { refusal, chinese })) }
    }
}

pub(crate) fn log_if_internal(error: &Error) {
    if let Error::Internal(_) = error {
        tracing::error!(%error, "a request failed");
    }
}
