//! Chat files as people really save them.

use std::fs::File;

use serde_json::json;

use crate::common::{Endpoint, Home, Ran, Reply, body};

const USER: &str = "Never push to main. 不要删除日志。";
const ASSISTANT: &str = "I changed src/db/pool.rs to 32 connections.";

fn clean() -> String {
    format!(
        "{}\n{}\n",
        json!({ "role": "user", "content": USER }),
        json!({ "role": "assistant", "content": ASSISTANT })
    )
}

#[test]
fn every_form_of_a_file_gives_the_same_capsule() {
    let home = Home::new();
    let expected = home.run(&["send", home.write("clean", clean())]).ok();
    assert!(body(&expected).contains("Never push to main.") && body(&expected).contains("src/db/pool.rs"));
    let list = json!([{ "role": "user", "content": USER }, { "role": "assistant", "content": ASSISTANT }]);
    let blocks = json!([
        { "role": "system", "content": "hidden" },
        { "role": "User", "content": [{ "type": "input_text", "text": USER }, { "type": "image", "text": "hidden" }] },
        { "role": "assistant", "content": null, "tool_calls": [{ "function": { "arguments": "hidden" } }] },
        { "role": "tool", "content": "hidden" },
        { "role": "user", "content": [{ "type": "tool_result", "content": "hidden" }] },
        { "role": "assistant", "content": [{ "type": "thinking", "text": "hidden" }, { "type": "text", "text": ASSISTANT }] },
    ]);
    let utf16 = format!("\u{FEFF}{}", clean()).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms: [Vec<u8>; 7] = [
        list.to_string().into(),
        format!("{:#}", json!({ "model": "m", "messages": list })).into(),
        blocks.to_string().into(),
        format!("\u{FEFF}{}", clean().replace('\n', "\r\n")).into(),
        format!("\n\n{}  \n", clean().replace('\n', "\n\n")).into(),
        clean().trim_end().into(),
        utf16,
    ];
    for (index, form) in forms.iter().enumerate() {
        let capsule = home.run(&["send", home.write("form", form)]).ok();
        assert_eq!(body(&capsule), body(&expected), "form {index}");
    }
    assert!(!home.store_holds("hidden"));
}

#[test]
fn standard_input_is_a_file_too() {
    let home = Home::new();
    let input = File::open(home.path().join(home.write("chat", clean()))).unwrap();
    let capsule = Ran::of(home.command(&["send", "-"]).stdin(input)).ok();
    assert!(
        capsule.starts_with("[Sideband recalled context]\n") && capsule.ends_with("</sideband_capsule>\n")
    );
    assert!(capsule.contains("\nSource Session: file:stdin\n") && capsule.contains("\nMessages covered: 2 "));
}

#[test]
fn a_bad_file_names_its_line_and_cause_and_stores_nothing() {
    let home = Home::new();
    let cases: [(&[u8], &str); 10] = [
        (b"```", "line 3, column 1: invalid JSON: a Markdown fence"),
        (b"// more", "line 3, column 1: invalid JSON: a comment"),
        (b"{\"role\": \"user\", }", "line 3, column 18: invalid JSON: a trailing comma"),
        (
            b"{\"role\": \"user\", \"content\": \"cut",
            "line 3, column 32: invalid JSON: EOF while parsing a string",
        ),
        (b"{\"content\": \"x\"}", "line 3: the message has no \"role\""),
        (b"{\"role\": \"user\"}", "line 3: the message has no \"content\""),
        (b"{\"role\": \"usr\", \"content\": \"x\"}", "line 3: unknown role \"usr\""),
        (b"{\"role\": \"user\", \"content\": 5}", "line 3: expected content: a string, or blocks"),
        (b"\"just text\"", "line 3: expected a message"),
        (b"{\"role\": \"user\", \"content\": \"caf\xE9\"}", "line 3: the text is not UTF-8"),
    ];
    for (line, expected) in cases {
        let error = home.run(&["send", home.write("bad", [clean().as_bytes(), line].concat())]).fails(1);
        assert!(error.starts_with("sideband: bad: ") && error.contains(expected), "{error}");
    }
    assert!(home.run(&["send", home.write("empty", "")]).fails(1).contains("no user or assistant text"));
    assert!(home.run(&["send", "absent"]).fails(1).contains("absent: No such file"));
    assert!(!home.store().exists());
}

