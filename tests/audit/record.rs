//! `log`, `replay` and `export`.

use std::io::Read;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::common::{Endpoint, Home, Ran, Reply, job_id, says};

#[test]
fn the_log_tells_all_jobs_or_one() {
    let home = Home::new();
    says(&home.run(&["log"]).fails(1), "no Sideband store");
    let (first, _) = home.handoff("first.jsonl", &["We chose Postgres."]);
    let (second, _) = home.handoff("second.jsonl", &["We chose Redis."]);
    let all = home.run(&["log"]).ok();
    assert!(all.find(&first) < all.find(&second));

    let one = home.run(&["log", &second[3..11].to_uppercase()]).ok();
    assert!(one.lines().all(|line| line.contains(&second) && all.contains(line)));
    says(one.lines().next().unwrap(), "\"second.jsonl\" to stdout");
    says(one.lines().last().unwrap(), "received by the target");

    let entries = home.run(&["log", "--json"]).json();
    assert_eq!(entries.as_array().unwrap().len(), all.lines().count());
    assert_eq!((&entries[0]["seq"], &entries[0]["type"]), (&json!(1), &json!("JobQueued")));
    says(&home.run(&["log", "sb-zz"]).fails(1), "no job matches \"sb-zz\"");
}

#[test]
fn since_takes_a_time_as_people_type_it() {
    let home = Home::new();
    let (old, _) = home.handoff("old.jsonl", &["Long ago."]);
    let (new, _) = home.handoff("new.jsonl", &["Just now."]);
    home.redate(&old, "2020-03-04T10:00:00Z");
    // In this zone, eight hours ahead, the old job ran at 18:00.
    let since = |time| Ran::of(home.command(&["log", "--since", time]).env("TZ", "CST-8"));
    let before = ["2020-03-04", "2020/03/04", "2020-03-04 18:00", "2020-03-04T10:00:00Z", "50 years ago"];
    let after =
        ["2020-03-05", "2020-03-04 18:01", "2020-03-04T09:30:00-01:00", "2h", "3D", "-90m", "Yesterday"];
    for (time, has_old) in [(&before[..], true), (&after[..], false)]
        .iter()
        .flat_map(|(all, has)| all.iter().map(|time| (*time, *has)))
    {
        let log = since(time).ok();
        assert_eq!((log.contains(&old), log.contains(&new)), (has_old, true), "{time}");
    }
    assert!(!since("00:00").ok().contains(&old));
    assert_eq!(since("2999-01-01").ok(), "");
    assert_eq!(home.run(&["log", "--since", "2999-01-01", "--json"]).json(), json!([]));
    for time in ["soon", "12", "2020-13-01", ""] {
        says(&since(time).fails(2), "use 2h, 3d");
    }
}

#[test]
fn replay_needs_no_projection_and_no_model_and_writes_nothing() {
    let (home, endpoint) = (Home::new(), Endpoint::start(|_| Reply::text("They chose 数据库 🙂.")));
    let file = home.chat("chat.jsonl", &["We chose Postgres."]);
    let capsule = home.run(&endpoint.with(&["send", file, "--focus", "the \"choice\""])).ok();
    let job = job_id(&capsule);
    for sql in [
        "UPDATE jobs SET job = unhex(replace(hex(job), hex('scripted'), hex('replaced')))",
        "DROP TABLE jobs; DROP TABLE answers",
    ] {
        home.tamper(sql);
        let before = home.stored_bytes();
        let replay = home.run(&["replay", &job[..9]]);
        assert_eq!((replay.stderr.clone(), replay.ok()), (String::new(), capsule.clone()));
        assert_eq!(home.run(&["replay", &job, "--json"]).json()["capsule"], capsule.trim_end());
        assert!(home.stored_bytes() == before);
    }
    assert_eq!(endpoint.seen().len(), 1);
}

#[test]
fn replay_prints_the_sealed_bytes_and_does_not_render_them_again() {
    let home = Home::new();
    let (job, capsule) = home.handoff("chat.jsonl", &["We chose Postgres."]);
    // The same events would now give another header, as they would in a version with other wording.
    home.forge("UPDATE events SET body = replace(body, 'quiet', 'wakeup') WHERE seq = 1");
    let unsealed = (home.seq_of(&job, "CapsuleSealed") - 1).to_string();
    says(&home.run(&["replay", &job, "--at", &unsealed]).ok(), "\nDelivery option: wakeup\n");
    assert_eq!(home.run(&["replay", &job]).ok(), capsule);
}

#[test]
fn replay_refuses_a_changed_event_or_text() {
    let home = Home::new();
    let (job, _) = home.handoff("chat.jsonl", &["We chose Postgres."]);
    for sql in [
        "UPDATE events SET body = replace(body, 'quiet', 'wakeup') WHERE seq = 1",
        "UPDATE texts SET body = replace(body, 'Postgres', 'MySQL')",
    ] {
        let home = home.copy();
        home.tamper(sql);
        says(&home.run(&["replay", &job]).fails(1), "the store is damaged");
    }
}

