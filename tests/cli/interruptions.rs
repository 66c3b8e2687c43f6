//! The command, its reader or the store goes away in the middle.

use std::{
    fs,
    os::unix::process::CommandExt,
    path::Path,
    process::Command,
    sync::{Mutex, mpsc},
};

use crate::common::{Endpoint, Home, Reply, Running, eventually, job_id, says};

fn chat(home: &Home) -> &'static str {
    home.chat("chat", &["Ship on Friday.", "Noted."])
}

/// A model that gives one answer for each message on the channel.
fn held_model() -> (Endpoint, mpsc::Sender<()>) {
    let (release, held) = mpsc::channel();
    let held = Mutex::new(held);
    let answer = move |_: &_| held.lock().unwrap().recv().map_or(Reply::Hang, |()| Reply::text("Noted."));
    (Endpoint::start(answer), release)
}

/// Starts a command as a shell does, in a process group of its own, and waits for its model call.
fn slow_send(home: &Home, endpoint: &Endpoint, flags: &[&str]) -> Running {
    let mut send = home.command(&endpoint.with(&[&["send", chat(home)], flags].concat()));
    let send = Running::start(send.process_group(0));
    eventually("the model call", || endpoint.seen().pop());
    send
}

/// A terminal signals the whole group, and so would reach an engine that was still in it.
fn signal_group(command: &mut Running, name: &str) {
    let kill = format!("kill -s {name} -- -{}", command.child().id());
    assert!(Command::new("/bin/sh").args(["-c", &kill]).status().unwrap().success());
}

#[test]
fn a_job_for_a_target_goes_on_however_its_command_ends() {
    for signal in ["INT", "HUP", "TERM", "KILL"] {
        let (home, (endpoint, release)) = (Home::new(), held_model());
        let mut send = slow_send(&home, &endpoint, &["--to", "agent:codex"]);
        let job = send.queued_job();
        signal_group(&mut send, signal);
        // A test runner may have been told to ignore the signal, and its children with it.
        drop(send);
        release.send(()).unwrap();
        home.reaches(&job, "delivered");
        assert_eq!(endpoint.seen().len(), 1, "{signal}");
    }
}

#[test]
fn a_job_whose_command_waits_can_be_cancelled_from_elsewhere() {
    let (home, endpoint) = (Home::new(), Endpoint::start(|_| Reply::Hang));
    let mut send = slow_send(&home, &endpoint, &["--to", "agent:codex"]);
    let job = send.queued_job();
    assert_eq!(home.run(&["cancel", &job]).ok(), format!("Sideband job cancelled: {job}\n"));
    says(&send.finish().fails(1), &format!("{job} cancelled"));
    eventually("the abort", || endpoint.seen()[0].aborted.then_some(()));
}

#[test]
fn a_job_for_standard_output_ends_with_its_command() {
    for (signal, state) in [("INT", "cancelled"), ("KILL", "failed")] {
        let (home, endpoint) = (Home::new(), Endpoint::start(|_| Reply::Hang));
        let mut send = slow_send(&home, &endpoint, &[]);
        let job = job_id(&home.run(&["status"]).ok());
        signal_group(&mut send, signal);
        assert_eq!(send.finish().stdout, "");
        home.reaches(&job, state);
        eventually("the abort", || endpoint.seen()[0].aborted.then_some(()));
    }
}

#[test]
fn a_capsule_whose_pipe_is_closed_fails_with_the_reason_and_is_not_paid_for_again() {
    let (home, (endpoint, release)) = (Home::new(), held_model());
    let mut send = slow_send(&home, &endpoint, &[]);
    drop(send.child().stdout.take());
    release.send(()).unwrap();
    assert_eq!(send.finish().stderr, "");

    let job = job_id(&home.run(&["status"]).ok());
    says(
        home.reaches(&job, "failed")["reason"].as_str().unwrap(),
        "the command that was to print it has ended",
    );
    says(&home.run(&["retry", &job]).ok(), "Noted.");
    assert_eq!((home.latest()["state"].as_str(), endpoint.seen().len()), (Some("received"), 1));
}

type Mishap = fn(&Path);

const STORE_GOES: [Mishap; 3] = [
    |store| fs::remove_dir_all(store).unwrap(),
    |store| fs::rename(store, store.with_file_name("moved")).unwrap(),
    |store| {
        for name in ["sideband.db", "sideband.db-wal", "sideband.db-shm"] {
            fs::remove_file(store.join(name)).unwrap();
        }
    },
];

#[test]
fn an_engine_whose_store_goes_acknowledges_nothing_more() {
    for mishap in STORE_GOES {
        let home = Home::new();
        let mut old = home.connect();
        let before = job_id(&home.run(&["send", chat(&home), "--to", "agent:codex"]).ok());
        mishap(&home.store());

        let after = job_id(&home.run(&["send", chat(&home), "--to", "agent:codex"]).ok());
        let rebuild = serde_json::json!({ "principal": { "kind": "owner" } });
        assert_eq!(old.call("rebuild", rebuild).unwrap_err(), "the engine hung up");
        // The old engine took no file of the new one with it.
        home.kill_engine();
        let status = home.run(&["status"]).ok();
        assert_eq!((status.lines().count(), job_id(&status)), (1, after));
        home.run(&["verify"]).ok();
        if home.path().join("moved").exists() {
            says(&home.run(&["status", "--store", "moved"]).ok(), &format!("{before} delivered"));
            home.run(&["verify", "--store", "moved"]).ok();
        }
    }
}

#[test]
fn a_command_that_waits_is_told_when_the_store_goes() {
    for mishap in STORE_GOES {
        let (home, (endpoint, release)) = (Home::new(), held_model());
        let send = slow_send(&home, &endpoint, &["--to", "agent:codex"]);
        mishap(&home.store());
        release.send(()).unwrap();
        says(&send.finish().fails(1), "the store was deleted, moved or replaced");
    }
}

#[test]
fn two_engines_never_write_when_the_lock_or_the_socket_is_deleted() {
    for names in [&["sideband.lock"][..], &["sideband.lock", "sideband.sock"], &["sideband.sock"]] {
        let home = Home::new();
        let mut old = home.connect();
        home.run(&["send", chat(&home), "--to", "agent:codex"]).ok();
        for name in names {
            fs::remove_file(home.store().join(name)).unwrap();
        }
        let sends: Vec<_> = (0..4).map(|_| home.spawn(&["send", "chat", "--to", "agent:codex"])).collect();
        for send in sends {
            send.finish().ok();
        }
        assert_eq!(old.read(), None);
        assert_eq!(home.connect().read_inbox("codex", home.path()).len(), 5, "{names:?}");
        home.run(&["verify"]).ok();
    }
}
