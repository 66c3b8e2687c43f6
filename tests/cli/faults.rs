//! A model that fails in every way, and secrets that try to travel.

use serde_json::json;

use crate::common::{Endpoint, Home, Ran, Reply, Seen, Serve, body, job_id};

type Fault = fn() -> Reply;

fn chat(home: &Home) -> &'static str {
    home.chat("chat", &["Fix the pool in src/db/pool.rs.", "Fixed."])
}

/// Sends through a model that fails once, and gives what the model saw.
fn survives(fault: impl Fn() -> Reply + Send + Sync + 'static) -> Vec<Seen> {
    let home = Home::new();
    let endpoint = Endpoint::start(
        move |seen| if seen.index == 0 { fault() } else { Reply::text("The pool is fixed.") },
    );
    let capsule = home.run(&endpoint.with(&["send", chat(&home)])).ok();
    assert!(body(&capsule).contains("The pool is fixed.") && !capsule.contains("half"), "{capsule}");
    assert_eq!(home.latest()["spend"]["calls"], 2);
    endpoint.seen()
}

#[test]
fn passing_faults_are_tried_again_unchanged() {
    let faults: [Fault; 6] = [
        || Reply::Http(429, "retry-after: 1\r\n", String::new()),
        || Reply::Http(502, "", "<html>Bad Gateway</html>".into()),
        || Reply::Delta(json!({ "content": "half" }), None),
        || Reply::Delta(json!({ "content": "half" }), Some("insufficient_system_resource")),
        || Reply::Http(200, "", "data: {\"error\": {\"message\": \"overloaded\"}}\n\n".into()),
        || Reply::text(" \n"),
    ];
    for run in faults.map(|fault| std::thread::spawn(move || survives(fault))) {
        let seen = run.join().unwrap();
        assert_eq!(seen[0].body, seen[1].body);
    }
}

#[test]
fn a_cut_off_or_reasoning_only_answer_gets_a_changed_retry() {
    let faults: [Fault; 3] = [
        || Reply::Delta(json!({ "content": "half" }), Some("length")),
        || Reply::Delta(json!({ "reasoning_content": "half" }), Some("length")),
        || Reply::Delta(json!({ "content": "<think>half</think>" }), Some("stop")),
    ];
    for fault in faults {
        let seen = survives(fault);
        assert!(seen[1].body["max_tokens"].as_u64() > seen[0].body["max_tokens"].as_u64());
        assert_ne!(seen[0].body["messages"], seen[1].body["messages"]);
    }
}

#[test]
fn a_silent_model_times_out_and_is_tried_again() {
    let (home, endpoint) = (
        Home::new(),
        Endpoint::start(|seen| if seen.index == 0 { Reply::Hang } else { Reply::text("Done.") }),
    );
    let _engine = Serve::start(&home, json!({ "summarizationTimeoutMs": 1000 }));
    assert!(body(&home.run(&endpoint.with(&["send", chat(&home)])).ok()).contains("Done."));
    assert!(endpoint.seen()[0].aborted);
}

#[test]
fn retries_are_bounded_and_never_give_half_a_capsule() {
    let (home, endpoint) =
        (Home::new(), Endpoint::start(|_| Reply::Delta(json!({ "content": "half" }), Some("length"))));
    let ran = home.run(&endpoint.with(&["send", chat(&home)]));
    assert_eq!(ran.stdout, "");
    assert!(ran.fails(1).contains("raise `maxOutputTokens`"));
    assert_eq!(endpoint.seen().len(), 3);
    assert_eq!(
        home.latest()["spend"],
        json!({ "calls": 3, "reused": 0, "inputTokens": 300, "outputTokens": 30 })
    );
}

#[test]
fn lasting_faults_fail_at_once_with_the_fix() {
    let no_quota = || Reply::Http(429, "", json!({ "error": { "code": "insufficient_quota" } }).to_string());
    let cases: [(Fault, &str); 5] = [
        (|| Reply::error(401, "bad key"), "check the key in SIDEBAND_API_KEY"),
        (|| Reply::error(402, "Insufficient Balance"), "top up"),
        (no_quota, "top up"),
        (|| Reply::error(400, "Model Not Exist"), "check the summarizer's model"),
        (|| Reply::Http(307, "location: /elsewhere\r\n", String::new()), "follows no redirect"),
    ];
    for (fault, fix) in cases {
        let (home, endpoint) = (Home::new(), Endpoint::start(move |_| fault()));
        let error = home.run(&endpoint.with(&["send", chat(&home)])).fails(1);
        assert!(error.contains(" failed · ") && error.contains(fix), "{error}");
        assert_eq!(endpoint.seen().len(), 1);
    }
}

