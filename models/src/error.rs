//! What a provider's error means. Statuses are used loosely, so its words count first.

use std::time::Duration;

use sideband_events::Fault;
use sideband_redact::redact;
use sideband_text::frame::truncate;

use crate::call::ModelError;

const MAX_DETAIL: usize = 1_000;

const NO_CREDIT: &[&str] = &[
    "insufficient_quota",
    "insufficient balance",
    "insufficient credit",
    "insufficient funds",
    "credit balance",
    "out of credit",
    "billing_hard_limit",
    "arrearage",
    "余额不足",
    "欠费",
];
const BAD_KEY: &[&str] = &[
    "api key not valid",
    "api key expired",
    "api_key_invalid",
    "invalid api key",
    "invalid_api_key",
    "invalid x-api-key",
    "incorrect api key",
    "authentication_error",
];
const INPUT_TOO_LONG: &[&str] = &[
    "context_length",
    "context_size",
    "context_window",
    "context length",
    "context size",
    "context window",
    "context limit",
    "context overflow",
    "model_length",
    "maximum model length",
    "maximum prompt length",
    "input token count",
    "input length",
    "reduce the length",
    "prompt is too long",
    "prompt too long",
    "input is too long",
    "input is too large",
    "request too large",
    "request_too_large",
];
const CONTENT_BLOCKED: &[&str] = &[
    "content_filter",
    "content filter",
    "content_policy",
    "content policy",
    "content exists risk",
    "prohibited_content",
    "data_inspection_failed",
];
const RATE_LIMITED: &[&str] = &["rate limit", "rate_limit", "too many requests", "resource_exhausted"];
const OVERLOADED: &[&str] = &["overloaded", "temporarily unavailable", "server is busy"];
/// Causes that a shorter input would not remove.
const NOT_THE_INPUT: &[&str] =
    &["not exist", "not found", "unsupported", "not supported", "max_tokens", "max_completion_tokens"];

/// Why a call gave no summary.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallError {
    pub fault: Fault,
    /// The provider's or the model's words, redacted.
    pub detail: Option<String>,
    pub retry_after: Option<Duration>,
    /// The request was rejected for no reason that is known here, so it may have been too long.
    pub is_unexplained: bool,
}

impl From<Fault> for CallError {
    fn from(fault: Fault) -> Self {
        Self { fault, detail: None, retry_after: None, is_unexplained: false }
    }
}

impl CallError {
    pub fn new(fault: Fault, words: &str) -> Self {
        let detail = truncate(&redact(words.trim()).text, MAX_DETAIL).into();
        Self { detail: Some(detail), ..fault.into() }
    }
}

impl From<ModelError> for CallError {
    fn from(error: ModelError) -> Self {
        let fault = classify(&error);
        let words = if error.message.trim().is_empty() { &error.code } else { &error.message };
        let words = match error.status {
            Some(status @ 300..) => format!("{status} {words}"),
            _ => words.clone(),
        };
        Self {
            retry_after: error.retry_after_ms.map(Duration::from_millis),
            is_unexplained: fault.is_none(),
            ..Self::new(fault.unwrap_or(Fault::Rejected), &words)
        }
    }
}

/// Reads DSH's failure codes, and the statuses and words of providers. `None` is a bad request with no reason.
fn classify(error: &ModelError) -> Option<Fault> {
    let words = format!("{} {}", error.code, error.message).to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
    // DSH's adapter for other providers has the status only at the start of its message.
    let leading_status =
        || error.message.split([' ', ':']).next()?.parse().ok().filter(|n| (400..600).contains(n));
    Some(match (error.code.as_str(), error.status.or_else(leading_status)) {
        // A budget that refills is a rate limit.
        ("QUOTA", _) | (_, Some(402)) if error.retry_after_ms.is_some() => Fault::RateLimit,
        ("QUOTA" | "ACCOUNT_QUOTA", _) | (_, Some(402)) => Fault::Quota,
        _ if says(NO_CREDIT) => Fault::Quota,
        _ if says(BAD_KEY) => Fault::Auth,
        // Other 429s also advise a shorter prompt, but only this request can never fit the minute's tokens.
        ("RATE_LIMIT", _) | (_, Some(429)) if says(&["request too large"]) => Fault::Overflow,
        ("RATE_LIMIT", _) | (_, Some(429)) => Fault::RateLimit,
        (_, Some(413)) => Fault::Overflow,
        _ if says(INPUT_TOO_LONG) => Fault::Overflow,
        ("REFUSAL" | "SAFETY" | "RECITATION" | "SENSITIVE", _) => Fault::Refused,
        _ if says(CONTENT_BLOCKED) => Fault::Refused,
        ("AUTH" | "MISSING_CREDENTIAL" | "INVALID_CREDENTIAL", _) | (_, Some(401 | 403)) => Fault::Auth,
        ("TOOL_CALLS" | "TOOL_USE" | "FUNCTION_CALL", _) => Fault::ToolCall,
        ("TIMEOUT", _) | (_, Some(408)) => Fault::Timeout,
        // DSH aborts calls, and lacks its adapters, while it starts, stops or reloads.
        ("TRANSPORT" | "ABORTED" | "NO_ADAPTER" | "STREAM_CLOSED" | "MALFORMED_RESPONSE", _) => {
            Fault::Transport
        }
        _ if says(RATE_LIMITED) => Fault::RateLimit,
        _ if says(OVERLOADED) => Fault::Server,
        ("INVALID_REQUEST", _) | (_, Some(400 | 422)) if says(NOT_THE_INPUT) => Fault::Rejected,
        ("INVALID_REQUEST", _) | (_, Some(400 | 422)) => return None,
        // With a 200, the server took the request and then failed at it.
        (_, Some(200..300 | 409 | 498..)) => Fault::Server,
        ("SERVER" | "PI_AI_ERROR" | "INSUFFICIENT_SYSTEM_RESOURCE" | "ABORT" | "ERROR", None) => {
            Fault::Server
        }
        _ => Fault::Rejected,
    })
}
