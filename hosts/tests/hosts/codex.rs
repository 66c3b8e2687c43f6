//! Codex's rollouts.

use std::{fs, path::Path};

use serde_json::json;
use sideband_hosts::{
    Error, Host, Transcript,
    own_words::WAKE_LINE,
    work::{Command, Failure, Outcome, Reach, Work},
};
use tempfile::tempdir;

use crate::builders::{Codex, capsule, said, write};

fn continuing(file: &str, length: usize) -> Codex {
    Codex::new(json!({ "history_base": { "thread_id": file, "end_byte_offset": length } }))
}

#[test]
fn only_what_the_user_and_the_model_said_is_visible() {
    let mut chat = Codex::new(json!({}));
    chat.add("turn_context", json!({ "model": "small" }))
        .model_input("user", "hidden")
        .prompt("# Context from my IDE setup:\n\n## Open tabs:\nhidden\n\n## My request for Codex:\nFix it\n")
        .model_input("developer", &capsule("sb-1"))
        .item(json!({ "type": "Reasoning", "summary_text": ["hidden"] }))
        .answer("Fixed.")
        .event(json!({ "type": "agent_message", "message": "hidden" }))
        .add("compacted", json!({ "message": "hidden" }))
        .add("turn_context", json!({ "model": "large" }))
        .prompt(WAKE_LINE)
        .item(json!({ "type": "Plan", "id": "p", "text": "1. Test it" }));
    let home = tempdir().unwrap();
    let transcript = chat.open(home.path());
    assert_eq!(said(&transcript), ["user: Fix it", "assistant: Fixed.", "assistant: 1. Test it"]);
    assert_eq!(transcript.model().unwrap().as_deref(), Some("large"));
    assert_eq!(transcript.folder(), Some(Path::new("/shop")));
}

#[test]
fn a_fork_of_a_rewind_reads_through_archived_and_packed_files() {
    let home = tempdir().unwrap();
    let mut first = Codex::new(json!({}));
    let kept = first.prompt("One").answer("1").text().len();
    let first_key = first.open(tempdir().unwrap().path()).messages().last().unwrap().unwrap().key;
    let packed = zstd::encode_all(first.prompt("hidden").text().as_bytes(), 0).unwrap();
    let first_path =
        write(home.path().join("archived_sessions/rollout-2026-05-01T10-00-00-a.jsonl.zst"), packed);
    let mut rewound = continuing("a", kept);
    let kept = rewound.prompt("Two").text().len();
    rewound.answer("hidden, after the fork").save(home.path(), 2, "a_b");
    let fork = continuing("b", kept).prompt("Three").save(home.path(), 3, "c");

    let transcript = Transcript::open(Host::Codex, &fork).unwrap();
    assert_eq!(said(&transcript), ["user: One", "assistant: 1", "user: Two", "user: Three"]);
    assert_eq!(transcript.messages().last().unwrap().unwrap().key, first_key);
    drop(transcript);
    fs::remove_file(first_path).unwrap();
    assert!(
        matches!(Transcript::open(Host::Codex, &fork), Err(Error::MissingBase { base, .. }) if base == "a")
    );
}

#[test]
fn a_rollout_that_is_its_own_base_is_refused() {
    let home = tempdir().unwrap();
    let path = continuing("a", 300).prompt("One").save(home.path(), 1, "a");
    assert!(matches!(Transcript::open(Host::Codex, &path), Err(Error::MissingBase { .. })));
}

#[test]
fn a_legacy_rewind_takes_back_whole_turns() {
    let mut chat = Codex::new(json!({ "history_mode": "legacy" }));
    for (prompt, rewound) in [("One", 0), ("hidden", 0), ("hidden", 1), ("hidden", 2), ("Two", 0)] {
        chat.event(json!({ "type": "user_message", "message": prompt }))
            .event(json!({ "type": "agent_message", "message": prompt }));
        if rewound > 0 {
            chat.event(json!({ "type": "thread_rolled_back", "num_turns": rewound }));
        }
    }
    assert_eq!(
        said(&chat.open(tempdir().unwrap().path())),
        ["user: One", "assistant: One", "user: Two", "assistant: Two"]
    );
}

