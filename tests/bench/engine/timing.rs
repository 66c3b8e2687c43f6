//! Measuring.

use std::time::{Duration, Instant};

pub fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    std::hint::black_box(work());
    start.elapsed()
}

/// The median of each subject's times, in milliseconds. They take turns, so that noise falls on all alike.
pub fn medians<const N: usize>(rounds: usize, mut subjects: [&mut dyn FnMut() -> Duration; N]) -> [f64; N] {
    let mut times = [(); N].map(|()| Vec::new());
    for _ in 0..rounds {
        subjects.iter_mut().zip(&mut times).for_each(|(subject, times)| times.push(subject()));
    }
    times.map(|mut times| {
        times.sort();
        times[rounds / 2].as_secs_f64() * 1e3
    })
}
