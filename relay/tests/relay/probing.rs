//! Starting a written entry as its host would.

use std::fs;
use std::time::Duration;

use sideband_relay::Host::{ClaudeCode, Codex, Cursor};
use sideband_relay::*;

use crate::world::*;

#[test]
fn the_server_gets_what_its_host_would_give_it() {
    let world = World::new().launcher(Launcher::Direct);
    let seen = |host, before| {
        world.set_up(host, before);
        let probe =
            world.probe(host, &[("LANG", "C"), ("ASKED", "yes"), ("OTHER", "other"), ("DSH_HOME", "/no")]);
        assert_eq!((probe.status, probe.fix), (ProbeStatus::Connected, None));
        assert_eq!(text(&world.home("seen-args")), format!("{}/project\nmcp\n", world.root.display()));
        text(&world.home("seen-env")).replace(['\'', '"', '\\'], "")
    };
    let codex = seen(Codex, "[mcp_servers.dsh-relay]\nenv_vars = ['ASKED']\nenv.MINE = '${LANG}'\n");
    for line in ["LANG=C", "ASKED=yes", "MINE=${LANG}", "SIDEBAND_HOST=codex"] {
        assert_has(&codex, line);
    }
    assert!(!codex.contains("OTHER"));
    let claude = seen(ClaudeCode, r#"{"mcpServers":{"dsh-relay":{"env":{"MINE":"${LANG}${NO:-d}"}}}}"#);
    for line in ["OTHER=other", "MINE=Cd", "CLAUDE_PROJECT_DIR="] {
        assert_has(&claude, line);
    }
    let cursor = r#"{"mcpServers":{"dsh-relay":{"env":{"MINE":"${env:LANG}${workspaceFolderBasename}"}}}}"#;
    assert_has(seen(Cursor, cursor), "MINE=Cproject");
}

#[test]
fn a_path_that_looks_like_a_placeholder_arrives_or_is_refused() {
    let world = World::with_home("${LANG} $HOME").launcher(Launcher::Direct);
    assert_has(world.refusal(Cursor, ""), "Cursor would expand");
    for host in [Codex, ClaudeCode] {
        world.write(host).unwrap();
        assert_eq!(world.probe(host, &[("LANG", "C")]).status, ProbeStatus::Connected);
    }
}

#[test]
fn each_fault_of_the_server_is_named_with_a_fix() {
    let world = World::new().launcher(Launcher::Direct);
    world.write(Codex).unwrap();
    for (mode, status, expected) in [
        ("stopped", ProbeStatus::DshStopped, "Connected. DSH is not running, which only"),
        ("off", ProbeStatus::DshStopped, "but not to DSH.\n  Fix: Upgrade Sideband."),
        ("broken", ProbeStatus::Failed, "its tools fail: the disk is full."),
        ("crash", ProbeStatus::Failed, "the store is not writable.\n  Fix: "),
        ("banner", ProbeStatus::Failed, "something other than MCP"),
    ] {
        put(&world.home("mode"), mode);
        let probe = world.probe(Codex, &[]);
        assert_eq!(probe.status, status);
        assert_has(probe, expected);
    }
    put(&world.home("mode"), "mute");
    let patience = Duration::from_millis(50);
    let probe = probe(&world.settings, Codex, &world.file(Codex), &world.environment(&[]), patience);
    assert_has(probe, "did not answer `initialize` in time");
}

#[test]
fn a_path_that_is_gone_is_named() {
    let chdir = "home/profiles/web/node_modules/dsh-sideband-relay/lib/launch/chdir.js";
    for gone in ["node", "dsh/bin.js", chdir, "home/profiles/codex"] {
        let world = World::new();
        world.write(Cursor).unwrap();
        fs::rename(world.root.join(gone), world.root.join("moved")).unwrap();
        let probe = world.probe(Cursor, &[]);
        assert_eq!(probe.status, ProbeStatus::StalePath);
        assert_has(&probe.message, &format!("{gone}, which is gone"));
        assert_has(probe.fix.unwrap(), "sideband relay setup --host cursor");
    }
}

#[test]
fn npx_that_is_not_on_the_path_is_named() {
    let world = World::new().launcher(Launcher::Npx);
    world.write(Codex).unwrap();
    assert_has(world.probe(Codex, &[("PATH", world.root.to_str().unwrap())]), "would not find npx");
}

#[test]
fn only_an_enabled_entry_that_setup_wrote_is_started() {
    let world = World::new().launcher(Launcher::Direct);
    assert_eq!(world.probe(Codex, &[]).status, ProbeStatus::NotConfigured);
    let ours = world.set_up(Codex, "");
    for text in
        [ours.replace("SIDEBAND_HOST", "X"), ours.replace("args", "enabled = false\nargs"), "[".into()]
    {
        put(&world.file(Codex), text);
        assert_eq!(world.probe(Codex, &[]).status, ProbeStatus::Unusable);
    }
    assert!(!world.home("seen-env").exists());
}
