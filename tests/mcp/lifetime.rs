//! The server and the engine come and go, each without the other.

use std::{io::Write, sync::mpsc, thread, time::Duration};

use serde_json::json;
use sideband_events::Store;

use crate::{
    client::{Mcp, folder, greeting, mail, request, server},
    common::{Client, Home, Running, eventually, signal},
};

/// As when it is idle, is stopped, is killed, and is replaced by a newer one.
const DEPARTURES: [fn(&Home); 4] = [wait_for_exit, Home::stop_engine, Home::kill_engine, |home| {
    home.connect();
    Client::open(&home.store()).unwrap().hello("99.0.0").unwrap();
}];

fn wait_for_exit(home: &Home) {
    eventually("the engine to leave", || (!Store::is_locked(&home.store())).then_some(()));
}

#[test]
fn the_server_lets_the_engine_go_and_a_capsule_still_comes_once() {
    let home = Home::new();
    let project = folder(&home, "a");
    let mut mcp = Mcp::start(&home, "codex", &project);
    mcp.ask("tools/list", json!({}));
    assert!(!home.store().exists(), "only a call starts an engine");
    for depart in DEPARTURES {
        let jobs = mail(&home, &project, &["One.", "Two."]);
        assert_eq!(mcp.read_jobs(), jobs);
        // The receipt is still owed.
        depart(&home);
        assert_eq!(mcp.read(), json!({ "capsules": [], "waiting": 0 }));
        for job in jobs {
            assert_eq!(mcp.call("handoff_status", json!({ "job": job }))["state"], "received");
        }
    }
    mcp.close();
}

#[test]
fn with_its_output_unread_the_server_stops_reading_and_a_signal_ends_it() {
    const REQUESTS: u64 = 100_000;
    let home = Home::new();
    let mut deaf = Running::start(&mut server(&home, "codex", home.path()));
    let (mut input, (progress, taken)) = (deaf.child().stdin.take().unwrap(), mpsc::channel());
    thread::spawn(move || {
        writeln!(input, "{}", request(0, "initialize", greeting(json!({})))).unwrap();
        for id in 1..=REQUESTS {
            if input.write_all(format!("{}\n", request(id, "tools/list", json!({}))).as_bytes()).is_err() {
                return;
            }
            let _ = progress.send(id);
        }
    });
    // Its first reply shows that it has started, so that the silence below is not that of a slow start.
    let mut first_byte = [0];
    std::io::Read::read_exact(deaf.child().stdout.as_mut().unwrap(), &mut first_byte).unwrap();
    while let Ok(id) = taken.recv_timeout(Duration::from_secs(3)) {
        assert!(id < 5_000, "it goes on taking requests");
    }
    signal(deaf.child().id(), "TERM");
    assert_eq!(eventually("its end", || deaf.child().try_wait().unwrap()).code(), Some(0));
}
