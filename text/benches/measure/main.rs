//! Measures the text crate: `cargo bench -p sideband-text -- [DATA_FOLDER] [PART]...`.
//!
//! The folder, which `SIDEBAND_DATA` can name too, holds `coding-conversation.jsonl` (the visible text
//! of a conversation from badlogic/pi-mono) and `standing-constraints.txt` (by the CompInt authors).
//! The parts are `redaction`, `speed`, `survival` and `marks`; `misses` lists what went wrong in them,
//! and `summary` prints the conversation's summary.

mod marks;
#[path = "../../tests/text/samples.rs"]
mod samples;
mod speed;
mod survival;

use std::path::PathBuf;
use std::time::Instant;

use sideband_redact::redact;
use sideband_text::{Message, Role, extract};

type Conversation = Vec<(Role, String)>;

fn messages(conversation: &Conversation) -> Vec<Message<'_>> {
    conversation.iter().map(|(role, text)| Message { role: *role, text }).collect()
}

fn main() {
    let (folders, parts): (Vec<String>, Vec<String>) =
        std::env::args().skip(1).filter(|arg| !arg.starts_with("--")).partition(|arg| arg.contains('/'));
    let has = |part: &str| parts.iter().any(|asked| asked == part);
    let runs = |part: &str| parts.is_empty() || has(part);
    if runs("redaction") {
        redaction();
    }
    let Some(folder) =
        folders.first().map(PathBuf::from).or(std::env::var_os("SIDEBAND_DATA").map(PathBuf::from))
    else {
        return println!(
            "Not measured: speed, survival and marks. Name the data folder, or set SIDEBAND_DATA."
        );
    };
    let read =
        |name| std::fs::read_to_string(folder.join(name)).unwrap_or_else(|error| panic!("{name}: {error}"));
    let conversation: Conversation = read("coding-conversation.jsonl").lines().map(parse).collect();
    if runs("redaction") {
        let alarms: u32 = conversation.iter().map(|(_, text)| redact(text).count).sum();
        println!("  false alarms in the real conversation: {alarms} in {} messages", conversation.len());
    }
    if runs("speed") {
        speed::measure(&conversation);
    }
    if runs("survival") {
        survival::measure(&conversation, &read("standing-constraints.txt"), has("misses"));
    }
    if runs("marks") {
        marks::measure(&conversation, has("misses"));
    }
    if has("summary") {
        let focus = std::env::var("FOCUS").ok();
        println!("{}", extract::summarize(&messages(&conversation), focus.as_deref(), 6000));
    }
}

fn parse(line: &str) -> (Role, String) {
    let message: serde_json::Value = serde_json::from_str(line).expect("each line is JSON");
    let role = if message["role"] == "user" { Role::User } else { Role::Assistant };
    (role, message["content"].as_str().expect("the content is text").to_owned())
}

fn redaction() {
    let rng = &mut fastrand::Rng::with_seed(99);
    let secrets: Vec<_> = (0..20).flat_map(|_| samples::secrets(rng)).collect();
    let harmless = samples::harmless(rng);
    let start = Instant::now();
    let count: u32 = secrets[..12].iter().map(|(text, _)| redact(text).count).sum();
    println!("Redaction\n  first use, 12 messages with {count} secrets: {:.2?}", start.elapsed());
    let caught = secrets.iter().filter(|(text, secret)| !samples::leaks(&redact(text).text, secret)).count();
    println!("  made-up secrets removed: {caught} of {}", secrets.len());
    let alarms = harmless.iter().filter(|text| redact(text).count > 0).count();
    println!("  false alarms in look-alikes: {alarms} of {}", harmless.len());
}