#[test]
fn replay_at_shows_the_job_as_it_stood() {
    let home = Home::new();
    home.handoff("earlier.jsonl", &["Something else."]);
    let (job, capsule) = home.handoff("chat.jsonl", &["We chose Postgres."]);
    let at = |seq: u64| home.run(&["replay", &job, "--at", &seq.to_string()]);
    let queued = at(home.seq_of(&job, "JobQueued")).ok();
    assert!(
        queued.starts_with(&format!("{job} queued")) && queued.ends_with("It has no capsule.\n"),
        "{queued}"
    );
    let delivered = at(home.seq_of(&job, "JobDelivered")).ok();
    assert!(
        delivered.starts_with(&format!("{job} delivered")) && delivered.ends_with(&capsule),
        "{delivered}"
    );
    says(&at(1).fails(1), "did not exist yet");
    says(&at(999).fails(1), "there is no event 999");
}

#[test]
fn replay_says_when_nobody_got_a_capsule() {
    let (home, endpoint) = (Home::new(), Endpoint::start(|_| Reply::error(401, "no")));
    let file = home.chat("chat.jsonl", &["We chose Postgres."]);
    let failed = job_id(&home.run(&endpoint.with(&["send", file])).fails(1));
    says(&home.run(&["replay", &failed]).fails(1), "there is no capsule to replay");

    let waiting = job_id(&home.run(&["send", file, "--to", "agent:codex"]).ok());
    let replay = home.run(&["replay", &waiting]);
    says(&replay.stderr, "No receipt is on record");
    says(&replay.ok(), "Postgres");
}

#[test]
fn an_export_is_enough_to_verify_the_chain_and_holds_text_only_when_asked() {
    let home = Home::new();
    home.handoff("chat.jsonl", &["We chose Postgres.", "Noted: 数据库."]);
    let parse =
        |lines: &str| lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect::<Vec<Value>>();
    let plain = home.run(&["export"]).ok();
    assert!(!plain.contains("Postgres") && !plain.contains("chat.jsonl"));
    let mut hash = [0; 32];
    for (seq, line) in (1..).zip(parse(&plain)) {
        hash =
            Sha256::new().chain_update(hash).chain_update(line["body"].as_str().unwrap()).finalize().into();
        assert_eq!(
            (&line["kind"], &line["seq"], &line["hash"]),
            (&json!("event"), &json!(seq), &json!(hex::encode(hash)))
        );
    }
    assert_eq!(home.run(&["verify", "--json"]).json()["head"], hex::encode(hash));

    let texts = parse(home.run(&["export", "--text"]).ok().strip_prefix(&plain).unwrap());
    assert!(texts.iter().any(|text| text["body"] == "assistant\nNoted: 数据库."));
    let title = texts.iter().find(|text| text["body"] == "chat.jsonl").unwrap();
    let salt = hex::decode(title["salt"].as_str().unwrap()).unwrap();
    let digest = Sha256::new().chain_update(salt).chain_update(Sha256::digest("chat.jsonl")).finalize();
    says(&plain, &format!("{}:{}", title["id"], hex::encode(digest)));
}

#[test]
fn stored_text_sends_no_control_codes() {
    let codes = "\x1b]0;title\x07 \x1b[2J \u{9b}31m \u{202e} \x7f\r";
    let home = Home::new();
    let endpoint = Endpoint::start(move |_| Reply::error(400, codes));
    let file = home.chat("a\x1b[31m.jsonl", &[format!("We chose {codes} Postgres.")]);
    let job = job_id(&home.run(&["send", file, "--focus", codes]).ok());
    home.run(&endpoint.with(&["send", file])).fails(1);
    let commands: [&[&str]; 6] =
        [&["log"], &["log", "--json"], &["replay", &job], &["export", "--text"], &["verify"], &["rebuild"]];
    for args in commands {
        let ran = home.run(args);
        assert_eq!(ran.stderr, "", "{args:?}");
        assert!(
            !ran.ok().contains(|code: char| code != '\n' && code.is_control() || code == '\u{202e}'),
            "{args:?}"
        );
    }
}

#[test]
fn a_reader_that_leaves_early_is_no_error() {
    let home = Home::new();
    let messages: Vec<_> =
        (0..12).map(|index| format!("Point {index}. {}", "More of it. ".repeat(3000))).collect();
    home.run(&["send", home.chat("chat.jsonl", &messages)]).ok();
    let mut export = home.spawn(&["export", "--text"]);
    export.child().stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let ran = export.finish();
    assert_eq!((ran.code, ran.stderr.as_str()), (Some(0), ""));
}
