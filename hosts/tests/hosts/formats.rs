//! The formats of chat files. Each sample holds the same exchange, among things that must stay hidden.

use std::io::{Cursor, Write};

use serde_json::{Value, json};
use sideband_hosts::chat;
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::builders::{Claude, Codex, capsule, json_lines, write};

const PROMPT: &str = "Never push to main. 不要删除日志。";
const ANSWER: &str = "The pool has 32 connections.";

fn read_named(name: &str, content: impl AsRef<[u8]>, choice: Option<&str>) -> Result<Vec<String>, String> {
    let folder = tempfile::tempdir().unwrap();
    let chat = chat::read(&write(folder.path().join(name), content), choice);
    let messages = chat.and_then(chat::Chat::into_messages).map_err(|error| error.to_string())?;
    Ok(messages.iter().map(|message| format!("{}: {}", message.role, message.text)).collect())
}

fn read(content: impl AsRef<[u8]>) -> Result<Vec<String>, String> {
    read_named("chat", content, None)
}

fn exchange() -> Result<Vec<String>, String> {
    Ok(vec![format!("user: {PROMPT}"), format!("assistant: {ANSWER}")])
}

/// As JSON Lines, and as people and tools save those again.
#[track_caller]
fn assert_exchange(records: Value) {
    let lines = json_lines(records.as_array().unwrap());
    let pretty: String = records.as_array().unwrap().iter().map(|record| format!("{record:#}\n")).collect();
    let windows = format!("\u{FEFF}{}", lines.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let packed = zstd::encode_all(lines.as_bytes(), 0).unwrap();
    let forms: [Vec<u8>; 6] =
        [lines.into(), pretty.into(), format!("{records:#}").into(), windows.into(), utf16, packed];
    for (index, form) in forms.iter().enumerate() {
        assert_eq!(read(form), exchange(), "form {index}");
    }
}

fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn text(text: &str) -> Value {
    json!([{ "type": "text", "text": text }])
}

#[test]
fn chat_completions_as_the_sdk_dumps_them() {
    let dumped = |content: Option<&str>, calls: Value| {
        json!({
            "role": "assistant", "content": content, "refusal": null, "audio": null, "function_call": null,
            "tool_calls": calls, "reasoning_content": "hidden",
        })
    };
    let (prompt, answer) = (json!({ "role": "user", "content": PROMPT }), dumped(Some(ANSWER), Value::Null));
    assert_exchange(json!([prompt, dumped(None, json!([{ "id": "hidden" }])), answer]));
    assert_exchange(json!([prompt, { "object": "chat.completion", "choices": [{ "message": answer }] }]));
    assert_exchange(json!([prompt, { "role": "assistant", "content": null, "refusal": ANSWER }]));
}

#[test]
fn responses_items_without_what_a_host_added() {
    let input = |text: &str| json!({ "type": "input_text", "text": text });
    let answer = json!({ "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": ANSWER }] });
    let items = json!([
        { "role": "user", "content": [
            input("# AGENTS.md instructions for /shop\n\n<INSTRUCTIONS>\nhidden\n</INSTRUCTIONS>"),
            input("<environment_context>hidden</environment_context>"),
        ] },
        { "role": "user", "content": [input("<system-reminder>hidden</system-reminder>"), input(PROMPT)] },
        { "role": "user", "content": capsule("sb-1") },
        { "type": "reasoning", "summary": [{ "type": "summary_text", "text": "hidden" }] },
        { "type": "function_call", "name": "shell", "arguments": "hidden" },
        { "type": "function_call_output", "output": [input("hidden")] },
        { "role": "assistant", "channel": "analysis", "content": "hidden" },
        { "role": "assistant", "channel": "commentary", "recipient": "functions.shell", "content": "hidden" },
        answer,
    ]);
    assert_exchange(json!([{ "instructions": "hidden", "input": items }]));
    assert_exchange(json!([{ "input": PROMPT, "output": [answer] }]));
    assert_exchange(items);
}

