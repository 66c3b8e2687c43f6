//! How many planted statements come through word for word. That is an upper bound on their use.
//!
//! The phrasings are model-written. Those in the `held-out` files are not to be tuned on.

use fastrand::Rng;
use sideband_text::{Role, compose, extract};

use crate::{Conversation, messages};

const TRIALS: u64 = 40;
const PLANTED: usize = 30;
const BUDGET: usize = 6000;

/// A statement, and whether it is a `rule`, a `decision` or a `value`.
type Plant<'a> = (&'a str, &'a str);

pub fn measure(conversation: &Conversation, constraints: &str, misses: bool) {
    let table =
        |text: &'static str| text.lines().map(|line| line.split_once('|').unwrap()).collect::<Vec<_>>();
    println!(
        "String survival in {BUDGET} characters, up to {PLANTED} statements planted in each of {TRIALS} trials"
    );
    for (name, plants) in [
        ("tuning phrasings", table(include_str!("tuning.txt"))),
        ("held-out phrasings", table(include_str!("held-out.txt"))),
        ("held-out, plain and oblique", table(include_str!("held-out-oblique.txt"))),
        ("CompInt constraints", constraints.lines().map(|line| ("rule", line)).collect()),
    ] {
        let (mut kept, mut by_tail, mut by_wording, mut rules) = (Vec::new(), 0, 0, 0);
        for seed in 0..TRIALS {
            let rng = &mut Rng::with_seed(seed);
            let mut planted = conversation.clone();
            let chosen = rng.choose_multiple(plants.iter().copied(), PLANTED);
            let roles: Vec<Role> =
                chosen.iter().map(|&statement| plant(&mut planted, statement, rng)).collect();
            let source = messages(&planted);
            let summary = extract::summarize(&source, None, BUDGET);
            let body = compose::body("The model kept nothing.", &[], &source, None, 24_000).text;
            let all: Vec<char> = planted.iter().flat_map(|(_, text)| text.chars()).collect();
            let tail: String = all[all.len() - BUDGET..].iter().collect();
            for ((kind, text), role) in chosen.into_iter().zip(roles) {
                kept.push((kind, text, role, summary.contains(text)));
                by_tail += usize::from(tail.contains(text));
                rules += usize::from(kind == "rule" && role == Role::User);
                by_wording += usize::from(kind == "rule" && role == Role::User && body.contains(text));
            }
        }
        let rate = |test: &dyn Fn(&str, &str, Role) -> bool| {
            let group: Vec<bool> = kept.iter().filter(|k| test(k.0, k.1, k.2)).map(|k| k.3).collect();
            percent(group.iter().filter(|&&kept| kept).count(), group.len())
        };
        println!(
            "  {name} ({}): {}; last {BUDGET} characters: {}",
            plants.len(),
            rate(&|_, _, _| true),
            percent(by_tail, kept.len())
        );
        println!(
            "    rules {}, decisions {}, values {}; user {}, assistant {}; English {}, Chinese {}",
            rate(&|kind, _, _| kind == "rule"),
            rate(&|kind, _, _| kind == "decision"),
            rate(&|kind, _, _| kind == "value"),
            rate(&|_, _, role| role == Role::User),
            rate(&|_, _, role| role == Role::Assistant),
            rate(&|_, text, _| text.is_ascii()),
            rate(&|_, text, _| !text.is_ascii()),
        );
        println!(
            "    user's rules listed beside a model's answer that has none: {}",
            percent(by_wording, rules)
        );
        for (_, text) in plants.iter().filter(|_| misses) {
            if kept.iter().any(|k| k.1 == *text && !k.3) {
                println!("      {} {text}", rate(&|_, other, _| other == *text));
            }
        }
    }
}

fn percent(part: usize, whole: usize) -> String {
    if whole == 0 { "n/a".into() } else { format!("{:.1}%", 100.0 * part as f64 / whole as f64) }
}

/// Puts the statement in a message of its own, or after a sentence, line or word of another. Returns who says it.
fn plant(conversation: &mut Conversation, (kind, text): Plant, rng: &mut Rng) -> Role {
    let role =
        if rng.usize(..if kind == "rule" { 4 } else { 2 }) == 0 { Role::Assistant } else { Role::User };
    if rng.bool() {
        conversation.insert(rng.usize(..=conversation.len()), (role, text.to_owned()));
        return role;
    }
    let hosts: Vec<usize> = (0..conversation.len())
        .filter(|&i| conversation[i].0 == role && conversation[i].1.len() > 150)
        .collect();
    let host = &mut conversation[rng.choice(hosts).unwrap()].1;
    let stops: Vec<usize> =
        host.match_indices(". ").chain(host.match_indices("\n\n")).map(|(at, _)| at + 2).collect();
    let words: Vec<usize> = host.match_indices(' ').map(|(at, _)| at + 1).collect();
    let places = if stops.is_empty() || rng.usize(..4) == 0 { words } else { stops };
    match rng.choice(places) {
        Some(at) => host.insert_str(at, &format!("{text} ")),
        None => *host += &format!(" {text}"),
    }
    role
}
