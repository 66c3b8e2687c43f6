//! Plans, refusals, removal and what a write reports.

use std::fs::{self, File};
use std::os::unix::fs::symlink;

use serde_json::json;
use sideband_relay::Host::{ClaudeCode, Codex, Cursor};
use sideband_relay::*;

use crate::world::*;

#[test]
fn a_plan_writes_nothing_and_predicts_the_write() {
    let world = World::new();
    put(&world.file(Cursor), "{}");
    let plan = world.plan(Cursor);
    assert!(text(&world.file(Cursor)) == "{}" && !world.home("profiles/codex").exists());
    let changes = world.write(Cursor).unwrap().changes;
    assert_eq!(changes, plan.changes);
    let profile = world.home("profiles/codex");
    let paths: Vec<_> = changes.iter().map(|change| change.path.clone()).collect();
    assert_eq!(paths, [profile.join("package.json"), profile.join("cordis.patch.yml"), world.file(Cursor)]);
    let hash_of_braces = "44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a";
    assert_eq!((changes[0].before.as_deref(), changes[2].before.as_deref()), (None, Some(hash_of_braces)));
    assert_eq!(world.plan(Cursor), Plan::default());
}

#[test]
fn a_diff_shows_our_change_and_nothing_of_the_users() {
    let json = r#"{"mcpServers":{"o":{"env":{"T":"private"}},"dsh-relay":
        {"command":"x","args":["--key=private"],"headers":"private","env":{"MINE":"private"}}}}"#;
    let toml = "[mcp_servers]\no.env.T = 'private'\n\
        dsh-relay = { command = 'x', args = ['private'], env = { MINE = 'private' } } # private\n";
    for (host, before) in [(Cursor, json), (Codex, toml)] {
        let mut world = World::new().launcher(Launcher::Direct);
        put(&world.file(host), before);
        let first = world.plan(host).diff;
        world.write(host).unwrap();
        world.settings.data_directory = Some("/elsewhere".into());
        let second = world.plan(host).diff;
        let removal = plan_removal(&world.settings, host, &world.file(host)).unwrap().diff;

        let changed: Vec<_> = second.lines().skip(2).filter(|line| line.starts_with(['+', '-'])).collect();
        assert!(changed.len() == 2 && changed[1].contains("/elsewhere"), "{second}");
        for diff in [first, second, removal] {
            assert!(diff.contains("SIDEBAND_HOST") && !diff.contains("private"), "{diff}");
        }
    }
}

