//! Listing and forgetting many jobs and runs at once.

use std::{fs::File, process::Command};

use serde_json::{Value, json};

use crate::common::{Endpoint, Home, Ran, Reply, job_id, says};

fn first_words(text: &str) -> Vec<&str> {
    text.lines().map(|line| line.split(' ').next().unwrap()).collect()
}

fn answering(home: &Home, answer: &str, args: &[&str]) -> Command {
    let mut command = home.command(args);
    command.stdin(File::open(home.path().join(home.write("answer", answer))).unwrap());
    command
}

/// A run, and then 205 jobs that have all finished.
fn crowded() -> Home {
    let home = Home::new();
    home.record_run("run-a1", "Find the otter.", Some("It is with the walrus."));
    let mut client = home.connect();
    let names: Vec<_> = (0..41).map(|number| format!("client{number}")).collect();
    for name in &names {
        client.call("register", json!({ "principal": { "kind": "client", "name": name } })).unwrap();
    }
    for round in 0..5 {
        let mut send = home.command(&["send", home.chat("chat", &[format!("Mind badger {round}.")])]);
        Ran::of(send.args(names.iter().map(|name| format!("--to=agent:{name}")))).ok();
    }
    for name in &names {
        assert_eq!(client.read_inbox(name, home.path()).len(), 5);
    }
    home
}

#[test]
fn a_search_finds_jobs_and_runs_and_nothing_that_was_erased() {
    let home = Home::new();
    home.record_run("run-a1", "Find the otter.", Some("It is with the Walrus."));
    let send = |text: &str| job_id(&home.run(&["send", home.chat("chat", &[text])]).ok());
    let (first, second, _) = (send("Feed the walrus."), send("Feed the walrus."), send("Feed the cat."));
    assert_eq!(first_words(&home.run(&["status", "--grep", "WALRUS"]).ok()), [&second, &first, "run-a1"]);
    // The second still holds the same text.
    home.run(&["forget", &first, "run-a1"]).ok();
    assert_eq!(first_words(&home.run(&["status", "--grep", "walrus"]).ok()), [&second]);
    assert_eq!(home.run(&["status", "--grep", "yak"]).ok(), "No job mentions that.\n");
}

#[test]
fn usage_counts_what_was_paid_and_what_reuse_saved_even_after_erasure() {
    let home = Home::new();
    assert_eq!(home.run(&["usage"]).ok(), "No model calls.\n");
    let endpoint = Endpoint::start(|_| Reply::text("The walrus is to be fed."));
    let send = endpoint.with(&["send", home.chat("chat", &["Feed the walrus."])]);
    let first = job_id(&home.run(&send).ok());
    home.run(&send).ok();
    home.run(&send).ok();
    let spend = home.run(&["status", &first, "--json"]).json()["spend"].take();
    let paid = spend["inputTokens"].as_u64().unwrap() + spend["outputTokens"].as_u64().unwrap();
    assert!(paid > 0);
    home.run(&["forget", "--all", "--yes"]).ok();

    // Midnight may fall between the calls.
    let days = home.run(&["usage", "--json"]).json();
    let sum =
        |name: &str| days.as_array().unwrap().iter().map(|day| day[name].as_u64().unwrap()).sum::<u64>();
    let figures = [sum("calls"), sum("inputTokens") + sum("outputTokens"), sum("reused"), sum("savedTokens")];
    assert_eq!(figures, [1, paid, 2, 2 * paid]);
    says(&home.run(&["usage"]).ok(), &format!("2 reused, which saved {} tokens", 2 * paid));
    assert_eq!(home.run(&["usage", "--since", "2999-01-01", "--json"]).json(), json!([]));
}

#[test]
fn status_says_when_it_stops_short_and_forgetting_all_that_it_lists_leaves_no_text() {
    let home = crowded();
    let short = home.run(&["status"]);
    assert_eq!(short.stderr, "These are the newest 200; `--all` lists the older ones too.\n");
    assert_eq!(short.ok().lines().count(), 200);
    assert_eq!(home.run(&["status", "--json"]).json().as_array().unwrap().len(), 200);

    let all = home.run(&["status", "--all"]);
    assert_eq!(all.stderr, "");
    let ids = first_words(&all.stdout);
    assert_eq!((ids.len(), ids[205]), (206, "run-a1"));
    home.configure("maxRetainedJobs = 206");
    assert_eq!(home.run(&["status"]).stderr, "");

    for (home, args) in [(home.copy(), &["--all", "--yes"][..]), (home, &ids)] {
        let answer = home.run(&[&["forget"], args].concat()).ok();
        assert!(answer.starts_with("Forgot 205 jobs and 1 run: ") && answer.lines().count() == 2, "{answer}");
        assert!(!["badger", "otter", "walrus"].iter().any(|word| home.store_holds(word)));
        assert_eq!(home.run(&["verify", "--json"]).json()["texts"], 0);
        assert_eq!(home.run(&["forget", "--all"]).ok(), "There is nothing to forget.\n");
    }
}

