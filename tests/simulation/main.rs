//! The real actors and real SQLite over a simulated DSH, on one thread and in virtual time.
//!
//! A seed fixes a whole history: what people do, what the world loses or delays, and where the engine or
//! DSH dies. `SIDEBAND_HISTORIES=100000` makes the long run, and `SIDEBAND_SEED=N` repeats one history.

mod fuse;
mod history;
mod invariants;
mod people;
mod ports;
mod world;

use std::{collections::BTreeMap, env, thread};

use crate::world::Flaw;

fn setting(name: &str) -> Option<u64> {
    env::var(name).ok().map(|value| value.parse().expect("a number"))
}

#[test]
fn no_history_loses_doubles_or_leaks_a_capsule() {
    let seeds = setting("SIDEBAND_SEED")
        .map_or(0..setting("SIDEBAND_HISTORIES").unwrap_or(2_000), |seed| seed..seed + 1);
    let threads = thread::available_parallelism().map_or(1, usize::from);
    let share = |first: usize| {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for seed in seeds.clone().skip(first).step_by(threads) {
            let outcome = history::run(seed, None);
            if let Err(broken) = &outcome.verdict {
                panic!("{broken}\n{}\nrepeat it with SIDEBAND_SEED={seed}", outcome.story.join("\n"));
            }
            outcome.events.iter().for_each(|name| *counts.entry(name).or_default() += 1);
            *counts.entry("crashes").or_default() += outcome.crashes;
        }
        counts
    };
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    thread::scope(|scope| {
        for worker in (0..threads).map(|first| scope.spawn(move || share(first))).collect::<Vec<_>>() {
            worker
                .join()
                .unwrap()
                .into_iter()
                .for_each(|(name, count)| *counts.entry(name).or_default() += count);
        }
    });
    println!("{} histories: {counts:?}", seeds.end - seeds.start);
    // A simulation that never reaches the rare transitions proves nothing about them.
    let rare = [
        "CallsAbandoned",
        "CallReused",
        "ClaimReleased",
        "CancelRequested",
        "WakeDropped",
        "MemberChanged",
        "JobRetried",
        "JobDismissed",
    ];
    let missed: Vec<_> = rare.into_iter().filter(|name| !counts.contains_key(name)).collect();
    assert!(missed.is_empty() || seeds.count() < 1_000, "no history had {missed:?}");
}

#[test]
fn a_seed_repeats_its_history() {
    for seed in 0..20 {
        assert_eq!(history::run(seed, None).story, history::run(seed, None).story);
    }
}

#[test]
fn broken_claim_logic_is_caught() {
    for flaw in [Flaw::ReleasesOpenClaims, Flaw::ReceiptBeforeFlush, Flaw::UsesLateGrants] {
        assert!(
            (0..3_000).any(|seed| history::run(seed, Some(flaw)).verdict.is_err()),
            "{flaw:?} went unnoticed"
        );
    }
}
