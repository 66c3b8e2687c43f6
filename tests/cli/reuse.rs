//! Nothing is paid for twice, and nothing is stored twice.

use std::fs::File;

use serde_json::json;

use crate::common::{Endpoint, Home, Ran, Reply, Seen, eventually, job_id};

fn history(messages: usize) -> Vec<String> {
    (0..messages).map(|index| format!("marker{index}x {}", "steady words. ".repeat(70))).collect()
}

/// It fills the default budget of 1,200 tokens, which is the worst case for the merge.
fn full_answer(seen: &Seen) -> Reply {
    Reply::text((0..600).map(|word| format!("n{:02}w{word:03} ", seen.index)).collect::<String>())
}

fn input(seen: &[Seen]) -> usize {
    seen.iter().map(|seen| seen.body["messages"].to_string().len()).sum()
}

#[test]
fn a_second_all_sends_at_most_a_fifth_wherever_the_first_one_ended() {
    for messages in [401, 425, 450, 470, 474] {
        let endpoint = Endpoint::start(full_answer);
        let home = Home::new();
        home.run(&endpoint.with(&["send", home.chat("chat", &history(messages)), "--all"])).ok();
        let first = endpoint.seen();
        for index in 0..messages {
            assert_eq!(
                first.iter().filter(|seen| seen.prompt().contains(&format!("marker{index}x"))).count(),
                1
            );
        }
        home.run(&endpoint.with(&["send", home.chat("chat", &history(messages + 6)), "--all"])).ok();
        let second = &endpoint.seen()[first.len()..];
        assert!(input(second) * 5 <= input(&first), "{messages}: {} of {}", input(second), input(&first));
        assert!(second.iter().any(|seen| seen.prompt().contains(&format!("marker{}x", messages + 5))));
    }
}

#[test]
fn a_scope_that_slides_on_pays_only_for_its_ends() {
    let cases = [("", &["--last", "500"][..]), ("maxCaptureChars = 500000", &["--all"])];
    for (settings, scope) in cases {
        let (home, endpoint) =
            (Home::new(), Endpoint::start(|seen| Reply::text(format!("Part {}.", seen.index))));
        home.configure(settings);
        let send = |messages| {
            let before = endpoint.seen().len();
            home.run(&endpoint.with(&[&["send", home.chat("chat", &history(messages))], scope].concat()))
                .ok();
            input(&endpoint.seen()[before..])
        };
        let first = send(600);
        for messages in [610, 620, 630, 640] {
            let again = send(messages);
            assert!(again * 3 <= first, "{scope:?} at {messages}: {again} of {first}");
        }
    }
}

#[test]
fn one_snapshot_is_one_call_for_any_number_of_targets_and_commands() {
    let (home, endpoint) = (Home::new(), Endpoint::start(|_| Reply::text("Noted.")));
    let file = home.chat("chat", &history(3));
    let queued =
        home.run(&endpoint.with(&["send", file, "--to", "agent:codex", "--to", "agent:cursor"])).ok();
    assert_eq!(queued.lines().filter(|line| line.starts_with("Sideband queued: sb-")).count(), 2);
    home.run(&endpoint.with(&["send", file])).ok();
    assert_eq!(endpoint.seen().len(), 1);
    let report = home.run(&["status", &job_id(&queued)]).ok();
    assert!(report.contains("Cost: 1 model call, 0 reused, 100 input tokens, 10 output tokens"), "{report}");
    assert_eq!(
        home.latest()["spend"],
        json!({ "calls": 0, "reused": 1, "inputTokens": 0, "outputTokens": 0 })
    );

    home.run(&endpoint.with(&["send", file, "--focus", "risks"])).ok();
    assert_eq!(endpoint.seen().len(), 2);
}

