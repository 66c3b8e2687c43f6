//! How much a reader would lose without each sentence.
//!
//! What a conversation keeps talking about, its reader will find in the work itself. What it says once
//! is lost for good, so rarity weighs most; then who spoke, in what mood, and with which exact values.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use crate::Role;
use crate::reading::{Cues, Layout, Reading, Sentence, Term};

/// What the sentences that tell the course of the work are worth, as pairs of how many and how much: a
/// few as much as a statement that stands out, and the others enough to come before small talk.
const STORY: [(usize, f32); 2] = [(5, 3.9), (16, 3.1)];
/// The same for the latest reports of finished work.
const REPORTS: (usize, f32) = (48, 3.2);
/// The sentences that are tried for a place. Many more than can fit.
const CANDIDATES: usize = 600;
/// A term that recurs within this many sentences is part of the subject at hand.
const NEARBY: usize = 24;

/// A score for each sentence; `f32::MIN` for one that is never worth its room.
pub(super) fn scores(reading: &Reading) -> Vec<f32> {
    let count = reading.sentences.len() as f32;
    let asides = asides(reading);
    let mut scores: Vec<f32> = Vec::with_capacity(reading.sentences.len());
    let mut story = Vec::new();
    for message in reading.sentences.chunk_by(|a, b| a.message == b.message) {
        let has_value = |sentence: &&Sentence| {
            reading.terms(sentence).iter().any(|&term| reading.vocabulary.has_digit(term))
        };
        let listed_values = message.iter().filter(has_value).filter(|sentence| !sentence.is_whole()).count();
        story.extend(
            message.iter().position(|sentence| tells_story(reading, sentence)).map(|nth| scores.len() + nth),
        );
        for sentence in message {
            let index = scores.len();
            let least =
                if sentence.role == Role::User || !sentence.text.is_ascii() || sentence.text.len() > 12 {
                    1
                } else {
                    2
                };
            if sentence.repeated || reading.terms(sentence).len() < least || is_filler(sentence) {
                scores.push(f32::MIN);
                continue;
            }
            let recency = (index as f32 / count).powi(3);
            // One value among the many of a table or a log is not being pointed out.
            let crowd = if sentence.is_whole() { 1.0 } else { (listed_values.max(1) as f32).sqrt() };
            scores.push(
                content(reading, sentence, crowd)
                    + 2.2 * asides[index]
                    + mood(sentence, recency)
                    + form(sentence),
            );
        }
    }
    let size = |index: usize| reading.terms(&reading.sentences[index]).len().min(9);
    let is_report = |index: usize| reading.sentences[index].role == Role::Assistant;
    for (count, worth) in STORY {
        // The fullest of each stretch, so that they cover the whole conversation.
        for stretch in story.chunks(story.len().div_ceil(count).max(1)) {
            let best = stretch.iter().max_by_key(|&&index| (is_report(index), size(index), Reverse(index)));
            best.into_iter().for_each(|&index| scores[index] = scores[index].max(worth));
        }
    }
    // The reader needs what was done more than what was asked for, and the later the more.
    for &index in story.iter().rev().filter(|&&index| is_report(index)).take(REPORTS.0) {
        scores[index] = scores[index].max(REPORTS.1);
    }
    scores
}

/// Whether this only announces the next step, or is a scrap that says nothing away from its place.
fn is_filler(sentence: &Sentence) -> bool {
    let announces = sentence.role == Role::Assistant
        && sentence.cues.contains(Cues::LEAD_IN)
        && (sentence.cues.intersects(Cues::INTENT | Cues::COMMAND) || sentence.text.starts_with("Here"))
        && !sentence.cues.contains(Cues::DECISION);
    let scrap = sentence.text.is_ascii()
        && sentence.text.split(' ').nth(2).is_none()
        && !sentence.is_whole()
        && !sentence.text.contains(['=', ':', '/'])
        && sentence.rule_strength() == 0
        && !sentence.cues.intersects(Cues::DECISION | Cues::FACT | Cues::COMMAND);
    // A terminal pastes a dropped screenshot as its quoted path.
    let attachment =
        sentence.text.starts_with("'/") && [".png'", ".jpg'"].iter().any(|end| sentence.text.ends_with(end));
    announces || scrap || attachment
}

