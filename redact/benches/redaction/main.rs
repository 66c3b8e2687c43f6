//! Measures redaction: `cargo bench -p sideband-redact -- [TRANSCRIPTS.tar.gz] [PART]...`.
//!
//! The archive holds Claude Code transcripts, and defaults to `claude-sessions.tar.gz` in `SIDEBAND_DATA`.
//! The parts are `samples`, `transcripts`, `speed` and `growth`; `show` lists what went wrong in the samples.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/redact/samples.rs"]
mod samples;
mod speed;

use std::process::Command;
use std::time::Instant;

use redact_secret::{BuiltInRegistry, DefaultPolicy};
use serde_json::Value;
use sideband_redact::{MARKER, redact};

/// What stands in the place of `§`, in turn: generated keys, and passwords as people and managers make them.
const SECRETS: [&str; 6] =
    ["{a24}", "{h32}", "Maple{d4}!", "{a3}#{d1}{a4}&{a3}{d1}", "otter{d2}creek", "{a20}/{a8}+{a13}="];

fn main() {
    let (paths, parts): (Vec<String>, Vec<String>) =
        std::env::args().skip(1).filter(|arg| !arg.starts_with("--")).partition(|arg| arg.ends_with(".gz"));
    let asked = |part: &str| parts.iter().any(|asked| asked == part);
    let runs = |part: &str| parts.is_empty() || asked(part);

    let first = samples::make("DB_PASSWORD={a20} in build {a30}", &mut fastrand::Rng::with_seed(1));
    let start = Instant::now();
    let count = redact(&first).count;
    println!("Redaction\n  first call, with {count} secret: {:.2?}", start.elapsed());
    if runs("samples") {
        held_out(asked("show"));
    }
    if runs("growth") {
        speed::growth();
    }
    let in_data = std::env::var("SIDEBAND_DATA").map(|folder| format!("{folder}/claude-sessions.tar.gz"));
    let Some(archive) = paths.into_iter().next().or(in_data.ok()) else {
        return println!("Not measured: transcripts and speed. Name the archive, or set SIDEBAND_DATA.");
    };
    let messages = visible_text(&archive);
    if runs("transcripts") {
        list_hits(&messages);
    }
    if runs("speed") {
        speed::measure(&messages);
    }
}

/// One sample for each line, with `⏎` for its line breaks.
fn samples_in(file: &str) -> Vec<String> {
    file.lines().map(|line| line.replace('⏎', "\n")).collect()
}

/// Both directions, on samples that the rules were not tuned on, beside the library alone.
fn held_out(show: bool) {
    let library = BuiltInRegistry::with_built_in().expect("the built-in detectors are valid");
    let library_alone = |text: &str| {
        let mut text = text.to_owned();
        for finding in library.scan(&text, &DefaultPolicy).expect("a short text is scanned").iter().rev() {
            text.replace_range(finding.range().start()..finding.range().end(), MARKER);
        }
        text
    };
    score("Sideband", |text| redact(text).text.into_owned(), show);
    score("redact-secret alone", library_alone, false);
}

fn score(subject: &str, clean: impl Fn(&str) -> String, show: bool) {
    let rng = &mut fastrand::Rng::with_seed(99);
    let places = samples_in(include_str!("secrets.txt"));
    let (mut missed, mut leaky_places) = (0, 0);
    for place in &places {
        let leaked = SECRETS.iter().filter_map(|shape| {
            let secret = samples::make(shape, rng);
            let text = clean(&place.replace('§', &secret));
            // Any six characters in a row are a leak.
            (0..=secret.len() - 6).any(|at| text.contains(&secret[at..at + 6])).then_some(text)
        });
        let leaked: Vec<String> = leaked.collect();
        missed += leaked.len();
        leaky_places += usize::from(!leaked.is_empty());
        if show && !leaked.is_empty() {
            println!("    missed {}: {:?}", leaked.len(), leaked[0]);
        }
    }
    let harmless = samples_in(include_str!("harmless.txt"));
    let damaged: Vec<&String> = harmless.iter().filter(|text| clean(text) != **text).collect();
    for text in damaged.iter().filter(|_| show) {
        println!("    damaged: {:?}", clean(text));
    }
    println!(
        "  {subject}: missed {missed} of {} secrets, in {leaky_places} of {} places; damaged {} of {} harmless texts",
        places.len() * SECRETS.len(),
        places.len(),
        damaged.len(),
        harmless.len(),
    );
}

/// The text blocks of the user's and the assistant's records.
fn visible_text(archive: &str) -> Vec<String> {
    let unpacked = Command::new("tar").args(["-xzOf", archive]).output().expect("tar runs");
    assert!(unpacked.status.success(), "{}", String::from_utf8_lossy(&unpacked.stderr));
    let mut messages = Vec::new();
    for record in serde_json::Deserializer::from_slice(&unpacked.stdout).into_iter::<Value>() {
        let content = &record.expect("each line is JSON")["message"]["content"];
        let blocks = content.as_array().into_iter().flatten().filter_map(|block| block["text"].as_str());
        messages.extend(content.as_str().into_iter().chain(blocks).map(str::to_owned));
    }
    messages
}

/// Prints each line that changes, for a reader to judge.
fn list_hits(messages: &[String]) {
    let mut hits = 0;
    for message in messages {
        let clean = redact(message);
        hits += clean.count;
        for line in message.lines().filter(|line| !clean.text.contains(line)) {
            println!("    {line:.200}");
        }
    }
    let characters: usize = messages.iter().map(|message| message.chars().count()).sum();
    println!("  real transcripts: {hits} hits in {} messages of {characters} characters", messages.len());
}
