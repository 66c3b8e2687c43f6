//! `forget` and `retainTextDays`, judged by the bytes of the store's files.

use std::io::Read;

use chrono::{TimeDelta, Utc};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::common::{Endpoint, Home, Reply, Running, job_id, says};

/// Whether a file of the store holds `text`, or the unsalted digest that would confirm a guess at it.
fn has_trace(home: &Home, text: &str) -> bool {
    let digest = Sha256::digest(text);
    home.store_holds(text)
        || home.stored_bytes().iter().any(|file| file.windows(32).any(|bytes| bytes == &digest[..]))
}

fn stored_texts(home: &Home) -> Vec<String> {
    let lines = home.run(&["export", "--text"]).ok();
    let lines = lines.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    lines.filter(|line| line["kind"] == "text").map(|line| line["body"].as_str().unwrap().into()).collect()
}

#[test]
fn every_text_of_a_job_leaves_every_file_with_or_without_an_engine() {
    for runs_engine in [false, true] {
        let (home, endpoint) = (Home::new(), Endpoint::start(|_| Reply::text("The answer is walrus.")));
        let _engine = runs_engine.then(|| home.connect());
        let file = home.chat("heron.jsonl", &["Mind the otter.", &"A long line on badgers. ".repeat(900)]);
        let send = endpoint.with(&["send", file, "--focus", "the marmot"]);
        let job = job_id(&home.run(&send).ok());
        let texts = stored_texts(&home);
        let (kept, capsule) = home.handoff("kept.jsonl", &["We chose Postgres."]);
        let head = home.run(&["verify", "--json"]).json()["head"].take();
        let words = ["walrus", "otter", "badgers", "marmot", "heron"];
        assert!(words.iter().all(|word| home.store_holds(word)));

        if !runs_engine {
            home.kill_engine();
        }
        let answer = home.run(&["forget", &job[..10]]).ok();
        says(&answer, &format!("Forgot {job}: {} stored texts erased", texts.len()));
        says(&answer, "The target's copy stays");
        for text in texts.iter().map(String::as_str).chain(words) {
            assert!(!has_trace(&home, text), "{text}");
        }
        home.run(&["verify", "--head", head.as_str().unwrap()]).ok();
        says(&home.run(&["replay", &job]).fails(1), "has been erased");
        says(&home.run(&["log", &job]).ok(), "text erased");
        assert_eq!(home.run(&["replay", &kept]).ok(), capsule);

        let log = home.run(&["log"]).ok();
        says(&home.run(&["forget", &job]).ok(), "already forgotten");
        assert_eq!(home.run(&["log"]).ok(), log);

        // Its answer is gone too, so the same handoff is paid for again.
        home.run(&["rebuild"]).ok();
        says(&home.run(&send).ok(), "walrus");
        assert_eq!(endpoint.seen().len(), 2);
        home.run(&["verify"]).ok();
    }
}

#[test]
fn shared_text_goes_with_its_last_holder_and_the_answer_names_the_others() {
    let (home, endpoint) = (Home::new(), Endpoint::start(|_| Reply::text("The answer is walrus.")));
    let file = home.chat("chat.jsonl", &["Mind the otter."]);
    let [paid, reused] = [(); 2].map(|()| job_id(&home.run(&endpoint.with(&["send", file])).ok()));
    let (longer, capsule) = home.handoff("longer.jsonl", &["Mind the otter.", "And the badger."]);
    let (stranger, _) = home.handoff("other.jsonl", &["Nothing in common."]);
    assert_eq!(endpoint.seen().len(), 1);

    let answer = home.run(&["forget", &paid]).ok();
    assert!(answer.contains(&reused) && answer.contains(&format!("{longer} holds 1 text")), "{answer}");
    assert!(!answer.contains(&stranger));
    says(&home.run(&["replay", &reused]).ok(), "walrus");
    let before = home.run(&["replay", &paid, "--at", &home.seq_of(&paid, "JobReceived").to_string()]).ok();
    assert!(!before.contains("walrus") && before.contains("erased"), "{before}");

    let answer = home.run(&["forget", &reused, "--json"]).json();
    assert_eq!(answer["sharedWith"], json!([{ "id": longer, "texts": 1 }]));
    assert!(!home.store_holds("walrus") && home.store_holds("otter"));
    assert_eq!(home.run(&["replay", &longer]).ok(), capsule);
    home.run(&["verify"]).ok();

    // The index of holders is made anew, though some of the snapshots that it was made from are gone.
    home.tamper("DROP TABLE holds");
    assert_eq!(home.run(&["forget", &longer, "--json"]).json()["sharers"], 0);
    assert!(!home.store_holds("otter") && home.store_holds("in common"));
    home.run(&["verify"]).ok();
}

