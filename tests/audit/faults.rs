//! A store or a peer in a bad way: a clear error, nothing lost or overwritten, and work goes on afterwards.

use std::{
    fs::{self, Permissions},
    io::{BufRead, BufReader, Write},
    os::unix::{
        fs::{MetadataExt, PermissionsExt, chown},
        net::UnixStream,
        process::CommandExt,
    },
    path::Path,
    process::Command,
};

use serde_json::{Value, json};
use sideband_bridge::rpc::MAX_FRAME;

use crate::{
    common::{BINARY, Home, Ran, Serve, eventually, job_id},
    says,
};

const FULL: &str = "disk is full, or a quota or a file-size limit is reached";

fn job_count(home: &Home) -> usize {
    home.run(&["status", "--json"]).json().as_array().unwrap().len()
}

/// The binary, unable to grow any file past about `kilobytes`.
fn limited(home: &Home, kilobytes: u32, args: &[&str]) -> Command {
    let mut command = Command::new("/bin/sh");
    command
        .arg("-c")
        .arg(format!("ulimit -S -f {} && exec \"$0\" \"$@\"", kilobytes * 2))
        .arg(BINARY)
        .args(args);
    command.env_clear().env("DSH_HOME", home.0.path()).current_dir(&home.0);
    command
}

#[test]
fn a_command_that_meets_a_full_disk_says_so_and_stores_nothing() {
    let home = Home::new();
    let large = home.chat("large.jsonl", &["Many words. ".repeat(90_000)]);
    let send = |kilobytes| Ran::from(limited(&home, kilobytes, &["send", large]).output().unwrap());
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
    let mut engine = Serve::start(&home, json!({}));
    engine.call("meet", json!({ "name": "codex" })).unwrap();
    let pid = engine.child.id().to_string();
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
    let job = job_id(&home.run(&endpoint.with(&send)).ok());
    eventually("the model call", || endpoint.seen().pop());

    limit("0");
    release.send(()).unwrap();
    says(&home.run(&send).fails(1), FULL);
    says(&home.run(&["cancel", &job]).fails(1), FULL);
    assert_eq!((job_count(&home), &home.latest()["state"]), (1, &json!("summarizing")));

    limit("unlimited");
    eventually("the delivery", || (home.latest()["state"] == "delivered").then_some(()));
    says(&home.run(&["show", &job]).ok(), "Paid once.");
    assert_eq!(endpoint.seen().len(), 1);
    home.run(&send).ok();
    home.run(&["verify"]).ok();
}

/// Gives the store's folder and its files these modes.
fn set_modes(home: &Home, folder: u32, files: u32) {
    for entry in fs::read_dir(home.store()).unwrap() {
        fs::set_permissions(entry.unwrap().path(), Permissions::from_mode(files)).unwrap();
    }
    fs::set_permissions(home.store(), Permissions::from_mode(folder)).unwrap();
}

/// The binary, run by a user whom modes bind. They do not bind root, so root hands the home to another.
fn as_plain_user(home: &Home) -> impl Fn(&[&str]) -> Ran {
    const NOBODY: u32 = 65534;
    let is_root = home.0.path().metadata().unwrap().uid() == 0;
    let binary = home.0.path().join("binary");
    fs::copy(BINARY, &binary).unwrap();
    if is_root {
        chown(home.0.path(), Some(NOBODY), None).unwrap();
    }
    move |args| {
        let mut command = Command::new(&binary);
        command.args(args).env_clear().env("DSH_HOME", home.0.path()).current_dir(&home.0);
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        // Another test's fork can still hold the copy open for writing.
        eventually("the copy to run", || command.output().ok()).into()
    }
}

