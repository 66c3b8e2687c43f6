//! Where the store is, its `config.toml`, and `send --set`.

use serde_json::json;

use crate::common::{Endpoint, Home, Ran, Reply, body, says};

fn chat(home: &Home) -> &'static str {
    home.chat("chat", &["One.", "Two.", "Three.", "Four."])
}

fn covered(home: &Home, flags: &[&str]) -> u64 {
    home.run(&[&["send", chat(home), "--json"], flags].concat()).json()["messages"].as_u64().unwrap()
}

#[test]
fn the_store_is_the_flag_else_sideband_home_else_in_the_home_of_dsh() {
    for (flags, variables, store) in [
        (&["--store", "flag"][..], &[("SIDEBAND_HOME", "own"), ("DSH_HOME", "dsh")][..], "flag"),
        (&[], &[("SIDEBAND_HOME", "own/deep/"), ("DSH_HOME", "dsh")], "own/deep"),
        (&[], &[("SIDEBAND_HOME", "~/own")], "own"),
        (&[], &[("SIDEBAND_HOME", ""), ("DSH_HOME", "dsh")], "dsh/sideband"),
        (&[], &[], ".dsh/sideband"),
    ] {
        let home = Home::new();
        let mut send = home.command(&[&["send", chat(&home)], flags].concat());
        Ran::of(send.env_remove("DSH_HOME").envs(variables.iter().copied())).ok();
        assert!(home.path().join(store).join("sideband.db").exists(), "{store}");
        assert_eq!(home.path().read_dir().unwrap().count(), 2, "{store}");
    }
    let home = Home::new();
    let error = Ran::of(home.command(&["send", chat(&home)]).env("SIDEBAND_HOME", "chat")).fails(1);
    says(&error, &format!("cannot use {}", home.path().canonicalize().unwrap().join("chat").display()));
}

#[test]
fn set_beats_the_file_which_beats_the_limits_of_dsh_and_a_change_counts_at_once() {
    let home = Home::new();
    let mut dsh = home.connect();
    assert_eq!(covered(&home, &[]), 4);
    dsh.configure_dsh(home.path(), json!({ "defaultLastMessages": 3, "provider": "p", "model": "m" }))
        .unwrap();
    assert_eq!(covered(&home, &[]), 3);
    home.configure("defaultLastMessages = 2");
    assert_eq!(covered(&home, &[]), 2);
    assert_eq!(covered(&home, &["--set", "defaultLastMessages = 3"]), 3);
    assert_eq!(covered(&home, &[]), 2);
}

