//! Faults that users have reported of other writers of MCP configuration.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, SystemTime};

use sideband_relay::Host::{ClaudeCode, Codex, Cursor};
use sideband_relay::*;

use crate::world::*;

#[test]
fn toml_comments_and_unknown_keys_survive() {
    let world = World::new();
    let before = "# mine\nmodel = 'm' # why\nfuture = 0x1F\n\n[mcp_servers.other]\ncommand = \"o\"\n# last\n";
    let after = world.set_up(Codex, before);
    assert!(after.starts_with(&format!("{before}\n[mcp_servers.dsh-relay]\ncommand = ")), "{after}");
    assert_eq!(world.take_out(Codex), before);
}

#[test]
fn json_comments_and_trailing_commas_survive() {
    let world = World::new();
    let before = "{ // k\n  \"mcpServers\": {\n    /* o */ \"o\": {\"command\": \"o\",}, // too\n  },\n}\n";
    assert_has(
        world.set_up(Cursor, before),
        "/* o */ \"o\": {\"command\": \"o\",}, // too\n    \"dsh-relay\": {",
    );
    assert_eq!(world.take_out(Cursor), before);
}

#[test]
fn a_byte_order_mark_survives() {
    let world = World::new();
    assert!(world.set_up(ClaudeCode, "\u{feff}{}").starts_with("\u{feff}{\n  \"mcpServers\""));
    assert!(world.set_up(Codex, "\u{feff}a = 1\n").starts_with("\u{feff}a = 1\n\n[mcp_servers."));
}

#[test]
fn a_blank_file_is_an_empty_one() {
    for host in Host::ALL {
        let world = World::new();
        world.write(host).unwrap();
        let fresh = text(&world.file(host));
        assert_eq!(world.set_up(host, ""), fresh);
        assert_eq!(world.set_up(host, " \r\n\t\n"), fresh);
    }
}

#[test]
fn numbers_and_key_order_survive() {
    let kept = r#"{"id":9007199254740993,"f":1.0,"e":1e400,"b":1,"10":1,"2":1,"cut":"\ud83d""#;
    let after = World::new().set_up(ClaudeCode, &format!("{kept}}}"));
    assert!(after.starts_with(kept), "{after}");
}

/// Other tests run this one as a child process, and say through a variable what to write where.
#[test]
fn one_writer_adds_its_entry() {
    let world = World::new();
    let (name, file, installation): (String, PathBuf, Installation) = match std::env::var("RELAY_TEST_WRITE")
    {
        Ok(order) => serde_json::from_str(&order).unwrap(),
        Err(_) => ("s".into(), world.file(ClaudeCode), world.installation.clone()),
    };
    let settings = Settings { mcp_server_name: name.clone(), ..Settings::default() };
    write(&settings, &installation, ClaudeCode, Some(&file)).unwrap();
    assert!(json(&text(&file))["mcpServers"][name].is_object());
}

fn writer(world: &World, name: &str, file: &Path, prelude: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command
        .args(["-c", &format!("{prelude} exec \"$0\" --exact faults::one_writer_adds_its_entry")])
        .arg(std::env::current_exe().unwrap())
        .env("TMPDIR", &world.root)
        .env("RELAY_TEST_WRITE", serde_json::to_string(&(name, file, &world.installation)).unwrap())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    command
}

fn leave_stale_lock(file: &Path) {
    let lock = file.with_extension("json.lock");
    fs::create_dir_all(&lock).unwrap();
    File::open(lock).unwrap().set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
}