#[test]
fn sharegpt_and_gemini() {
    assert_exchange(json!([{ "id": "a", "conversations": [
        { "from": "system", "value": "hidden" },
        { "from": "human", "value": PROMPT },
        { "from": "function_call", "value": "hidden" },
        { "from": "observation", "value": "hidden" },
        { "from": "gpt", "value": ANSWER },
    ] }]));
    assert_exchange(json!([{ "systemInstruction": { "parts": [{ "text": "hidden" }] }, "contents": [
        { "parts": [{ "text": PROMPT }, { "inlineData": { "data": "hidden" } }] },
        { "role": "model", "parts": [{ "text": "hidden", "thought": true }, { "function_call": {}, "text": null }] },
        { "role": "user", "parts": [{ "functionResponse": { "response": { "text": "hidden" } } }] },
        { "role": "model", "parts": [{ "text": ANSWER, "thought": null }] },
    ] }]));
    assert_exchange(json!([
        { "role": "user", "content": { "parts": [PROMPT] } },
        { "role": "assistant", "content": [{ "type": "text", "text": { "value": ANSWER, "annotations": [] } }] },
    ]));
}

fn chatgpt(id: &str, title: &str, prompt: &str) -> Value {
    let node = |parent: &str, role: &str, content: Value| json!({ "parent": parent, "message": { "author": { "role": role }, "recipient": "all", "content": content } });
    let parts = |text: &str| json!({ "content_type": "text", "parts": [text] });
    let mut memory = node("root", "user", parts("hidden"));
    memory["message"]["metadata"] = json!({ "is_visually_hidden_from_conversation": true });
    let image = json!({ "content_type": "image_asset_pointer", "asset_pointer": "hidden" });
    json!({ "conversation_id": id, "title": title, "current_node": "answer", "mapping": {
        "root": { "parent": null, "message": null },
        "memory": memory,
        "edited": node("memory", "user", parts("hidden")),
        "prompt": node("memory", "user", json!({ "content_type": "multimodal_text", "parts": [image, prompt] })),
        "thought": node("prompt", "assistant", json!({ "content_type": "reasoning_recap", "content": "hidden" })),
        "code": node("thought", "assistant", json!({ "content_type": "code", "text": "hidden" })),
        "result": node("code", "tool", parts("hidden")),
        "answer": node("result", "assistant", parts(ANSWER)),
    } })
}

#[test]
fn chatgpts_export_on_its_current_branch() {
    let mut conversation = chatgpt("a", "Pool", PROMPT);
    assert_exchange(json!([conversation]));
    let archive =
        zip(&[("user.json", "{}"), ("export/conversations-000.json", &json!([conversation]).to_string())]);
    assert_eq!(read(archive), exchange());
    conversation["mapping"]["memory"]["parent"] = "answer".into();
    assert!(read(conversation.to_string()).unwrap_err().ends_with("or in a circle"));
    conversation["current_node"] = Value::Null;
    conversation["mapping"]["memory"]["parent"] = "root".into();
    assert!(read(conversation.to_string()).unwrap_err().ends_with("does not say which is current"));
}

#[test]
fn claudes_export_with_and_without_branches() {
    let root = "00000000-0000-4000-8000-000000000000";
    let content = json!([{ "type": "thinking", "thinking": "hidden" }, { "type": "text", "text": ANSWER }]);
    assert_exchange(json!([{ "uuid": "a", "name": "Pool", "chat_messages": [
        { "uuid": "1", "parent_message_uuid": root, "sender": "human", "text": "hidden", "content": [] },
        { "uuid": "2", "parent_message_uuid": root, "sender": "human", "text": PROMPT, "content": [] },
        { "uuid": "3", "parent_message_uuid": "2", "sender": "assistant", "text": "hidden", "content": content },
    ] }]));
    assert_exchange(
        json!([{ "chat_messages": [{ "sender": "human", "text": PROMPT }, { "sender": "assistant", "text": ANSWER }] }]),
    );
}

#[test]
fn cursors_transcript() {
    let prompt = format!("<attached_files>hidden</attached_files>\n<user_query>\n{PROMPT}\n</user_query>");
    let records = json!([
        { "role": "user", "message": { "content": text(&prompt) } },
        { "role": "assistant", "message": { "content": [{ "type": "text", "text": "[REDACTED]" }, { "type": "tool_use" }] } },
        { "role": "assistant", "message": { "content": text(&format!("{ANSWER}\n\n[REDACTED]")) } },
        { "type": "turn_ended", "status": "success" },
    ]);
    assert_eq!(read(json_lines(records.as_array().unwrap()) + "{\"role\": \"us"), exchange());
    assert_exchange(records);
}