#[test]
fn the_file_is_read_as_people_save_it() {
    let clean = "# Café 设置\ndefaultLastMessages = 2\n";
    let utf16 = format!("\u{FEFF}{}", clean.replace('\n', "\r\n"));
    let forms: [Vec<u8>; 10] = [
        clean.trim_end().into(),
        clean.replace('\n', "\r").into(),
        clean.replace(' ', "\u{A0}").into(),
        clean.replace('2', "\"2\"").into(),
        clean.replace('\n', " \t\r\n").into(),
        format!("\u{FEFF}{clean}").into(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        utf16.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        b"# Caf\xE9\ndefaultLastMessages = 2\n".into(),
        "\n  \"defaultLastMessages\"=2 # few\n\n".into(),
    ];
    let home = Home::new();
    for (index, form) in forms.iter().enumerate() {
        home.configure(form);
        assert_eq!(covered(&home, &[]), 2, "form {index}");
    }
}

#[test]
fn a_configured_endpoint_gets_its_key_and_no_other_does() {
    let home = Home::new();
    let [configured, other] = [(); 2].map(|()| Endpoint::start(|_| Reply::text("Counted to four.")));
    home.configure(format!("endpoint = '{}'\nmodel = 'local'\napiKeyEnv = 'MY_KEY'", configured.url));
    let send = |flags: &[&str]| {
        Ran::of(home.command(&[&["send", chat(&home)], flags].concat()).env("MY_KEY", "the-key")).ok()
    };
    assert_eq!(body(&send(&["--set", "maxOutputTokens=77"])), "Counted to four.");
    let seen = &configured.seen()[0];
    says(&seen.head, "bearer the-key");
    assert_eq!((&seen.body["model"], &seen.body["max_tokens"]), (&json!("local"), &json!(77)));

    send(&["--set", &format!("endpoint={}", other.url), "--set", "model=7"]);
    assert!(!other.seen()[0].head.contains("authorization"));
    says(&send(&["--no-model"]), "Summarizer: built-in");
    assert_eq!(configured.seen().len(), 1);
}

#[test]
fn a_bad_setting_is_named_and_nothing_is_sent() {
    let home = Home::new();
    let path = home.store().join("config.toml");
    for (name, value, why) in [
        ("max_input_chars", "2000", "unknown setting max_input_chars; did you mean maxInputChars?"),
        ("maxInputChars", "5", "maxInputChars is lower than 1000"),
        ("maxInputChars", "-1", "maxInputChars takes a whole number within its range"),
        ("allowRoomTargets", "1", "allowRoomTargets takes true or false"),
        ("defaultLastMessages", "600", "defaultLastMessages is more than maxLastMessages"),
        ("endpoint", "'http://127.0.0.1:1'", "endpoint needs a model"),
    ] {
        home.configure("");
        let typed =
            home.run(&["send", chat(&home), "--set", &format!("{name}={}", value.trim_matches('\''))]);
        assert_eq!(typed.fails(1), format!("sideband: invalid settings: {why}\n"));
        home.configure(format!("{name} = {value}"));
        assert_eq!(home.run(&["send", "chat"]).fails(1), format!("sideband: {}: {why}\n", path.display()));
    }
    home.configure("```toml\nconcurrency = 2\n```");
    says(&home.run(&["send", "chat"]).fails(1), "remove the Markdown fence");
    home.configure("concurrency = 2\nmodel: local");
    says(&home.run(&["send", "chat"]).fails(1), "config.toml: line 2: ");
    let status = home.run(&["status"]);
    says(&status.stderr, "config.toml: line 2: ");
    assert_eq!(status.ok(), "No jobs yet.\n");

    home.configure("");
    for (typed, why) in [
        ("colour=red", "unknown setting colour; the settings are "),
        ("12000", "--set takes KEY=VALUE"),
        ("retainTextDays=1", "set it in config.toml"),
    ] {
        says(&home.run(&["send", "chat", "--set", typed]).fails(1), why);
    }
}

#[test]
fn a_key_pasted_anywhere_is_neither_echoed_nor_stored() {
    let (home, endpoint) = (Home::new(), Endpoint::start(|_| Reply::text("Noted.")));
    let known = format!("{}-{}", "sk", "0f3a9c1d7b2e48a6951c0d4e7f8a2b61");
    let url = &endpoint.url;
    let anywhere = |key: &str| {
        let names = ["apiKey", "apiKeyEnv", "maxInputChars", "allowRoomTargets"];
        let mut lines = names.map(|name| format!("{name} = \"{key}\"")).to_vec();
        lines.extend([key.into(), format!("{key} = 1"), format!("[{key}]"), format!("apiKeyEnv = {key}")]);
        lines.push(format!("model = \"m\"\nendpoint = \"{key}\""));
        lines.push(format!("model = \"m\"\nendpoint = \"{url}?key={key}\""));
        lines.into_iter().map(|line| (key.to_owned(), line)).collect::<Vec<_>>()
    };
    let as_model = (known.clone(), format!("endpoint = \"{url}\"\nmodel = \"{known}\""));
    for (key, text) in [anywhere(&known), anywhere("Zq7Lm2Vx9Tb4Rk8Wn3Hc"), vec![as_model]].concat() {
        home.configure(&text);
        let from_file = home.run(&["send", chat(&home)]).fails(1);
        home.configure("");
        let typed = text.replace('"', "");
        let flags = typed.lines().flat_map(|line| ["--set", line]);
        let from_flag = Ran::of(home.command(&["send", "chat"]).args(flags)).fails(1);
        assert!(!from_file.contains(&key) && !from_flag.contains(&key), "{from_file}{from_flag}");
        assert!(!home.store_holds(&key), "{text}");
    }
    assert!(endpoint.seen().is_empty());
}