#[test]
fn a_file_that_does_not_parse_is_refused_with_line_and_cause_but_not_its_text() {
    let cases = [
        (Codex, "a = 1\ntoken = \"private\\U\"\n", "line 2: not valid TOML"),
        (Codex, "[mcp_servers.p]\n[mcp_servers.\"p\"]\n", "line 2: not valid TOML (duplicate key"),
        (Codex, "{\"mcpServers\": {}}", "line 1: not valid TOML"),
        (Codex, "a = 1\nmcp_servers = 'private'\n", "line 2: mcp_servers must be a table"),
        (Codex, "[mcp_servers.dsh-relay]\nenv = 1\n", "line 2: env must be a table"),
        (Codex, "[mcp_servers.dsh-relay]\nurl = 'private'\n", "choose another mcpServerName"),
        (Cursor, "{\n\"a\": \"private\"\n\"b\": 2}", "not valid JSON (Expected comma"),
        (Cursor, "{\n\"a\": private}", "line 2: not valid JSON"),
        (Cursor, "```json\n{}\n```", "remove the Markdown fence"),
        (Cursor, "{“a”: 1}", "U+201C"),
        (Codex, "a =\u{a0}\"b\"", "U+00A0"),
        (Cursor, "\n[]", "line 2: the file must hold a JSON object"),
        (Cursor, "{\n\n\"mcpServers\": []}", "line 3: mcpServers must hold a JSON object"),
        (ClaudeCode, r#"{"mcpServers":{"dsh-relay":{"type":"http"}}}"#, "choose another mcpServerName"),
    ];
    for (host, before, expected) in cases {
        let error = World::new().refusal(host, before);
        assert_has(&error, expected);
        assert!(!error.contains("private"), "{error}");
    }
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let nested = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    assert_has(World::new().refusal(Codex, format!("a = {nested}")), "line 1");
    let entry = format!(r#"{{"mcpServers":{{"dsh-relay":{{"a":{nested}}}}}}}"#);
    assert_has(World::new().refusal(Cursor, entry), "line 1");
}

#[test]
fn what_is_no_usable_file_is_refused() {
    let world = World::new();
    let path = |name| world.root.join(name);
    File::create(path("big.json")).unwrap().set_len(MAX_FILE_BYTES + 1).unwrap();
    symlink("loop.json", path("loop.json")).unwrap();
    let cases = [
        (Cursor, path("big.json"), "larger than 64 MB"),
        (Cursor, path("project"), "it is a folder"),
        (Cursor, path("loop.json"), "Cannot read"),
        (Cursor, "mcp.json".into(), "must be absolute"),
        (Cursor, path("config.toml"), "Only Codex reads TOML"),
        (Codex, path("mcp.JSON"), "Codex reads only TOML"),
    ];
    for (host, path, expected) in cases {
        assert_has(write(&world.settings, &world.installation, host, Some(&path)).unwrap_err(), expected);
    }
    assert!(!world.home("profiles/codex").exists());
}

#[test]
fn a_name_that_a_host_would_reject_is_refused() {
    let mut world = World::new();
    world.settings.mcp_server_name = "a]\n[b".into();
    assert_has(world.refusal(Codex, ""), "mcpServerName");
}

#[test]
fn a_failure_after_the_profile_was_written_reports_the_profile() {
    let world = World::new();
    put(&world.root.join("config/mcp.json.sideband-tmp/in-the-way"), "");
    let error = world.write(Cursor).unwrap_err();
    assert_has(&error, "Cannot write");
    assert_eq!(error.changes.len(), 2);
}

#[test]
fn another_tools_lock_file_is_neither_obeyed_nor_deleted() {
    let world = World::new();
    put(&world.root.join("config/config.toml.lock"), "");
    world.write(Codex).unwrap();
    assert_eq!(names(&world.root.join("config")), ["config.toml", "config.toml.lock"]);
}

#[test]
fn removing_what_is_not_there_creates_nothing() {
    let world = World::new();
    assert_eq!(remove(&world.settings, Codex, &world.file(Codex)).unwrap(), None);
    assert!(!world.root.join("config").exists());
}

#[test]
fn roots_that_are_no_longer_set_leave_the_entry() {
    for host in Host::ALL {
        let mut world = World::new();
        let without = world.set_up(host, "");
        world.settings.allowed_workspace_roots = vec!["/a".into(), "/b".into()];
        let with = world.set_up(host, &without);
        assert_has(&with, "\"/a:/b\"");
        world.settings.allowed_workspace_roots.clear();
        assert_eq!(world.set_up(host, &with), without);
    }
}

#[test]
fn comments_in_our_arguments_survive_a_moved_path() {
    for (host, comment) in [(Codex, "# why\n"), (Cursor, "// why\n")] {
        let world = World::new();
        let current = world.set_up(host, "").replace("\"--profile\"", &format!("{comment}\"--profile\""));
        assert_eq!(world.set_up(host, &current.replace("dsh/bin.js", "old/bin.js")), current);
    }
}

#[test]
fn comments_that_claude_code_cannot_read_are_pointed_out() {
    let world = World::new();
    world.set_up(ClaudeCode, "{\n// mine\n}");
    assert_has(&world.write(ClaudeCode).unwrap().warnings[0], "see line 2");
    world.set_up(ClaudeCode, r#"{"e": 1e400, "cut": "\ud83d"}"#);
    assert_eq!(world.write(ClaudeCode).unwrap().warnings, [""; 0]);
}

#[test]
fn the_tools_result_names_the_entry_that_the_file_holds() {
    let world = World::new();
    let result = json!(world.write(Cursor).unwrap().result);
    let entry = &json(&text(&world.file(Cursor)))["mcpServers"]["dsh-relay"];
    let path = world.file(Cursor);
    assert_eq!(
        result,
        json!({ "written": true, "path": path, "host": "cursor", "serverName": "dsh-relay", "config": entry })
    );
    let printed = json!(write(&world.settings, &world.installation, Codex, None).unwrap().result);
    assert_eq!((&printed["written"], printed.get("path")), (&json!(false), Some(&json!(null))));
}

#[test]
fn a_profile_that_is_not_ours_is_left_alone() {
    for (name, theirs) in [("package.json", "{}"), ("package.json", "{broken"), ("cordis.patch.yml", "[]")] {
        let world = World::new();
        put(&world.home("profiles/codex").join(name), theirs);
        assert_has(world.write(Codex).unwrap_err(), "`direct`");
        assert!(!world.file(Codex).exists());
        let world = world.launcher(Launcher::Direct);
        world.write(Codex).unwrap();
        assert_eq!(names(&world.home("profiles/codex")), [name]);
        assert_eq!(text(&world.home("profiles/codex").join(name)), theirs);
    }
}

#[test]
fn our_profile_is_repaired_and_keeps_what_dsh_added_to_its_manifest() {
    let world = World::new();
    world.write(Codex).unwrap();
    let (manifest, patch) =
        (world.home("profiles/codex/package.json"), world.home("profiles/codex/cordis.patch.yml"));
    put(&manifest, text(&manifest).replace("[]", r#"["added"]"#));
    fs::remove_file(&patch).unwrap();
    let changes = world.write(Codex).unwrap().changes;
    assert!(changes.len() == 1 && changes[0].path == patch);
}
