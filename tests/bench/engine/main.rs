//! The engine's figures, each beside its baseline from the same run. Arguments choose sections.

mod commands;
#[path = "../../common/mod.rs"]
mod common;
mod load;
mod scale;
mod throughput;

use std::time::{Duration, Instant};

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    let sections: [(&str, fn()); 3] =
        [("throughput", throughput::run), ("scale", scale::run), ("commands", commands::run)];
    for (name, run) in
        sections.into_iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| it == name))
    {
        println!("\n## {name}");
        run();
    }
}

fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    std::hint::black_box(work());
    start.elapsed()
}

/// The median of each subject's times, in milliseconds. They take turns, so that noise falls on all alike.
fn medians<const N: usize>(rounds: usize, mut subjects: [&mut dyn FnMut() -> Duration; N]) -> [f64; N] {
    let mut times = [(); N].map(|()| Vec::new());
    for _ in 0..rounds {
        subjects.iter_mut().zip(&mut times).for_each(|(subject, times)| times.push(subject()));
    }
    times.map(|mut times| {
        times.sort();
        times[rounds / 2].as_secs_f64() * 1e3
    })
}
