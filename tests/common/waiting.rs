//! Waiting, with a limit that only ends a test that hangs.

use std::time::{Duration, Instant};

pub const LIMIT: Duration = Duration::from_secs(120);

/// Waits for `probe` to give a value.
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = probe() {
            return value;
        }
        assert!(start.elapsed() < LIMIT, "gave up waiting for {what}");
        // Many probes start a process, so a long wait asks seldom.
        std::thread::sleep((start.elapsed() / 8).max(Duration::from_millis(2)));
    }
}
