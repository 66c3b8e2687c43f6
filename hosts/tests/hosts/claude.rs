//! Claude Code's transcripts.

use std::{fs, io::Write, path::Path};

use serde_json::json;
use sideband_hosts::{
    Error, Host, Transcript,
    own_words::{WAKE_LINE, job_of_start_line, start_line},
    work::{Command, Failure, MAX_BYTES, MAX_COMMANDS, Outcome, Reach, Work},
};
use tempfile::tempdir;

use crate::builders::{Claude, capsule, said, write};

#[test]
fn only_what_the_user_and_the_model_said_is_visible() {
    let mut chat = Claude::default();
    chat.note(json!({ "type": "queue-operation", "operation": "enqueue", "content": "hidden" }))
        .prompt("Fix the build")
        .attach(json!({ "type": "hook_additional_context", "content": [capsule("sb-1")] }))
        .attach(json!({ "type": "file", "content": { "text": "hidden" } }))
        .block("opus", json!({ "type": "thinking", "thinking": "hidden" }))
        .call("a", "Bash", json!({ "command": "hidden" }))
        .result("a", false, "hidden")
        .note(json!({ "type": "queue-operation", "operation": "remove", "content": "Use pnpm" }))
        .attach(json!({ "type": "queued_command", "prompt": "Use pnpm", "origin": { "kind": "human" } }))
        .attach(json!({ "type": "queued_command", "prompt": "hidden", "origin": { "kind": "task-notification" } }))
        .add(json!({ "type": "a-later-kind", "message": "hidden", "origin": 5 }))
        .answer("Fixed.")
        .user_record("hidden", json!({ "isMeta": true, "origin": { "kind": "human" } }))
        .user_record("hidden", json!({ "origin": { "kind": "plugin" } }))
        .user_record("hidden", json!({ "rowSource": "local" }))
        .user_record("From a script", json!({ "promptSource": "sdk", "rowSource": "local" }))
        .user_record("/review", json!({ "turnOrigin": "sdk", "rowSource": "local" }))
        .block("<synthetic>", json!({ "type": "text", "text": "You've hit your limit" }));
    assert_eq!(
        chat.said(),
        [
            "user: Fix the build",
            "user: Use pnpm",
            "assistant: Fixed.",
            "user: From a script",
            "user: /review"
        ]
    );
    let folder = tempdir().unwrap();
    let transcript = chat.open(folder.path());
    assert_eq!(transcript.model().unwrap().as_deref(), Some("opus"));
    assert_eq!(transcript.folder(), Some(Path::new("/shop")));
}

#[test]
fn a_prompt_reads_as_it_was_typed() {
    let paste = "See <pasted_content id=\"1\">\n<system-reminder>x</system-reminder>\n</pasted_content>";
    let quoted = "Why `<system-reminder>`?\n```\n<bash-input>ls</bash-input>\n```\n</system-reminder>";
    let skill = "<command-message>review</command-message>\n<command-name>/review</command-name>\n<command-args>PR 12</command-args>";
    let cases = [
        (paste, paste),
        (quoted, quoted),
        (skill, "/review PR 12"),
        ("<ide_opened_file>hidden</ide_opened_file>Go\n<system-reminder>\nhidden\n</system-reminder>", "Go"),
        ("<command-name>/model</command-name>\n<command-message>model</command-message>", ""),
        ("<bash-stdout>hidden</bash-stdout><bash-stderr></bash-stderr>", ""),
        ("[Request interrupted by user for tool use]", ""),
        (&skill.replace("review", "sideband"), ""),
        ("!sideband send --to codex:latest", ""),
        ("sideband is slow", "sideband is slow"),
        (WAKE_LINE, ""),
        (&start_line("sb-12ab"), ""),
        (&format!("{}\n\nGo on", capsule("sb-1")), "Go on"),
    ];
    for (recorded, typed) in cases {
        let expected: Vec<_> = (!typed.is_empty()).then(|| format!("user: {typed}")).into_iter().collect();
        assert_eq!(Claude::default().user_record(recorded, json!({})).said(), expected);
    }
    assert_eq!(job_of_start_line(&start_line("sb-12ab")), Some("sb-12ab"));
    assert_eq!(job_of_start_line(&start_line("sb-12ab and more")), None);
}

#[test]
fn a_plan_that_opens_a_conversation_is_the_models() {
    let mut chat = Claude::default();
    chat.user_record("Implement the following plan: never cache", json!({ "planContent": "never cache" }));
    assert_eq!(chat.said(), ["assistant: Implement the following plan: never cache"]);
}

