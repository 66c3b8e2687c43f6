//! `forget` and `retainTextDays`, judged by the bytes of the store's files.

use std::{
    io::Read,
    process::{Child, Stdio},
};

use chrono::{TimeDelta, Utc};
use serde_json::json;
use sha2::{Digest, Sha256};
use sideband_events::{Address, Assignment, Ending, Event, RunEnd, RunEvent, Store, log, texts::Staging};

use crate::{
    common::{Endpoint, Home, Reply, Serve, eventually, job_id},
    says,
};

/// Whether a file of the store holds `text`, or the unsalted digest that would confirm a guess at it.
fn has_trace(home: &Home, text: &str) -> bool {
    let digest = Sha256::digest(text);
    home.store_holds(text)
        || home.stored_bytes().iter().any(|file| file.windows(32).any(|it| it == &digest[..]))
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
        let _engine = runs_engine.then(|| Serve::start(&home, json!({})));
        let file = home.chat("heron.jsonl", &["Mind the otter.", &"A long line on badgers. ".repeat(900)]);
        let send = endpoint.with(&["send", file, "--focus", "the marmot"]);
        let job = job_id(&home.run(&send).ok());
        let texts = stored_texts(&home);
        let (kept, capsule) = home.handoff("kept.jsonl", &["We chose Postgres."]);
        let head = home.run(&["verify", "--json"]).json()["head"].take();
        let words = ["walrus", "otter", "badgers", "marmot", "heron"];
        assert!(words.iter().all(|word| home.store_holds(word)));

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
    let mut engine = Serve::start(&home, json!({}));
    let mut jobs = Vec::new();
    for round in 0..24 {
        let mark = format!("mark{round:02}x");
        let texts: Vec<_> =
            (0..60).map(|n| format!("{n} {}", format!("{mark} ").repeat(random.usize(1..90)))).collect();
        jobs.push((job_id(&home.run(&["send", home.chat("chat.jsonl", &texts), "--all"]).ok()), mark));
        if round % 3 > 0 {
            let (job, mark) = jobs.swap_remove(random.usize(..jobs.len()));
            assert_eq!(engine.call("forget", json!({ "id": job })).unwrap()["complete"], true);
            assert!(!home.store_holds(&mark), "{mark}");
        }
    }
    home.run(&["verify"]).ok();
}

