//! Durable events a second through the real actors, beside a bare loop that commits each event.

use std::time::Duration;

use sideband_events::{Connection, Store, log};

use crate::{
    common::Home,
    load,
    timing::{medians, time},
};

const JOBS: usize = 10_000;
const BARE_EVENTS: usize = 10_000;

pub fn run() {
    let sample = Home::new();
    load::run(&sample.store(), 1, 0);
    let mut bodies = Vec::new();
    let keep = |row: log::Row| {
        bodies.push(String::from_utf8(row.body.into()).unwrap());
        sideband_events::Result::<()>::Ok(())
    };
    log::scan(&Store::read_only(&sample.store()).unwrap().db, 0, keep).unwrap();

    let mut actors = || {
        let (events, took) = load::run(&Home::new().store(), JOBS, 0);
        took / events as u32
    };
    let [ours, bare] = medians(5, [&mut actors, &mut || bare_loop(&bodies)]).map(|ms| 1e3 / ms);
    println!("real actors, {JOBS} jobs to their receipts: {ours:.0} events/s");
    println!("bare rusqlite loop, a commit for each:      {bare:.0} events/s");
    println!("ratio: {:.2}x", ours / bare);
}

/// The time for one event, with the same bodies, on the same disk, with the same durability.
fn bare_loop(bodies: &[String]) -> Duration {
    let home = Home::new();
    let db = Connection::open(home.0.path().join("bare.db")).unwrap();
    db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE events (seq INTEGER PRIMARY KEY, body TEXT)").unwrap();
    let mut insert = db.prepare("INSERT INTO events (body) VALUES (?)").unwrap();
    time(|| {
        bodies.iter().cycle().take(BARE_EVENTS).map(|body| insert.execute([body]).unwrap()).sum::<usize>()
    }) / BARE_EVENTS as u32
}
