//! A store or a peer in a bad way: a clear error, nothing lost or overwritten, and work goes on afterwards.

use std::{fs, process::Command};

use serde_json::json;
use sideband_bridge::{VERSION, rpc::MAX_FRAME};
use sideband_events::FORMAT;

use crate::{
    common::{BINARY, Home, Ran, eventually, job_id, says},
    plain_user::{as_plain_user, set_modes},
};

const FULL: &str = "disk is full, or a quota or a file-size limit is reached";

fn job_count(home: &Home) -> usize {
    home.run(&["status", "--json"]).json().as_array().unwrap().len()
}

/// The binary, unable to grow any file past about `kilobytes`.
fn limited(home: &Home, kilobytes: u32, args: &[&str]) -> Command {
    let mut command = home.program("/bin/sh");
    command
        .arg("-c")
        .arg(format!("ulimit -S -f {} && exec \"$0\" \"$@\"", kilobytes * 2))
        .arg(BINARY)
        .args(args);
    command
}

#[test]
fn a_command_that_meets_a_full_disk_says_so_and_stores_nothing() {
    let home = Home::new();
    let large = home.chat("large.jsonl", &["Many words. ".repeat(90_000)]);
    // The limit passes to the engine that the command starts, and goes with it.
    let send = |kilobytes| {
        home.kill_engine();
        let ran = Ran::of(&mut limited(&home, kilobytes, &["send", large]));
        home.kill_engine();
        ran
    };
    for kilobytes in [0, 8, 40] {
        says(&send(kilobytes).fails(1), FULL);
    }
    let (job, capsule) = home.handoff("small.jsonl", &["We chose Postgres."]);
    let full = send(500);
    assert_eq!(full.stdout, "");
    says(&full.fails(1), FULL);
    assert_eq!((job_count(&home), home.run(&["replay", &job]).ok()), (1, capsule));
    home.run(&["send", large]).ok();
    home.run(&["verify"]).ok();
}

/// Only Linux can change the limit of a process that runs.
#[cfg(target_os = "linux")]
#[test]
fn an_engine_outlives_a_full_disk_and_its_jobs_go_on() {
    use std::sync::{Mutex, mpsc};

    use crate::common::{Endpoint, Reply};

    let (home, (release, held)) = (Home::new(), mpsc::channel());
    let held = Mutex::new(held);
    let endpoint = Endpoint::start(move |_| {
        held.lock().unwrap().recv().map_or(Reply::Hang, |()| Reply::text("Paid once."))
    });
    let engine = home.connect();
    let pid = engine.process.to_string();
    let limit = |bytes| {
        assert!(
            Command::new("prlimit")
                .args(["--pid", &pid, &format!("--fsize={bytes}:")])
                .status()
                .unwrap()
                .success()
        )
    };
    let send = ["send", home.chat("chat.jsonl", &["We chose Postgres."]), "--to", "agent:codex"];
    let job = home.queue(&endpoint.with(&send));
    eventually("the model call", || endpoint.seen().pop());

    limit("0");
    release.send(()).unwrap();
    says(&home.run(&send).fails(1), FULL);
    says(&home.run(&["cancel", &job]).fails(1), FULL);
    assert_eq!((job_count(&home), &home.latest()["state"]), (1, &json!("summarizing")));

    limit("unlimited");
    home.reaches(&job, "delivered");
    says(&home.run(&["show", &job]).ok(), "Paid once.");
    assert_eq!(endpoint.seen().len(), 1);
    home.run(&send).ok();
    home.run(&["verify"]).ok();
}

#[test]
fn a_read_only_store_can_be_audited_and_takes_no_write() {
    let home = Home::new();
    let (run, send) = (as_plain_user(&home), ["send", home.chat("chat.jsonl", &["We chose Postgres."])]);
    let capsule = run(&send).ok();
    let job = job_id(&capsule);
    // The last is an archive's case: the database alone, with its write-ahead log folded in.
    for (folder, is_folded) in [(0o700, false), (0o500, false), (0o500, true)] {
        home.kill_engine();
        if is_folded {
            home.tamper("SELECT 1");
        }
        set_modes(&home, folder, 0o400);
        let before = home.stored_bytes();
        for args in [&send[..], &["forget", &job], &["rebuild"]] {
            says(&run(args).fails(1), "the store is read-only");
        }
        assert_eq!(run(&["replay", &job]).ok(), capsule);
        run(&["verify"]).ok();
        assert!(home.stored_bytes() == before);
        set_modes(&home, 0o700, 0o600);
        run(&send).ok();
    }
}