#[test]
fn a_shared_call_is_aborted_only_when_its_last_job_is_cancelled() {
    let (home, endpoint) = (Home::new(), Endpoint::start(|_| Reply::Hang));
    let file = home.chat("chat", &history(3));
    let jobs =
        ["agent:codex", "agent:cursor"].map(|to| home.queue(&endpoint.with(&["send", file, "--to", to])));
    eventually("both to wait for the call", || {
        (home.latest()["state"] == "summarizing").then(|| endpoint.seen().pop())?
    });

    assert_eq!(home.run(&["cancel", &jobs[0]]).ok(), format!("Sideband job cancelled: {}\n", jobs[0]));
    assert_eq!(home.latest()["state"], "summarizing");
    assert!(!endpoint.seen()[0].aborted);
    home.run(&["cancel", &jobs[1]]).ok();
    eventually("the abort", || endpoint.seen()[0].aborted.then_some(()));
    assert_eq!(endpoint.seen().len(), 1);
}

#[test]
fn a_retry_pays_only_for_the_part_that_failed() {
    let endpoint = Endpoint::start(|seen| match seen.index == 2 {
        true => Reply::error(402, "Insufficient Balance"),
        false => Reply::text(format!("Part {}.", seen.index)),
    });
    let home = Home::new();
    let job =
        job_id(&home.run(&endpoint.with(&["send", home.chat("chat", &history(200)), "--all"])).fails(1));
    let capsule = home.run(&["retry", &job]).ok();
    // Each part once, the one that failed, and the merge.
    assert!(capsule.contains(&format!(", in {} parts\n", endpoint.seen().len() - 2)), "{capsule}");
}

#[test]
fn new_sends_what_the_target_lacks_and_a_cancel_moves_the_mark_back() {
    let home = Home::new();
    let send = |messages, to| home.run(&["send", home.chat("chat", &history(messages)), "--new", "--to", to]);
    let covered = || home.latest()["messages"].as_u64().unwrap();
    send(3, "agent:codex").ok();
    assert_eq!(covered(), 3);
    assert!(send(3, "agent:codex").fails(1).contains("nothing is new since the last handoff to agent:codex"));
    let second = job_id(&send(5, "agent:codex").ok());
    assert_eq!(covered(), 2);
    send(6, "agent:codex").ok();
    assert_eq!(covered(), 1);
    send(6, "agent:cursor").ok();
    assert_eq!(covered(), 6);

    home.run(&["cancel", &second]).ok();
    send(7, "agent:codex").ok();
    assert_eq!(covered(), 4);
    send(8, "agent:codex").ok();
    assert_eq!(covered(), 1);
}

#[test]
fn a_mark_counts_only_for_a_chat_that_is_the_same_up_to_it() {
    for name in ["-", "chat"] {
        let home = Home::new();
        let covered = |texts: &[&str]| {
            let input = File::open(home.path().join(home.chat("chat", texts))).unwrap();
            Ran::of(home.command(&["send", name, "--new", "--json"]).stdin(input)).json()["messages"].take()
        };
        assert_eq!(covered(&["Fix the pool.", "Done."]), 2);
        assert_eq!(covered(&["Rename the table.", "Done.", "Thanks."]), 3);
        assert_eq!(covered(&["Rename the table.", "Done.", "Thanks.", "Welcome."]), 1);
        assert_eq!(covered(&["Rename the index.", "Done.", "Thanks.", "Welcome.", "Bye."]), 5);
        assert_eq!(covered(&["Rename the index."]), 1);
    }
}

#[test]
fn a_repeated_history_stores_only_its_new_text() {
    let home = Home::new();
    let stored = || {
        let store = sideband_events::Store::read_only(&home.store()).unwrap();
        let sql = "SELECT (SELECT sum(length(body)) FROM texts) + (SELECT sum(length(body)) FROM events)";
        store.db.query_row(sql, [], |row| row.get::<_, usize>(0)).unwrap()
    };
    home.run(&["send", home.chat("chat", &history(500)), "--all"]).ok();
    let first = stored();
    home.run(&["send", home.chat("chat", &history(502)), "--all"]).ok();
    // Two messages, one capsule's body and one job's events.
    assert!(first > 490_000 && stored() - first < 2_000 + 10_000 + 3_000, "{first} {}", stored());
}
