//! A store of a million events, beside one of a hundred.

use std::{process::Stdio, time::Duration};

use serde_json::json;
use sideband_events::{Store, log};

use crate::{
    common::{Home, Serve},
    load, medians, time,
};

/// A job that is received has eight events.
const JOBS: usize = 125_000;

pub fn run() {
    let [small, large] = [5, JOBS].map(|jobs| {
        let home = Home::new();
        let (events, _) = load::run(&home.store(), jobs, 10);
        let megabytes = home.store().join(sideband_events::DATABASE).metadata().unwrap().len() as f64 / 1e6;
        println!("a store of {events} events takes {megabytes:.1} MB");
        (home, events)
    });
    whole_log(&large.0, large.1);

    let homes = [&small.0, &large.0];
    let compare = |what: &str, [small, large]: [f64; 2]| {
        println!("{what}: {small:.2} ms, {large:.2} ms at a million: {:.2}x", large / small)
    };
    let both = |measure: &dyn Fn(usize) -> Duration| medians(41, [&mut || measure(0), &mut || measure(1)]);
    let jobs = homes.map(|home| home.latest()["id"].as_str().unwrap().to_owned());
    compare("engine start-up", both(&|it| time(|| Serve::start(homes[it], json!({})))));
    for verb in ["status", "show", "replay", "log"] {
        compare(&format!("sideband {verb} JOB"), both(&|it| time(|| homes[it].run(&[verb, &jobs[it]]).ok())));
    }
    // A list is as long as `maxRetainedJobs` allows, so it is set to what the small store can fill.
    let engines =
        homes.map(|home| std::cell::RefCell::new(Serve::start(home, json!({ "maxRetainedJobs": 10 }))));
    compare("sideband status, ten jobs", both(&|it| time(|| homes[it].run(&["status"]).ok())));
    for (session, line) in [("source".into(), "status"), (load::target_id(5), "inbox")] {
        let command = json!({ "request": "r", "session": { "id": session }, "capture": { "id": "c", "boundary": 0 }, "line": line });
        let ask = |it: usize| {
            time(|| {
                assert_eq!(
                    engines[it].borrow_mut().call("command", command.clone()).unwrap()["kind"],
                    "success"
                )
            })
        };
        compare(&format!("/sideband {line}, over the pipe"), both(&ask));
    }
}

fn whole_log(home: &Home, events: u64) {
    let mut bare = || {
        time(|| {
            let mut hash = log::Hash::default();
            let read = |row: log::Row| {
                hash = log::chain(&hash, row.body);
                row.parse().map(|record| drop(std::hint::black_box(record)))
            };
            log::scan(&Store::read_only(&home.store()).unwrap().db, 0, read).unwrap();
        })
    };
    let mut peaks = [0; 3];
    let [mut verify, mut rebuild, mut export] = {
        let mut peaks = peaks.iter_mut();
        ["verify", "rebuild", "export"].map(|verb| {
            let peak = peaks.next().unwrap();
            move || time(|| *peak = peak_memory(home, verb))
        })
    };
    let [bare, rates @ ..] =
        medians(3, [&mut bare, &mut verify, &mut rebuild, &mut export]).map(|ms| events as f64 / ms);
    println!("bare read, parse and hash loop: {bare:.0}k events/s");
    for ((verb, rate), peak) in ["verify", "rebuild", "export"].into_iter().zip(rates).zip(peaks) {
        println!(
            "sideband {verb}: {rate:.0}k events/s, {:.2} of the bare loop, peak {} MB",
            rate / bare,
            peak / 1024
        );
    }
}

/// Runs a command, and gives its peak resident memory in kB, as Linux reports it.
fn peak_memory(home: &Home, verb: &str) -> u64 {
    let mut child = home.command(&[verb]).stdout(Stdio::null()).spawn().unwrap();
    let mut peak = 0;
    loop {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let now = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse().ok());
        peak = now.unwrap_or(peak);
        if let Some(exit) = child.try_wait().unwrap() {
            assert!(exit.success());
            return peak;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}
