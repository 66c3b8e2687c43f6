//! Time against size, beside a bare pass that hashes each word.

use std::hash::{DefaultHasher, Hasher};
use std::hint::black_box;
use std::time::Instant;

use sideband_text::{Message, Role, compose, extract, passage, prompt, search};

use crate::conversation::{Conversation, messages};
use crate::marks;

pub fn measure(real: &Conversation) {
    println!(
        "Milliseconds, best of 5\n  {:<24}{:>8}{:>8}{:>10}{:>8}{:>8}",
        "", "scan", "search", "summarize", "compose", "entries"
    );
    for shape in ["conversation", "one line", "Chinese", "no spaces"] {
        for bytes in [200_000, 2_000_000] {
            let conversation = grow(real, shape, bytes);
            let source = messages(&conversation);
            println!(
                "  {:<24}{:>8.1}{:>8.1}{:>10.1}{:>8.1}{:>8.1}",
                format!("{shape}, {} kB", bytes / 1000),
                best(|| scan(&source)),
                best(|| {
                    let passages = passage::split(&source, passage::MAX_BYTES);
                    search::rank(
                        passages.iter().map(|passage| passage.text),
                        "theme colors in the editor 变量名",
                    )
                }),
                best(|| extract::summarize(&source, None, 9_400)),
                best(|| compose::body(marks::SUMMARY, &source, None, 24_000)),
                best(|| source
                    .iter()
                    .flat_map(|&message| prompt::pieces(message, 80_000))
                    .map(prompt::entry)
                    .collect::<String>()),
            );
        }
    }
}

fn scan(source: &[Message]) -> u64 {
    let mut hasher = DefaultHasher::new();
    source
        .iter()
        .flat_map(|message| message.text.split_whitespace())
        .for_each(|word| hasher.write(word.as_bytes()));
    hasher.finish()
}

fn best<T>(work: impl Fn() -> T) -> f64 {
    let once = |_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed().as_secs_f64() * 1000.0
    };
    (0..5).map(once).fold(f64::MAX, f64::min)
}

/// A conversation of about `bytes`. Each round differs from the last, so repeats save no work.
fn grow(real: &Conversation, shape: &str, bytes: usize) -> Conversation {
    let rng = &mut fastrand::Rng::with_seed(7);
    let chinese: Vec<&str> = include_str!("planted.txt").lines().filter(|line| !line.is_ascii()).collect();
    let (mut grown, mut size) = (Conversation::new(), 0);
    for (index, (role, text)) in real.iter().cycle().enumerate() {
        let text = match shape {
            "Chinese" => (0..4)
                .map(|_| format!("{}{}", rng.char('一'..='龥'), rng.choice(&chinese).unwrap()))
                .collect(),
            _ => text.replace(" the ", &format!(" the r{} ", index / real.len())),
        };
        size += text.len();
        grown.push((*role, text));
        if size >= bytes {
            break;
        }
    }
    let joined = |space| {
        vec![(Role::User, grown.iter().map(|(_, text)| text.replace(['\n', ' '], space) + space).collect())]
    };
    match shape {
        "one line" => joined(" "),
        "no spaces" => joined("_"),
        _ => grown,
    }
}
