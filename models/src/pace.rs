//! How many calls a route can take at once.
//!
//! A local server often works on one call while the others wait, with their time limits running. It does not
//! say so, but the rate of its answers shows it.

use std::time::Duration;

/// The share of the time limit that a call should need at most, with its wait at the server.
const TIME_TO_USE: f64 = 0.75;

/// What the calls on one route have shown.
#[derive(Debug, Default)]
pub struct Pace {
    /// Unknown until a call has ended.
    limit: Option<usize>,
    answers: usize,
    has_timed_out: bool,
}

impl Pace {
    pub fn has_room(&self, in_flight: usize) -> bool {
        self.limit.is_none_or(|limit| in_flight < limit)
    }

    /// The route's answers so far.
    pub fn answers(&self) -> usize {
        self.answers
    }

    /// Allows as many calls as the route would finish within `time_limit`, at the rate that this call saw.
    pub fn answered(&mut self, answers_at_start: usize, took: Duration, time_limit: Duration) {
        self.answers += 1;
        let finished = (self.answers - answers_at_start) as f64;
        let in_time = (finished * TIME_TO_USE * time_limit.div_duration_f64(took)) as usize;
        // One slow call says nothing of how many the server runs side by side, so two are tried.
        self.limit = Some(in_time.max(if self.has_timed_out { 1 } else { 2 }));
    }

    /// A call timed out that started as one of `in_flight`.
    pub fn timed_out(&mut self, in_flight: usize) {
        // A call that was alone waited behind none of ours.
        if in_flight > 1 {
            self.has_timed_out = true;
            self.limit = Some(self.limit.unwrap_or(usize::MAX).min(in_flight / 2));
        }
    }
}
