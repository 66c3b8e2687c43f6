//! Reads a server's response: server-sent events, or plain JSON, whatever its content type says.

use reqwest::{Response, header::HeaderMap};
use serde_json::Value;
use sideband_events::Usage;

use crate::call::{Completion, ModelError};

/// No summary takes this many bytes of stream, so a server that sends more is broken.
const MAX_BODY: usize = 32 << 20;
const MAX_ERROR: usize = 64 << 10;
const LAST_EVENT: &str = "\ndata: [DONE]";

pub(super) async fn read(response: Response) -> Completion {
    let (status, retry_after_ms) = (response.status(), retry_after_ms(response.headers()));
    let body = body(response, if status.is_success() { MAX_BODY } else { MAX_ERROR }).await;
    let body = String::from_utf8_lossy(&body);
    let body = body.trim_start_matches('\u{feff}');
    if status.is_success() {
        return completion(body);
    }
    let json = documents(body).into_iter().next().unwrap_or_else(|| body.into());
    let mut error = ModelError { retry_after_ms, ..model_error(&json, status.as_u16()) };
    if status.is_redirection() {
        error.message = "the endpoint redirects, and Sideband follows no redirect; give the final URL".into();
    }
    Completion { error: Some(error), ..Completion::default() }
}

/// The bytes up to the stream's last event, its end or its failure. A cut answer shows by having no finish reason.
async fn body(mut response: Response, max_bytes: usize) -> Vec<u8> {
    let mut body = Vec::new();
    while let Ok(Some(chunk)) = response.chunk().await {
        let unsearched = body.len().saturating_sub(LAST_EVENT.len());
        body.extend_from_slice(&chunk);
        // Some servers keep the connection open after it.
        if body.len() > max_bytes || String::from_utf8_lossy(&body[unsearched..]).contains(LAST_EVENT) {
            break;
        }
    }
    body
}

/// The JSON in `body`: the whole of it, or that of each event. Pings, comments and `[DONE]` are not JSON.
fn documents(body: &str) -> Vec<Value> {
    if let Ok(whole) = serde_json::from_str(body) {
        return vec![whole];
    }
    let mut documents = Vec::new();
    for event in body.replace("\r\n", "\n").replace('\r', "\n").split("\n\n") {
        // llama.cpp has named the field `error`.
        let data = event.lines().filter_map(|line| match line.split_once(':')? {
            ("data", data) => Some(data.to_owned()),
            ("error", error) => Some(format!("{{\"error\":{error}}}")),
            _ => None,
        });
        // An event's lines are one document, or several where the server leaves out the blank lines.
        let data: Vec<String> = data.collect();
        if let Ok(document) = serde_json::from_str::<Value>(&data.join("\n")) {
            let is_error = event.lines().any(|line| line.replace(' ', "") == "event:error");
            let is_bare = is_error && document.get("error").is_none();
            documents.push(if is_bare { serde_json::json!({ "error": document }) } else { document });
            continue;
        }
        for line in data {
            match serde_json::from_str(&line) {
                Ok(document) => documents.push(document),
                // To pass over a damaged piece of the answer would leave a hole in it.
                Err(_) if line.contains("\"choices\"") => {
                    documents.push(serde_json::json!({ "error": "the stream holds a damaged event" }));
                }
                Err(_) => {}
            }
        }
    }
    documents
}

