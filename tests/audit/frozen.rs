//! A store of format 1, made in real DSH. Every later version must open it whole, so it never changes.
//!
//! `received` in `expected.json` is what the target's model got.

use std::fs;

use serde_json::{Value, json};

use crate::common::{Home, Serve, job_id};

#[test]
fn a_store_of_format_1_opens_replays_and_goes_on() {
    let expected: Value = serde_json::from_str(include_str!("format-1/expected.json")).unwrap();
    let home = Home::new();
    fs::create_dir(home.store()).unwrap();
    fs::write(home.store().join("sideband.db"), include_bytes!("format-1/sideband.db")).unwrap();
    let _engine = Serve::start(&home, json!({}));

    for capsule in expected["received"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()) {
        assert_eq!(home.run(&["replay", &job_id(capsule)]).ok(), format!("{capsule}\n"));
    }
    assert!(home.run(&["replay", expected["run"].as_str().unwrap()]).ok().contains("Noted."));
    let states = || {
        let jobs = home.run(&["status", "--json"]).json();
        let state = |job: &Value| (job["id"].as_str().unwrap().to_owned(), job["state"].clone());
        Value::Object(jobs.as_array().unwrap().iter().map(state).collect())
    };
    assert_eq!(states(), expected["states"]);
    home.run(&["rebuild"]).ok();
    assert_eq!(states(), expected["states"]);

    let (failed, _) =
        expected["states"].as_object().unwrap().iter().find(|(_, state)| *state == "failed").unwrap();
    home.run(&["retry", failed, "--no-model"]).ok();
    // The retry reads the job's stored focus and messages, which have no word in common.
    let has_run =
        || home.run(&["status", failed]).ok().contains("nothing in the messages bears on the focus");
    crate::common::eventually("the retry", || has_run().then_some(()));
    home.run(&["verify", "--head", expected["head"].as_str().unwrap()]).ok();
}