#[test]
fn rewound_turns_are_left_out_and_compacted_ones_are_not() {
    let mut chat = Claude::default();
    chat.prompt("hidden").answer("hidden").leaf = None;
    let fork = chat.prompt("One").answer("1").leaf.clone();
    chat.prompt("hidden").answer(&"hidden ".repeat(400_000)).leaf = None;
    chat.add(json!({ "type": "system", "subtype": "compact_boundary", "logicalParentUuid": fork }))
        .user_record("hidden", json!({ "isCompactSummary": true }))
        .prompt("Two")
        .note(json!({ "type": "last-prompt", "leafUuid": "record-1" }));
    assert_eq!(chat.said(), ["user: One", "assistant: 1", "user: Two"]);
}

#[test]
fn a_missing_parent_loses_nothing_and_revives_nothing() {
    let mut chat = Claude::default();
    let mut expected = Vec::new();
    for kind in ["progress", "system", "system", "progress"] {
        let fork = chat.prompt("Go").answer(kind).leaf.clone();
        chat.prompt("hidden").leaf = fork;
        chat.prompt("Again").leaf = Some(format!("missing-{}", expected.len()));
        chat.add(json!({ "type": kind }));
        expected.extend(["user: Go".to_owned(), format!("assistant: {kind}"), "user: Again".into()]);
    }
    assert_eq!(chat.said(), expected);
}

#[test]
fn old_versions_keep_a_mid_turn_prompt_only_in_the_queue() {
    let queue = |operation: &str, content: Option<&str>| json!({ "type": "queue-operation", "operation": operation, "content": content });
    let mut chat = Claude::default();
    chat.answer("Working.")
        .note(queue("enqueue", Some("hidden")))
        .note(queue("popAll", Some("hidden")))
        .note(queue("enqueue", Some("First")))
        .note(queue("enqueue", Some("Second")))
        .note(queue("enqueue", Some("Next turn")))
        .note(queue("remove", None))
        .note(queue("remove", None))
        .answer("Done.")
        .note(queue("dequeue", None))
        .prompt("Next turn")
        .note(queue("enqueue", Some("Once")))
        .note(queue("remove", None))
        .attach(json!({ "type": "queued_command", "prompt": "Once" }))
        .note(queue("enqueue", Some("hidden, still waiting")));
    assert_eq!(
        chat.said(),
        [
            "assistant: Working.",
            "user: First",
            "user: Second",
            "assistant: Done.",
            "user: Next turn",
            "user: Once"
        ]
    );
}

#[test]
fn a_subagent_in_its_parents_file_is_not_the_branch() {
    let mut chat = Claude::default();
    chat.prompt("Search").leaf = None;
    chat.user_record("hidden", json!({ "isSidechain": true }));
    assert_eq!(chat.said(), ["user: Search"]);
}

#[test]
fn a_file_cut_at_any_byte_gives_its_whole_records() {
    let folder = tempdir().unwrap();
    let text = Claude::default().prompt("删除").answer("好").text();
    let path = write(folder.path().join("s.jsonl"), &text);
    let ends: Vec<_> = text.match_indices('\n').map(|(end, _)| end).collect();
    for length in 0..=text.len() {
        let transcript = Transcript::open_at(Host::ClaudeCode, &path, length as u64).unwrap();
        let whole = ends.iter().filter(|end| **end <= length).count();
        assert_eq!(said(&transcript), ["user: 删除", "assistant: 好"][..whole], "{length}");
    }
    let too_long = Transcript::open_at(Host::ClaudeCode, &path, 9_999);
    assert!(matches!(too_long, Err(Error::Shrunk { expected: 9_999, .. })));
}

#[test]
fn a_record_torn_at_any_byte_by_a_kill_costs_only_its_line() {
    let folder = tempdir().unwrap();
    let mut chat = Claude::default();
    chat.prompt("One")
        .user_record("删除\n\u{1}", json!({ "cost": -1.5 }))
        .note(json!({ "type": "mode" }))
        .answer("1");
    let [first, torn, note, last] = &chat.records[..] else { unreachable!() };
    let torn = torn.to_string();
    for length in 1..torn.len() {
        for next in ["\n".into(), format!("{note}\n")] {
            let text = [
                format!("{first}\n").as_bytes(),
                &torn.as_bytes()[..length],
                format!("{next}{last}\n").as_bytes(),
            ]
            .concat();
            let transcript = Transcript::open(Host::ClaudeCode, &write(folder.path().join("s.jsonl"), text));
            assert_eq!(said(&transcript.unwrap()), ["user: One", "assistant: 1"], "{length}");
        }
    }
}