#[test]
fn one_of_several_conversations_is_sent_once_it_is_chosen() {
    let home = Home::new();
    let line = |title, text| json!({ "title": title, "messages": [{ "role": "user", "content": text }] });
    let file = home.write(
        "chats",
        format!("{}\n{}\n", line("Zoo", "Feed the zebras. password=hunter2Xy9"), line("Pool", USER)),
    );
    assert_eq!(
        home.run(&["send", file]).fails(1),
        format!(
            "sideband: chats: it holds 2 conversations:\n  #1  Zoo  \"Feed the zebras. password=[redacted]\"\n  \
             #2  Pool  \"{USER}\"\nChoose one by its id, title or number, as in --conversation '#1'\n"
        )
    );
    assert!(!home.store().exists());

    let send = |choice| home.run(&["send", file, "--conversation", choice]).ok();
    let source =
        |capsule: &str| capsule.lines().find(|line| line.starts_with("Source Session:")).unwrap().to_owned();
    let pool = send("Pool");
    assert!(body(&pool).contains("Never push to main.") && !home.store_holds("zebras"));
    assert_eq!(source(&send("2")), source(&pool));
    assert_ne!(source(&send("1")), source(&pool));
}

#[test]
fn a_file_over_the_limit_is_refused_unread() {
    let home = Home::new();
    File::create(home.path().join("huge")).unwrap().set_len((256 << 20) + 1).unwrap();
    assert!(home.run(&["send", "huge"]).fails(1).contains("over the limit of 256 MB"));
}

#[test]
fn half_an_emoji_becomes_well_formed_text() {
    let home = Home::new();
    let file = home.write("chat", r#"{"role": "user", "content": "Ship it \ud83d today \ud83d\ude00"}"#);
    assert!(home.run(&["send", file]).ok().contains("Ship it \u{FFFD} today 😀"));
}

#[test]
fn nothing_outside_the_scope_travels() {
    let (home, endpoint) = (Home::new(), Endpoint::start(|_| Reply::text("Noted.")));
    let file = home.chat("chat", &["Never mention zebras.", "older", "newer", "newest"]);
    let capsule = home.run(&endpoint.with(&["send", file, "--last", "2"])).ok();
    assert!(capsule.contains("\nScope: last 2 visible messages\n"));
    let prompt = endpoint.seen()[0].prompt().to_owned();
    assert!(prompt.contains("newer") && prompt.contains("newest") && !prompt.contains("older"));
    assert!(!capsule.contains("zebras") && !home.store_holds("zebras"));
}

#[test]
fn past_the_capture_limit_the_header_says_what_was_left_out() {
    let home = Home::new();
    let texts: Vec<_> = (0..25).map(|index| format!("{index:02}{}", " ab".repeat(33_332)) + "..").collect();
    let capsule = home.run(&["send", home.chat("long", &texts), "--all"]).ok();
    assert!(
        capsule.contains("\nMessages covered: 20 (2000000 characters)\nOmitted: the oldest 5 messages,"),
        "{capsule}"
    );

    let capsule = home
        .run(&["send", home.chat("huge", &["first".into(), "😀 ".repeat(1_100_000), "OK".into()]), "--all"])
        .ok();
    let omitted =
        "\nOmitted: the oldest 1 message and the first 200002 characters of the oldest covered message,";
    assert!(
        capsule.contains("\nMessages covered: 2 (2000000 characters)") && capsule.contains(omitted),
        "{capsule}"
    );
}

#[test]
fn wrong_usage_exits_2() {
    let home = Home::new();
    let file = home.write("chat", clean());
    for flags in
        [&["--last", "0"][..], &["--all", "--last", "3"], &["--lats", "5"], &["--model", "m"], &["--preview"]]
    {
        assert!(home.run(&[&["send", file], flags].concat()).fails(2).contains(flags[0]));
    }
}
