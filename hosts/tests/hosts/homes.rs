//! Listing and finding conversations, and whether they are open.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    path::{Path, PathBuf},
    process,
    time::{Duration, SystemTime},
};

use rusqlite::Connection;
use serde_json::json;
use sideband_hosts::{Activity, Conversation, Home, Host, Live, own_words::start_line};
use tempfile::tempdir;

use crate::builders::{Claude, Codex, write};

/// An interactive conversation in `/shop` whose file was last written at `second`.
fn expected(host: Host, id: &str, path: PathBuf, second: u64) -> Conversation {
    let time = SystemTime::UNIX_EPOCH + Duration::from_secs(second);
    File::options().append(true).open(&path).unwrap().set_modified(time).unwrap();
    Conversation {
        host,
        id: id.into(),
        path,
        folder: Some("/shop".into()),
        title: None,
        first_prompt: Some("One".into()),
        last_active: time.into(),
        is_interactive: true,
        is_subagent: false,
        is_archived: false,
    }
}

#[track_caller]
fn assert_holds(home: &Home, conversations: &[Conversation]) {
    assert_eq!(home.list().unwrap(), conversations);
    for conversation in conversations {
        assert_eq!(home.find(&conversation.id).unwrap().as_ref(), Some(conversation));
    }
    assert_eq!(home.find("absent").unwrap(), None);
}

#[test]
fn a_home_comes_from_the_given_variables_alone() {
    let home = |host, variables: &[(&str, &str)]| {
        let variables: BTreeMap<_, _> =
            variables.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        Home::from_env(host, &variables).map(|home| home.path)
    };
    assert_eq!(home(Host::Codex, &[]), None);
    assert_eq!(home(Host::Codex, &[("HOME", "/me"), ("CODEX_HOME", "")]), Some("/me/.codex".into()));
    assert_eq!(home(Host::ClaudeCode, &[("HOME", "/me"), ("CODEX_HOME", "/c")]), Some("/me/.claude".into()));
    assert_eq!(home(Host::ClaudeCode, &[("HOME", "/me"), ("CLAUDE_CONFIG_DIR", "/c")]), Some("/c".into()));
}

#[test]
fn a_home_that_does_not_exist_is_empty_and_is_not_made() {
    let folder = tempdir().unwrap();
    for host in [Host::ClaudeCode, Host::Codex] {
        let home = Home::new(host, folder.path().join("absent"));
        assert_holds(&home, &[]);
        assert_eq!(home.activity("a").unwrap(), Activity::Closed);
        assert!(!home.path.exists());
    }
}

#[test]
fn claude_code_is_listed_from_heads_and_tails() {
    let folder = tempdir().unwrap();
    let save = |name: &str, id, second, text: String| {
        expected(
            Host::ClaudeCode,
            id,
            write(folder.path().join(format!("projects/{name}.jsonl")), text),
            second,
        )
    };
    let mut titled = Claude::default();
    titled
        .prompt(&start_line("sb-1"))
        .prompt("One")
        .note(json!({ "type": "custom-title", "customTitle": "Old name" }))
        .answer(&"long ".repeat(50_000))
        .note(json!({ "type": "custom-title", "customTitle": "DB migration" }))
        .note(json!({ "type": "ai-title", "aiTitle": "The model's name" }))
        .call("a", "Rename", json!({ "customTitle": "A tool's argument" }));
    let first = |fields| Claude::default().user_record("One", fields).text();
    save("moved/a", "a", 0, first(json!({})));
    save("shop/notes", "notes", 0, Claude::default().note(json!({ "type": "mode" })).text());
    let conversations = [
        Conversation { title: Some("DB migration".into()), ..save("shop/a", "a", 4, titled.text()) },
        Conversation {
            is_interactive: false,
            ..save("shop/b", "b", 3, first(json!({ "entrypoint": "sdk-cli" })))
        },
        Conversation {
            is_interactive: false,
            is_subagent: true,
            ..save("shop/a/subagents/agent-c", "agent-c", 2, first(json!({ "isSidechain": true })))
        },
        Conversation {
            folder: None,
            first_prompt: None,
            is_interactive: false,
            ..save("shop/d", "d", 1, "unknown\n".into())
        },
    ];
    let home = Home::new(Host::ClaudeCode, folder.path());
    assert_holds(&home, &conversations);
    assert_eq!(home.find("../shop/a").unwrap(), None);
}