#[test]
fn only_a_finished_job_is_forgotten_and_then_it_cannot_be_retried() {
    let (home, endpoint) = (Home::new(), Endpoint::start(|_| Reply::error(400, "It mentions a walrus.")));
    Serve::start(&home, json!({})).call("meet", json!({ "name": "codex" })).unwrap();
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

/// Records a run of `task` in the workspace `/birds`, which has ended if it has an answer.
fn record_run(home: &Home, id: &str, task: &str, answer: Option<&str>) {
    let store = Store::open(&home.store()).unwrap();
    let (db, mut staging) = (&store.db, Staging::default());
    let mut text = |text: &str| staging.add(db, text).unwrap();
    let assignment = Assignment {
        client: Address::Agent("codex".into()),
        session: id.into(),
        creates_session: true,
        workspace: text("/birds"),
        permission: "read-only".into(),
        task: text(task),
    };
    let end = answer.map(|it| RunEnd {
        ending: Ending::Completed,
        answer: Some(text(it)),
        detail: None,
        unread_steers: 0,
    });
    staging.store(db).unwrap();
    let mut head = log::head(db).unwrap();
    for event in [RunEvent::RunRequested(assignment.into())].into_iter().chain(end.map(RunEvent::RunEnded)) {
        log::append(db, &mut head, Utc::now(), id, Event::Run(event)).unwrap();
    }
    drop(store);
    home.run(&["rebuild"]).ok();
}

#[test]
fn runs_are_replayed_forgotten_and_retained_like_jobs() {
    let home = Home::new();
    record_run(&home, "run-a1", "Find the otter.", Some("It is with the walrus."));
    record_run(&home, "run-b2", "Find the heron.", Some("It flew."));
    record_run(&home, "run-c3", "Find the ibis.", None);
    says(&home.run(&["replay", "a1"]).ok(), "It is with the walrus.");
    says(&home.run(&["replay", "a1", "--at", "1"]).ok(), "run-a1 starting");
    says(&home.run(&["forget", "run-c3"]).fails(1), "cancel it first");
    says(&home.run(&["forget", "run-a1"]).ok(), "run-b2 holds 1 text");
    assert!(!home.store_holds("otter") && !home.store_holds("walrus"));
    says(&home.run(&["replay", "run-a1"]).ok(), "its text has been erased");
    says(&home.run(&["forget", "run-a1"]).ok(), "already forgotten");

    let _engine = Serve::start(&home, json!({ "retainTextDays": 0 }));
    eventually("the finished run's text to go", || (!home.store_holds("heron")).then_some(()));
    says(&home.run(&["log", "run-c3"]).ok(), "Find the ibis.");
    home.run(&["verify"]).ok();
}

/// An export that nobody reads to its end, so that it keeps the store's pages as they are now.
fn stuck_reader(home: &Home) -> Child {
    home.handoff("filler.jsonl", &[&"Enough to fill a pipe. ".repeat(20_000)]);
    let mut reader = home.command(&["export", "--text"]).stdout(Stdio::piped()).spawn().unwrap();
    reader.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    reader
}

fn dismiss(mut reader: Child) {
    drop(reader.stdout.take());
    reader.wait().unwrap();
}

#[test]
fn an_erasure_that_a_reader_blocks_is_not_reported_done_and_the_engine_finishes_it() {
    let home = Home::new();
    let _engine = Serve::start(&home, json!({}));
    let (job, _) = home.handoff("chat.jsonl", &["Mind the otter."]);
    let reader = stuck_reader(&home);
    let blocked = home.run(&["forget", &job]);
    assert!(!blocked.stdout.contains("Forgot"));
    says(&blocked.fails(1), "another program is reading the store");
    assert!(home.store_holds("otter"));
    says(&home.run(&["verify"]).ok(), "An erasure is unfinished");
    home.handoff("next.jsonl", &["Work goes on."]);

    dismiss(reader);
    eventually("the text to go", || (!home.store_holds("otter")).then_some(()));
    says(&home.run(&["forget", &job]).ok(), "already forgotten");
}

#[test]
fn an_erasure_that_a_crash_cuts_short_is_finished_at_the_next_start() {
    let home = Home::new();
    let mut engine = Serve::start(&home, json!({}));
    let (job, _) = home.handoff("chat.jsonl", &["Mind the otter."]);
    let reader = stuck_reader(&home);
    assert_eq!(engine.call("forget", json!({ "id": job })).unwrap()["complete"], false);
    drop(engine);
    dismiss(reader);
    assert!(home.store_holds("otter"));

    let _engine = Serve::start(&home, json!({}));
    eventually("the text to go", || (!home.store_holds("otter")).then_some(()));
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
    Serve::start(&home, json!({})).call("meet", json!({ "name": "codex" })).unwrap();
    let waiting = job_id(
        &home.run(&["send", home.chat("chat.jsonl", &["Mind the marmot."]), "--to", "agent:codex"]).ok(),
    );
    home.redate(&waiting, "2020-01-01T00:00:00Z");
    let (soon, _) = home.handoff("chat.jsonl", &["Mind the walrus."]);
    let due = Utc::now() + TimeDelta::seconds(3);
    home.redate(&soon, &(due - TimeDelta::days(30)).to_rfc3339());
    let goes = |word| eventually(word, || (!home.store_holds(word)).then_some(()));

    let mut engine = Serve::start(&home, json!({ "retainTextDays": 30 }));
    goes("otter");
    goes("walrus");
    let erased = home.run(&["status", &soon, "--json"]).json();
    assert!(erased["updatedAt"].as_str().unwrap().parse::<chrono::DateTime<Utc>>().unwrap() >= due);
    assert!(home.store_holds("badger"));

    engine.call("configure", json!({ "settings": { "retainTextDays": 7 } })).unwrap();
    goes("badger");
    assert!(home.store_holds("heron"));

    engine.call("configure", json!({ "settings": { "retainTextDays": 0 } })).unwrap();
    goes("heron");
    says(&home.run(&["show", &waiting]).ok(), "marmot");
    home.run(&["cancel", &waiting]).ok();
    goes("marmot");
    assert_eq!(home.run(&["verify", "--json"]).json()["texts"], 0);
}
