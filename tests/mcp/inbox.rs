//! Nothing is received that the model did not get whole, and it gets nothing before it takes it.

use std::io::Write;

use serde_json::{Value, json};

use crate::{
    client::{Mcp, folder, greeting, mail, request, server},
    common::{Home, Running, eventually, signal},
};

/// What Codex passes on whole. Claude Code's limit, of 50,000 characters, is higher.
const HOST_LIMIT: usize = 39_000;
const NONE: [String; 0] = [];

fn long_chinese() -> String {
    (0..1_300).map(|line| format!("第{line}条：迁移账单服务的数据库。\n")).collect()
}

fn state(home: &Home, job: &str) -> Value {
    home.run(&["status", job, "--json"]).json()["state"].take()
}

#[test]
fn a_full_inbox_comes_in_results_that_fit_and_say_how_many_wait() {
    let home = Home::new();
    let project = folder(&home, "a");
    let sizes = [200; 14].into_iter().chain([1; 70]);
    let texts: Vec<_> = sizes.map(|lines| "A \"quoted\" é\n".repeat(lines)).collect();
    let jobs = mail(&home, &project, &texts);

    let (mut mcp, mut got) = (Mcp::start(&home, "codex", &project), Vec::new());
    while got.len() < jobs.len() {
        let read = mcp.read();
        assert!(read.to_string().len() < HOST_LIMIT);
        assert_ne!(read["capsules"], json!([]));
        got.extend(read["capsules"].as_array().unwrap().iter().map(|capsule| capsule["job"].clone()));
        let left = jobs.len() - got.len();
        let next = (left > 0).then(|| format!("Still waiting: {left}. Call read_inbox again."));
        assert_eq!((&read["waiting"], &read["next"]), (&json!(left), &json!(next)));
    }
    assert_eq!(json!(got), json!(jobs));
    assert_eq!(mcp.read(), json!({ "capsules": [], "waiting": 0 }));
    assert_eq!(state(&home, jobs.last().unwrap()), "received");
}

#[test]
fn a_large_capsule_comes_in_pages_and_is_received_after_the_last() {
    let home = Home::new();
    let project = folder(&home, "a");
    let jobs = mail(&home, &project, &[long_chinese(), "Small.".into()]);

    let mut quitter = Mcp::start(&home, "codex", &project);
    assert_eq!(quitter.read()["next"], "This is page 1 of 2. For the next, call read_inbox again.");
    quitter.close();

    let mut mcp = Mcp::start(&home, "codex", &project);
    let first = mcp.read();
    assert_eq!((&first["page"], &first["pages"], &first["waiting"]), (&json!(1), &json!(2), &json!(1)));
    assert_eq!(mcp.call("handoff_status", json!({})), json!({ "jobs": [] }));
    assert_eq!(state(&home, &jobs[0]), "delivered");
    let last = mcp.read();
    assert_eq!(last["next"], "Still waiting: 1. Call read_inbox again.");
    let pages = [&first, &last].map(|read| read["capsules"][0]["text"].as_str().unwrap());
    assert_eq!(pages.concat() + "\n", home.run(&["replay", &jobs[0]]).ok());
    assert!([&first, &last].iter().all(|read| read.to_string().len() < HOST_LIMIT));
    assert_eq!(mcp.read_jobs(), jobs[1..]);
    assert_eq!(state(&home, &jobs[0]), "received");

    let mut again = |page| mcp.call("handoff_status", json!({ "job": jobs[0], "page": page }));
    assert_eq!([again(1)["capsule"].take(), again(2)["capsule"].take()], pages);
    assert_eq!(again(3), json!({ "error": "invalid arguments: page: the last is 2" }));
}

#[test]
fn a_model_learns_nothing_of_a_capsule_that_waits_so_a_cancel_is_true() {
    let home = Home::new();
    let project = folder(&home, "a");
    let job = mail(&home, &project, &["The launch is on Friday."]).remove(0);
    let mut mcp = Mcp::start(&home, "codex", &project);
    assert_eq!(mcp.call("handoff_status", json!({})), json!({ "jobs": [] }));
    for tool in ["handoff_status", "cancel_handoff"] {
        let unknown = mcp.call(tool, json!({ "job": "sb-ffffffff" })).to_string();
        assert_eq!(
            mcp.call(tool, json!({ "job": &job[..11] })).to_string(),
            unknown.replace("sb-ffffffff", &job[..11])
        );
    }
    home.run(&["cancel", &job]).ok();
    assert_eq!((mcp.read_jobs(), state(&home, &job)), (vec![], json!("cancelled")));
}

#[test]
fn a_cancellation_puts_the_capsule_back_whether_or_not_it_crosses_the_reply() {
    let home = Home::new();
    let project = folder(&home, "a");
    let jobs = mail(&home, &project, &["Keep me."]);
    let mut mcp = Mcp::start(&home, "codex", &project);
    for _ in 0..10 {
        mcp.send("tools/call", json!({ "name": "read_inbox" }));
        mcp.cancel_last();
        assert_eq!(mcp.read_jobs(), jobs);
        mcp.cancel_last();
    }
    mcp.close();
    assert_eq!(state(&home, &jobs[0]), "delivered");

    let mut mcp = Mcp::start(&home, "codex", &project);
    assert_eq!(mcp.read_jobs(), jobs);
    home.reaches(&jobs[0], "received");
    assert_eq!(mcp.read_jobs(), NONE);
}

#[test]
fn a_cancelled_page_has_the_capsule_start_over() {
    let home = Home::new();
    let project = folder(&home, "a");
    mail(&home, &project, &[long_chinese()]);
    let mut mcp = Mcp::start(&home, "codex", &project);
    assert_eq!(mcp.read()["page"], 1);
    mcp.cancel_last();
    assert_eq!([mcp.read()["page"].take(), mcp.read()["page"].take()], [1, 2]);
    mcp.cancel_last();
    assert_eq!(mcp.read()["page"], 1);
}

#[test]
#[cfg(target_os = "linux")]
fn a_reply_that_lies_unread_in_the_pipe_is_not_received() {
    let home = Home::new();
    let project = folder(&home, "a");
    let jobs = mail(&home, &project, &["Keep me."]);
    let mut deaf = Running::start(&mut server(&home, "codex", &project));
    let (hello, read) = (greeting(json!({})), json!({ "name": "read_inbox" }));
    let input = deaf.child().stdin.as_mut().unwrap();
    writeln!(input, "{}\n{}", request(1, "initialize", hello), request(2, "tools/call", read)).unwrap();
    let has = |event| home.run(&["export"]).ok().contains(event).then_some(());
    eventually("the claim", || has("CapsuleClaimed"));
    signal(deaf.child().id(), "TERM");
    eventually("its end", || deaf.child().try_wait().unwrap());
    eventually("the release", || has("ClaimReleased"));
    assert_eq!(Mcp::start(&home, "codex", &project).read_jobs(), jobs);
}