#[test]
fn codex_is_listed_alike_with_a_current_a_stale_or_no_database() {
    let folder = tempdir().unwrap();
    let home = Home::new(Host::Codex, folder.path().join("100% a #home"));
    let mut first = Codex::new(json!({}));
    let base =
        json!({ "history_base": { "thread_id": "a", "end_byte_offset": first.prompt("One").text().len() } });
    first.save(&home.path, 1, "a");
    let rewound = Codex::new(base).prompt("Two").save(&home.path, 2, "a_b");
    let headless = Codex::new(json!({ "source": "exec" })).prompt("One").save(&home.path, 3, "c");
    let subagent =
        Codex::new(json!({ "source": { "subagent": "review" } })).prompt("One").save(&home.path, 3, "d");
    let archived =
        write(home.path.join("archived_sessions/rollout-2026-05-04T10-00-00-e.jsonl"), first.text());
    write(
        home.path.join("session_index.jsonl"),
        "{\"id\":\"a\",\"thread_name\":\"Old\"}\n{\"id\":\"a\",\"thread_name\":\"New\"}\n{\"id",
    );
    let mut conversations = [
        Conversation { title: Some("New".into()), ..expected(Host::Codex, "a", rewound.clone(), 4) },
        Conversation { is_interactive: false, ..expected(Host::Codex, "c", headless, 3) },
        Conversation { is_interactive: false, is_subagent: true, ..expected(Host::Codex, "d", subagent, 2) },
        Conversation { is_archived: true, ..expected(Host::Codex, "e", archived, 1) },
    ];
    assert_holds(&home, &conversations);

    let path = write(home.path.join("state_5.sqlite"), "not a database");
    assert_holds(&home, &conversations);
    fs::remove_file(&path).unwrap();

    let database = Connection::open(path).unwrap();
    database
        .execute_batch(
            "PRAGMA journal_mode = WAL;
             CREATE TABLE threads (id, rollout_path, cwd, name, first_user_message, source, thread_source);
             INSERT INTO threads VALUES ('c', '/moved/away', '/shop', 'Only here', 'One', 'exec', 'user'),
                                        ('deleted', '/gone', '/shop', NULL, 'One', 'cli', 'user')",
        )
        .unwrap();
    database
        .execute(
            "INSERT INTO threads VALUES ('a', ?, '/shop', NULL, 'One', 'vscode', 'user')",
            [rewound.to_str()],
        )
        .unwrap();
    conversations[1].title = Some("Only here".into());
    database.execute_batch("BEGIN IMMEDIATE; DELETE FROM threads").unwrap();
    assert_holds(&home, &conversations);
    drop(database);
    assert_holds(&home, &conversations);
    assert!(!home.path.join("state_5.sqlite-wal").exists() && !home.path.join("state_5.sqlite-shm").exists());
}

#[test]
fn claude_code_is_live_while_the_registered_process_runs() {
    let folder = tempdir().unwrap();
    let now = chrono::Utc::now().timestamp_millis();
    let (running, ended) = (process::id(), i32::MAX as u32);
    let registrations = [
        ("idle", "idle", running, now),
        ("twice", "idle", running, now),
        ("twice", "busy", running, now),
        ("killed", "busy", ended, now),
        ("pid-reused", "idle", running, 1_000),
    ];
    for (index, (id, status, pid, started)) in registrations.into_iter().enumerate() {
        let registration =
            json!({ "pid": pid, "sessionId": id, "status": status, "startedAt": started, "cwd": "/shop" });
        write(folder.path().join(format!("sessions/{index}.json")), registration.to_string());
    }
    let home = Home::new(Host::ClaudeCode, folder.path());
    let live = |id: &str, activity| Live { id: id.into(), activity, folder: Some("/shop".into()) };
    assert_eq!(home.live().unwrap(), [live("idle", Activity::Idle), live("twice", Activity::Busy)]);
    assert_eq!(home.activity("killed").unwrap(), Activity::Closed);
}

#[test]
fn codex_is_live_while_its_lock_is_held() {
    let folder = tempdir().unwrap();
    let home = Home::new(Host::Codex, folder.path());
    let lock = |name: &str| {
        File::open(write(folder.path().join(Path::new("thread-writer-locks").join(name)), "")).unwrap()
    };
    let (coordination, thread) = (lock(".coordination.lock"), lock("a.lock"));
    assert_eq!(home.activity("a").unwrap(), Activity::Closed);
    thread.try_lock().unwrap();
    assert_eq!(home.live().unwrap(), [Live { id: "a".into(), activity: Activity::Idle, folder: None }]);
    let mut chat = Codex::new(json!({}));
    chat.event(json!({ "type": "task_started" })).prompt("One").save(&home.path, 1, "a");
    assert_eq!(home.activity("a").unwrap(), Activity::Busy);
    chat.event(json!({ "type": "turn_aborted" })).save(&home.path, 1, "a");
    assert_eq!(home.activity("a").unwrap(), Activity::Idle);
    coordination.try_lock().unwrap();
    assert_eq!(home.activity("a").unwrap(), Activity::Unknown);
}
