//! Our hooks and server in Codex's files, however the user has laid those out.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use sideband_relay::{CodexFiles, Step};

const USERS: &str = r#"{"hooks":[{"command":"mine"}]}"#;

fn files(home: &Path) -> CodexFiles<'_> {
    CodexFiles {
        home,
        is_own_hook: |handler| handler["command"].as_str().is_some_and(|command| command.starts_with("ours")),
    }
}

/// Gives how many files changed.
fn install(home: &Path, command: &str) -> usize {
    let groups = ["Stop", "UserPromptSubmit"]
        .map(|event| (event.into(), json!({ "hooks": [{ "command": command }] })));
    let steps = files(home).install(groups.into(), "/store/bin/sideband".as_ref(), "/store".as_ref());
    Step::commit_all(&steps.unwrap()).unwrap().len()
}

fn uninstall(home: &Path) {
    Step::commit_all(&files(home).uninstall().unwrap()).unwrap();
}

#[test]
fn removal_restores_every_layout_byte_for_byte() {
    let layouts = [
        format!(r#"{{"hooks":{{"Stop":[{USERS}]}}}}"#),
        format!(
            "\u{feff}{{\r\n\t\"hooks\": {{\r\n\t\t\"UserPromptSubmit\": [\r\n\t\t\t{USERS}\r\n\t\t]\r\n\t}}\r\n}}"
        ),
        format!(
            "{{\n  \"hooks\": {{\n    \"PreToolUse\": [{USERS}, {USERS}] // why\n  }},\n  \"n\": 1.0\n}}\n"
        ),
        format!("{{ \"hooks\": {{ \"Stop\": [ {USERS} , ], }} }}"),
        "{\n  \"description\": \"none yet \\ud83d\"\n}\n".into(),
    ];
    for layout in layouts {
        let home = tempfile::tempdir().unwrap();
        let (home, hooks) = (home.path(), home.path().join("hooks.json"));
        fs::write(&hooks, &layout).unwrap();
        assert_eq!([install(home, "ours"), install(home, "ours"), install(home, "ours, moved")], [2, 0, 1]);
        assert_eq!(fs::read_to_string(&hooks).unwrap().matches("ours").count(), 2, "{layout}");
        uninstall(home);
        assert_eq!(fs::read_to_string(&hooks).unwrap(), layout);
        assert_eq!(fs::read_dir(home).unwrap().count(), 1, "config.toml was ours alone");
    }
}

#[test]
fn a_hook_that_the_user_added_later_keeps_its_position_and_approval() {
    let home = tempfile::tempdir().unwrap();
    let (hooks, config) = (home.path().join("hooks.json"), home.path().join("config.toml"));
    let approval =
        |group| format!("[hooks.state.'{}:stop:{group}:0']\ntrusted_hash = 'x'\n", hooks.display());
    fs::write(&hooks, format!(r#"{{"hooks":{{"Stop":[{{"hooks":[{{"command":"ours"}}]}},{USERS}]}}}}"#))
        .unwrap();
    fs::write(&config, approval(0) + &approval(1)).unwrap();

    uninstall(home.path());
    let left: Value = serde_json::from_slice(&fs::read(&hooks).unwrap()).unwrap();
    assert_eq!(left, json!({ "hooks": { "Stop": [{ "hooks": [] }, { "hooks": [{ "command": "mine" }] }] } }));
    assert_eq!(fs::read_to_string(&config).unwrap(), approval(1));
}