#[test]
fn pis_session_on_its_last_branch() {
    let header = json!({ "type": "session", "version": 3, "id": "a", "cwd": "/shop" });
    let entry = |id: &str, parent: Option<&str>, role: &str, content: Value| json!({ "type": "message", "id": id, "parentId": parent, "message": { "role": role, "content": content } });
    assert_exchange(json!([
        header,
        entry("1", None, "user", format!("<file name=\"a\">\nhidden\n</file>\n{PROMPT}").into()),
        entry("2", Some("1"), "assistant", text("hidden")),
        { "type": "branch_summary", "id": "3", "parentId": "1", "summary": "hidden" },
        entry("4", Some("3"), "custom", text("hidden")),
        entry("5", Some("4"), "assistant", text(ANSWER)),
        { "type": "compaction", "id": "6", "parentId": "5", "summary": "hidden" },
    ]));
    let skill = "<skill name=\"review\" location=\"/s\">\nhidden\n</skill>\n\nPR 12";
    let first_version =
        [header, json!({ "type": "message", "message": { "role": "user", "content": skill } })];
    assert_eq!(read(json_lines(&first_version)).unwrap(), ["user: /skill:review PR 12"]);
}

#[test]
fn dshs_export() {
    let message = |kind: &str, words: &str| json!({ "source": { "kind": kind }, "content": text(words) });
    let mut events = vec![
        json!({ "type": "session", "version": 4, "id": "a", "createdAt": 1 }),
        json!({ "type": "user/message", "surfaceOp": "append", "data": message("plugin:sideband", "hidden") }),
        json!({ "type": "user/message", "surfaceOp": "append", "data": message("user", PROMPT) }),
        json!({ "type": "text-chunks", "data": { "texts": ["hidden"] } }),
        json!({ "type": "assistant/message", "surfaceOp": "append", "data": { "message": message("model", ANSWER) } }),
        json!({ "type": "user/message", "surfaceOp": { "op": "replace" }, "data": message("user", "hidden") }),
        json!({ "type": "command/run", "data": { "name": "goal", "args": " pause" } }),
    ];
    assert_exchange(json!(events));
    let log = json_lines(&events);
    assert_eq!(read(zip(&[("session.v4.jsonl", &log), ("subagents/b/session.v4.jsonl", &log)])), exchange());
    events.push(json!({ "type": "command/run", "data": { "name": "goal", "args": " ship it" } }));
    assert_eq!(read(json_lines(&events)).unwrap()[2], "user: /goal ship it");
}

#[test]
fn the_hosts_transcripts_by_their_own_readers() {
    let mut claude = Claude::default();
    let fork = claude.note(json!({ "type": "mode" })).prompt(PROMPT).leaf.clone();
    claude.prompt("hidden").leaf = fork;
    assert_exchange(json!(claude.answer(ANSWER).records));
    let mut codex = Codex::new(json!({ "id": "a" }));
    assert_exchange(json!(codex.model_input("user", "hidden").prompt(PROMPT).answer(ANSWER).records));
}

#[test]
fn markdown_and_plain_text_are_one_message() {
    for (name, text) in [
        ("notes.md", "# Notes\n\n```json\n{\"role\": \"admin\"}\n```"),
        ("notes", "[link](a) and more\nsecond line"),
        ("notes", "[12:00] me: hello"),
        ("notes.txt", "{name} is a placeholder"),
        ("notes", "42"),
    ] {
        assert_eq!(
            read_named(name, text.replace('\n', "\r\n") + "\n", None),
            Ok(vec![format!("user: {text}")])
        );
    }
    assert_eq!(read(capsule("sb-1")), Ok(vec![format!("assistant: {}", capsule("sb-1"))]));
}