/// Whether `term` is a number or a code that the conversation gives rarely.
fn is_rare_value(reading: &Reading, term: Term) -> bool {
    reading.vocabulary.has_digit(term) && reading.vocabulary.frequency(term) <= 2
}

/// `sentences` from best to worst. One that only repeats a better one with another counter moves back.
pub(super) fn rank(reading: &Reading, mut sentences: Vec<usize>, mut scores: Vec<f32>) -> Vec<usize> {
    sentences.retain(|&index| scores[index] > f32::MIN);
    sentences.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    sentences.truncate(CANDIDATES);
    let mut seen = FxHashSet::default();
    for &index in &sentences {
        let sentence = &reading.sentences[index];
        let matters = |term: &&Term| !reading.vocabulary.has_digit(**term) || is_rare_value(reading, **term);
        let gist: Vec<&Term> = reading.terms(sentence).iter().filter(matters).collect();
        if !seen.insert((gist, sentence.cues.bits(), sentence.role == Role::User)) {
            scores[index] -= 1.5;
        }
    }
    sentences.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    sentences
}

/// For each sentence, how far it steps out of what is being talked about around it, from 0 to 1.
///
/// Someone who breaks off to say a thing wants it known, and no neighbour will bring it along.
fn asides(reading: &Reading) -> Vec<f32> {
    let mut shared = vec![0.0f32; reading.sentences.len()];
    // For each term, the last sentence that has it, and whether that one has been charged for it.
    let mut last: Vec<Option<(usize, bool)>> = vec![None; reading.vocabulary.len()];
    for (index, sentence) in reading.sentences.iter().enumerate() {
        for term in reading.terms(sentence) {
            let near = last[term.index()].filter(|(other, _)| index - other <= NEARBY);
            if let Some((other, charged)) = near {
                shared[index] += 1.0;
                shared[other] += f32::from(u8::from(!charged));
            }
            last[term.index()] = Some((index, near.is_some()));
        }
    }
    let share = |(sentence, shared): (&Sentence, f32)| {
        let terms = reading.terms(sentence).len() as f32;
        ((terms - shared) / (terms + 0.3)).powi(2)
    };
    reading.sentences.iter().zip(shared).map(share).collect()
}

/// Whether this is a request for work, or a report that it is done.
fn tells_story(reading: &Reading, sentence: &Sentence) -> bool {
    let terms = reading.terms(sentence).len();
    let tells = match sentence.role {
        Role::User => sentence.cues.intersects(Cues::COMMAND | Cues::INTENT | Cues::WISH),
        Role::Assistant => sentence.is_done(),
    };
    let stands_alone = matches!(sentence.layout, Layout::Prose | Layout::Item)
        && !sentence.cues.intersects(Cues::VENTING | Cues::QUESTION);
    let complete = !sentence.cues.contains(Cues::LEAD_IN) || terms >= 6;
    tells
        && stands_alone
        && !is_filler(sentence)
        && complete
        && !sentence.repeated
        && terms >= 4
        && sentence.text.len() < 160
}

/// Rare words, and a value that is given rarely in a sentence that says what it is.
fn content(reading: &Reading, sentence: &Sentence, crowd: f32) -> f32 {
    let vocabulary = &reading.vocabulary;
    let (mut words, mut rarity, mut value) = (0.0f32, 0.0, 0.0f32);
    for &term in reading.terms(sentence) {
        if vocabulary.has_digit(term) {
            value = value.max(vocabulary.rarity(term));
        } else {
            words += 1.0;
            rarity += vocabulary.rarity(term);
        }
    }
    // The added word keeps a short remark from looking as new as a whole new statement.
    let novelty = rarity / (words + 1.0 - 0.5 * value);
    let remark = words < 3.0
        && value == 0.0
        && sentence.rule_strength() < 2
        && !sentence.cues.contains(Cues::DECISION)
        || !sentence.text.contains(|c: char| c == ' ' || !c.is_ascii()) && value == 0.0;
    // A value that the user dictates matters however often the agent repeats it.
    let dictated = sentence.is_typed_by_user() && words >= 1.0 && value > 0.0 && sentence.text.len() < 64;
    3.4 * novelty + if dictated { 0.5 } else { 0.0 } + value * (0.6 + 1.4 * novelty) / crowd
        - if remark { 1.0 } else { 0.0 }
}