#[test]
fn twenty_processes_keep_twenty_entries_past_a_stale_lock_and_through_a_link() {
    let world = World::new();
    let paths = [world.file(ClaudeCode), world.root.join("link.json")];
    leave_stale_lock(&paths[0]);
    symlink(&paths[0], &paths[1]).unwrap();
    let start = |n: usize| writer(&world, &format!("s{n}"), &paths[n % 2], "").spawn().unwrap();
    for mut child in (0..20).map(start).collect::<Vec<_>>() {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(json(&text(&paths[0]))["mcpServers"].as_object().unwrap().len(), 20);
    assert_eq!(names(&world.root.join("config")), ["mcp.json"]);
    assert_eq!(names(&world.home("profiles/codex")), ["cordis.patch.yml", "package.json"]);
}

#[test]
fn twenty_threads_keep_twenty_entries_and_their_hashes_form_a_chain() {
    let world = World::new().launcher(Launcher::Direct);
    let add = |n| {
        let settings = Settings { mcp_server_name: format!("s{n}"), ..world.settings.clone() };
        write(&settings, &world.installation, Codex, Some(&world.file(Codex))).unwrap().changes.remove(0)
    };
    let changes: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> = (0..20).map(|n| scope.spawn(move || add(n))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    assert_eq!(text(&world.file(Codex)).matches("command = ").count(), 20);
    let after = |hash: Option<&String>| changes.iter().find(|change| change.before.as_ref() == hash);
    assert_eq!(std::iter::successors(after(None), |change| after(Some(&change.after))).count(), 20);
}

#[test]
fn what_claude_code_writes_under_its_lock_is_kept() {
    let world = World::new();
    let (file, lock) = (world.file(ClaudeCode), world.root.join("config/mcp.json.lock"));
    put(&file, "{}");
    fs::create_dir(&lock).unwrap();
    thread::scope(|scope| {
        scope.spawn(|| world.write(ClaudeCode).unwrap());
        thread::sleep(Duration::from_millis(300));
        assert_eq!(text(&file), "{}");
        put(&file, r#"{"numStartups": 2}"#);
        fs::remove_dir(&lock).unwrap();
    });
    let after = json(&text(&file));
    assert!(after["numStartups"] == 2 && after["mcpServers"]["dsh-relay"].is_object());
}

#[test]
fn a_write_that_fails_or_dies_halfway_leaves_the_old_file() {
    let world = World::new();
    let (file, before) = (world.file(ClaudeCode), format!(r#"{{"padding": "{}"}}"#, "x".repeat(20_000)));
    put(&file, &before);
    assert!(!writer(&world, "s", &file, "trap '' XFSZ; ulimit -f 8;").status().unwrap().success());
    assert_eq!((text(&file), names(&world.root.join("config"))), (before.clone(), vec!["mcp.json".into()]));

    assert_eq!(writer(&world, "s", &file, "ulimit -c 0; ulimit -f 8;").status().unwrap().code(), None);
    assert_eq!(text(&file), before);
    leave_stale_lock(&file);
    world.write(ClaudeCode).unwrap();
    assert_eq!(names(&world.root.join("config")), ["mcp.json"]);
}

#[test]
fn the_users_keys_in_our_entry_survive() {
    let world = World::new();
    let before = r#"{"mcpServers":{"dsh-relay":{"command":"old","env":{"MINE":"1"},"disabled":true}}}"#;
    let entry = &json(&world.set_up(Cursor, before))["mcpServers"]["dsh-relay"];
    assert_eq!(entry["command"], world.block(Cursor).command);
    assert!(entry["disabled"] == true && entry["env"]["MINE"] == "1" && entry["env"]["DSH_HOME"].is_string());
    assert_has(&world.write(Cursor).unwrap().warnings[0], "switched off");
}

#[test]
fn a_link_stays_a_link_whether_live_or_dangling() {
    for is_live in [true, false] {
        let world = World::new();
        let (link, real) = (world.file(Cursor), world.root.join("dotfiles/mcp.json"));
        fs::create_dir(world.root.join("config")).unwrap();
        symlink("../hop", &link).unwrap();
        symlink("dotfiles/mcp.json", world.root.join("hop")).unwrap();
        if is_live {
            put(&real, "{}");
        }
        world.write(Cursor).unwrap();
        assert!(link.is_symlink() && world.root.join("hop").is_symlink());
        assert_has(text(&real), "dsh-relay");
    }
}

#[test]
fn the_mode_survives_and_a_new_file_is_private() {
    let world = World::new();
    let file = world.file(Codex);
    let mode = || fs::metadata(&file).unwrap().permissions().mode() & 0o777;
    world.write(Codex).unwrap();
    assert_eq!(mode(), 0o600);
    for kept in [0o600, 0o664] {
        fs::set_permissions(&file, Permissions::from_mode(kept)).unwrap();
        world.set_up(Codex, "");
        assert_eq!(mode(), kept);
    }
}

#[test]
fn no_block_but_npx_depends_on_path_a_shim_or_a_download() {
    for launcher in [None, Some(Launcher::Direct)] {
        let mut world = World::new();
        world.settings.launcher = launcher;
        let block = world.block(ClaudeCode);
        assert!(Path::new(&block.command).is_absolute());
        assert!(!block.args.iter().any(|arg| arg.starts_with("--package")));
    }
}

#[test]
fn npx_gets_time_for_a_cold_start_unless_the_user_has_set_one() {
    let world = World::new().launcher(Launcher::Npx);
    assert_has(world.set_up(Codex, ""), "startup_timeout_sec = 300\n");
    let after = world.set_up(Codex, "[mcp_servers.dsh-relay]\nstartup_timeout_sec = 45.5\n");
    assert!(after.contains("= 45.5\n") && !after.contains("= 300"));
}

#[test]
fn a_header_in_a_string_is_text_and_a_quoted_header_is_ours() {
    let world = World::new();
    let note = "note = \"\"\"\n[mcp_servers.dsh-relay]\ncommand = \"text\"\n\"\"\"\n";
    let after =
        world.set_up(Codex, &format!("{note}\n[ \"mcp_servers\" . 'dsh-relay' ]\ncommand = \"old\"\n"));
    assert!(after.starts_with(note) && !after.contains("\"old\""), "{after}");
    assert_eq!(world.take_out(Codex), note);
}

#[test]
fn tabs_and_line_ends_survive() {
    let world = World::new();
    let before = "{\r\n\t\"a\": 1\r\n}\r\n";
    let after = world.set_up(Cursor, before);
    assert_has(&after, "\r\n\t\t\t\"command\"");
    assert_eq!(after.matches('\n').count(), after.matches("\r\n").count());
    let after = world.set_up(Codex, "a = 1\r\n");
    assert_eq!(after.matches('\n').count(), after.matches("\r\n").count());
}

#[test]
fn invalid_utf8_is_refused_with_its_line() {
    assert_has(World::new().refusal(Cursor, b"{\n\"a\": \"\xe9\"}"), "line 2: the text is not UTF-8");
}

#[test]
fn of_two_server_lists_both_stay_and_the_one_that_hosts_read_gets_the_entry() {
    let first = r#"{"mcpServers": {"a": {}}, "#;
    let after = World::new().set_up(Cursor, &format!(r#"{first}"mcpServers": {{"b": {{}}}}}}"#));
    assert!(after.starts_with(first), "{after}");
    assert!(json(&after)["mcpServers"]["dsh-relay"].is_object());
}
