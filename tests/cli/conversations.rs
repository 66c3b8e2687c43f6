//! Claude Code's and Codex's conversations as sources and targets, from their files alone.

use std::fs;

use serde_json::json;

use crate::{
    common::{Home, Ran, job_id},
    transcripts::{ANNA, BERT, Claude, THREAD, header, save_claude, save_codex},
};

fn titled(title: &str, prompt: &str) -> Claude {
    let mut transcript = Claude::default();
    transcript.prompt(prompt).answer("Noted.").note(json!({ "type": "custom-title", "customTitle": title }));
    transcript
}

fn in_codex(home: &Home, args: &[&str]) -> Ran {
    Ran::of(home.command(args).env("CODEX_THREAD_ID", THREAD))
}

#[test]
fn a_source_is_named_by_its_id_either_end_of_that_its_title_or_as_the_latest() {
    let home = Home::new();
    save_claude(&home, ANNA, &titled("Billing", "Round to cents."));
    save_codex(&home, "Page by cursor.", "Done.");
    for (name, source, words) in [
        (&*format!("claude-code:{ANNA}"), format!("claude-code:{ANNA}"), "Round to cents."),
        ("claude:AAAA11", format!("claude-code:{ANNA}"), "Round to cents."),
        ("claude:billing", format!("claude-code:{ANNA}"), "Round to cents."),
        ("codex:dec0de", format!("codex:{THREAD}"), "Page by cursor."),
        ("codex:latest", format!("codex:{THREAD}"), "Page by cursor."),
    ] {
        let capsule = home.run(&["send", "--from", name, "--no-model"]).ok();
        assert_eq!(header(&capsule, "Source Session"), Some(&*source), "{name}");
        assert!(capsule.contains(words), "{capsule}");
    }
}

#[test]
fn nothing_is_guessed() {
    let home = Home::new();
    save_claude(&home, ANNA, &titled("Billing", "Round to cents."));
    save_claude(&home, BERT, &titled("Billing", "Refund by card."));
    save_codex(&home, "Page by cursor.", "Done.");
    let refusal = home.run(&["send", "--from", "claude:Billing", "--no-model"]).fails(1);
    for words in ["ambiguous", ANNA, "Round to cents.", BERT, "Refund by card."] {
        assert!(refusal.contains(words), "{refusal}");
    }
    let refusal = home.run(&["send", "--from", "codex:latest", "--to", "claude:latest"]).fails(1);
    assert!(refusal.contains("`latest` names only a source"), "{refusal}");
    let refusal = home.run(&["continue", "--print"]).fails(1);
    assert!(refusal.contains("several conversations") && refusal.contains(THREAD), "{refusal}");

    fs::create_dir(home.path().join("other")).unwrap();
    let elsewhere = Ran::of(home.command(&["pull", "codex:latest"]).current_dir(home.path().join("other")));
    assert!(elsewhere.fails(1).contains("no conversation was found in the project"));
    assert_eq!(home.run(&["status", "--json"]).json(), json!([]));
}

#[test]
fn the_default_scope_reaches_back_to_the_latest_request_and_says_what_it_left_out() {
    let home = Home::new();
    let mut transcript = Claude::default();
    transcript.prompt("An old matter.").answer("Settled.").prompt("Migrate every table.");
    for table in 1..=50 {
        transcript.answer(&format!("Table {table} is migrated."));
    }
    save_claude(&home, ANNA, &transcript);
    save_codex(&home, "Wait.", "Waiting.");

    let sent = home.run(&["send", "--from", "claude:latest", "--to", "codex:dec0de", "--no-model"]);
    assert!(sent.stderr.contains("Left out: earlier messages (--all sends them)."), "{}", sent.stderr);
    assert!(sent.stderr.contains(&format!("Source: claude-code:{ANNA}")), "{}", sent.stderr);
    let shown = home.run(&["show", &job_id(&sent.ok()), "--json"]).json();
    let capsule = shown["capsule"].as_str().unwrap();
    assert_eq!(header(capsule, "Scope"), Some("last 51 visible messages"));
    assert!(capsule.contains("Migrate every table.") && !capsule.contains("Settled."), "{capsule}");

    let exact = home.run(&["send", "--from", "claude:latest", "--last", "12", "--no-model"]).ok();
    assert!(!exact.contains("Migrate every table."), "{exact}");
}

#[test]
fn inside_a_conversation_that_is_the_source_and_sees_only_its_own() {
    let home = Home::new();
    save_claude(&home, ANNA, &titled("Fix billing", "Round to cents."));
    save_claude(&home, BERT, &titled("Refunds", "Refund by card."));
    save_codex(&home, "Page by cursor.", "Done.");
    let other = job_id(&home.run(&["note", "claude:Refunds", "Not for Codex."]).ok());

    let reply = in_codex(&home, &["claude:Fix billing", "--no-model", "--focus", "the cursor"]).ok();
    let job = job_id(&reply);
    assert_eq!(reply.trim(), format!("Sideband queued: {job} to claude-code:{ANNA} \"Fix billing\""));
    assert_eq!(home.reaches(&job, "delivered")["source"]["address"], format!("codex:{THREAD}"));

    let pulled =
        job_id(&in_codex(&home, &["pull", "claude:Refunds", "--focus", "refund", "--no-model"]).ok());
    assert_eq!(home.reaches(&pulled, "delivered")["target"]["address"], format!("codex:{THREAD}"));
    let status = in_codex(&home, &["status"]).ok();
    assert!(status.contains(&job) && status.contains(&pulled) && !status.contains(&other), "{status}");
    // Codex's model reads the reply.
    assert!(!in_codex(&home, &["show", &pulled]).ok().contains("Refund by card."));

    assert_eq!(in_codex(&home, &["dismiss", "all"]).ok().trim(), format!("Sideband job dismissed: {pulled}"));
    let waiting = home.run(&["inbox", "--json"]).json();
    assert_eq!(
        [&waiting[0]["id"], &waiting[1]["id"], &waiting[2]["id"]],
        [&json!(other), &json!(job), &json!(null)]
    );

    // What only a terminal has keeps its meaning there.
    let file = home.chat("chat.jsonl", &["From a file."]);
    assert!(in_codex(&home, &["send", file]).ok().contains("From a file."));
    assert_eq!(in_codex(&home, &["status", "--json"]).json().as_array().unwrap().len(), 4);
    in_codex(&home, &["verify"]).ok();
}

#[test]
fn a_note_goes_as_typed_without_its_secrets() {
    let home = Home::new();
    save_claude(&home, ANNA, &titled("Billing", "Round to cents."));
    let key = format!("ghp_{}", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6");
    let job = job_id(&home.run(&["note", "claude:Billing", "use", "--force,", "token", &key]).ok());
    let shown = home.run(&["show", &job, "--json"]).json();
    assert_eq!(
        (&shown["body"], &shown["spend"]["calls"]),
        (&json!("use --force, token [redacted]"), &json!(0))
    );
    assert_eq!(header(shown["capsule"].as_str().unwrap(), "Scope"), Some("a note that the sender typed"));
    assert!(!home.store_holds(&key));

    let refusal = home.run(&["note", "claude:Billing", &"word ".repeat(5_000)]).fails(1);
    assert!(refusal.contains("shorten it to 24000"), "{refusal}");
}
