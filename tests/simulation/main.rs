//! The real actors and real SQLite among simulated hosts, on one thread and in virtual time.
//!
//! A seed fixes a whole history: what people do, what the world loses or delays, and where the engine or
//! DSH dies. `SIDEBAND_HISTORIES=100000` makes a long run, and `SIDEBAND_SEED=N` repeats one history.

mod adapters;
mod calm;
mod disk;
mod fuse;
mod history;
mod hosts;
mod invariants;
mod life;
mod orders;
mod people;
mod style;
mod world;

use std::{
    collections::BTreeMap,
    env,
    sync::{Arc, Mutex, mpsc},
    thread,
    time::Duration,
};

use crate::{disk::Folders, history::Outcome};

const DEFAULT_HISTORIES: u64 = 400;
/// A history takes a fraction of a second. Virtual time hides an engine that spins, and this does not.
const TIME_LIMIT: Duration = Duration::from_secs(120);
/// A simulation that never reaches these proves nothing about them.
const RARE: [&str; 13] = [
    "CallsAbandoned",
    "CallReused",
    "ClaimReleased",
    "CancelRequested",
    "WakeDropped",
    "MemberChanged",
    "JobRetried",
    "JobDismissed",
    "RecordUnreadable",
    "TextErased",
    "backups restored",
    "connections broken",
    "processes of DSH killed",
];

fn setting(name: &str) -> Option<u64> {
    env::var(name).ok().map(|value| value.parse().expect("a number"))
}

/// Runs the histories on every core, and shows `each` their outcomes in the order of `seeds`.
fn run_all(seeds: Vec<u64>, mut each: impl FnMut(u64, Outcome)) {
    let folders = Arc::new(Folders::new());
    let (senders, outcomes): (Vec<_>, Vec<_>) = seeds.iter().map(|_| mpsc::sync_channel(1)).unzip();
    let to_run = Arc::new(Mutex::new(seeds.clone().into_iter().zip(senders)));
    for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
        let (folders, to_run) = (folders.clone(), to_run.clone());
        thread::spawn(move || {
            let take = || to_run.lock().unwrap().next();
            while let Some((seed, sender)) = take() {
                if sender.send(history::run(seed, &folders)).is_err() {
                    return;
                }
            }
        });
    }
    for (seed, outcome) in seeds.into_iter().zip(outcomes) {
        match outcome.recv_timeout(TIME_LIMIT) {
            Ok(outcome) => each(seed, outcome),
            Err(_) => panic!("a history panicked or never ended; repeat it with SIDEBAND_SEED={seed}"),
        }
    }
}

#[test]
fn no_history_loses_doubles_or_leaks_a_capsule() {
    let seeds: Vec<_> = match setting("SIDEBAND_SEED") {
        Some(seed) => vec![seed],
        None => (0..setting("SIDEBAND_HISTORIES").unwrap_or(DEFAULT_HISTORIES)).collect(),
    };
    let histories = seeds.len() as u64;
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    run_all(seeds, |seed, outcome| {
        if let Err(broken) = outcome.verdict {
            panic!("{}\n{broken}\nrepeat it with SIDEBAND_SEED={seed}", outcome.story.join("\n"));
        }
        for name in outcome.happenings {
            *counts.entry(name).or_default() += 1;
        }
    });
    println!("{histories} histories: {counts:?}");
    let missed: Vec<_> = RARE.into_iter().filter(|name| !counts.contains_key(name)).collect();
    assert!(missed.is_empty() || histories < DEFAULT_HISTORIES, "no history had {missed:?}");
}

#[test]
fn a_seed_repeats_its_history() {
    let mut stories = BTreeMap::new();
    run_all((0..20).chain(0..20).collect(), |seed, outcome| {
        assert_eq!(*stories.entry(seed).or_insert(outcome.story.clone()), outcome.story, "seed {seed}");
    });
}
