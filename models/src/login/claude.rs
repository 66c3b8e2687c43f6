//! `claude -p` as a summarizer.

use std::path::Path;

use serde_json::Value;
use sideband_events::Usage;
use sideband_hosts::program::{Program, ProgramError, Running};

use super::limit::is_usage_limit;
use crate::call::{Completion, ModelError};

/// `--bare` would be leaner than `--safe-mode`, but ignores a login.
const ARGUMENTS: [&str; 11] = [
    "--print",
    "--safe-mode",
    "--tools",
    "",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-session-persistence",
    "--max-turns=1",
    "--output-format=stream-json",
    "--verbose",
    "--system-prompt-file",
];
const VARIABLES: [(&str, &str); 5] = [
    // Else an `@path` in the input has that file read and sent, even with no tools.
    ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"),
    ("CLAUDE_CODE_EFFORT_LEVEL", "low"),
    // Sideband decides what is tried again, and records each attempt.
    ("CLAUDE_CODE_MAX_RETRIES", "0"),
    ("CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK", "1"),
    ("DISABLE_COMPACT", "1"),
];
/// Input that starts with `/` would be taken for a command.
const FIRST_LINE: &str = "Your task:\n";

pub(super) async fn complete(
    program: Program<'_>,
    model: Option<&str>,
    system: &Path,
    user: &str,
) -> Result<Completion, ProgramError> {
    let mut command = program.command()?;
    command.envs(VARIABLES).args(ARGUMENTS).arg(system).args(model.map(|model| format!("--model={model}")));
    let mut running = Running::start(&mut command)?;
    running.give_all([FIRST_LINE, user].concat());

    let mut completion = Completion::default();
    let mut error_kind = String::new();
    while let Some(event) = running.next_event().await {
        match event["type"].as_str() {
            Some("assistant") if event["error"].is_string() => error_kind = text(&event["error"]).into(),
            Some("assistant") => add_blocks(&mut completion, &event["message"]),
            // It goes on after an answer that was cut off, and would report only the last piece.
            Some("user") if completion.error.is_none() => {
                return Ok(Completion { truncated: true, ..completion });
            }
            Some("result") => {
                completion.usage = usage(&event["usage"]);
                if event["is_error"] == true && completion.error.is_none() {
                    completion.error = Some(error(&event, &error_kind));
                }
                running.finish().await;
                return Ok(completion);
            }
            _ => {}
        }
    }
    Err(running.failure().await)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn add_blocks(completion: &mut Completion, message: &Value) {
    completion.usage = usage(&message["usage"]);
    for block in message["content"].as_array().into_iter().flatten() {
        match text(&block["type"]) {
            "text" => completion.text += text(&block["text"]),
            "thinking" | "redacted_thinking" => completion.reasoned = true,
            "tool_use" => completion.error = Completion::failed("TOOL_USE", text(&block["name"])).error,
            _ => {}
        }
    }
}

fn usage(reported: &Value) -> Usage {
    let count = |name: &str| reported[name].as_u64().unwrap_or_default();
    Usage {
        input_tokens: count("input_tokens")
            + count("cache_creation_input_tokens")
            + count("cache_read_input_tokens"),
        output_tokens: count("output_tokens"),
    }
}

/// `kind` is the `error` of the message in which Claude Code told of it.
fn error(result: &Value, kind: &str) -> ModelError {
    let message = result["result"].as_str().unwrap_or(text(&result["errors"][0]));
    let status = result["api_error_status"].as_u64().and_then(|status| u16::try_from(status).ok());
    let code = match kind {
        _ if result["api_error"] == "usage_limit_reached" || is_usage_limit(message) => "QUOTA",
        _ if result["stop_reason"] == "refusal" => "REFUSAL",
        "billing_error" => "QUOTA",
        "authentication_failed" => "AUTH",
        "rate_limit" => "RATE_LIMIT",
        "server_error" | "unknown" if status.is_none() => "TRANSPORT",
        other => other,
    };
    ModelError { code: code.into(), status, message: message.into(), retry_after_ms: None }
}
