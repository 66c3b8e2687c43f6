//! Looking at jobs and acting on them.

use serde_json::json;

use crate::common::{Endpoint, Home, Reply, job_id};

#[test]
fn status_and_show_outlive_the_process() {
    let home = Home::new();
    assert_eq!(home.run(&["status"]).ok(), "No jobs yet.\n");
    let capsule = home
        .run(&["send", home.chat("chat", &["The date is Friday.", "Noted."]), "--focus", "dates\nand risks"])
        .ok();
    let job = job_id(&capsule);
    assert!(capsule.contains("\nFocus: dates and risks\n"));
    let line = format!("{job} received · stdout · last 12 · quiet\n");
    assert!(home.run(&["status"]).ok().starts_with(line.trim_end()));
    assert_eq!(home.run(&["show", &job[3..9].to_uppercase()]).ok(), format!("{line}\n{capsule}"));
    assert_eq!(home.run(&["status", &job, "--json"]).json()["focus"], "dates\nand risks");
    assert!(home.run(&["show", "sb-zz"]).fails(1).contains("no job matches \"sb-zz\""));
    assert!(home.run(&["cancel", &job]).fails(1).contains("too late: stdout has received"));
}

#[test]
fn a_focus_that_nothing_bears_on_delivers_nothing() {
    let (home, endpoint) = (Home::new(), Endpoint::start(|_| Reply::text("NOTHING_RELEVANT")));
    let send = ["send", home.chat("chat", &["Ship on Friday.", "Noted."]), "--focus", "salaries"];
    for ran in [home.run(&send), home.run(&endpoint.with(&send))] {
        assert_eq!(ran.stdout, "");
        assert!(ran.fails(1).contains("nothing in the messages bears on the focus; send again with `--all`"));
    }
}

#[test]
fn a_built_in_capsule_fits_a_hook_whatever_its_focus() {
    let home = Home::new();
    let texts: Vec<String> =
        (0..400).map(|n| format!("Step {n} of the release {}", "🚀".repeat(40))).collect();
    let file = home.chat("chat", &texts);
    let focus = format!("release {}", "🙂".repeat(3_900));
    for capsule in [home.run(&["send", file, "--all"]), home.run(&["send", file, "--all", "--focus", &focus])]
    {
        let units = capsule.ok().trim_end().encode_utf16().count();
        assert!((8_500..=10_000).contains(&units), "{units}");
    }
}

#[test]
fn preview_holds_a_job_and_retry_there_asks_afresh() {
    let (home, endpoint) =
        (Home::new(), Endpoint::start(|seen| Reply::text(["First try.", "Second try."][seen.index])));
    let file = home.chat("chat", &["Ship on Friday.", "Noted."]);
    let job = job_id(&home.run(&endpoint.with(&["send", file, "--to", "agent:codex", "--preview"])).ok());
    assert_eq!(home.latest()["state"], "review");
    home.run(&["retry", &job]).ok();
    assert!(home.run(&["show", &job]).ok().contains("Second try."));
    assert_eq!(home.run(&["approve", &job, "--json"]).json()["state"], "delivered");
    assert!(home.run(&["approve", &job]).fails(1).contains("it is delivered"));
}

#[test]
fn a_target_that_cannot_be_checked_is_refused_before_any_call() {
    let (home, endpoint) = (Home::new(), Endpoint::start(|_| Reply::text("Noted.")));
    let file = home.chat("chat", &["Ship on Friday."]);
    let refusal = |to| home.run(&endpoint.with(&["send", file, "--to", "agent:codex", "--to", to])).fails(1);
    assert!(refusal("session:abcdef").contains("start `dsh web`"));
    assert!(
        refusal("agent:cursr").contains("Candidates:\n  agent:claude-code\n  agent:codex\n  agent:cursor")
    );
    assert!(refusal("room:r1").contains("leads a Room"));
    assert!(endpoint.seen().is_empty() && !home.store_holds("Friday"));
}

#[test]
fn past_max_pending_jobs_a_send_is_refused_whole() {
    let home = Home::new();
    home.configure("maxPendingJobs = 2");
    let file = home.chat("chat", &["Ship on Friday."]);
    let held = job_id(&home.run(&["send", file, "--to", "agent:codex", "--preview"]).ok());
    let both = ["send", file, "--to", "agent:codex", "--to", "agent:cursor"];
    assert!(home.run(&both).fails(1).contains("maxPendingJobs is 2"));
    assert_eq!(home.latest()["id"], held);
    home.run(&["cancel", &held]).ok();
    home.run(&both).ok();
}

#[test]
fn many_commands_at_once_on_a_new_store_all_get_their_own_capsule() {
    let home = Home::new();
    let runs = (0..12).map(|index| {
        let name = format!("chat{index}");
        home.spawn(&["send", home.chat(&name, &[format!("Use port 70{index:02}.")])])
    });
    for (index, run) in runs.collect::<Vec<_>>().into_iter().enumerate() {
        assert!(run.finish().ok().contains(&format!("Use port 70{index:02}.")));
    }
}

#[test]
fn the_engine_checks_the_settings_of_dsh_again() {
    let home = Home::new();
    for (settings, key) in
        [(json!({ "concurrency": 65 }), "concurrency"), (json!({ "provider": "p" }), "model")]
    {
        let error = home.connect().configure_dsh(home.path(), settings).unwrap_err();
        assert!(error.contains(key), "{error}");
    }
}
