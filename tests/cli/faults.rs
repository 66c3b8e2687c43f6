//! A model that fails in every way, and secrets that try to travel.

use std::{fs, sync::Mutex, thread, time::Duration};

use serde_json::json;

use crate::common::{Endpoint, Home, Ran, Reply, Seen, body, job_id};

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
    let faults: [Fault; 9] = [
        || Reply::Http(402, "retry-after-ms: 20\r\n", String::new()),
        || Reply::Delta(json!({ "content": "half" }), Some("abort")),
        || Reply::Delta(json!({ "content": "half" }), Some("error")),
        || Reply::Http(429, "retry-after: 1\r\n", String::new()),
        || Reply::Http(502, "", "<html>Bad Gateway</html>".into()),
        || Reply::Delta(json!({ "content": "half" }), None),
        || Reply::Delta(json!({ "content": "half" }), Some("insufficient_system_resource")),
        || Reply::Http(200, "", "data: {\"error\": {\"message\": \"overloaded\"}}\n\n".into()),
        || Reply::text(" \n"),
    ];
    for run in faults.map(|fault| thread::spawn(move || survives(fault))) {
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

const TOOL_CALL: &str =
    "<｜DSML｜tool_calls>\n<｜DSML｜invoke name=\"half\">\n</｜DSML｜invoke>\n</｜DSML｜tool_calls>";

#[test]
fn an_answer_that_is_no_summary_gets_a_changed_retry() {
    let faults: [Fault; 4] = [
        || Reply::text(TOOL_CALL),
        || Reply::Delta(json!({ "tool_calls": [{ "index": 0 }] }), Some("tool_calls")),
        || Reply::text("- The pool is half fixed.\n".repeat(200)),
        || Reply::text("Okay, let me think. The user wants me to write half of the notes."),
    ];
    for fault in faults {
        let seen = survives(fault);
        assert_ne!(seen[0].body["messages"], seen[1].body["messages"]);
    }
}

#[test]
fn an_answer_that_stays_no_summary_fails_and_is_never_reused() {
    let cases: [(Fault, usize, &str); 3] = [
        (|| Reply::text(TOOL_CALL), 3, "the model answered with a tool call"),
        (|| Reply::text("I'm sorry, but I can't help with that."), 1, "refused to summarize: I'm sorry"),
        (|| Reply::Delta(json!({ "refusal": "No." }), Some("stop")), 1, "refused to summarize: No."),
    ];
    for (fault, calls, reason) in cases {
        let endpoint =
            Endpoint::start(move |seen| if seen.index < calls { fault() } else { Reply::text("Fixed.") });
        let home = Home::new();
        let error = home.run(&endpoint.with(&["send", chat(&home)])).fails(1);
        assert!(error.contains(reason), "{error}");
        assert_eq!(endpoint.seen().len(), calls);
        assert_eq!(body(&home.run(&endpoint.with(&["send", "chat"])).ok()), "Fixed.");
    }
}

/// A chat of about this many thousand characters.
fn long_chat(home: &Home, thousands: usize) -> &'static str {
    let texts: Vec<_> =
        (0..thousands).map(|index| format!("marker{index}x {}", "word ".repeat(198))).collect();
    home.chat("chat", &texts)
}

#[test]
fn an_error_costs_a_handful_of_calls_at_any_size_and_keeps_the_servers_words() {
    let gemini =
        || Reply::Http(400, "", json!([{ "error": { "message": "API key not valid." } }]).to_string());
    let cases: [(Fault, usize, &str); 8] = [
        (|| Reply::error(400, "Your credit balance is too low"), 1, "no quota left: 400 Your credit balance"),
        (gemini, 1, "refused the API key: 400 API key not valid."),
        (
            || Reply::error(400, "max_tokens is too large"),
            1,
            "refused the request: 400 max_tokens is too large",
        ),
        (|| Reply::error(400, "Account on hold"), 2, "refused the request: 400 Account on hold"),
        (|| Reply::error(400, "prompt is too long"), 5, "too long for the model: 400 prompt is too long"),
        (|| Reply::error(503, "Down"), 5, "server failed: 503 Down"),
        (|| Reply::text(TOOL_CALL), 3, "tool call"),
        (|| Reply::text("I cannot assist with this."), 1, "refused to summarize"),
    ];
    for (fault, calls, reason) in cases {
        let (home, endpoint) = (Home::new(), Endpoint::start(move |_| fault()));
        let error = home.run(&endpoint.with(&["send", long_chat(&home, 1_000), "--all"])).fails(1);
        assert!(error.contains(reason), "{error}");
        assert_eq!(endpoint.seen().len(), calls, "{reason}");
    }
}

#[test]
fn an_error_that_starts_midway_stops_the_parts_that_are_left() {
    for (status, most) in [(400, 1 + 5 + 1), (503, 1 + 5 + 4)] {
        let endpoint = Endpoint::start(move |seen| match seen.index {
            0 => Reply::text("Noted."),
            _ => Reply::error(status, "no"),
        });
        let home = Home::new();
        home.run(&endpoint.with(&["send", long_chat(&home, 1_000), "--all"])).fails(1);
        assert!(endpoint.seen().len() <= most, "{status}: {}", endpoint.seen().len());
    }
}