#[test]
fn no_copy_is_left_where_sqlite_moved_rows_between_pages() {
    let (home, mut random) = (Home::new(), fastrand::Rng::with_seed(4));
    let _engine = home.connect();
    let mut jobs = Vec::new();
    for round in 0..24 {
        let mark = format!("mark{round:02}x");
        let texts: Vec<_> =
            (0..60).map(|n| format!("{n} {}", format!("{mark} ").repeat(random.usize(1..90)))).collect();
        jobs.push((job_id(&home.run(&["send", home.chat("chat.jsonl", &texts), "--all"]).ok()), mark));
        if round % 3 > 0 {
            let (job, mark) = jobs.swap_remove(random.usize(..jobs.len()));
            assert_eq!(home.run(&["forget", &job, "--json"]).json()["complete"], true);
            assert!(!home.store_holds(&mark), "{mark}");
        }
    }
    home.run(&["verify"]).ok();
}

#[test]
fn only_a_finished_job_is_forgotten_and_then_it_cannot_be_retried() {
    let (home, endpoint) = (Home::new(), Endpoint::start(|_| Reply::error(400, "It mentions a walrus.")));
    let file = home.chat("chat.jsonl", &["Mind the otter."]);
    let waiting = job_id(&home.run(&["send", file, "--to", "agent:codex"]).ok());
    says(
        &home.run(&["forget", &waiting]).fails(1),
        "it is delivered, and it still needs its text; cancel it first",
    );
    says(&home.run(&["show", &waiting]).ok(), "otter");
    home.run(&["cancel", &waiting]).ok();
    home.run(&["forget", &waiting]).ok();

    let failed = job_id(&home.run(&endpoint.with(&["send", file])).fails(1));
    home.run(&["forget", &failed]).ok();
    assert!(!home.store_holds("otter") && !home.store_holds("walrus"));
    says(&home.run(&["retry", &failed]).fails(1), "its text has been erased");
}

#[test]
fn runs_are_replayed_forgotten_and_retained_like_jobs() {
    let home = Home::new();
    home.record_run("run-a1", "Find the otter.", Some("It is with the walrus."));
    home.record_run("run-b2", "Find the heron.", Some("It flew."));
    home.record_run("run-c3", "Find the ibis.", None);
    says(&home.run(&["replay", "a1"]).ok(), "It is with the walrus.");
    says(&home.run(&["replay", "a1", "--at", "1"]).ok(), "run-a1 starting");
    says(&home.run(&["forget", "run-c3"]).fails(1), "cancel it first");
    says(&home.run(&["forget", "run-a1"]).ok(), "run-b2 holds 1 text");
    assert!(!home.store_holds("otter") && !home.store_holds("walrus"));
    says(&home.run(&["replay", "run-a1"]).ok(), "its text has been erased");
    says(&home.run(&["forget", "run-a1"]).ok(), "already forgotten");

    let mut dsh = home.connect();
    dsh.configure_dsh(home.path(), json!({ "retainTextDays": 0 })).unwrap();
    home.loses("heron");
    says(&home.run(&["log", "run-c3"]).ok(), "Find the ibis.");
    home.run(&["verify"]).ok();
}