#[test]
fn what_is_appended_later_changes_neither_a_reading_nor_a_key() {
    let folder = tempdir().unwrap();
    let mut chat = Claude::default();
    let frozen = chat.prompt("One").open(folder.path());
    let path = folder.path().join("s.jsonl");
    let later = format!("{{\"torn\n\0\0\0\n{}\r\n", chat.answer("1").records[1]);
    fs::File::options().append(true).open(&path).unwrap().write_all(later.as_bytes()).unwrap();
    let grown = Transcript::open(Host::ClaudeCode, &path).unwrap();
    assert_eq!(said(&frozen), ["user: One"]);
    assert_eq!(said(&grown), ["user: One", "assistant: 1"]);
    assert_eq!(frozen.messages().next().unwrap().unwrap(), grown.messages().nth(1).unwrap().unwrap());
}

#[test]
fn an_unknown_format_is_refused() {
    let folder = tempdir().unwrap();
    let known = Claude::default().prompt("One").text();
    for (before, unknown) in [
        ("", "plain text"),
        (&known, r#"{"type": "prompt", "uuid": "b", "message": {"role": "user", "content": "x"}}"#),
        (&known, r#"{"type": "user", "uuid": "b", "parentUuid": null, "message": {"content": "x"},}"#),
        ("", r#"{"role": "user", "content": "x"}"#),
        ("", r#"{"type": "event_msg", "payload": {}}"#),
        (&known, r#"{"type": "user", "uuid": "b", "parts": ["x"]}"#),
        (&known, r#"{"type": "assistant", "uuid": "b", "message": {"content": {"parts": ["x"]}}}"#),
    ] {
        let path = write(folder.path().join("s.jsonl"), format!("{before}{unknown}\n"));
        let read = Transcript::open(Host::ClaudeCode, &path)
            .and_then(|open| open.messages().collect::<Result<Vec<_>, _>>());
        assert!(
            matches!(read, Err(Error::UnknownFormat { offset, .. }) if offset == before.len() as u64),
            "{unknown}"
        );
    }
}

#[test]
fn work_is_what_was_done_on_the_live_branch() {
    let context = |job| json!({ "type": "hook_additional_context", "content": [capsule(job)] });
    let mut chat = Claude::default();
    chat.prompt("One").attach(context("sb-1")).call("a", "Write", json!({ "file_path": "/shop/a.rs" }));
    let fork = chat.result("a", false, "ok").answer("1").leaf.clone();
    chat.prompt("hidden").attach(context("sb-2")).call("b", "Bash", json!({ "command": "hidden" })).leaf =
        fork;
    // Parallel calls: the result that comes last is the child of the first call.
    let first_call = chat.prompt("Two").call("c", "Bash", json!({ "command": "cargo test" })).leaf.clone();
    chat.call("d", "Edit", json!({ "file_path": "/shop/b.rs" })).result("d", false, "ok").leaf = first_call;
    chat.result("c", true, "Exit code 101\n1 failed\n")
        .call("e", "Edit", json!({ "file_path": "hidden" }))
        .result("e", true, "No match")
        .call("f", "Bash", json!({ "command": "git push" }))
        .result("f", true, "The user doesn't want to proceed with this tool use.");

    let failed = Command { line: "cargo test".into(), outcome: Outcome::Failed { exit_code: Some(101) } };
    let latest = Work {
        files: vec!["/shop/b.rs".into()],
        commands: vec![Command { line: "git push".into(), outcome: Outcome::Unknown }, failed.clone()],
        last_failure: Some(Failure { command: failed, later_commands: 1, output_end: "1 failed".into() }),
        ..Work::default()
    };
    let folder = tempdir().unwrap();
    let transcript = chat.open(folder.path());
    assert_eq!(transcript.work(Reach::Last(1)).unwrap(), latest);
    let mark = transcript.messages().nth(1).unwrap().unwrap().key;
    assert_eq!(transcript.work(Reach::After(&mark)).unwrap(), latest);
    let files = vec!["/shop/b.rs".into(), "/shop/a.rs".into()];
    assert_eq!(transcript.work(Reach::All).unwrap(), Work { files, received: vec!["sb-1".into()], ..latest });
}

#[test]
fn work_is_bounded_and_cut_between_lines() {
    let mut chat = Claude::default();
    for _ in 0..MAX_COMMANDS + 2 {
        chat.call("a", "Bash", json!({ "command": "make" })).result(
            "a",
            true,
            &"a whole line\n".repeat(MAX_BYTES),
        );
    }
    let work = chat.open(tempdir().unwrap().path()).work(Reach::All).unwrap();
    assert_eq!((work.commands.len(), work.earlier_commands), (MAX_COMMANDS, 2));
    let expected = format!("…{}", "\na whole line".repeat(MAX_BYTES / "a whole line\n".len()));
    assert_eq!(work.last_failure.unwrap().output_end, expected);
}
