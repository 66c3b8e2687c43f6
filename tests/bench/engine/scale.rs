//! A store of a million events, beside one of a hundred.

use std::{cell::RefCell, process::Stdio, time::Duration};

use serde_json::json;
use sideband_events::{Store, log};

use crate::{
    common::Home,
    load,
    timing::{medians, time},
};

/// A job that is received has nine events.
const JOBS: usize = 111_111;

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
    let start = |size: usize| {
        homes[size].stop_engine();
        time(|| homes[size].run(&["start"]).ok())
    };
    compare("sideband start", both(&start));
    for verb in ["status", "show", "replay", "log"] {
        compare(
            &format!("sideband {verb} JOB"),
            both(&|size| time(|| homes[size].run(&[verb, &jobs[size]]).ok())),
        );
    }
    // A list is as long as `maxRetainedJobs` allows, so it is set to what the small store can fill.
    let engines = homes.map(|home| {
        let mut dsh = home.connect();
        dsh.configure_dsh(home.path(), json!({ "maxRetainedJobs": 10 })).unwrap();
        RefCell::new(dsh)
    });
    compare("sideband status, ten jobs", both(&|size| time(|| homes[size].run(&["status"]).ok())));
    for (session, line) in [("source".into(), "status"), (load::target_id(5), "inbox")] {
        let command = json!({
            "request": "r",
            "source": { "address": format!("session:{session}") },
            "capture": { "id": "c", "boundary": 0 },
            "line": line,
        });
        let ask = |size: usize| {
            time(|| {
                assert_eq!(
                    engines[size].borrow_mut().call("command", command.clone()).unwrap()["kind"],
                    "success"
                )
            })
        };
        compare(&format!("/sideband {line}, over the socket"), both(&ask));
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

/// Runs a command, and gives the peak resident memory in kB of what does its work, as Linux reports it.
fn peak_memory(home: &Home, verb: &str) -> u64 {
    let engine = (verb == "rebuild").then(|| home.connect());
    let mut child = home.command(&[verb]).stdout(Stdio::null()).spawn().unwrap();
    let worker = engine.as_ref().map_or(child.id(), |engine| engine.process);
    let mut peak = 0;
    loop {
        let status = std::fs::read_to_string(format!("/proc/{worker}/status")).unwrap_or_default();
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
