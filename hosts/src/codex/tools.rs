//! What Codex's records say besides their visible text: commands, edits, capsules and the model.

use std::collections::BTreeMap;

use serde::{Deserialize, de::IgnoredAny};
use serde_json::value::RawValue;

use super::record::Record;
use crate::{
    entry::{Entry, Outcome},
    json::{self, Content, Text},
    own_words,
    work::Results,
};

#[derive(Default)]
pub struct Tools {
    outputs: Results<String>,
}

/// The fields of every payload and item that is read here.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Fields<'a> {
    r#type: Text<'a>,
    model: Option<Text<'a>>,
    item: Option<Box<Fields<'a>>>,
    role: Option<Text<'a>>,
    content: Option<&'a RawValue>,
    status: Option<Text<'a>>,
    source: Option<Text<'a>>,
    #[serde(alias = "cmd")]
    command: Option<&'a RawValue>,
    exit_code: Option<i32>,
    aggregated_output: Option<Text<'a>>,
    changes: BTreeMap<String, IgnoredAny>,
    #[serde(alias = "tool")]
    name: Option<Text<'a>>,
    result: Option<Box<Fields<'a>>>,
    call_id: Text<'a>,
    #[serde(alias = "input")]
    arguments: Option<&'a RawValue>,
    output: Option<&'a RawValue>,
    metadata: Option<Box<Fields<'a>>>,
}

impl Tools {
    /// Records come newest first.
    pub fn read(&mut self, record: &Record, is_legacy: bool, entries: &mut Vec<Entry>) {
        let Ok(payload) = record.payload::<Fields>() else { return };
        match (&*record.r#type, &*payload.r#type) {
            ("turn_context", _) => entries.extend(payload.model.map(|model| Entry::Model(model.into()))),
            ("response_item", "message") if payload.role.as_deref() == Some("developer") => {
                entries.extend(own_words::received(&Content::text_of(payload.content)));
            }
            ("event_msg", "item_completed") if !is_legacy => item(*payload.item.unwrap_or_default(), entries),
            // A legacy rollout has no items for tools, only what the model sent and was sent.
            ("response_item", "function_call_output" | "custom_tool_call_output") if is_legacy => {
                self.outputs.hold(&payload.call_id, Content::text_of(payload.output));
            }
            ("response_item", "function_call" | "custom_tool_call") if is_legacy => {
                let output = self.outputs.take(&payload.call_id).unwrap_or_default();
                let arguments = Content::text_of(payload.arguments);
                legacy_call(payload.name.as_deref().unwrap_or_default(), &arguments, &output, entries);
            }
            _ => {}
        }
    }
}

fn item(item: Fields, entries: &mut Vec<Entry>) {
    match (&*item.r#type, item.status.as_deref()) {
        ("CommandExecution", status) if item.source.as_deref() != Some("user_shell") => {
            let exit_code = item.exit_code.filter(|_| status != Some("declined"));
            entries.extend(command(
                item.command,
                exit_code,
                item.aggregated_output.as_deref().unwrap_or_default(),
            ));
        }
        ("FileChange", Some("completed")) => entries.extend(item.changes.into_keys().map(Entry::Edited)),
        ("McpToolCall", _) if item.name.as_deref() == Some("read_inbox") => {
            entries.extend(own_words::received(&Content::text_of(
                item.result.and_then(|result| result.content),
            )));
        }
        _ => {}
    }
}

fn legacy_call(name: &str, arguments: &str, output: &str, entries: &mut Vec<Entry>) {
    let (exit_code, text) = legacy_output(output);
    match name {
        "shell" | "shell_command" | "exec_command" => {
            let arguments = serde_json::from_str::<Fields>(arguments).unwrap_or_default();
            entries.extend(command(arguments.command, exit_code, &text));
        }
        "apply_patch" if exit_code == Some(0) => {
            // It lists each file as added, modified or deleted.
            let paths = text.lines().filter_map(|line| line.strip_prefix(['A', 'M', 'D'])?.strip_prefix(' '));
            entries.extend(paths.map(|path| Entry::Edited(path.into())));
        }
        _ if name.ends_with("read_inbox") => entries.extend(own_words::received(output)),
        _ => {}
    }
}

/// The exit code and the output, which are either JSON or text under a few lines of header.
fn legacy_output(output: &str) -> (Option<i32>, String) {
    if let Ok(Fields { output, metadata: Some(metadata), .. }) = serde_json::from_str(output) {
        return (metadata.exit_code, Content::text_of(output));
    }
    let (header, text) = output.split_once("\nOutput:").unwrap_or_default();
    let exit_code = header.lines().find_map(|line| {
        line.strip_prefix("Exit code: ").or(line.strip_prefix("Process exited with code "))?.parse().ok()
    });
    (exit_code, text.trim_start_matches('\n').into())
}

fn command(command: Option<&RawValue>, exit_code: Option<i32>, output: &str) -> Option<Entry> {
    let line = match json::decode::<Vec<String>>(command).as_deref() {
        Some([_shell, flag, script]) if matches!(&**flag, "-lc" | "-c" | "-Command") => script.clone(),
        Some(words) => words.join(" "),
        None => json::decode::<Text>(command)?.into(),
    };
    let (outcome, output) = match exit_code {
        Some(0) => (Outcome::Succeeded, ""),
        Some(_) => (Outcome::Failed { exit_code }, output),
        None => (Outcome::Unknown, ""),
    };
    Some(Entry::Command { line, outcome, output: output.into() })
}
