//! Claude Code's conversations through the command line, beside starting the process. The engine runs.

#[allow(dead_code, reason = "the readers' own tests use the rest")]
#[path = "../../../hosts/tests/hosts/builders.rs"]
mod builders;

use serde_json::json;

use self::builders::Claude;
use crate::{
    commands::history,
    common::{Home, job_id},
    timing::{medians, time},
};

/// Turns of about 23 kB, of which 800 characters are visible, as in real transcripts.
fn save(home: &Home, number: usize, turns: usize) -> String {
    let (mut transcript, output) = (Claude::default(), "a line of a tool's output\n".repeat(800));
    for pair in history(2 * turns).chunks(2) {
        transcript.prompt(&pair[0]).call("1", "Bash", json!({ "command": "make" }));
        transcript.result("1", false, &output).answer(&pair[1]);
    }
    let id = format!("{number:08}-0000-4000-8000-000000000000");
    home.write(&format!(".claude/projects/shop/{id}.jsonl"), transcript.text());
    format!("claude:{id}")
}

pub fn run() {
    let home = Home::new();
    let (small, large) = (save(&home, 0, 10), save(&home, 1, 2_250));
    let _engine = home.connect();
    let compare = |what: &str, with_small: &[&str], with_large: &[&str]| {
        let timed = |args| time(|| home.run(args).ok());
        let [floor, small, large] = medians(
            11,
            [&mut || timed(&["--version"]), &mut || timed(with_small), &mut || timed(with_large)],
        );
        println!("{what}: {small:.1} ms on 0.2 MB, {large:.1} ms on 50 MB; the process alone: {floor:.1} ms");
    };
    for command in [&["send", "--no-model"][..], &["send", "--no-model", "--all"], &["continue", "--print"]] {
        let from = |source| [command, &["--from", source]].concat();
        compare(&command.join(" "), &from(&small), &from(&large));
    }
    let pull = |source| ["pull", source, "--no-model", "--focus", "which claim is released?"];
    compare("pull with a focus", &pull(&small), &pull(&large));
    compare("note", &["note", &small, "Noon."], &["note", &large, "Noon."]);
    let [few, many] =
        [&small, &large].map(|source| job_id(&home.run(&["continue", "--print", "--from", source]).ok()));
    compare(
        "recall, of 8k and 1.8M characters",
        &["recall", &few, "claim released"],
        &["recall", &many, "claim released"],
    );

    for number in 2..1_000 {
        save(&home, number, 10);
    }
    let [listing] = medians(11, [&mut || time(|| home.run(&["targets"]).ok())]);
    println!("targets, over 1,000 conversations: {listing:.1} ms");
}
