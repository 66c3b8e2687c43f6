//! What a check can find.

use std::fmt;

use serde::Serialize;
use sideband_events::Error;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Problem {
    /// The first bad event, where the problem is with one.
    pub seq: Option<u64>,
    pub text: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(seq) = self.seq {
            write!(f, "event {seq} is the first bad one: ")?;
        }
        f.write_str(&self.text)
    }
}

/// Why a check ends early: it found something, or it could not look.
pub(super) enum Stop {
    Found(Problem),
    Failed(Error),
}

impl Stop {
    pub fn at(seq: impl Into<Option<u64>>, text: impl Into<String>) -> Self {
        Self::Found(Problem { seq: seq.into(), text: text.into() })
    }
}

impl<E: Into<Error>> From<E> for Stop {
    fn from(error: E) -> Self {
        match error.into() {
            Error::Damaged(why) => Self::at(None, why),
            error => Self::Failed(error),
        }
    }
}