/// Every way into the store says `why`, and leaves its bytes alone.
#[track_caller]
fn is_refused(home: &Home, why: &str) {
    let (before, file) = (home.stored_bytes(), home.chat("chat.jsonl", &["We chose Postgres."]));
    for args in
        [&["send", file][..], &["status"], &["log"], &["verify"], &["export"], &["rebuild"], &["forget", "1"]]
    {
        says(&home.run(args).fails(1), why);
    }
    says(&home.run(&["start"]).fails(1), why);
    assert!(home.stored_bytes() == before);
}

#[test]
fn a_damaged_store_is_refused_and_left_as_it_is() {
    let sound = Home::new();
    sound.handoff("chat.jsonl", &["We chose Postgres."]);
    let emptied = Home::new();
    emptied.handoff("chat.jsonl", &["We chose Postgres."]);
    emptied.kill_engine();
    fs::write(emptied.store().join("sideband.db"), "").unwrap();
    is_refused(&emptied, "sideband.db is missing or empty, and sideband.db-wal is not");

    sound.tamper("SELECT 1");
    let [bytes, _] = sound.stored_bytes();
    for damaged in [&b"This is no database. ".repeat(500), &bytes[..bytes.len() / 2]] {
        let home = sound.copy();
        fs::write(home.store().join("sideband.db"), damaged).unwrap();
        is_refused(&home, "the store is damaged");
        fs::rename(home.store(), home.path().join("aside")).unwrap();
        home.handoff("chat.jsonl", &["A fresh start."]);
    }
}

#[test]
fn damage_to_any_page_fails_verify_and_never_changes_a_replay() {
    let sound = Home::new();
    let (job, capsule) = sound.handoff("chat.jsonl", &["We chose Postgres."]);
    sound.tamper("VACUUM");
    let [bytes, _] = sound.stored_bytes();
    for page in 0..bytes.len() / 4096 {
        let (home, mut damaged) = (sound.copy(), bytes.clone());
        damaged[page * 4096..][..4096].fill(0xAA);
        fs::write(home.store().join("sideband.db"), damaged).unwrap();
        says(&home.run(&["verify"]).fails(1), "damaged");
        let replay = home.run(&["replay", &job]);
        assert!(replay.stdout == capsule || replay.fails(1).contains("damaged"), "page {page}");
    }
}

#[test]
fn another_programs_database_is_refused_and_left_as_it_is() {
    for sql in
        ["CREATE TABLE events (name); INSERT INTO events VALUES ('theirs')", "PRAGMA application_id = 7"]
    {
        let home = Home::new();
        fs::create_dir(home.store()).unwrap();
        home.db().execute_batch(sql).unwrap();
        is_refused(&home, "another program's database");
    }
}

#[test]
fn a_store_from_a_newer_version_is_refused_and_left_as_it_is() {
    let home = Home::new();
    home.handoff("chat.jsonl", &["We chose Postgres."]);
    home.stop_engine();
    // Copied while open, so that the new format's number is still in the write-ahead log.
    let (db, newer) = (home.db(), FORMAT + 1);
    db.pragma_update(None, "user_version", newer).unwrap();
    let why =
        format!("the store has format {newer}, and this Sideband reads format {FORMAT}: upgrade Sideband");
    is_refused(&home.copy(), &why);
}

#[test]
fn a_second_engine_leaves_the_store_to_the_first() {
    let home = Home::new();
    let first = home.connect();
    home.run(&["serve"]).ok();
    home.handoff("chat.jsonl", &["Served by the first."]);
    assert_eq!(home.connect().process, first.process);

    home.kill_engine();
    home.handoff("chat.jsonl", &["Served by the next."]);
    assert_eq!(job_count(&home), 2);
    home.run(&["verify"]).ok();
}

#[test]
fn garbage_and_oversized_frames_get_errors_and_the_connection_goes_on() {
    let home = Home::new();
    let mut client = home.connect();
    let frames: [(&[u8], &str); 8] = [
        (b"not JSON", "not JSON-RPC"),
        (b"\xff\xfe\x00", "not JSON-RPC"),
        (b"{\"id\":1,\"method\":\"jobs\"", "not JSON-RPC"),
        (b"{}", "neither a method nor an id"),
        (&[b'['; 100_000], "not JSON-RPC"),
        (&vec![b'x'; MAX_FRAME + 1000], "over the limit of 64 MB"),
        (br#"{"id":1,"method":"nothing"}"#, "unknown method"),
        (br#"{"id":1,"method":"forget","params":{"ids":5}}"#, "forget: invalid type"),
    ];
    for (frame, why) in frames {
        client.write(&[frame, b"\r\n"].concat());
        says(client.read().unwrap()["error"]["message"].as_str().unwrap(), why);
    }
    assert_eq!(client.hello(VERSION).unwrap()["isLeaving"], false);
    // A client that stops in the middle of a frame holds nobody up.
    client.write(b"{\"id\":3,");
    assert_eq!(home.run(&["verify", "--json"]).json()["events"], 0);
    home.handoff("chat.jsonl", &["We chose Postgres."]);
}
