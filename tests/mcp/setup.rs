//! Setup and the two doctors, where DSH has never run.

use std::fs;

use serde_json::{Value, json};

use crate::{
    client::{Mcp, folder},
    common::{Home, says},
};

fn probe(home: &Home, file: &str) -> Value {
    let report = home.run(&["relay", "doctor", "--json"]).json();
    let mut hosts = report["hosts"].as_array().unwrap().iter();
    hosts.find(|probe| probe["path"].as_str().unwrap().ends_with(file)).unwrap().clone()
}

#[test]
fn doctor_passes_without_dsh_and_names_what_codex_must_be_allowed() {
    let home = Home::new();
    home.run(&["relay", "setup", "--host", "codex"]).ok();
    let file = home.path().join(".codex/config.toml");
    let expected = json!({
        "host": "codex",
        "path": file,
        "status": "dsh-stopped",
        "message": "Connected. DSH is not running, which only its Sessions and runs need: `dsh web` starts it.",
        "fix": null,
        "note": "Codex asks before it runs read_inbox or a tool that sends, and `codex exec`, which cannot ask, \
            refuses them. To allow every tool, add default_tools_approval_mode = \"approve\" under \
            [mcp_servers.dsh-relay].",
    });
    assert_eq!(probe(&home, "config.toml"), expected);
    let allowed = fs::read_to_string(&file)
        .unwrap()
        .replace("args =", "default_tools_approval_mode = 'approve'\nargs =");
    fs::write(&file, allowed).unwrap();
    assert_eq!(probe(&home, "config.toml")["note"], Value::Null);
}

#[test]
fn where_sideband_has_turned_itself_off_nothing_says_to_start_dsh() {
    let home = Home::new();
    home.run(&["relay", "setup", "--host", "cursor"]).ok();
    let project = folder(&home, "a");
    let (mut mcp, task) =
        (Mcp::start(&home, "cursor", &project), json!({ "task": "t", "workspace": project }));
    assert_eq!(
        mcp.call("start_run", task.clone()),
        json!({ "error": "DSH is not running: start `dsh web`" })
    );

    let why = "Sideband is off: it does not know this DSH.";
    home.write("sideband-off.json", json!({ "message": why }).to_string());
    assert_eq!(mcp.call("start_run", task), json!({ "error": why }));
    assert_eq!(mcp.call("doctor", json!({}))["fix"], why);
    let doctor = home.run(&["relay", "doctor"]);
    assert_eq!(doctor.code, Some(1));
    says(&doctor.stdout, &format!("Connected, but not to DSH.\n  Fix: {why}"));
}

#[test]
fn setup_writes_the_legacy_file_that_claude_code_reads_in_place_of_the_usual_one() {
    let home = Home::new();
    home.run(&["relay", "setup", "--host", "claude-code"]).ok();
    assert_eq!(probe(&home, "/.claude.json")["status"], "dsh-stopped");

    home.write(".claude/.config.json", "{}");
    for file in ["/.claude.json", "/.config.json"] {
        assert_eq!(probe(&home, file)["status"], "not-configured");
    }
    home.run(&["relay", "setup", "--host", "claude-code"]).ok();
    assert_eq!(probe(&home, "/.config.json")["status"], "dsh-stopped");
}
