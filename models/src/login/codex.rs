//! `codex exec` as a summarizer. It has no one switch for a bare call, so each extra is turned off by name.

use std::{error::Error, fs, path::Path};

use serde_json::{Value, json};
use sideband_events::Usage;
use sideband_hosts::program::{Program, ProgramError, Running};

use super::limit::is_usage_limit;
use crate::call::{Completion, ModelError};

const ARGUMENTS: [&str; 6] =
    ["exec", "--json", "--ephemeral", "--skip-git-repo-check", "--ignore-rules", "--sandbox=read-only"];
const FEATURES: [&str; 16] = [
    "apps",
    "browser_use",
    "computer_use",
    "goals",
    "hooks",
    "image_generation",
    "memories",
    "multi_agent",
    "plugins",
    "shell_snapshot",
    "shell_tool",
    "sleep_tool",
    "tool_suggest",
    "unbounded_connection_retries",
    "unified_exec",
    "view_image",
];
const SETTINGS: [&str; 13] = [
    "agents.enabled=false",
    "approval_policy=\"never\"",
    "developer_instructions=\"\"",
    "include_apps_instructions=false",
    "include_collaboration_mode_instructions=false",
    "include_environment_context=false",
    "include_permissions_instructions=false",
    // The user's notifier would be given the snapshot, in its arguments.
    "notify=[]",
    "project_doc_max_bytes=0",
    "skills.bundled.enabled=false",
    "skills.include_instructions=false",
    "tools.experimental_request_user_input.enabled=false",
    "web_search=\"disabled\"",
];
/// Codex reads and sends the skill that a `$name` names, whatever is turned off. A word joiner hides the name.
const HARMLESS_DOLLAR: &str = "$\u{2060}";

pub(super) async fn complete(
    program: Program<'_>,
    model: Option<&str>,
    system: &Path,
    user: &str,
) -> Result<Completion, Box<dyn Error>> {
    let (read, features, catalog) = tokio::try_join!(
        program.ask_app_server("config/read", json!({})),
        program.output(&["features", "list"]),
        program.output(&["debug", "models"]),
    )?;
    let (config, catalog) = (&read["config"], serde_json::from_str::<Value>(&catalog)?);
    let model = model.or(config["model"].as_str());

    let mut settings = SETTINGS.map(String::from).to_vec();
    settings.push(format!("model_instructions_file={}", json!(system.to_string_lossy())));
    settings.push(servers_off(config));
    settings.extend(retries_off(config));
    if let Some(entry) = without_tools(&catalog, model) {
        let path = system.with_file_name("catalog.json");
        fs::write(&path, json!({ "models": [entry] }).to_string())?;
        settings.push(format!("model_catalog_json={}", json!(path.to_string_lossy())));
        let levels = entry["supported_reasoning_levels"].as_array();
        if levels.is_some_and(|levels| levels.iter().any(|level| level["effort"] == "low")) {
            settings.push("model_reasoning_effort=\"low\"".into());
        }
    }
    // A feature that this version does not know would be an error.
    let known = features.lines().filter_map(|line| line.split_whitespace().next());

    let mut command = program.command()?;
    command
        .args(ARGUMENTS)
        .args(model.map(|model| format!("--model={model}")))
        .args(known.filter(|name| FEATURES.contains(name)).map(|name| format!("--disable={name}")))
        .args(settings.iter().map(|setting| format!("--config={setting}")))
        .arg("-");
    let mut running = Running::start(&mut command)?;
    running.give_all(user.replace('$', HARMLESS_DOLLAR));
    Ok(read_answer(running).await?)
}

/// Tables are merged, so an empty one would turn nothing off.
fn servers_off(config: &Value) -> String {
    let names = config["mcp_servers"].as_object().into_iter().flat_map(|servers| servers.keys());
    let entries: Vec<_> = names.map(|name| format!("{}={{enabled=false}}", json!(name))).collect();
    format!("mcp_servers={{{}}}", entries.join(","))
}

/// Sideband decides what is tried again. Codex takes this only for a provider that the user has defined.
fn retries_off(config: &Value) -> Option<String> {
    let name = config["model_provider"].as_str()?;
    config["model_providers"][name].get("base_url")?.as_str()?;
    Some(format!("model_providers={{{}={{request_max_retries=0,stream_max_retries=0}}}}", json!(name)))
}

/// The model's entry in Codex's catalog, less the tools that come with it. A model that has none gets no tools.
fn without_tools(catalog: &Value, model: Option<&str>) -> Option<Value> {
    let entries = catalog["models"].as_array()?.iter().filter(|entry| entry.is_object());
    let slug = |entry: &Value| entry["slug"].as_str().unwrap_or_default().to_owned();
    let entry = match model {
        // As in Codex, a variant of a model takes the entry with the longest name that it starts with.
        Some(model) => {
            let bare = model.rsplit('/').next().unwrap_or(model);
            entries.filter(|entry| bare.starts_with(&slug(entry))).max_by_key(|entry| slug(entry).len())
        }
        None => entries
            .filter(|entry| entry["visibility"] == "list")
            .min_by_key(|entry| entry["priority"].as_i64()),
    };
    let mut entry = entry?.clone();
    entry["tool_mode"] = "direct".into();
    entry["apply_patch_tool_type"] = Value::Null;
    entry["experimental_supported_tools"] = json!([]);
    entry["supports_search_tool"] = false.into();
    Some(entry)
}

async fn read_answer(mut running: Running) -> Result<Completion, ProgramError> {
    let mut completion = Completion::default();
    while let Some(event) = running.next_event().await {
        match (event["type"].as_str(), event["item"]["type"].as_str()) {
            (Some("item.completed"), Some("agent_message")) => {
                completion.text =
                    event["item"]["text"].as_str().unwrap_or_default().replace(HARMLESS_DOLLAR, "$");
                continue;
            }
            (Some("item.completed"), Some("reasoning")) => {
                completion.reasoned = true;
                continue;
            }
            (Some("turn.completed"), _) => {
                let count = |name: &str| event["usage"][name].as_u64().unwrap_or_default();
                completion.usage =
                    Usage { input_tokens: count("input_tokens"), output_tokens: count("output_tokens") };
            }
            (Some("turn.failed"), _) => {
                completion.error = Some(error(event["error"]["message"].as_str().unwrap_or_default()));
            }
            _ => continue,
        }
        running.finish().await;
        return Ok(completion);
    }
    Err(running.failure().await)
}

/// Codex tells of a failure in words alone.
fn error(message: &str) -> ModelError {
    let words = message.to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
    let status = ["unexpected status ", "last status: "]
        .iter()
        .find_map(|before| words.split_once(before)?.1.get(..3)?.parse().ok());
    let code = match status {
        _ if is_usage_limit(message) => "QUOTA",
        Some(_) => "",
        None if says(&["missing environment variable", "refresh token", "sign in", "log in"]) => "AUTH",
        None if says(&["high demand", "at capacity"]) => "SERVER",
        None if says(&["stream disconnected", "connection failed", "error sending request"]) => "TRANSPORT",
        None => "",
    };
    ModelError { code: code.into(), status, message: message.into(), retry_after_ms: None }
}
