//! What to try after a failed call.

use std::time::Duration;

use sideband_events::Fault;

use crate::error::CallError;

const MAX_ATTEMPTS: u32 = 5;
/// Attempts where each one is paid for in full, or takes the whole time limit.
const MAX_COSTLY_ATTEMPTS: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// A longer `Retry-After` fails the job, which can be retried by hand.
const LONGEST_PAUSE: Duration = Duration::from_secs(15 * 60);
const MAX_TOKENS: u32 = 32_768;

const NO_TOOLS: &str =
    "You have no tools here, and nothing can be run or read. Write the notes as plain text.";
const NO_REPEATS: &str = "Say each thing once, in a few short bullets, and then stop.";
const NOTES_ONLY: &str = "Do not plan, reply to anyone or copy these instructions. Write the finished notes \
on the material above, starting with the first heading.";

/// How to try again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retry {
    /// The same call, after a pause.
    After(Duration),
    /// A terser prompt, with this token budget.
    Terser { max_tokens: u32 },
    /// The prompt, followed by this reminder.
    Remind(&'static str),
}

impl Retry {
    pub fn pause(self) -> Duration {
        if let Self::After(pause) = self { pause } else { Duration::ZERO }
    }
}

/// Counts one call's attempts against their bounds.
#[derive(Default)]
pub struct Attempts {
    made: u32,
    costly: u32,
}

impl Attempts {
    /// The number of the attempt that comes next.
    pub fn number(&self) -> u32 {
        self.made + 1
    }

    /// What to do after `error`; `None` gives up.
    pub fn after(&mut self, error: &CallError, max_tokens: u32) -> Option<Retry> {
        use Fault::*;
        self.made += 1;
        self.costly += u32::from(!matches!(error.fault, RateLimit | Server | Transport | Empty));
        let pause = error.retry_after.unwrap_or_default().max(FIRST_PAUSE * (1 << (self.made - 1)));
        if self.made >= MAX_ATTEMPTS || self.costly >= MAX_COSTLY_ATTEMPTS || pause > LONGEST_PAUSE {
            return None;
        }
        match error.fault {
            RateLimit | Server | Transport | Timeout | Empty => Some(Retry::After(pause)),
            CutOff => Some(Retry::Terser { max_tokens: (max_tokens * 2).min(MAX_TOKENS) }),
            ReasoningOnly => Some(Retry::Terser { max_tokens: (max_tokens * 4).min(MAX_TOKENS) }),
            ToolCall => Some(Retry::Remind(NO_TOOLS)),
            Repetition => Some(Retry::Remind(NO_REPEATS)),
            NoSummary => Some(Retry::Remind(NOTES_ONLY)),
            _ => None,
        }
    }
}
