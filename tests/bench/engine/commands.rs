//! The command line with no DSH, on small and large files, beside starting the process and reading the file.

use std::{cell::Cell, time::Duration};

use serde_json::Value;
use sideband_events::DATABASE;

use crate::{
    common::{Home, job_id},
    timing::{medians, time},
};

/// Messages of about 400 characters, from this project's own documents and sources.
pub fn history(messages: usize) -> Vec<String> {
    let prose: Vec<char> =
        [include_str!("../../../docs/capsules.md"), include_str!("../../../events/src/decide.rs")]
            .concat()
            .chars()
            .collect();
    prose
        .chunks(390)
        .cycle()
        .take(messages)
        .enumerate()
        .map(|(index, text)| format!("{index}. {}", String::from_iter(text)))
        .collect()
}

pub fn run() {
    let home = Home::new();
    let [floor] = medians(21, [&mut || time(|| home.run(&["--version"]).ok())]);
    println!("sideband --version: {floor:.1} ms");
    for (messages, scope) in [(12, "--all"), (500, "--all"), (5_000, "--all"), (500_000, "--last=12")] {
        let path = home.path().join(home.chat("chat", &history(messages)));
        let mut parse = || {
            time(|| {
                std::fs::read_to_string(&path)
                    .unwrap()
                    .lines()
                    .for_each(|line| drop(serde_json::from_str::<Value>(line).unwrap()))
            })
        };
        let stores = Cell::new(0);
        let mut send = || {
            let store = format!("store-{messages}-{}", stores.replace(stores.get() + 1));
            time(|| home.run(&["send", "chat", scope, "--store", &store]).ok())
        };
        let [send, parse] = medians(5, [&mut send, &mut parse]);
        let size = path.metadata().unwrap().len() as f64 / 1e6;
        println!(
            "sideband send {scope}, {size:.3} MB, new store: {send:.1} ms; reading and parsing the file: {parse:.1} ms"
        );
    }

    home.chat("chat", &history(12));
    let _engine = home.connect();
    let queue = || job_id(&home.run(&["send", "chat", "--to", "agent:codex", "--preview"]).ok());
    let after = |steps: &[&str], verb: &str| -> Duration {
        let job = queue();
        steps.iter().for_each(|step| drop(home.run(&[step, &job]).ok()));
        time(|| home.run(&[verb, &job]).ok())
    };
    for (steps, verb) in [(&[][..], "approve"), (&[], "retry"), (&[], "cancel"), (&["cancel"], "forget")] {
        let [ms] = medians(11, [&mut || after(steps, verb)]);
        println!("sideband {verb} JOB, engine running: {ms:.1} ms");
    }
    growth();
}

/// What starting the engine adds to a command, on a store that exists. The target is at most 25 ms.
pub fn cold_start() {
    let home = Home::new();
    let send = ["send", home.chat("chat", &history(12))];
    home.run(&send).ok();
    let mut cold = || {
        home.stop_engine();
        time(|| home.run(&send).ok())
    };
    // Each follows a cold one, whose engine is still there.
    let mut warm = || time(|| home.run(&send).ok());
    let [cold, warm] = medians(41, [&mut cold, &mut warm]);
    println!("sideband send, 12 messages: {cold:.1} ms cold, {warm:.1} ms warm: {:.1} ms more", cold - warm);
}

fn growth() {
    let home = Home::new();
    let size_after = |messages| {
        home.run(&["send", home.chat("chat", &history(messages)), "--all"]).ok();
        // An engine that stops puts everything into the one file.
        home.stop_engine();
        home.store().join(DATABASE).metadata().unwrap().len() as f64 / 1e3
    };
    let first = size_after(4_000);
    let each = (1..=10).fold(first, |_, round| size_after(4_000 + 10 * round)) - first;
    println!(
        "store after --all on 1.6M characters: {first:.0} kB; each repeat with 4 kB of new text adds {:.1} kB",
        each / 10.0
    );
}