/// How strongly a sentence is worded as a rule, a choice, a report of progress, and a fact to keep.
fn wordings(sentence: &Sentence) -> [f32; 4] {
    let weight = |cues: Cues, weight: f32| if sentence.cues.intersects(cues) { weight } else { 0.0 };
    [
        [0.0, 1.1, 1.6, 2.1][usize::from(sentence.rule_strength())]
            * if sentence.role == Role::User {
                1.0
            } else if sentence.is_whole() {
                0.75
            } else {
                0.4
            },
        weight(Cues::DECISION, 1.4).max(weight(Cues::REVERSAL | Cues::SETTLED, 0.8)),
        weight(Cues::DONE, 0.3).max(weight(Cues::OPEN, 0.4)),
        weight(Cues::FACT, 0.6),
    ]
}

fn mood(sentence: &Sentence, recency: f32) -> f32 {
    let weight = |cues: Cues, weight: f32| if sentence.cues.intersects(cues) { weight } else { 0.0 };
    let by_user = sentence.is_typed_by_user();
    let kinds = wordings(sentence);
    let main = kinds.into_iter().fold(0.0, f32::max);
    let speaker = if by_user { 0.6 } else { 0.0 } + weight(Cues::PERSONAL | Cues::ADDRESS, 0.2);
    let passing = weight(Cues::INTENT, if by_user { 0.5 } else { 0.9 })
        + weight(Cues::HEDGE, if by_user { 0.4 } else { 0.9 })
        + weight(Cues::NOW, 0.3)
        + weight(Cues::COMPLAINT, if by_user { 0.3 } else { 0.8 });
    let passing = passing * if main > 1.0 { 0.5 } else { 1.0 }
        + weight(Cues::VENTING, 0.8)
        + weight(Cues::QUESTION, 0.6);
    let points = [
        "This ", "That ", "That's ", "These ", "It ", "It's ", "Both ", "So ", "And ", "But ", "Or ",
        "However",
    ];
    let passing = passing
        + if sentence.is_cheer() { 0.6 } else { 0.0 }
        + if points.iter().any(|word| sentence.text.starts_with(word)) { 0.7 } else { 0.0 };
    main + 0.25 * (kinds.iter().sum::<f32>() - main)
        + speaker
        + weight(Cues::DONE | Cues::OPEN, 0.6) * recency
        - passing
}

/// A whole statement in plain words beats a fragment, a heading or pasted output, and short beats long.
fn form(sentence: &Sentence) -> f32 {
    let text = sentence.text;
    let layout = match sentence.layout {
        Layout::Prose => 0.0,
        Layout::Item if sentence.role == Role::User => 0.0,
        Layout::Item if sentence.is_whole() => -0.4,
        Layout::Item => -0.7,
        Layout::Code if sentence.is_whole() => -0.4,
        Layout::Code | Layout::Heading => -1.6,
    };
    let ending = if sentence.is_whole() {
        0.4
    } else if sentence.cues.contains(Cues::LEAD_IN) {
        -0.8
    } else if sentence.role == Role::Assistant {
        -0.3
    } else {
        0.0
    };
    let count = |test: fn(u8) -> bool| text.bytes().map(|b| u32::from(test(b))).sum::<u32>() as f32;
    let chars = text.chars().count() as f32;
    let mut symbols = count(|b| matches!(b, b'*' | b'(' | b'{' | b'[' | b'=' | b'|' | b'\\' | b'<' | b'>'));
    if !text.is_ascii() {
        symbols += text.matches(|c| matches!(c, '\u{2190}'..='\u{2bff}')).count() as f32;
    }
    // Several pieces of code make an explanation of the code, which the reader has.
    let code = (0.12 * count(|b| b == b'`')).min(0.8);
    let padded = if text.contains("   ") { 1.2 } else { 0.0 };
    // A long sentence takes the room of several short ones.
    let length = (chars + text.len() as f32) / 500.0 + (text.len() as f32 - 80.0).max(0.0) / 125.0;
    layout + ending - padded - (12.0 * symbols / chars).min(1.2) - code - length
}
