//! Small transcripts, and what a reader makes of them.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};
use sideband_hosts::{Host, Transcript};

pub fn json_lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

pub fn write(path: PathBuf, content: impl AsRef<[u8]>) -> PathBuf {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, content).unwrap();
    path
}

/// `role: text` for each visible message, oldest first.
pub fn said(transcript: &Transcript) -> Vec<String> {
    let messages = transcript.messages().collect::<Result<Vec<_>, _>>().unwrap();
    messages.iter().rev().map(|message| format!("{}: {}", message.role, message.text)).collect()
}

pub fn capsule(job: &str) -> String {
    format!(
        "[Sideband recalled context]\nSource Session: a\nSideband job: {job}\n\n<sideband_capsule>\nhidden\n</sideband_capsule>"
    )
}

fn merged(mut base: Value, fields: Value) -> Value {
    base.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    base
}

/// A Claude Code transcript. Each record is the child of `leaf`, and becomes the leaf.
#[derive(Default)]
pub struct Claude {
    pub records: Vec<Value>,
    pub leaf: Option<String>,
}

impl Claude {
    pub fn add(&mut self, fields: Value) -> &mut Self {
        let uuid = format!("record-{}", self.records.len());
        let base = json!({
            "parentUuid": self.leaf, "uuid": uuid, "isSidechain": false, "sessionId": "s", "cwd": "/shop",
            "entrypoint": "cli", "timestamp": "2026-05-01T10:00:00.000Z",
        });
        self.records.push(merged(base, fields));
        self.leaf = Some(uuid);
        self
    }

    /// A record outside the tree.
    pub fn note(&mut self, fields: Value) -> &mut Self {
        self.records.push(merged(json!({ "sessionId": "s" }), fields));
        self
    }

    pub fn user_record(&mut self, content: impl Into<Value>, fields: Value) -> &mut Self {
        self.add(merged(
            json!({ "type": "user", "message": { "role": "user", "content": content.into() } }),
            fields,
        ))
    }

    pub fn prompt(&mut self, text: &str) -> &mut Self {
        self.user_record(text, json!({ "origin": { "kind": "human" }, "promptSource": "typed" }))
    }

    pub fn block(&mut self, model: &str, block: Value) -> &mut Self {
        self.add(json!({ "type": "assistant", "message": { "role": "assistant", "model": model, "content": [block] } }))
    }

    pub fn answer(&mut self, text: &str) -> &mut Self {
        self.block("opus", json!({ "type": "text", "text": text }))
    }

    pub fn call(&mut self, id: &str, name: &str, input: Value) -> &mut Self {
        self.block("opus", json!({ "type": "tool_use", "id": id, "name": name, "input": input }))
    }

    pub fn result(&mut self, id: &str, is_error: bool, text: &str) -> &mut Self {
        let block =
            json!({ "type": "tool_result", "tool_use_id": id, "is_error": is_error, "content": text });
        self.user_record(json!([block]), json!({}))
    }

    pub fn attach(&mut self, attachment: Value) -> &mut Self {
        self.add(json!({ "type": "attachment", "attachment": attachment }))
    }

    pub fn text(&self) -> String {
        json_lines(&self.records)
    }

    pub fn open(&self, folder: &Path) -> Transcript {
        Transcript::open(Host::ClaudeCode, &write(folder.join("s.jsonl"), self.text())).unwrap()
    }

    pub fn said(&self) -> Vec<String> {
        said(&self.open(tempfile::tempdir().unwrap().path()))
    }
}

/// A Codex rollout.
pub struct Codex {
    pub records: Vec<Value>,
}

impl Codex {
    pub fn new(meta: Value) -> Self {
        let base = json!({ "cwd": "/shop", "originator": "codex-tui", "source": "vscode", "history_mode": "paginated" });
        let mut rollout = Self { records: Vec::new() };
        rollout.add("session_meta", merged(base, meta));
        rollout
    }

    pub fn add(&mut self, kind: &str, payload: Value) -> &mut Self {
        self.records
            .push(json!({ "timestamp": "2026-05-01T10:00:00.000Z", "type": kind, "payload": payload }));
        self
    }

    pub fn event(&mut self, payload: Value) -> &mut Self {
        self.add("event_msg", payload)
    }

    pub fn item(&mut self, item: Value) -> &mut Self {
        self.event(json!({ "type": "item_completed", "item": item }))
    }

    pub fn model_input(&mut self, role: &str, text: &str) -> &mut Self {
        let content = json!([{ "type": "input_text", "text": text }]);
        self.add("response_item", json!({ "type": "message", "role": role, "content": content }))
    }

    pub fn prompt(&mut self, text: &str) -> &mut Self {
        let item =
            json!({ "type": "UserMessage", "id": text, "content": [{ "type": "text", "text": text }] });
        self.model_input("user", text).item(item)
    }

    pub fn answer(&mut self, text: &str) -> &mut Self {
        self.item(
            json!({ "type": "AgentMessage", "id": text, "content": [{ "type": "Text", "text": text }] }),
        )
    }

    pub fn text(&self) -> String {
        json_lines(&self.records)
    }

    /// Writes it where Codex would. `ids` is the thread's id, then `_` and the file's after a rewind.
    pub fn save(&self, home: &Path, day: u32, ids: &str) -> PathBuf {
        let name = format!("sessions/2026/05/{day:02}/rollout-2026-05-{day:02}T10-00-00-{ids}.jsonl");
        write(home.join(name), self.text())
    }

    pub fn open(&self, home: &Path) -> Transcript {
        Transcript::open(Host::Codex, &self.save(home, 1, "thread")).unwrap()
    }
}