#[test]
fn a_read_only_store_can_be_audited_and_takes_no_write() {
    let home = Home::new();
    let (run, send) = (as_plain_user(&home), ["send", home.chat("chat.jsonl", &["We chose Postgres."])]);
    let capsule = run(&send).ok();
    let job = job_id(&capsule);
    // The last is an archive's case: the database alone, with its write-ahead log folded in.
    for (folder, is_folded) in [(0o700, false), (0o500, false), (0o500, true)] {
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
    let mut engine = Serve::spawn(home.command(&["serve"]));
    says(&engine.initialize(home, json!({})).unwrap_err(), why);
    assert_eq!(engine.child.wait().unwrap().code(), Some(1));
    assert!(home.stored_bytes() == before);
}

#[test]
fn a_damaged_store_is_refused_and_left_as_it_is() {
    let sound = Home::new();
    sound.handoff("chat.jsonl", &["We chose Postgres."]);
    let emptied = sound.copy();
    fs::write(emptied.store().join("sideband.db"), "").unwrap();
    is_refused(&emptied, "sideband.db is missing or empty, and sideband.db-wal is not");

    sound.tamper("SELECT 1");
    let [bytes, _] = sound.stored_bytes();
    for damaged in [&b"This is no database. ".repeat(500), &bytes[..bytes.len() / 2]] {
        let home = sound.copy();
        fs::write(home.store().join("sideband.db"), damaged).unwrap();
        is_refused(&home, "the store is damaged");
        fs::rename(home.store(), home.0.path().join("aside")).unwrap();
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
    // Copied while open, so that the new format's number is still in the write-ahead log.
    let db = home.db();
    db.execute_batch("PRAGMA user_version = 2").unwrap();
    is_refused(&home.copy(), "the store has format 2, and this Sideband reads format 1: upgrade Sideband");
}

#[test]
fn a_second_engine_waits_for_the_first_and_then_takes_over() {
    let home = Home::new();
    let mut first = Serve::start(&home, json!({}));
    let mut second = home.command(&["serve"]);
    let pipe = std::process::Stdio::piped;
    let mut second = second.stdin(pipe()).stdout(pipe()).stderr(pipe()).spawn().unwrap();
    let params = json!({ "settings": {}, "installation": { "dshHome": home.0.path(), "binary": BINARY } });
    writeln!(
        second.stdin.as_ref().unwrap(),
        "{}",
        json!({ "id": 1, "method": "initialize", "params": params })
    )
    .unwrap();
    let warning = BufReader::new(second.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
    says(&warning, "another Sideband engine is using the store");
    home.handoff("chat.jsonl", &["Served by the first."]);
    assert_eq!(first.call("jobs", json!({ "viewer": null })).unwrap().as_array().unwrap().len(), 1);

    drop(first);
    let answer = BufReader::new(second.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(
        serde_json::from_str::<Value>(&answer).unwrap(),
        json!({ "jsonrpc": "2.0", "id": 1, "result": null })
    );
    home.handoff("chat.jsonl", &["Served by the second."]);
    assert!(second.wait().unwrap().success());
    assert_eq!(job_count(&home), 2);
    home.run(&["verify"]).ok();
}

/// Sends bad frames, each of which must get its error, and then a good one on the same connection.
fn survives_garbage(mut exchange: impl FnMut(&[u8]) -> Value) {
    let frames: [(&[u8], &str); 8] = [
        (b"not JSON", "not JSON-RPC"),
        (b"\xff\xfe\x00", "not JSON-RPC"),
        (b"{\"id\":1,\"method\":\"jobs\"", "not JSON-RPC"),
        (b"{}", "neither a method nor an id"),
        (&[b'['; 100_000], "not JSON-RPC"),
        (&vec![b'x'; MAX_FRAME + 1000], "over the limit of 64 MB"),
        (br#"{"id":1,"method":"nothing"}"#, "unknown method"),
        (br#"{"id":1,"method":"forget","params":{"id":5}}"#, "forget: invalid type"),
    ];
    for (frame, why) in frames {
        says(exchange(&[frame, b"\n"].concat())["error"]["message"].as_str().unwrap(), why);
    }
    assert_eq!(
        exchange(b"{\"id\":2,\"method\":\"jobs\",\"params\":{\"viewer\":null}}\r\n")["result"],
        json!([])
    );
}

#[test]
fn garbage_and_oversized_frames_get_errors_on_the_pipe_and_on_the_socket() {
    let home = Home::new();
    let mut engine = Serve::start(&home, json!({}));
    survives_garbage(|frame| {
        engine.write(frame);
        engine.read().unwrap()
    });
    let socket = UnixStream::connect(home.store().join("sideband.sock")).unwrap();
    let mut answers = BufReader::new(&socket).lines();
    survives_garbage(|frame| {
        (&socket).write_all(frame).unwrap();
        serde_json::from_str(&answers.next().unwrap().unwrap()).unwrap()
    });
    // A client that stops in the middle of a frame holds nobody up.
    (&socket).write_all(b"{\"id\":3,").unwrap();
    assert_eq!(home.run(&["verify", "--json"]).json()["events"], 0);
    home.handoff("chat.jsonl", &["We chose Postgres."]);
}

#[test]
fn a_long_home_reaches_the_engine_and_everything_is_the_owners_alone() {
    let home = Home::new();
    let long = home.0.path().join("a long 名字 ?%#".repeat(10)).join("deeper".repeat(30));
    let command = |args: &[&str]| {
        let mut command = home.command(args);
        command.env("DSH_HOME", &long);
        command
    };
    let run = |args: &[&str]| Ran::from(command(args).output().unwrap()).ok();
    let mut engine = Serve::spawn(command(&["serve"]));
    engine.initialize(&home, json!({})).unwrap();
    // The engine holds the lock, so these can only have gone through its socket.
    let job = job_id(&run(&["send", home.chat("chat.jsonl", &["We chose Postgres."])]));
    says(&run(&["forget", &job]), "Forgot");

    let mode = |path: &Path| path.metadata().unwrap().mode() & 0o777;
    let store = long.join("sideband");
    assert_eq!((mode(&store), mode(&store.join("sideband.sock"))), (0o700, 0o600));
    assert!(fs::read_dir(&store).unwrap().all(|entry| mode(&entry.unwrap().path()) == 0o600));
}
