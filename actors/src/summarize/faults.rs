//! What went wrong with a model call, and what to try next.

use std::time::Duration;

use sideband_events::Fault;

use crate::{
    Error,
    ports::{Completion, ModelError},
    shared::detail,
};

const MAX_ATTEMPTS: u32 = 5;
/// Attempts where each one is paid for in full, or takes the whole time limit.
const MAX_COSTLY_ATTEMPTS: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// A longer `Retry-After` fails the job, which can be retried by hand.
const LONGEST_PAUSE: Duration = Duration::from_secs(15 * 60);
const MAX_TOKENS: u32 = 32_768;
/// A prompt of fewer bytes is not too long for any chat model, so an unexplained 400 has another cause.
const SMALL_PROMPT: usize = 8_000;

/// Why there is no summary.
#[derive(Clone, Debug)]
pub(super) enum Trouble {
    Fault { fault: Fault, detail: Option<String> },
    Engine(Error),
}

impl From<Error> for Trouble {
    fn from(error: Error) -> Self {
        Self::Engine(error)
    }
}

/// One failed attempt.
#[derive(Clone, Debug)]
pub(super) struct Mishap {
    pub fault: Fault,
    /// The provider's words, redacted.
    pub detail: Option<String>,
    pub retry_after: Option<Duration>,
}

impl From<Fault> for Mishap {
    fn from(fault: Fault) -> Self {
        Self { fault, detail: None, retry_after: None }
    }
}

/// A whole answer, or what is wrong with it.
pub(super) fn judge(completion: Completion, prompt_bytes: usize) -> Result<String, Mishap> {
    let is_blank = completion.text.trim().is_empty();
    match completion.error {
        Some(error) if error.code != "EMPTY_RESPONSE" => {
            let status = error.status.map(|status| format!("{status} ")).unwrap_or_default();
            let words = if error.message.trim().is_empty() { &error.code } else { &error.message };
            Err(Mishap {
                fault: classify(&error, prompt_bytes),
                detail: Some(format!("{status}{}", detail(words))),
                retry_after: error.retry_after_ms.map(Duration::from_millis),
            })
        }
        _ if is_blank && (completion.reasoned || completion.truncated) => Err(Fault::ReasoningOnly.into()),
        _ if is_blank => Err(Fault::Empty.into()),
        _ if completion.truncated => Err(Fault::CutOff.into()),
        _ => Ok(completion.text),
    }
}

/// Reads DSH's failure codes, and the statuses and codes of OpenAI-compatible servers.
fn classify(error: &ModelError, prompt_bytes: usize) -> Fault {
    let words = format!("{} {}", error.code, error.message).to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
    let too_long =
        says(&["context_", "context length", "context size", "context window", "too long", "too large"]);
    match (error.code.as_str(), error.status) {
        ("QUOTA", _) | (_, Some(402)) => Fault::Quota,
        _ if says(&["insufficient_quota", "insufficient balance"]) => Fault::Quota,
        ("AUTH" | "MISSING_CREDENTIAL" | "INVALID_CREDENTIAL", _) | (_, Some(401 | 403)) => Fault::Auth,
        ("RATE_LIMIT", _) | (_, Some(429)) => Fault::RateLimit,
        ("CONTEXT_WINDOW_EXCEEDED", _) | (_, Some(413)) => Fault::Overflow,
        ("TIMEOUT", _) | (_, Some(408)) => Fault::Timeout,
        // DSH aborts calls, and lacks its adapters, while it starts, stops or reloads.
        ("TRANSPORT" | "ABORTED" | "NO_ADAPTER" | "STREAM_CLOSED" | "MALFORMED_RESPONSE", _) => {
            Fault::Transport
        }
        ("SERVER" | "INSUFFICIENT_SYSTEM_RESOURCE", _) | (_, Some(409 | 500..)) => Fault::Server,
        ("INVALID_REQUEST", _) | (_, Some(400 | 422)) => {
            let other_cause =
                says(&["not exist", "not found", "unsupported", "unknown", "max_tokens", "risk", "filter"]);
            if too_long || (prompt_bytes > SMALL_PROMPT && !other_cause) {
                Fault::Overflow
            } else {
                Fault::Rejected
            }
        }
        _ => Fault::Rejected,
    }
}

/// How to try again.
pub(super) enum Remedy {
    /// The same call, after a pause.
    Wait(Duration),
    /// A terser prompt with this token budget, at once.
    Change { max_tokens: u32 },
}

/// Counts one call's attempts against their bounds.
#[derive(Default)]
pub(super) struct Attempts {
    made: u32,
    costly: u32,
}

impl Attempts {
    /// The number of the attempt that comes next.
    pub fn next(&self) -> u32 {
        self.made + 1
    }

    /// What to do after `mishap`; `None` gives up.
    pub fn after(&mut self, mishap: &Mishap, max_tokens: u32) -> Option<Remedy> {
        use Fault::*;
        self.made += 1;
        self.costly += u32::from(matches!(mishap.fault, Timeout | CutOff | ReasoningOnly));
        let pause = mishap.retry_after.unwrap_or_default().max(FIRST_PAUSE * (1 << (self.made - 1)));
        match mishap.fault {
            _ if self.made >= MAX_ATTEMPTS || self.costly >= MAX_COSTLY_ATTEMPTS || pause > LONGEST_PAUSE => {
                None
            }
            CutOff => Some(Remedy::Change { max_tokens: (max_tokens * 2).min(MAX_TOKENS) }),
            ReasoningOnly => Some(Remedy::Change { max_tokens: (max_tokens * 4).min(MAX_TOKENS) }),
            RateLimit | Server | Transport | Timeout | Empty => Some(Remedy::Wait(pause)),
            _ => None,
        }
    }
}
