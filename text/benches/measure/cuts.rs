//! Cuts a Claude Code transcript where its work went on, and finds the names that the work then needed.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;
use sideband_events::snapshot;
use sideband_hosts::{Host, Transcript};
use sideband_text::Role;

use crate::conversation::Conversation;

/// How many of the agent's tool calls after a cut are looked at.
const STEPS: usize = 40;

pub struct Cut {
    pub before: Conversation,
    /// Names from before the cut that the agent's next steps use, and that the user did not say again.
    pub needed: BTreeSet<String>,
    /// The model's own summary, if the cut is at a compaction.
    pub summary: Option<String>,
}

/// A cut at each compaction and before each prompt.
pub fn of(path: &Path) -> Vec<Cut> {
    let file = std::fs::read_to_string(path).expect("the transcript is readable");
    let mut records: Vec<(usize, Value)> = Vec::new();
    let mut offset = 0;
    for line in file.split_inclusive('\n') {
        records.push((offset, serde_json::from_str(line).expect("each line is JSON")));
        offset += line.len();
    }
    let mut cuts = Vec::new();
    for (index, (offset, record)) in records.iter().enumerate().skip(1) {
        let summary = (record["isCompactSummary"] == true).then(|| text(record));
        if summary.is_none() && !is_prompt(record) {
            continue;
        }
        let (mut used, mut said_again, mut steps) = (String::new(), String::new(), 0);
        for (_, record) in &records[index..] {
            if steps == STEPS {
                break;
            } else if is_prompt(record) {
                said_again += &(text(record) + "\n");
            }
            for call in blocks(record, "tool_use").take(STEPS - steps) {
                used += &call["input"].to_string().replace("\\n", " ");
                steps += 1;
            }
        }
        let before = visible(path, *offset);
        let (used, said_again) = (names(&used), names(&said_again));
        let seen = before.iter().flat_map(|(_, text)| names(text));
        let needed = seen.filter(|name| used.contains(name) && !said_again.contains(name)).map(str::to_owned);
        cuts.push(Cut { needed: needed.collect(), before, summary });
    }
    cuts
}

/// File names, and identifiers in camel or snake case. The summarizer has no part in finding them.
pub fn names(text: &str) -> BTreeSet<&str> {
    const EXTENSIONS: [&str; 12] =
        ["go", "md", "json", "jsonl", "toml", "yml", "yaml", "sh", "ts", "js", "py", "txt"];
    let mut names = BTreeSet::new();
    for word in text.split(|c: char| !c.is_ascii_alphanumeric() && !"_.-".contains(c)) {
        let word = word.trim_matches(['.', '-']);
        if word.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension)) {
            names.insert(word);
            continue;
        }
        names.extend(word.split(['.', '-']).filter(|name| {
            let hump = name
                .as_bytes()
                .windows(2)
                .any(|two| two[0].is_ascii_lowercase() && two[1].is_ascii_uppercase());
            name.len() >= 5 && (hump || name.trim_matches('_').contains('_'))
        }));
    }
    names
}

fn visible(path: &Path, length: usize) -> Conversation {
    let transcript = Transcript::open_at(Host::ClaudeCode, path, length as u64);
    let messages = transcript.expect("it is a transcript").messages().map(|message| {
        let message = message.expect("its records are readable");
        (if message.role == snapshot::Role::User { Role::User } else { Role::Assistant }, message.text)
    });
    messages.collect::<Conversation>().into_iter().rev().collect()
}

fn is_prompt(record: &Value) -> bool {
    let is_typed = record["type"] == "user" && record["isMeta"] != true && record["isCompactSummary"] != true;
    is_typed && text(record).starts_with(|c| c != '<' && c != '[')
}

fn text(record: &Value) -> String {
    let texts = blocks(record, "text").map(|block| &block["text"]).chain([&record["message"]["content"]]);
    texts.filter_map(Value::as_str).collect()
}

fn blocks<'a>(record: &'a Value, kind: &'a str) -> impl Iterator<Item = &'a Value> {
    record["message"]["content"].as_array().into_iter().flatten().filter(move |block| block["type"] == kind)
}
