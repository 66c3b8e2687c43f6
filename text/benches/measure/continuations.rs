//! How much of what real work went on to need is in the built-in capsule, beside an equal tail.
//!
//! In order of their names, transcripts go in turn to a tuning part and a held-out part. So do the lines of
//! `planted.txt`, which are model-written.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use sideband_text::{Role, extract, passage, search};

use crate::conversation::{Conversation, messages};
use crate::cuts::{self, Cut};

/// What a usual header leaves of a capsule's 10,000 characters.
const ROOM: usize = 9_400;
const PLANTED: usize = 8;

/// For each measure: how many were found, of how many.
#[derive(Default)]
struct Tally(BTreeMap<&'static str, (usize, usize)>);

impl Tally {
    fn count(&mut self, measure: &'static str, found: impl IntoIterator<Item = bool>) {
        let (hits, all) = self.0.entry(measure).or_default();
        for is_found in found {
            *hits += usize::from(is_found);
            *all += 1;
        }
    }
}

pub fn measure(folder: &Path, long: &Conversation, print_capsules: bool) {
    let entries = folder.read_dir().expect("the folder holds claude-sessions");
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.expect("it can be listed").path()).collect();
    paths.sort();
    for (first, part) in ["Tuning", "Held out"].into_iter().enumerate() {
        let plants: Vec<&str> = include_str!("planted.txt").lines().skip(first).step_by(2).collect();
        let rng = &mut Rng::with_seed(1);
        let mut groups: BTreeMap<&str, (usize, Tally)> = BTreeMap::new();
        for cut in paths.iter().skip(first).step_by(2).flat_map(|path| cuts::of(path)) {
            // A conversation that fits would score in full, whatever the method.
            if cut.before.iter().map(|(_, text)| text.chars().count()).sum::<usize>() <= ROOM {
                continue;
            }
            let group = if cut.summary.is_some() { "at a compaction" } else { "before a prompt" };
            let (count, tally) = groups.entry(group).or_default();
            *count += 1;
            score(&cut, tally);
            score_plants(cut.before.clone(), &plants, rng, tally);
            if print_capsules {
                println!("==== {part}, {group} {count}; needed: {:?}\n{}", cut.needed, capsule(&cut.before));
            }
        }
        let (count, tally) = groups.entry("of the long conversation, at its end").or_default();
        for _ in 0..40 {
            *count += 1;
            score_plants(long.clone(), &plants, rng, tally);
        }
        for (group, (count, tally)) in groups {
            println!("{part}: {count} cuts {group}");
            for (measure, (hits, all)) in tally.0 {
                println!("  {measure:<52}{:>6.1}% of {all}", 100.0 * hits as f64 / all as f64);
            }
        }
    }
}

fn score(cut: &Cut, tally: &mut Tally) {
    let capsule = capsule(&cut.before);
    let quotations = capsule.split("\n\nAlso mentioned, in").next().unwrap_or_default();
    let texts = [
        ("names: capsule", Some(capsule.as_str())),
        ("names: capsule without its list of names", Some(quotations)),
        ("names: equal tail", Some(&tail(&cut.before, capsule.chars().count()))),
        ("names: the model's summary", cut.summary.as_deref()),
    ];
    for (measure, text) in texts {
        if let Some(names) = text.map(cuts::names) {
            tally.count(measure, cut.needed.iter().map(|name| names.contains(name.as_str())));
        }
    }
    let quoted = cuts::names(quotations);
    score_recall(cut, cut.needed.iter().filter(|name| !quoted.contains(name.as_str())), tally);
    for (role, whole, ends) in [
        (Role::User, "latest request: whole", "latest request: first and last line"),
        (Role::Assistant, "latest answer: whole", "latest answer: first and last line"),
    ] {
        let Some((_, text)) = cut.before.iter().rfind(|message| message.0 == role) else { continue };
        let mut lines = text.trim().lines().map(str::trim);
        tally.count(whole, [capsule.contains(text.trim())]);
        tally.count(
            ends,
            [lines.next().into_iter().chain(lines.next_back()).all(|line| capsule.contains(line))],
        );
    }
}

/// Whether the best five passages hold a name that is searched for, as it is written and as a part of it.
fn score_recall<'a>(cut: &Cut, lacking: impl Iterator<Item = &'a String>, tally: &mut Tally) {
    let messages = messages(&cut.before);
    let passages = passage::split(&messages, passage::MAX_BYTES);
    for name in lacking {
        let holds = |text: &str| text.contains(name.as_str());
        let is_recalled =
            |query| search::passages(&messages, query).iter().take(5).any(|passage| holds(passage.text));
        let longest_word = name.split(|letter: char| !letter.is_alphanumeric()).max_by_key(|word| word.len());
        tally.count("recall: by the name", [is_recalled(name)]);
        tally.count("recall: by its longest word", [is_recalled(longest_word.unwrap_or_default())]);
        tally.count(
            "recall: the last five passages",
            [passages.iter().rev().take(5).any(|passage| holds(passage.text))],
        );
    }
}

/// Puts statements before or after the text of the user's messages, in the same paragraph or one of their own.
fn score_plants(mut conversation: Conversation, plants: &[&str], rng: &mut Rng, tally: &mut Tally) {
    let requests: Vec<usize> =
        (0..conversation.len()).filter(|&at| conversation[at].0 == Role::User).collect();
    let planted = rng.choose_multiple(plants.iter().copied(), PLANTED);
    for plant in &planted {
        let Some(&request) = rng.choice(&requests) else { return };
        let text = &mut conversation[request].1;
        let space = if rng.bool() { " " } else { "\n\n" };
        *text = if rng.bool() { format!("{plant}{space}{text}") } else { format!("{text}{space}{plant}") };
    }
    let capsule = capsule(&conversation);
    let tail = tail(&conversation, capsule.chars().count());
    tally.count("planted: capsule", planted.iter().map(|plant| capsule.contains(plant)));
    tally.count("planted: equal tail", planted.iter().map(|plant| tail.contains(plant)));
}

fn capsule(conversation: &Conversation) -> String {
    extract::summarize(&messages(conversation), None, ROOM).expect("only a focus can match nothing")
}

fn tail(conversation: &Conversation, length: usize) -> String {
    let all: Vec<char> = conversation.iter().flat_map(|(_, text)| text.chars().chain(['\n'])).collect();
    all[all.len().saturating_sub(length)..].iter().collect()
}
