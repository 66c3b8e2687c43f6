//! Time on ordinary text, and its growth on text that is built to be slow.

use std::hash::{DefaultHasher, Hasher};
use std::hint::black_box;
use std::time::Instant;

use sideband_redact::redact;

use crate::samples::{PIECES, secrets};

pub fn measure(messages: &[String]) {
    let samples = secrets(&mut fastrand::Rng::with_seed(7));
    println!("  milliseconds for 2 MB, best of 5:{:>12}{:>8}", "bare scan", "redact");
    for shape in ["real messages", "a secret in each", "no spaces", "Chinese"] {
        let shaped =
            messages.iter().cycle().zip(samples.iter().cycle()).map(|(text, (secret, _))| match shape {
                "a secret in each" => format!("{text}\n{secret}"),
                "no spaces" => text.replace([' ', '\n'], "_"),
                "Chinese" => "登录页的密码规则先不要改，等 v2 接口上线以后再说。\n".repeat(20),
                _ => text.clone(),
            });
        let mut size = 0;
        let fits = |text: &String| {
            size += text.len();
            size <= 2_000_000
        };
        let texts: Vec<String> = shaped.take_while(fits).collect();
        let scan = best(5, || {
            let mut hasher = DefaultHasher::new();
            texts
                .iter()
                .flat_map(|text| text.split_whitespace())
                .for_each(|word| hasher.write(word.as_bytes()));
            hasher.finish()
        });
        let redaction = best(5, || texts.iter().map(|text| redact(text).count).sum::<u32>());
        println!("    {shape:<31}{scan:>12.1}{redaction:>8.1}");
    }
}

/// Repeats every piece and every pair of pieces, and some longer runs, then times the slowest at two sizes.
pub fn growth() {
    let pieces: Vec<&str> = PIECES.split('¦').collect();
    let rng = &mut fastrand::Rng::with_seed(3);
    let pairs = pieces.iter().flat_map(|first| pieces.iter().map(move |second| format!("{first}{second}")));
    let longer = (0..6000).map(|nth| (0..3 + nth % 4).map(|_| *rng.choice(&pieces).unwrap()).collect());
    let time = |unit: &str, bytes: usize, runs| {
        let text = unit.repeat(bytes / unit.len());
        best(runs, || redact(&text).count)
    };
    let mut units: Vec<(f64, String)> =
        pairs.chain(longer).map(|unit| (time(&unit, 16_000, 1), unit)).collect();
    println!(
        "  milliseconds for 100 kB and 400 kB, for `eyJ` and the slowest of {} repeated units:",
        units.len()
    );
    units.sort_by(|a, b| b.0.total_cmp(&a.0));
    let timed = |unit: &str| (time(unit, 100_000, 2), time(unit, 400_000, 2), format!("{unit:?}"));
    let mut slowest: Vec<_> = units.iter().take(40).map(|(_, unit)| timed(unit)).collect();
    slowest.sort_by(|a, b| b.1.total_cmp(&a.1));
    for (small, large, unit) in [timed("eyJ")].iter().chain(&slowest[..5]) {
        println!("    {small:>8.1}{large:>8.1}  {unit}");
    }
}

fn best<T>(runs: usize, mut work: impl FnMut() -> T) -> f64 {
    let once = |_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed().as_secs_f64() * 1000.0
    };
    (0..runs).map(once).fold(f64::MAX, f64::min)
}
