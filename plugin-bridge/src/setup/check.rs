//! What the doctor says of one part.

use std::fmt;

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Verdict {
    Ok,
    /// Worth doing, but all that is set up works without it.
    Note,
    Fault,
}

#[derive(Clone, Debug, Serialize)]
pub struct Check {
    pub part: String,
    pub verdict: Verdict,
    pub message: String,
    pub fix: Option<String>,
}

/// Why a part does not work. Both are whole sentences.
pub(crate) struct Problem {
    pub message: String,
    pub fix: String,
}

impl Problem {
    pub fn new(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { message: message.into(), fix: fix.into() }
    }

    /// For an error whose words name what to correct.
    pub fn of(error: impl ToString) -> Self {
        Self::new(
            format!("{}.", error.to_string().trim_end_matches('.')),
            "Correct that, then run `sideband doctor`.",
        )
    }
}

impl Check {
    pub(super) fn new(part: impl Into<String>, outcome: Result<String, Problem>) -> Self {
        let (verdict, message, fix) = match outcome {
            Ok(message) => (Verdict::Ok, message, None),
            Err(Problem { message, fix }) => (Verdict::Fault, message, Some(fix)),
        };
        Self { part: part.into(), verdict, message, fix }
    }

    pub(super) fn note(part: impl Into<String>, problem: Problem) -> Self {
        Self { verdict: Verdict::Note, ..Self::new(part, Err(problem)) }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = match self.verdict {
            Verdict::Ok => "ok",
            Verdict::Note => "note",
            Verdict::Fault => "FAULT",
        };
        write!(formatter, "{verdict:<5} {}: {}", self.part, self.message)?;
        match &self.fix {
            Some(fix) => write!(formatter, "\n      Fix: {fix}"),
            None => Ok(()),
        }
    }
}
