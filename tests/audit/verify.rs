//! `verify` and `rebuild`, over stores that someone has been at.

use serde_json::{Value, json};

use crate::common::{Endpoint, Home, Reply, job_id, says};

/// Two jobs, the second by a model, and the second's id.
fn two_jobs() -> (Home, String) {
    let (home, endpoint) = (Home::new(), Endpoint::start(|_| Reply::text("They chose Redis.")));
    home.handoff("first.jsonl", &["We chose Postgres."]);
    let file = home.chat("second.jsonl", &["Which cache?", "We chose Redis."]);
    let job = job_id(&home.run(&endpoint.with(&["send", file])).ok());
    (home, job)
}

fn head(home: &Home) -> String {
    home.run(&["verify", "--json"]).json()["head"].as_str().unwrap().into()
}

#[test]
fn a_sound_store_verifies_and_is_not_written_to() {
    let (home, _) = two_jobs();
    home.stop_engine();
    let before = home.stored_bytes();
    says(&home.run(&["verify"]).ok(), &format!("Head: {}", head(&home)));
    assert!(home.stored_bytes() == before);
}

#[test]
fn the_first_bad_event_is_named() {
    let (sound, job) = two_jobs();
    let (queued, answered) = (sound.seq_of(&job, "JobQueued"), sound.seq_of(&job, "CallAnswered"));
    let message = "WHERE body = 'user' || char(10) || 'Which cache?'";
    let cases = [
        ("UPDATE events SET body = body || ' ' WHERE seq IN (3, 5)".into(), 3, "hash does not match"),
        ("UPDATE events SET body = CAST(x'ff' AS TEXT) WHERE seq = 2".into(), 2, "hash does not match"),
        ("UPDATE events SET hash = x'00' WHERE seq = 4".into(), 4, "hash does not match"),
        ("DELETE FROM events WHERE seq = 1".into(), 1, "it is missing"),
        ("DELETE FROM events WHERE seq = 4".into(), 4, "it is missing"),
        ("UPDATE events SET stream = 'sb-other' WHERE seq = 2".into(), 2, "another stream"),
        (
            "UPDATE texts SET body = 'They chose Mongo.' WHERE body = 'They chose Redis.'".into(),
            answered,
            "digest",
        ),
        ("UPDATE texts SET salt = x'00' WHERE body = 'They chose Redis.'".into(), answered, "digest"),
        (format!("UPDATE texts SET body = body || '!' {message}"), queued, "digest"),
        (format!("UPDATE texts SET salt = zeroblob(16) {message}"), queued, "messages of its snapshot"),
        (format!("DELETE FROM texts {message}"), queued, "no erasure accounts for it"),
        ("DELETE FROM texts WHERE body = 'second.jsonl'".into(), queued, "no erasure accounts for it"),
    ];
    for (sql, seq, why) in cases {
        let home = sound.copy();
        home.tamper(&sql);
        let error = home.run(&["verify"]).fails(1);
        says(&error, &format!("event {seq} is the first bad one"));
        says(&error, why);
        let report: Value = serde_json::from_str(&home.run(&["verify", "--json"]).stdout).unwrap();
        assert_eq!((&report["problem"]["seq"], &report["events"]), (&json!(seq), &json!(seq - 1)), "{sql}");
    }
}

#[test]
fn a_mended_chain_must_still_make_sense() {
    let (sound, job) = two_jobs();
    let cases = [
        ("UPDATE events SET body = '{}' WHERE seq = 2", "event 2 is the first bad one: it cannot be read"),
        ("UPDATE events SET body = json_set(body, '$.seq', 7) WHERE seq = 2", "written as event 7"),
        (
            "UPDATE events SET stream = 'sb-0', body = json_set(body, '$.stream', 'sb-0') WHERE seq = 2",
            "never queued",
        ),
    ];
    for (sql, why) in cases {
        let home = sound.copy();
        home.forge(sql);
        says(&home.run(&["verify"]).fails(1), why);
    }
    // One job's erasure does not account for a text of another.
    sound.run(&["forget", &job]).ok();
    sound.forge(
        "UPDATE events SET body = json_insert(body, '$.event.job.data.texts[#]', json('[1,1]'))
         WHERE body LIKE '%TextErased%'",
    );
    says(&sound.run(&["verify"]).fails(1), "it erased text 1, which is still stored");
    sound.tamper("DELETE FROM texts WHERE id = 1");
    says(&sound.run(&["verify"]).fails(1), "event 1 is the first bad one: its text 1 was erased while");
}