#[test]
fn status_dates_each_line_and_lists_a_run_in_the_shape_of_a_job() {
    let home = Home::new();
    let (old, _) = home.handoff("old", &["Long ago."]);
    home.record_run("run-a1", "Find the\notter.", Some("Found."));
    home.redate(&old, "2020-03-04T10:00:00Z");
    home.redate("run-a1", "2021-05-06T20:30:00Z");
    let status = |flags: &[&str]| Ran::of(home.command(&["status"]).args(flags).env("TZ", "CST-8"));
    let run = "run-a1 succeeded · sessionId run-a1 · read-only · \"Find the otter.\" · 2021-05-07 04:30\n";
    assert_eq!(
        status(&[]).ok(),
        format!("{run}{old} received · stdout · last 12 · quiet · 2020-03-04 18:00\n")
    );
    assert_eq!(status(&["--since", "2021-05-07 04:30"]).ok(), run);
    assert_eq!(status(&["--since", "1h"]).ok(), "No jobs since then.\n");
    says(&status(&["a1"]).ok(), "\n\nFound.");

    let [run, job]: [Value; 2] = serde_json::from_value(status(&["--json"]).json()).unwrap();
    assert_eq!((&run["kind"], &run["id"], &job["kind"]), (&json!("run"), &json!("run-a1"), &json!("job")));
    let missing: Vec<_> = job.as_object().unwrap().keys().filter(|name| run.get(name).is_none()).collect();
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn forgetting_everything_asks_first_and_takes_back_what_is_unread() {
    let (home, endpoint) = (Home::new(), Endpoint::start(|_| Reply::Hang));
    home.record_run("run-a1", "Find the otter.", Some("Found."));
    let file = home.chat("chat", &["Mind the badger."]);
    let waiting = job_id(&home.run(&["send", file, "--to", "agent:codex"]).ok());
    home.run(&["send", file, "--to", "agent:codex", "--preview"]).ok();
    home.handoff("chat", &["Mind the heron."]);
    home.queue(&endpoint.with(&["send", file, "--to", "agent:cursor"]));

    let question = "This erases the text of 4 jobs and 1 run, for good. \
                    It first cancels 3 handoffs still unread. Go on? [y/N] ";
    for answer in ["", "\n", "n\n", "yesterday\n"] {
        let error = Ran::of(&mut answering(&home, answer, &["forget", "--all"])).fails(1);
        assert!(error.starts_with(question) && error.contains("nothing was erased"), "{error}");
        assert_eq!(error.contains("--yes"), answer.is_empty());
    }
    says(&home.run(&["show", &waiting]).ok(), "badger");

    let answer = Ran::of(&mut answering(&home, " Y\r\n", &["forget", "--all"])).ok();
    says(&answer, "\nTook back 3 handoffs still unread.\n");
    assert!(home.connect().read_inbox("codex", home.path()).is_empty());
    assert_eq!(home.run(&["verify", "--json"]).json()["texts"], 0);
}

#[test]
fn before_leaves_what_is_newer_and_names_what_still_holds_text() {
    let home = Home::new();
    let (old, _) = home.handoff("old", &["Mind the otter.", "And the badger."]);
    home.record_run("run-a1", "Find the heron.", Some("Found."));
    home.record_run("run-b2", "Find the ibis.", None);
    let (new, capsule) = home.handoff("new", &["Mind the otter."]);
    for id in [&old, "run-a1", "run-b2"] {
        home.redate(id, "2020-03-04T10:00:00Z");
    }

    let ran = home.run(&["forget", "--before", "30d", "--yes"]);
    says(&ran.stdout, "Forgot 1 job and 1 run: ");
    says(&ran.stdout, &format!("  {new} holds 1 text\n"));
    says(&ran.fails(1), "cannot forget run-b2: ");
    assert!(!home.store_holds("badger") && !home.store_holds("heron") && home.store_holds("ibis"));
    assert_eq!(home.run(&["replay", &new]).ok(), capsule);
    home.run(&["verify"]).ok();
}

#[test]
fn a_slip_in_what_to_forget_erases_nothing() {
    let home = Home::new();
    let (job, capsule) = home.handoff("chat", &["Mind the otter."]);
    says(&home.run(&["forget", &job, "sb-zz"]).fails(1), "no job matches \"sb-zz\"");
    for args in [&[][..], &["--yes"], &[&job, "--all"], &["--all", "--before", "1d"], &["--before", "soon"]] {
        home.run(&[&["forget"], args].concat()).fails(2);
    }
    assert_eq!(home.run(&["replay", &job]).ok(), capsule);
}
