//! Conversations of Claude Code and Codex in a scratch home, which is also their project.

#[allow(dead_code, reason = "the readers' own tests use the rest")]
#[path = "../../hosts/tests/hosts/builders.rs"]
mod builders;

use serde_json::json;

pub use self::builders::{Claude, Codex};
use crate::common::Home;

pub const ANNA: &str = "aaaa1111-0000-4000-8000-000000000001";
pub const BERT: &str = "bbbb2222-0000-4000-8000-000000000002";
pub const THREAD: &str = "019b0000-0000-7000-8000-0000c0dec0de";

pub fn save_claude(home: &Home, id: &str, transcript: &Claude) {
    let text = transcript.text().replace("\"/shop\"", &json!(home.path()).to_string());
    home.write(&format!(".claude/projects/shop/{id}.jsonl"), text.replace("\"s\"", &format!("\"{id}\"")));
}

pub fn save_codex(home: &Home, prompt: &str, answer: &str) {
    let mut rollout = Codex::new(json!({ "id": THREAD, "cwd": home.path() }));
    rollout.prompt(prompt).answer(answer).save(&home.path().join(".codex"), 1, THREAD);
}

/// The value of a line of a capsule's header.
pub fn header<'a>(capsule: &'a str, name: &str) -> Option<&'a str> {
    let mut lines = capsule.lines().take_while(|line| !line.is_empty());
    lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
}