#[test]
fn an_earlier_head_catches_a_cut_tail_and_a_rewrite() {
    let (home, job) = two_jobs();
    let kept = head(&home);
    let grown = home.copy();
    grown.handoff("third.jsonl", &["And more."]);
    let seq = home.seq_of(&job, "JobReceived");
    says(&grown.run(&["verify", "--head", &kept.to_uppercase()]).ok(), &format!("given head is event {seq}"));

    let (cut, rewritten) = (home.copy(), home.copy());
    cut.tamper(&format!("DELETE FROM events WHERE seq = {seq}"));
    rewritten.forge("UPDATE events SET body = replace(body, 'quiet', 'wakeup') WHERE seq = 1");
    for home in [cut, rewritten] {
        home.run(&["rebuild"]).ok();
        says(&home.run(&["verify"]).ok(), "cannot show a cut-off tail");
        says(&home.run(&["verify", "--head", &kept]).fails(1), "lost its tail, was rewritten");
    }
    says(&home.run(&["verify", "--head", &kept[..12]]).fails(2), "64 hex digits");

    home.tamper(&format!("DELETE FROM events WHERE stream = '{job}'"));
    says(&home.run(&["verify"]).fails(1), "belongs to no event");
}

#[test]
fn wrong_projections_are_found_and_rebuilt_with_or_without_an_engine() {
    let (sound, job) = two_jobs();
    let (erased, _) = sound.handoff("third.jsonl", &["And more."]);
    sound.run(&["forget", &erased]).ok();
    let (status, head) = (sound.run(&["status", "--json"]).json(), head(&sound));
    let cases = [
        (
            format!(
                "UPDATE jobs SET job = unhex(replace(hex(job), hex('received'), hex('failed'))) WHERE id = '{job}'"
            ),
            "`jobs`",
        ),
        ("DELETE FROM jobs WHERE first_seq = 1".into(), "first at first_seq 1"),
        ("INSERT INTO answers VALUES (999, 1, '', 0)".into(), "`answers`"),
        ("DROP INDEX jobs_by_phase".into(), "`jobs_by_phase` is missing"),
        ("DROP TABLE jobs".into(), "`jobs` is missing"),
        ("UPDATE holds SET mask = 1".into(), "`holds`"),
    ];
    for ((sql, why), runs_engine) in cases.iter().flat_map(|case| [(case, false), (case, true)]) {
        let home = sound.copy();
        let _engine = runs_engine.then(|| home.connect());
        home.db().execute_batch(sql).unwrap();
        let error = home.run(&["verify"]).fails(1);
        says(&error, why);
        says(&error, "run `sideband rebuild`");
        says(&home.run(&["rebuild"]).ok(), "Rebuilt the projections");
        assert_eq!(
            (home.run(&["status", "--json"]).json(), self::head(&home)),
            (status.clone(), head.clone())
        );
        home.handoff("fourth.jsonl", &["It goes on."]);
        home.run(&["verify"]).ok();
    }
}

#[test]
fn a_log_of_many_texts_is_checked_to_its_oldest_and_its_newest() {
    let home = Home::new();
    let texts: Vec<_> = (0..20_000).map(|index| format!("Point {index}.")).collect();
    home.run(&["send", home.chat("long.jsonl", &texts), "--all"]).ok();
    let (job, _) = home.handoff("short.jsonl", &["Point 0.", "Something new."]);
    assert!(home.run(&["verify", "--json"]).json()["texts"].as_u64() > Some(20_000));
    let stray = home.copy();
    stray.tamper("INSERT INTO texts VALUES (900000, x'00', x'00', 'planted')");
    says(&stray.run(&["verify"]).fails(1), "text 900000 belongs to no event");
    home.tamper("UPDATE texts SET body = 'changed' WHERE body LIKE '%Something new.'");
    says(&home.run(&["verify"]).fails(1), &format!("event {} is", home.seq_of(&job, "JobQueued")));
}

#[test]
fn an_index_that_hides_an_event_is_found() {
    let (home, _) = two_jobs();
    let define = |sql: &str| {
        home.tamper(&format!("PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = '{sql}' WHERE name = 'events_by_stream'"));
    };
    define("CREATE INDEX events_by_stream ON events (stream) WHERE seq <> 2");
    home.tamper("REINDEX events_by_stream");
    define("CREATE INDEX events_by_stream ON events (stream)");
    says(&home.run(&["verify"]).fails(1), "the database file is damaged");
}
