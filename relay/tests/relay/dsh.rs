//! The `codex` profile and the launch modules, in real DSH. `scripts/test` installs Node and DSH.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use sideband_relay::*;

use crate::world::*;

const QUIET: (&str, &str) = ("DSH_TELEMETRY_DISABLED", "1");

/// Compiles the launch modules from `argv[1]` into `argv[2]`, and prints Node's own path.
const COMPILE: &str = r#"
for (const name of ["chdir", "serve-mcp"]) {
  const source = fs.readFileSync(`${process.argv[1]}/${name}.ts`, "utf8");
  fs.writeFileSync(`${process.argv[2]}/${name}.js`, require("node:module").stripTypeScriptTypes(source));
}
process.stdout.write(process.execPath);
"#;

fn with_real_dsh() -> World {
    let mut world = World::with_home("dsh home #1 100% 'é\" 家");
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let node = Some(repository.join(".tools/node/bin/node")).filter(|node| node.exists());
    let compiled = Command::new(node.unwrap_or("node".into()))
        .args(["-e", COMPILE])
        .arg(repository.join("plugin-bridge/dsh/launch"))
        .arg(world.installation.package_dir.as_ref().unwrap().join("lib/launch"))
        .output()
        .expect("Node is installed");
    assert!(compiled.status.success(), "{}", String::from_utf8_lossy(&compiled.stderr));
    world.installation.node = Some(PathBuf::from(String::from_utf8(compiled.stdout).unwrap()));
    let entry = repository.join("tests/dsh-host/node_modules/@deepseek-ai/dsh/lib/bin.js");
    world.installation.dsh_entry = Some(entry.canonicalize().expect("DSH is installed"));
    world.write(Host::ClaudeCode).unwrap();
    world
}

#[test]
fn the_block_connects_with_no_path_from_a_project_whose_env_file_dsh_rejects() {
    let world = with_real_dsh();
    put(&world.root.join("project/.env"), "PYTHONPATH=src\nPROJECT_ONLY=1\n");
    let probe = world.probe(Host::ClaudeCode, &[QUIET]);
    assert_eq!(probe.status, ProbeStatus::Connected, "{probe}");
    assert!(!text(&world.home("seen-env")).contains("PROJECT_ONLY"));
    assert_eq!(text(&world.home("seen-args")), format!("{}/project\nmcp\n", world.root.display()));
    assert!(!text(&world.file(Host::ClaudeCode)).contains(".pnpm"));
    assert_eq!(world.write(Host::ClaudeCode).unwrap().changes, []);
}

#[test]
fn the_server_outlives_a_home_level_row_that_cannot_start() {
    let world = with_real_dsh();
    put(&world.home("waits.mjs"), "export const inject = ['tools']; export function apply() {}");
    put(&world.home("cordis.patch.yml"), "- insert:\n    - id: waits\n      name: ../../waits.mjs\n");
    put(&world.home("mode"), "slow");
    let probe = world.probe(Host::ClaudeCode, &[QUIET]);
    assert_eq!(probe.status, ProbeStatus::Connected, "{probe}");
}

#[test]
fn dsh_exits_as_the_server_does_at_the_end_of_input_and_on_a_signal() {
    let world = with_real_dsh();
    let block = world.block(Host::ClaudeCode);
    for (signal, code) in [(None, 0), (Some(Signal::TERM), 42)] {
        let mut command = Command::new(&block.command);
        command.args(&block.args).env_clear().envs(&block.env).envs([QUIET]);
        let mut dsh = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        dsh.stdin.as_mut().unwrap().write_all(b"{\"id\":1}\n").unwrap();
        let mut output = BufReader::new(dsh.stdout.take().unwrap()).lines();
        assert_has(output.nth(1).unwrap().unwrap(), "\"result\"");
        let open_input = signal.map(|signal| {
            kill_process(Pid::from_child(&dsh), signal).unwrap();
            dsh.stdin.take()
        });
        // Ending its input ends a server that missed the signal, so that the test fails and does not hang.
        let (finished, patience) = mpsc::channel::<()>();
        thread::spawn(move || {
            let _open_input = open_input;
            patience.recv_timeout(Duration::from_secs(60)).ok();
        });
        assert_eq!(dsh.wait().unwrap().code(), Some(code));
        drop(finished);
    }
}

#[test]
fn a_path_in_the_profile_that_is_gone_is_named() {
    for gone in ["bin/sideband", "lib/launch/serve-mcp.js"] {
        let world = with_real_dsh();
        fs::remove_file(world.installation.package_dir.as_ref().unwrap().join(gone)).unwrap();
        let probe = world.probe(Host::ClaudeCode, &[QUIET]);
        assert_eq!(probe.status, ProbeStatus::StalePath, "{probe}");
        assert_has(probe, gone);
    }
}