#[test]
fn a_file_cut_at_any_byte_gives_its_whole_records() {
    let home = tempdir().unwrap();
    let mut chat = Codex::new(json!({}));
    let path = chat.answer("好").save(home.path(), 1, "a");
    let whole = chat.text().trim_end().len();
    for length in 0..=whole {
        let transcript = Transcript::open_at(Host::Codex, &path, length as u64).unwrap();
        assert_eq!(said(&transcript).len(), usize::from(length == whole));
    }
}

#[test]
fn an_unknown_format_is_refused() {
    let home = tempdir().unwrap();
    let mut changed = Codex::new(json!({}));
    changed.item(json!({ "type": "UserMessage", "parts": ["x"] }));
    for text in
        [changed.text(), Codex::new(json!({ "history_mode": "later" })).text(), "{\"id\": 1}\n".into()]
    {
        let path = write(home.path().join("rollout.jsonl"), &text);
        let read = Transcript::open(Host::Codex, &path)
            .and_then(|open| open.messages().collect::<Result<Vec<_>, _>>());
        assert!(matches!(read, Err(Error::UnknownFormat { .. })), "{text}");
    }
}

#[test]
fn work_is_the_same_in_both_history_modes() {
    let run = |line, source, exit_code| {
        json!({
            "type": "CommandExecution", "command": ["/bin/bash", "-lc", line], "source": source,
            "status": "completed", "exit_code": exit_code, "aggregated_output": "1 failed\n",
        })
    };
    let mut paginated = Codex::new(json!({}));
    paginated
        .model_input("developer", &capsule("sb-1"))
        .model_input("user", &capsule("sb-2"))
        .item(json!({ "type": "FileChange", "status": "completed", "changes": { "a.rs": {} } }))
        .item(json!({ "type": "FileChange", "status": "failed", "changes": { "hidden": {} } }))
        .item(run("cargo test", "unified_exec_startup", 101))
        .item(run("sideband send", "user_shell", 1))
        .item(run("ls", "agent", 0));
    let mut legacy = Codex::new(json!({ "history_mode": "legacy" }));
    legacy.model_input("developer", &capsule("sb-1"));
    let patched = json!({ "output": "Success. Updated the following files:\nM a.rs\n", "metadata": { "exit_code": 0 } });
    for (name, arguments, output) in [
        ("apply_patch", json!({}), &*patched.to_string()),
        ("apply_patch", json!({}), "apply_patch verification failed"),
        ("exec_command", json!({ "cmd": "cargo test" }), "Process exited with code 101\nOutput:\n1 failed\n"),
        ("shell", json!({ "command": ["bash", "-lc", "ls"] }), "Exit code: 0\nOutput:\na.rs"),
    ] {
        let call = json!({ "type": "function_call", "call_id": "c", "name": name, "arguments": arguments.to_string() });
        let output = json!({ "type": "function_call_output", "call_id": "c", "output": output });
        legacy.add("response_item", call).add("response_item", output);
    }

    let failed = Command { line: "cargo test".into(), outcome: Outcome::Failed { exit_code: Some(101) } };
    let expected = Work {
        files: vec!["a.rs".into()],
        commands: vec![Command { line: "ls".into(), outcome: Outcome::Succeeded }, failed.clone()],
        last_failure: Some(Failure { command: failed, later_commands: 1, output_end: "1 failed".into() }),
        received: vec!["sb-1".into()],
        ..Work::default()
    };
    for chat in [paginated, legacy] {
        assert_eq!(chat.open(tempdir().unwrap().path()).work(Reach::All).unwrap(), expected);
    }
}