/// An export that nobody reads to its end, so that it keeps the store's pages as they are now.
fn stuck_reader(home: &Home) -> Running {
    home.handoff("filler.jsonl", &[&"Enough to fill a pipe. ".repeat(20_000)]);
    let mut reader = home.spawn(&["export", "--text"]);
    reader.child().stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    reader
}

#[test]
fn an_erasure_that_a_reader_blocks_is_not_reported_done_and_the_engine_finishes_it() {
    let home = Home::new();
    let _engine = home.connect();
    let (job, _) = home.handoff("chat.jsonl", &["Mind the otter."]);
    let reader = stuck_reader(&home);
    let blocked = home.run(&["forget", &job]);
    assert!(!blocked.stdout.contains("Forgot"));
    says(&blocked.fails(1), "another program is reading the store");
    assert!(home.store_holds("otter"));
    says(&home.run(&["verify"]).ok(), "An erasure is unfinished");
    home.handoff("next.jsonl", &["Work goes on."]);

    drop(reader);
    home.loses("otter");
    says(&home.run(&["forget", &job]).ok(), "already forgotten");
}

#[test]
fn an_erasure_that_a_crash_cuts_short_is_finished_at_the_next_start() {
    let home = Home::new();
    let (job, _) = home.handoff("chat.jsonl", &["Mind the otter."]);
    let reader = stuck_reader(&home);
    says(&home.run(&["forget", &job, "--json"]).stdout, "\"complete\":false");
    home.kill_engine();
    drop(reader);
    assert!(home.store_holds("otter"));

    let _engine = home.connect();
    home.loses("otter");
    home.run(&["verify"]).ok();
}

#[test]
fn retention_erases_what_is_due_when_it_is_due_and_follows_the_settings() {
    let home = Home::new();
    let ages =
        [("otter", TimeDelta::days(40)), ("badger", TimeDelta::days(20)), ("heron", TimeDelta::zero())];
    for (word, age) in ages {
        let (job, _) = home.handoff("chat.jsonl", &[&format!("Mind the {word}.")]);
        home.redate(&job, &(Utc::now() - age).to_rfc3339());
    }
    let waiting = job_id(
        &home.run(&["send", home.chat("chat.jsonl", &["Mind the marmot."]), "--to", "agent:codex"]).ok(),
    );
    home.redate(&waiting, "2020-01-01T00:00:00Z");
    let (soon, _) = home.handoff("chat.jsonl", &["Mind the walrus."]);
    let due = Utc::now() + TimeDelta::seconds(3);
    home.redate(&soon, &(due - TimeDelta::days(30)).to_rfc3339());

    // A command that only reads starts the engine that erases.
    home.stop_engine();
    home.configure("retainTextDays = 30");
    home.run(&["status"]).ok();
    home.loses("otter");
    let _engine = home.connect();
    home.loses("walrus");
    let erased = home.run(&["status", &soon, "--json"]).json();
    assert!(erased["updatedAt"].as_str().unwrap().parse::<chrono::DateTime<Utc>>().unwrap() >= due);
    assert!(home.store_holds("badger"));

    home.configure("retainTextDays = 7");
    home.loses("badger");
    assert!(home.store_holds("heron"));

    home.configure("retainTextDays = 0");
    home.loses("heron");
    says(&home.run(&["show", &waiting]).ok(), "marmot");
    home.run(&["cancel", &waiting]).ok();
    home.loses("marmot");
    assert_eq!(home.run(&["verify", "--json"]).json()["texts"], 0);
}

#[test]
fn with_no_days_of_retention_an_engine_erases_before_it_leaves() {
    let home = Home::new();
    home.configure("retainTextDays = 0");
    says(&home.handoff("chat.jsonl", &["Mind the otter."]).1, "otter");
    home.loses("otter");
}