#[test]
fn what_cannot_be_understood_is_refused_and_never_sent_as_text() {
    let cases: [(&[u8], &str); 9] = [
        (
            b"```json\n[{\"role\": \"system\", \"content\": \"x\"}]\n```",
            "line 1, column 1: invalid JSON: a Markdown fence; remove it",
        ),
        (b"[{'role': 'system'}]", "line 1, column 3: invalid JSON: JSON takes straight double quotes only"),
        (b"[{role: \"system\"}]", "line 1, column 3: invalid JSON: key must be a string"),
        (
            b"{\"role\": \"user\",\n\"content\": {\"body\": \"x\"}}",
            "line 2: expected content: a string, or blocks such as {\"type\": \"text\", \"text\": \"…\"}",
        ),
        (
            b"{\"role\": \"user\", \"content\": \"a\", \"content\": \"b\"}",
            "line 1: \"content\" is there twice",
        ),
        (b"{\"type\": \"gemini\", \"content\": \"x\"}", "line 1: the message has no \"role\""),
        (b"\x89PNG\r\n\x1a\n\0\0", "it is not text in UTF-8, or in UTF-16 with a byte order mark"),
        (b"<!DOCTYPE html><p>", "it is a web page; send the conversation as JSON, Markdown or plain text"),
        (
            &zip(&[("a.txt", "x")]),
            "the archive holds no conversations.json and no session.jsonl; unpack it, and send one file",
        ),
    ];
    for (content, expected) in cases {
        assert_eq!(read(content), Err(expected.into()));
    }
    let deep = format!("{}{{\"role\": \"user\"}}{}", "[".repeat(100_000), "]".repeat(100_000));
    assert!(read(deep).unwrap_err().starts_with("line 1: expected a message"));
}

#[test]
fn several_conversations_are_never_merged() {
    let said = |role: &str, text: &str| json!({ "role": role, "content": text });
    let (other, wanted) =
        (json!([said("user", "Other")]), json!([said("user", PROMPT), said("assistant", ANSWER)]));
    let in_thread =
        |id: u32, role: &str, text: &str| json!({ "conversation_id": id, "role": role, "content": text });
    let claude = |id: &str, chat: &mut Claude| {
        chat.text().replace("\"sessionId\":\"s\"", &format!("\"sessionId\":\"{id}\""))
    };
    let files = [
        json_lines(&[json!({ "messages": other }), json!({ "messages": wanted })]),
        json_lines(&[other.clone(), wanted.clone()]),
        json!({ "conversations": [{ "messages": other }, { "messages": wanted }] }).to_string(),
        json_lines(&[
            in_thread(7, "user", "Other"),
            in_thread(8, "user", PROMPT),
            in_thread(7, "assistant", "Other"),
            in_thread(8, "assistant", ANSWER),
        ]),
        claude("a", Claude::default().prompt("Other"))
            + &claude("b", Claude::default().prompt(PROMPT).answer(ANSWER)),
        Codex::new(json!({ "id": "a" })).prompt("Other").text()
            + &Codex::new(json!({ "id": "b" })).prompt(PROMPT).answer(ANSWER).text(),
    ];
    for file in files {
        assert!(read(&file).unwrap_err().starts_with("it holds 2 conversations:\n  #1  "), "{file}");
        assert_eq!(read_named("chat", &file, Some("2")), exchange(), "{file}");
    }
}

#[test]
fn a_conversation_is_chosen_by_id_title_or_number() {
    let export = json!([chatgpt("aaaaaa-1", "2", "Other"), chatgpt("bbbbbb-2", "Pool size", PROMPT), { "mapping": 5 }]);
    let choose = |choice| read_named("conversations.json", export.to_string(), Some(choice));
    for choice in ["bbbbbb-2", "bbbbbb", "pool SIZE", "#2"] {
        assert_eq!(choose(choice), exchange());
    }
    let (first, second) =
        ("  #1  aaaaaa-1  2  \"Other\"", format!("  #2  bbbbbb-2  Pool size  \"{PROMPT}\""));
    assert_eq!(choose("2"), Err(format!("2 of its conversations match:\n{first}\n{second}")));
    assert_eq!(
        choose("pool"),
        Err(format!("none of its conversations has that id, title or number:\n{second}"))
    );
}
