//! `agent:<name>` is an inbox for one project, however the client says where it works.

use std::path::Path;

use serde_json::{Value, json};
use url::Url;

use crate::{
    client::{Mcp, folder, mail, server},
    common::Home,
};

const NONE: [String; 0] = [];

fn roots(folders: &[&Path]) -> Value {
    folders.iter().map(|folder| json!({ "uri": Url::from_file_path(folder).unwrap().as_str() })).collect()
}

#[test]
fn only_a_client_in_the_senders_project_gets_the_capsule() {
    let home = Home::new();
    let (a, b) = (folder(&home, "a"), folder(&home, "b"));
    folder(&home, "a/.git");
    let jobs = mail(&home, &a, &["For project A."]);
    let mut stranger = Mcp::start(&home, "codex", &b);
    assert_eq!(stranger.read(), json!({ "capsules": [], "waiting": 0 }));
    assert_eq!(Mcp::start(&home, "claude-code", &a).read_jobs(), NONE);

    assert_eq!(Mcp::start(&home, "codex", &folder(&home, "a/src")).read_jobs(), jobs);
    for name in ["codex", "cursor"] {
        assert_eq!(Mcp::start(&home, name, &b).call("handoff_status", json!({})), json!({ "jobs": [] }));
    }
}

#[test]
fn roots_count_for_more_than_the_folder_that_the_server_started_in() {
    let home = Home::new();
    let (a, b) = (folder(&home, "a 家 #1"), folder(&home, "b"));
    let jobs = mail(&home, &a, &["For project A."]);
    let mut mcp = Mcp::spawn(server(&home, "codex", &a)).greet(json!({ "roots": {} }));
    mcp.roots = roots(&[&b]);
    assert_eq!(mcp.read_jobs(), NONE);
    mcp.roots = json!([{ "uri": "vscode-remote://elsewhere/app" }]);
    assert_eq!(
        mcp.call("read_inbox", json!({}))["error"],
        "none of this client's roots is a folder on this machine, so its project is unknown"
    );
    for named in [roots(&[]), roots(&[&b, &a]), json!([{ "uri": a }])] {
        mcp.roots = named;
        assert_eq!(mcp.call("doctor", json!({}))["project"], json!(a));
    }

    let mut mcp = Mcp::spawn(server(&home, "codex", home.path())).greet(json!({ "roots": {} }));
    mcp.roots = roots(&[&a, &b]);
    assert_eq!(mcp.read_jobs(), jobs);
}

#[test]
fn a_client_that_takes_no_requests_is_asked_for_its_roots_in_a_result() {
    let home = Home::new();
    let (a, b) = (folder(&home, "a"), folder(&home, "b"));
    let jobs = mail(&home, &a, &["For project A."]);
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": { "name": "test", "version": "1" },
        "io.modelcontextprotocol/clientCapabilities": { "roots": {} },
    });
    let mut mcp = Mcp::spawn(server(&home, "codex", &b));
    mcp.ask("server/discover", json!({ "_meta": meta }));
    let mut call = json!({ "name": "read_inbox", "_meta": meta });
    assert_eq!(
        mcp.ask("tools/call", call.clone())["inputRequests"],
        json!({ "roots": { "method": "roots/list" } })
    );
    call["inputResponses"] = json!({ "roots": { "roots": roots(&[&a]) } });
    assert_eq!(mcp.ask("tools/call", call)["structuredContent"]["capsules"][0]["job"], jobs[0]);
}

#[test]
fn a_client_that_moves_to_another_project_gets_no_further_page() {
    let home = Home::new();
    let (a, b) = (folder(&home, "a"), folder(&home, "b"));
    mail(&home, &a, &["账单服务。\n".repeat(3_000)]);
    let mut mcp = Mcp::spawn(server(&home, "codex", home.path())).greet(json!({ "roots": {} }));
    for (project, page) in [(&a, json!(1)), (&b, Value::Null), (&a, json!(1))] {
        mcp.roots = roots(&[project]);
        assert_eq!(mcp.read()["page"], page);
    }
}

#[test]
fn mail_of_format_1_has_no_project_and_goes_to_the_first_client_that_asks() {
    let home = Home::new();
    home.write("sideband/sideband.db", include_bytes!("../audit/format-1/sideband.db"));
    let job = "sb-30e802fa-fcb9-4f85-9d8a-eb442c7bf281";
    let read = Mcp::start(&home, "cursor", &folder(&home, "anywhere")).read();
    let text = home.run(&["replay", job]).ok();
    assert_eq!(read, json!({ "capsules": [{ "job": job, "text": text.trim_end() }], "waiting": 0 }));
}
