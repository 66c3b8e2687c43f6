//! Settings, launch blocks and the hosts' files.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use serde_json::json;
use sideband_relay::Host::{ClaudeCode, Codex, Cursor};
use sideband_relay::*;

use crate::world::*;

#[test]
fn settings_have_defaults_and_name_what_is_wrong() {
    let parse = serde_json::from_value::<Settings>;
    assert_eq!(
        json!(parse(json!({})).unwrap()),
        json!({
            "mcpServerName": "dsh-relay", "allowedWorkspaceRoots": [], "host": "codex",
            "maxPermission": "workspace-write",
        })
    );
    assert_has(parse(json!({ "hots": "codex" })).unwrap_err(), "hots");
    assert_has("vim".parse::<Host>().unwrap_err(), "claude-code");
    assert_eq!(ClaudeCode.to_string().parse(), Ok(ClaudeCode));
    assert!(Permission::ReadOnly < Permission::WorkspaceWrite);
    assert!(Permission::WorkspaceWrite < Permission::DangerFullAccess);

    let schema = json!(schemars::schema_for!(Settings));
    assert_eq!(schema["additionalProperties"], false);
    for pattern in ["mcpServerName/pattern", "mcpConfigPath/pattern", "allowedWorkspaceRoots/items/pattern"] {
        assert!(schema["properties"].pointer(&format!("/{pattern}")).is_some(), "{pattern}");
    }
}

#[test]
fn the_default_block_runs_the_running_dsh() {
    let world = World::new();
    let root = world.root.display();
    let chdir =
        format!("file://{root}/home/profiles/web/node_modules/dsh-sideband-relay/lib/launch/chdir.js");
    let expected = json!({
        "command": format!("{root}/node"),
        "args": ["--import", chdir, format!("{root}/dsh/bin.js"), "--profile", "codex"],
        "env": {
            "DSH_HOME": format!("{root}/home"),
            "DSH_MCP_CREDENTIALS_PATH": format!("{root}/home/.credentials.yaml"),
            "DSH_MCP_DATA_DIR": format!("{root}/home/codex-services"),
            "SIDEBAND_HOST": "claude-code",
        },
    });
    assert_eq!(json!(world.block(ClaudeCode)), expected);
}

#[test]
fn a_pinned_package_selects_npx_unless_a_launcher_is_chosen() {
    let line = |world: &World| [vec![world.block(Codex).command], world.block(Codex).args].concat().join(" ");
    let npx = World::new().launcher(Launcher::Npx);
    assert_eq!(line(&npx), "npx --yes --package=@deepseek-ai/dsh@0.1.0-rc.5 -- dsh --profile codex");
    let mut world = World::new();
    world.settings.dsh_package = Some("@deepseek-ai/dsh@9".into());
    assert_eq!(line(&world), "npx --yes --package=@deepseek-ai/dsh@9 -- dsh --profile codex");
    assert_eq!(world.launcher(Launcher::Direct).block(Codex).args, ["mcp"]);
}

#[test]
fn only_an_unusual_store_is_passed_on() {
    let mut world = World::new().launcher(Launcher::Direct);
    world.installation.store = Some(world.home("sideband/"));
    assert_eq!(world.block(Codex).args, ["mcp"]);
    world.installation.store = Some("/store".into());
    assert_eq!(world.block(Codex).args, ["mcp", "--store", "/store"]);
}

#[test]
fn without_a_known_dsh_the_launcher_is_direct_unless_dsh_was_asked_for() {
    let mut world = World::new();
    world.installation = Installation::new(world.home(""), &world.installation.binary);
    let outcome = world.write(Codex).unwrap();
    assert_eq!(outcome.result.config.args, ["mcp"]);
    assert_eq!(outcome.warnings, [""; 0]);
    assert_has(world.launcher(Launcher::Dsh).refusal(Codex, ""), "Start `dsh web` once");
}

#[test]
fn under_a_single_executable_the_launcher_is_direct_unless_dsh_was_asked_for() {
    let mut world = World::new();
    world.installation.dsh_entry = world.installation.node.clone();
    let outcome = world.write(Codex).unwrap();
    assert_eq!((outcome.result.config.args, outcome.warnings), (vec!["mcp".to_owned()], vec![]));
    let executable = world.root.join("node").display().to_string();
    let block = world.launcher(Launcher::Dsh).block(Codex);
    assert_eq!((block.command, block.args), (executable, vec!["--profile".to_owned(), "codex".to_owned()]));
}

#[test]
fn a_block_outlasts_an_upgrade_of_the_plugin() {
    let mut world = World::new();
    let (stable, link) = (world.block(Codex), world.installation.package_dir.clone().unwrap());
    let version = |number| link.with_file_name(format!(".pnpm/p@{number}/node_modules/{PACKAGE_NAME}"));
    let upgrade = |number| {
        install(&version(number));
        fs::remove_dir_all(&link).unwrap();
        symlink(version(number), &link).unwrap();
    };
    upgrade(1);
    world.installation.package_dir = Some(version(1));
    world.installation.binary = version(1).join("bin/sideband");
    assert_eq!(world.write(Codex).unwrap().result.config, stable);
    assert!(!text(&world.home("profiles/codex/cordis.patch.yml")).contains(".pnpm"));

    upgrade(2);
    fs::remove_dir_all(version(1)).unwrap();
    assert_eq!(world.write(Codex).unwrap().changes, []);
}

#[test]
fn a_plugin_that_runs_from_elsewhere_is_not_swapped_for_the_installed_one() {
    let mut world = World::new();
    install(&world.root.join("checkout"));
    world.installation.package_dir = Some(world.root.join("checkout"));
    assert_has(&world.block(Codex).args[1], "/checkout/lib/launch/chdir.js");
}

#[test]
fn roots_come_from_the_setting_else_the_variable() {
    let mut world = World::new();
    world.installation.env_workspace_roots = Some(" /a/ ::/b c".into());
    assert_eq!(workspace_roots(&world.settings, &world.installation), ["/a", "/b c"].map(PathBuf::from));
    world.settings.allowed_workspace_roots = vec!["/c:/".into()];
    assert_eq!(workspace_roots(&world.settings, &world.installation), [PathBuf::from("/c:")]);
    assert!(!world.block(Codex).env.contains_key("DSH_MCP_WORKSPACE_ROOTS"));
}

#[test]
fn each_host_has_a_usual_file() {
    let world = World::new();
    let plain = world.environment(&[("HOME", "/h"), ("CODEX_HOME", "")]);
    let moved = world.environment(&[("HOME", "/h"), ("CODEX_HOME", "/x"), ("CLAUDE_CONFIG_DIR", "/y")]);
    let files = |environment| Host::ALL.map(|host| usual_file(host, environment).unwrap());
    assert_eq!(
        files(&plain),
        ["/h/.codex/config.toml", "/h/.cursor/mcp.json", "/h/.claude.json"].map(Path::new)
    );
    assert_eq!(files(&moved), ["/x/config.toml", "/h/.cursor/mcp.json", "/y/.claude.json"].map(Path::new));
    assert_has(usual_file(Cursor, &world.environment(&[])).unwrap_err(), "HOME");
    assert_eq!(project_file(ClaudeCode, "/p".as_ref()), Path::new("/p/.mcp.json"));
}