#[test]
fn a_server_with_one_slot_gets_few_calls_at_once() {
    let slot = Mutex::new(());
    let endpoint = Endpoint::start(move |_| {
        let _busy = slot.lock().unwrap();
        thread::sleep(Duration::from_millis(300));
        Reply::text("Noted.")
    });
    let home = Home::new();
    home.configure("summarizationTimeoutMs = 2000\nmaxInputChars = 1500");
    let capsule = home.run(&endpoint.with(&["send", long_chat(&home, 24), "--all"])).ok();
    assert!(capsule.contains(", in 24 parts\n"), "{capsule}");
    // The parts and the merge, with some slack for a busy machine.
    assert!(endpoint.seen().len() <= 25 + 3, "{}", endpoint.seen().len());
}

#[test]
fn a_parameter_that_the_server_rejects_is_sent_only_once() {
    let cases = [
        ("max_tokens", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        ("thinking", "Unrecognized request argument supplied: thinking"),
        ("stream_options", "Unknown field `stream_options`"),
    ];
    for (parameter, message) in cases {
        let endpoint = Endpoint::start(move |seen| match seen.body.get(parameter) {
            Some(_) => Reply::error(400, message),
            None => Reply::text("Noted."),
        });
        let home = Home::new();
        home.run(&[
            "send",
            long_chat(&home, 100),
            "--all",
            "--endpoint",
            &endpoint.url,
            "--model",
            "deepseek-x",
        ])
        .ok();
        let seen = endpoint.seen();
        assert_eq!(seen.iter().filter(|seen| seen.body.get(parameter).is_some()).count(), 1);
        assert_eq!(seen[1].body.get("max_tokens").unwrap_or(&seen[1].body["max_completion_tokens"]), 1_200);
    }
}

#[test]
fn a_silent_model_times_out_and_is_tried_again() {
    let (home, endpoint) = (
        Home::new(),
        Endpoint::start(|seen| if seen.index == 0 { Reply::Hang } else { Reply::text("Done.") }),
    );
    home.configure("summarizationTimeoutMs = 1000");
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

    let with_key = Ran::of(home.command(&["retry", &first]).env("SIDEBAND_API_KEY", "right-key"));
    assert!(with_key.ok().contains("The pool is fixed."));
    let built_in = home.run(&["retry", &second, "--no-model"]).ok();
    assert!(built_in.contains("\nSummarizer: built-in") && built_in.contains("src/db/pool.rs"));
    assert_eq!(endpoint.seen().len(), 3);
}

#[test]
fn an_overflow_makes_smaller_parts_that_still_cover_everything() {
    let in_stream =
        || Reply::Http(200, "", "event: error\ndata: {\"message\":\"over the context length\"}\n\n".into());
    let overflows: [Fault; 5] = [
        || Reply::error(400, "bad request"),
        || Reply::error(429, "Request too large for model on tokens per min"),
        || Reply::Delta(json!({ "content": "half" }), Some("model_length")),
        || Reply::Counted("Noted, of the little that was read.", 4_096),
        in_stream,
    ];
    for overflow in overflows {
        covers_everything_despite(overflow);
    }
}

fn covers_everything_despite(overflow: Fault) {
    let too_long = |seen: &Seen| seen.prompt().len() > 16_000;
    let endpoint =
        Endpoint::start(move |seen| if too_long(seen) { overflow() } else { Reply::text("Noted.") });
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
    assert!(endpoint.seen().len() - accepted.len() <= 3);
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
    let ran = Ran::of(send.env("SIDEBAND_API_KEY", "own-plain-key").env("SIDEBAND_LOG", "trace"));
    assert!(ran.stdout.contains("\nSecrets redacted: 3\n"), "{ran:?}");
    let trace = fs::read_to_string(home.store().join("sideband.log")).unwrap();
    assert!(trace.contains(&job_id(&ran.stdout)) && !trace.contains("rotate"), "{trace}");
    let everything =
        format!("{ran:?}{:?}", endpoint.seen().iter().map(|seen| &seen.body).collect::<Vec<_>>());
    for secret in [&secret("")[3..], "own-plain-key"] {
        assert!(!everything.contains(secret) && !home.store_holds(secret), "{secret}");
    }
}

#[test]
fn a_key_in_the_place_of_its_variable_is_neither_stored_nor_echoed() {
    let (home, endpoint) = (Home::new(), Endpoint::start(|_| Reply::text("Noted.")));
    let random = "Zq7Lm2Vx9Tb4Rk8Wn3Hc6Yd1Fs5Gp0Ja";
    for key in [random, "correcthorse"] {
        let error = home.run(&endpoint.with(&["send", chat(&home), "--api-key-env", key])).fails(2);
        assert!(error.contains("never the key itself") && !error.contains(key), "{error}");
        let settings = json!({ "endpoint": endpoint.url, "model": "m", "apiKeyEnv": key });
        home.connect().configure_dsh(home.path(), settings).unwrap();
        assert!(!home.store_holds(key));
    }
}

#[test]
fn a_key_goes_only_where_it_was_meant_to() {
    let (home, endpoint) = (Home::new(), Endpoint::start(|_| Reply::text("Noted.")));
    let mut send = home.command(&endpoint.with(&["send", chat(&home)]));
    Ran::of(send.env("OPENAI_API_KEY", "theirs").env("DEEPSEEK_API_KEY", "theirs")).ok();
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
