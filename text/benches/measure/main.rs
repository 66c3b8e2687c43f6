//! Measures the text crate: `cargo bench -p sideband-text -- DATA_FOLDER [PART]...`.
//!
//! The parts are `continuations`, `speed` and `marks`; docs/performance.md says what the folder holds.
//! `capsules` prints each capsule that `continuations` scores, to be read.

mod continuations;
mod conversation;
mod cuts;
mod marks;
mod speed;

use std::path::Path;

use self::conversation::{Conversation, parse};

fn main() {
    let args: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with("--")).collect();
    let Some((folder, parts)) = args.split_first() else {
        return println!("Nothing measured: name the data folder, by its whole path.");
    };
    let folder = Path::new(folder);
    let asked = |part: &str| parts.iter().any(|asked| asked == part);
    let lines = std::fs::read_to_string(folder.join("coding-conversation.jsonl"));
    let conversation: Conversation =
        lines.expect("the folder holds coding-conversation.jsonl").lines().map(parse).collect();
    if parts.is_empty() || asked("continuations") || asked("capsules") {
        continuations::measure(&folder.join("claude-sessions"), &conversation, asked("capsules"));
    }
    if parts.is_empty() || asked("speed") {
        speed::measure(&conversation);
    }
    if parts.is_empty() || asked("marks") {
        marks::measure(&conversation);
    }
}
