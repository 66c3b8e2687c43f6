//! The forms in which servers send an answer.

use sideband_events::Fault;
use sideband_models::Access;

use crate::server::{ANSWER, call, listen, respond};

const TEXT: &str = r#"data: {"choices":[{"delta":{"content":"Fixed."}}]}"#;
const STOP: &str = r#"data: {"choices":[{"delta":{},"finish_reason":"stop"}]}"#;

async fn read(body: String) -> Result<String, Fault> {
    let port = listen(move |mut stream| drop(respond(&mut stream, &body)));
    call(&format!("http://127.0.0.1:{port}/v1"), Access::default()).await.map_err(|error| error.fault)
}

#[tokio::test]
async fn odd_but_whole_responses_are_read() {
    let blocks = r#"[{"type":"thinking","thinking":"Hm."},{"type":"text","text":"Fixed."}]"#;
    let bodies = [
        format!("\u{feff}{TEXT}\n\n{STOP}\n\n"),
        format!("data:\n\nevent: ping\ndata: ping\n\n: waiting\n\n{TEXT}\n\ndata: 1\n\n{STOP}\n\n"),
        format!("{TEXT}\r\n\r\n{STOP}"),
        format!("{TEXT}\r\r{STOP}\r\r"),
        format!("{TEXT}\n{STOP}\ndata: [DONE]\n"),
        format!("{}\n\n{STOP}\n\n", TEXT.replace("[{", "[\ndata: {")),
        format!("{}\n\n{STOP}\n\n", TEXT.replace("\"Fixed.\"", blocks)),
        format!("data: {{\"padding\":\"{}\"}}\n\n{TEXT}\n\n{STOP}\n\n", "x".repeat(16 << 20)),
        format!("\u{feff}\n\n{ANSWER}"),
    ];
    for (index, body) in bodies.into_iter().enumerate() {
        assert_eq!(read(body).await, Ok("Fixed.".into()), "{index}");
    }
}

#[tokio::test]
async fn only_a_known_good_end_counts() {
    let ending = |reason| format!("{TEXT}\n\n{}\n\ndata: [DONE]\n\n", STOP.replace("stop", reason));
    let cases = [
        (format!("{TEXT}\n\ndata: [DONE]\n\n"), Fault::Transport),
        (format!("{TEXT}\n\n{}\n\n{STOP}\n\n", &TEXT[..40]), Fault::Server),
        (ending("abort"), Fault::Server),
        (ending("something_new"), Fault::Server),
        (ending("MAX_TOKENS"), Fault::CutOff),
        (ending("model_length"), Fault::Overflow),
        (ending("content_filter"), Fault::Refused),
        (r#"{"error":"Insufficient balance"}"#.into(), Fault::Quota),
        ("<!doctype html><title>Chat</title>".into(), Fault::Rejected),
    ];
    for (body, fault) in cases {
        assert_eq!(read(body.clone()).await, Err(fault), "{body}");
    }
}
