//! One model call: what is asked, and how it ended. The types cross the wire to the plugin as they stand here.

use serde::{Deserialize, Serialize};
use sideband_events::Usage;
use ts_rs::TS;

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ModelRequest {
    pub system: String,
    pub user: String,
    pub max_tokens: u32,
}

/// How a model call ended, in the provider's terms.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
pub struct Completion {
    /// The answer's text, which may hold inline reasoning.
    pub text: String,
    /// The model produced reasoning apart from its text.
    pub reasoned: bool,
    /// It stopped at the token limit.
    pub truncated: bool,
    pub usage: Usage,
    pub error: Option<ModelError>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ModelError {
    /// DSH's failure code, or the endpoint's own.
    pub code: String,
    pub status: Option<u16>,
    pub message: String,
    pub retry_after_ms: Option<u64>,
}

impl Completion {
    /// A call that ended without a whole answer from the provider.
    pub fn broken(message: impl ToString) -> Self {
        Self::failed("TRANSPORT", message)
    }

    /// A call that could not be made, and that the same attempt would not make either.
    pub fn not_started(why: impl ToString) -> Self {
        Self::failed("SETUP", why)
    }

    pub(crate) fn failed(code: &str, message: impl ToString) -> Self {
        let error = ModelError { code: code.into(), message: message.to_string(), ..ModelError::default() };
        Self { error: Some(error), ..Self::default() }
    }
}
