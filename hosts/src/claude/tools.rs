//! What Claude Code's records say besides their visible text: commands, edits, capsules and the model.

use serde::Deserialize;

use super::{marks::hook_context, record::Record};
use crate::{
    entry::{Entry, Outcome},
    json::{self, Block, Content, Text},
    own_words,
    work::Results,
};

#[derive(Default)]
pub struct Tools {
    results: Results<ToolResult>,
}

struct ToolResult {
    is_error: bool,
    text: String,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Input<'a> {
    command: Option<Text<'a>>,
    run_in_background: bool,
    #[serde(alias = "notebook_path")]
    file_path: Option<Text<'a>>,
}

impl Tools {
    /// Records come newest first.
    pub fn read(&mut self, record: &Record, entries: &mut Vec<Entry>) {
        for context in hook_context(record).unwrap_or_default() {
            entries.extend(own_words::received(&context));
        }
        entries.extend(record.model().map(|model| Entry::Model(model.into())));
        for block in record.message.iter().flat_map(|body| &body.content.0) {
            match (&*block.r#type, &block.tool_use_id) {
                ("tool_result", Some(call)) => {
                    let text = Content::text_of(block.content);
                    self.results.hold(call, ToolResult { is_error: block.is_error == Some(true), text });
                }
                ("tool_use", _) => self.call(block, entries),
                _ => {}
            }
        }
    }

    fn call(&mut self, call: &Block, entries: &mut Vec<Entry>) {
        let result = self.results.take(call.id.as_deref().unwrap_or_default());
        let input = || json::decode::<Input>(call.input).unwrap_or_default();
        match (call.name.as_deref().unwrap_or_default(), result) {
            ("Bash" | "PowerShell", result) => entries.extend(command(input(), result)),
            ("Edit" | "MultiEdit" | "Write" | "NotebookEdit", Some(ToolResult { is_error: false, .. })) => {
                entries.extend(input().file_path.map(|path| Entry::Edited(path.into())));
            }
            (name, Some(result)) if name.ends_with("__read_inbox") => {
                entries.extend(own_words::received(&result.text))
            }
            _ => {}
        }
    }
}

fn command(input: Input, result: Option<ToolResult>) -> Option<Entry> {
    let (outcome, output) = match result {
        Some(ToolResult { is_error: true, text }) => failure(text),
        Some(result)
            if !input.run_in_background && !result.text.starts_with("Command running in background") =>
        {
            (Outcome::Succeeded, String::new())
        }
        _ => (Outcome::Unknown, String::new()),
    };
    Some(Entry::Command { line: input.command?.into(), outcome, output })
}

/// A command that the user refused or interrupted is an error too, but says nothing about the work.
fn failure(text: String) -> (Outcome, String) {
    if text.starts_with("The user doesn't want") || text.contains("[Request interrupted by user") {
        return (Outcome::Unknown, String::new());
    }
    let (first, rest) = text.split_once('\n').unwrap_or((&text, ""));
    match first.strip_prefix("Exit code ").and_then(|code| code.parse().ok()) {
        Some(code) => (Outcome::Failed { exit_code: Some(code) }, rest.into()),
        None => (Outcome::Failed { exit_code: None }, text),
    }
}
