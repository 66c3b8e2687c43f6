//! The prompt hook with no mail, beside starting the process.

use std::fs::File;

use serde_json::json;
use sideband_events::Store;

use crate::{
    common::{Home, job_id},
    timing::{medians, time},
};

const THREAD: &str = "01900000-0000-7000-8000-000000000001";
/// More than a hook looks at.
const FINISHED_JOBS: usize = 50;

pub fn run() {
    let home = Home::new();
    let rollout = format!(".codex/sessions/2027/01/01/rollout-2027-01-01T00-00-00-{THREAD}.jsonl");
    let meta = json!({ "type": "session_meta", "payload": { "id": THREAD, "cwd": home.path() } });
    home.write(&rollout, format!("{meta}\n"));
    let input = |id: &str| {
        let transcript = home.path().join(&rollout);
        json!({ "session_id": id, "transcript_path": transcript, "cwd": home.path(), "prompt": "Go on" })
    };
    home.write("stranger.json", input("another").to_string());
    home.write("regular.json", input(THREAD).to_string());
    for _ in 0..FINISHED_JOBS {
        let queued = home.run(&["note", &format!("codex:{THREAD}"), "The port is 8443."]).ok();
        home.run(&["cancel", &job_id(&queued)]).ok();
    }
    home.stop_engine();

    let silent = |args: &[&str], input: &str| {
        let mut command = home.command(args);
        command.stdin(File::open(home.path().join(input)).unwrap());
        time(|| assert!(command.output().unwrap().stderr.is_empty()))
    };
    let hook = ["hook", "codex", "prompt"];
    let [start, stranger, regular] = medians(
        201,
        [
            &mut || silent(&["--version"], "stranger.json"),
            &mut || silent(&hook, "stranger.json"),
            &mut || silent(&hook, "regular.json"),
        ],
    );
    assert!(!Store::is_locked(&home.store()), "a hook with no mail has started an engine");
    println!("sideband --version: {start:.2} ms");
    println!("prompt hook, no mail: {stranger:.2} ms ({:.2} times)", stranger / start);
    println!("the same after {FINISHED_JOBS} handoffs: {regular:.2} ms ({:.2} times)", regular / start);
}
