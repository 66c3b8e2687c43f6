//! The doctor's report and the text of `/relay-setup`.

use std::fs;

use serde_json::json;
use sideband_relay::*;

use crate::world::*;

#[test]
fn the_report_names_the_credentials_file_and_nothing_in_it() {
    let mut world = World::new();
    put(&world.root.join("keys.yaml"), "private");
    world.installation.env_credentials_path = Some(format!(" {}/keys.yaml", world.root.display()));
    world.installation.env_data_dir = Some("/ignored".into());
    world.settings.data_directory = Some("/data".into());
    world.settings.allowed_workspace_roots = vec![world.root.join("project")];
    let expected = json!({
        "ok": true,
        "node": { "version": "v24.0.0", "execPath": world.root.join("node"), "available": true },
        "package": { "name": "dsh-sideband-relay", "version": env!("CARGO_PKG_VERSION") },
        "launcher": { "entry": world.root.join("dsh/bin.js"), "direct": true, "exists": true, "shell": false },
        "workspacePolicy": { "restricted": true, "roots": [world.root.join("project")] },
        "credentials": { "path": world.root.join("keys.yaml"), "exists": true },
        "dataDirectory": { "path": "/data" },
        "warnings": [],
    });
    assert_eq!(json!(doctor(&world.settings, &world.installation)), expected);
    assert!(!world.home("profiles/codex").exists() && !world.home("seen-env").exists());
}

#[test]
fn a_missing_node_or_a_relative_entry_is_not_ok() {
    let mut world = World::new();
    fs::remove_file(world.root.join("node")).unwrap();
    let report = doctor(&world.settings, &world.installation);
    assert!(!report.ok && !report.node.available && report.launcher.exists);
    assert_has(&report.warnings[0], "Node is not at");

    world.installation.dsh_entry = Some("Cargo.toml".into());
    let report = doctor(&world.settings, &world.installation);
    assert!(!report.ok && !report.launcher.direct && !report.launcher.exists);
}

#[test]
fn a_pin_that_is_not_the_running_version_is_a_warning() {
    let mut world = World::new().launcher(Launcher::Npx);
    assert_has(&doctor(&world.settings, &world.installation).warnings[0], "DSH 0.1.0-rc.8 is running");
    world.settings.dsh_package = Some("@deepseek-ai/dsh@0.1.0-rc.8".into());
    assert_eq!(doctor(&world.settings, &world.installation).warnings, [""; 0]);
}

#[test]
fn the_setup_text_can_be_pasted_into_either_kind_of_file() {
    let world = World::new();
    let report = doctor(&world.settings, &world.installation);
    let printed =
        setup_text(&report, &write(&world.settings, &world.installation, Host::Codex, None).unwrap());
    let parts: Vec<_> = printed.splitn(5, "\n\n").collect();
    assert_eq!(
        parts[0],
        "DSH Relay is loaded in this Web profile. It does not run the MCP stdio server here."
    );
    assert_eq!(parts[1], "Doctor: ok=true launcher.direct=true shell=false");
    let launch = parts[2].strip_prefix("MCP launch (host=codex, server=dsh-relay):\n").unwrap();
    assert_eq!(json(launch), json!({ "dsh-relay": world.block(Host::Codex) }));
    assert_eq!(parts[3], "Written: not written");

    put(&world.file(Host::Codex), parts[4].split_once('\n').unwrap().1);
    let outcome = world.write(Host::Codex).unwrap();
    assert_eq!(outcome.changes, []);
    assert!(
        setup_text(&report, &outcome).ends_with(&format!("Written: {}", world.file(Host::Codex).display()))
    );
}