fn completion(body: &str) -> Completion {
    let documents = documents(body);
    let mut completion = Completion::default();
    let (mut refusal, mut finish) = (String::new(), None);
    for document in &documents {
        let choice = &document["choices"][0];
        if let Some(failed) =
            [document, &document[0], choice].into_iter().find(|place| !place["error"].is_null())
        {
            // The server has sent its 200 already, so the status that it means is in the error.
            let status = failed["error"]["code"].as_u64().filter(|code| (400..600).contains(code));
            return Completion {
                error: Some(model_error(failed, status.unwrap_or(200) as u16)),
                ..completion
            };
        }
        if let Some(input_tokens) = document["usage"]["prompt_tokens"].as_u64() {
            let output_tokens = document["usage"]["completion_tokens"].as_u64().unwrap_or(0);
            completion.usage = Usage { input_tokens, output_tokens };
        }
        let message = choice.get("delta").filter(|delta| delta.is_object()).unwrap_or(&choice["message"]);
        completion.text.push_str(string(&message["content"]));
        refusal.push_str(string(&message["refusal"]));
        completion.reasoned |=
            ["reasoning_content", "reasoning"].iter().any(|key| !string(&message[key]).is_empty());
        for block in message["content"].as_array().into_iter().flatten() {
            match string(&block["type"]) {
                "text" | "output_text" | "" => {
                    completion.text.push_str(string(block.get("text").unwrap_or(block)))
                }
                "refusal" => refusal.push_str(string(&block["refusal"])),
                _ => completion.reasoned = true,
            }
        }
        finish = choice["finish_reason"].as_str().filter(|reason| !reason.is_empty()).or(finish);
    }

    let failure =
        |code: String, message| Some(ModelError { code, status: Some(200), message, retry_after_ms: None });
    match finish.map(str::to_lowercase).as_deref() {
        _ if !refusal.trim().is_empty() => completion.error = failure("REFUSAL".into(), refusal),
        Some("stop" | "end_turn" | "stop_sequence" | "eos" | "eos_token" | "complete") => {}
        Some("length" | "max_tokens") => completion.truncated = true,
        Some(other) => {
            completion.error = failure(other.to_uppercase(), format!("the answer ended with \"{other}\""))
        }
        None if documents.is_empty() && body.trim_start().starts_with('<') => {
            return Completion::failed(
                "SETUP",
                "the endpoint answers with a web page; its URL usually ends in /v1",
            );
        }
        None => {
            completion.error = Completion::broken("the answer's stream ended before it was finished").error
        }
    }
    completion
}

fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn model_error(body: &Value, status: u16) -> ModelError {
    // Gemini wraps its error in an array.
    let body = body.get(0).unwrap_or(body);
    let error = &body["error"];
    let first = |places: &[&Value]| places.iter().find_map(|place| place.as_str()).map(String::from);
    let code = first(&[&error["code"], &error["type"], &error["status"], &body["code"]]).unwrap_or_default();
    let mut message = first(&[&error["message"], error, &body["message"], &body["detail"], body])
        .unwrap_or_else(|| if code.is_empty() { without_input(body) } else { String::new() });
    // OpenRouter says "Provider returned error", and gives the provider's words here.
    if let Some(raw) = error["metadata"]["raw"].as_str() {
        message = format!("{message}: {raw}");
    }
    ModelError { code, status: Some(status), message, retry_after_ms: None }
}

/// An error of an unknown shape, as text. Validators quote the request under `input`, and its words would mislead.
fn without_input(value: &Value) -> String {
    let inner: Vec<&Value> = match value {
        Value::Object(fields) => {
            fields.iter().filter(|(name, _)| *name != "input").map(|(_, field)| field).collect()
        }
        Value::Array(items) => items.iter().collect(),
        other => return string(other).into(),
    };
    inner.into_iter().map(without_input).filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" ")
}

/// `Retry-After` is a number of seconds or a date. `retry-after-ms` is the more exact.
fn retry_after_ms(headers: &HeaderMap) -> Option<u64> {
    let header = |name| Some(headers.get(name)?.to_str().ok()?.trim());
    if let Some(ms) = header("retry-after-ms").and_then(|ms| ms.parse::<f64>().ok()) {
        return Some(ms as u64);
    }
    let value = header("retry-after")?;
    let until = || Some(chrono::DateTime::parse_from_rfc2822(value).ok()?.to_utc() - chrono::Utc::now());
    let seconds = value.parse::<f64>().ok().or_else(|| until().map(|left| left.as_seconds_f64()))?;
    Some((seconds * 1000.0) as u64)
}