#[test]
fn retry_resumes_from_the_stored_snapshot() {
    let endpoint = Endpoint::start(|seen| match seen.head.contains("bearer right-key") {
        true => Reply::text("The pool is fixed."),
        false => Reply::error(401, "no"),
    });
    let home = Home::new();
    let [first, second] = ["1", "2"]
        .map(|last| job_id(&home.run(&endpoint.with(&["send", chat(&home), "--last", last])).fails(1)));
    home.write("chat", "gone");

    let with_key = home.command(&["retry", &first]).env("SIDEBAND_API_KEY", "right-key").output().unwrap();
    assert!(Ran::from(with_key).ok().contains("The pool is fixed."));
    let built_in = home.run(&["retry", &second, "--no-model"]).ok();
    assert!(built_in.contains("\nSummarizer: built-in") && built_in.contains("src/db/pool.rs"));
    assert_eq!(endpoint.seen().len(), 3);
}

#[test]
fn an_overflow_makes_smaller_parts_that_still_cover_everything() {
    let too_long = |seen: &Seen| seen.prompt().len() > 32_000;
    let endpoint = Endpoint::start(move |seen| {
        if too_long(seen) { Reply::error(400, "bad request") } else { Reply::text("Noted.") }
    });
    let home = Home::new();
    let mut texts: Vec<_> = (0..40).map(|index| format!("marker{index}x {}", "word ".repeat(300))).collect();
    texts.push((40..80).map(|index| format!("marker{index}x {}\n", "long ".repeat(300))).collect());
    let capsule = home.run(&endpoint.with(&["send", home.chat("chat", &texts), "--all"])).ok();
    let accepted: Vec<_> = endpoint.seen().into_iter().filter(|seen| !too_long(seen)).collect();
    for index in 0..80 {
        assert_eq!(
            accepted.iter().filter(|seen| seen.prompt().contains(&format!("marker{index}x"))).count(),
            1
        );
    }
    assert!(capsule.contains(&format!(", in {} parts\n", accepted.len() - 1)), "{capsule}");
}

#[test]
fn no_secret_reaches_the_model_the_store_or_the_capsule() {
    let secret = |tail: &str| format!("{}-{}{tail}", "sk", "0f3a9c1d7b2e48a6951c0d4e7f8a");
    let [in_message, in_focus, in_answer, in_error] = ["2b61", "2b62", "2b63", "2b64"].map(secret);
    let endpoint = Endpoint::start(move |seen| match seen.index {
        0 => Reply::error(500, &format!("upstream refused {in_error} and own-plain-key")),
        _ => Reply::text(format!("The key is {in_answer}.")),
    });
    let home = Home::new();
    let file = home.chat("chat", &[format!("密钥是{in_message}，请用它"), "OK".into()]);
    let mut send = home.command(&endpoint.with(&["send", file, "--focus", &format!("rotate {in_focus}")]));
    let ran = Ran::from(
        send.env("SIDEBAND_API_KEY", "own-plain-key").env("SIDEBAND_LOG", "trace").output().unwrap(),
    );
    assert!(ran.stdout.contains("\nSecrets redacted: 3\n"), "{ran:?}");
    assert!(ran.stderr.contains(&job_id(&ran.stdout)) && !ran.stderr.contains("rotate"), "{ran:?}");
    let everything =
        format!("{ran:?}{:?}", endpoint.seen().iter().map(|seen| &seen.body).collect::<Vec<_>>());
    for secret in [&secret("")[3..], "own-plain-key"] {
        assert!(!everything.contains(secret) && !home.store_holds(secret), "{secret}");
    }
}

#[test]
fn a_key_goes_only_where_it_was_meant_to() {
    let (home, endpoint) = (Home::new(), Endpoint::start(|_| Reply::text("Noted.")));
    let mut send = home.command(&endpoint.with(&["send", chat(&home)]));
    Ran::from(send.env("OPENAI_API_KEY", "theirs").env("DEEPSEEK_API_KEY", "theirs").output().unwrap()).ok();
    let seen = &endpoint.seen()[0];
    assert!(seen.head.starts_with("post /v1/chat/completions ") && !seen.head.contains("authorization"));
    assert!(seen.body["tools"].is_null());

    let url = endpoint.url.replace("://", "://me:hunter2@");
    assert!(
        home.run(&["send", "chat", "--endpoint", &url, "--model", "m"])
            .fails(1)
            .contains("holds a credential")
    );
    assert!(!home.store_holds("hunter2"));
}
