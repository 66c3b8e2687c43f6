//! How much a reader would lose without each sentence.
//!
//! What a conversation keeps talking about, its reader will find in the work itself. What it says once
//! is lost for good, so rarity weighs most; then who spoke, in what mood, and with which exact values.

use crate::Role;
use crate::reading::{Cues, Layout, Reading, Sentence};

/// A score for each sentence; `f32::MIN` for one that is never worth its room.
pub(super) fn scores(reading: &Reading) -> Vec<f32> {
    let count = reading.sentences.len() as f32;
    let mut scores: Vec<f32> = Vec::with_capacity(reading.sentences.len());
    for (index, sentence) in reading.sentences.iter().enumerate() {
        let empty = sentence.repeated || reading.terms(sentence).is_empty();
        let recency = (index as f32 / count).powi(3);
        scores.push(if empty {
            f32::MIN
        } else {
            content(reading, sentence) + mood(sentence, recency) + form(sentence)
        });
    }
    scores
}

/// Rare words, and a value that is given rarely in a sentence that says what it is.
fn content(reading: &Reading, sentence: &Sentence) -> f32 {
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
    let novelty = rarity / (words + 1.0);
    4.0 * novelty + value * (0.4 + 1.6 * novelty)
}

fn mood(sentence: &Sentence, recency: f32) -> f32 {
    let weight = |cues: Cues, weight: f32| if sentence.cues.intersects(cues) { weight } else { 0.0 };
    let by_user = sentence.role == Role::User;
    let rule = [0.0, 0.6, 1.2, 1.8][usize::from(sentence.rule_strength())] * if by_user { 1.0 } else { 0.7 };
    let choice = weight(Cues::DECISION, 1.3).max(weight(Cues::REVERSAL, 0.6));
    let progress = weight(Cues::DONE, 0.3 + 0.6 * recency).max(weight(Cues::OPEN, 0.4 + 0.6 * recency));
    let kinds = [rule, choice, progress, weight(Cues::FACT, 0.6)];
    let main = kinds.into_iter().fold(0.0, f32::max);
    let passing = weight(Cues::INTENT, 0.5)
        + weight(Cues::HEDGE, 0.4)
        + weight(Cues::NOW, 0.3)
        + weight(Cues::COMPLAINT, 0.3);
    let speaker = if by_user { 0.5 + weight(Cues::ADDRESS, 0.1) } else { 0.0 };
    let passing = passing * if main > 1.0 { 0.5 } else { 1.0 };
    main + 0.25 * (kinds.iter().sum::<f32>() - main) + speaker - passing - weight(Cues::QUESTION, 0.6)
}

/// A whole statement in plain words beats a fragment, a heading or pasted output, and short beats long.
fn form(sentence: &Sentence) -> f32 {
    let text = sentence.text;
    let layout = match sentence.layout {
        Layout::Prose => 0.0,
        Layout::Item if sentence.role == Role::User => 0.0,
        Layout::Item => -0.4,
        Layout::Code | Layout::Heading => -0.6,
    };
    let ending = if text.trim_end_matches(['"', '”', '」', ')', '*', '\'']).ends_with(['.', '。', '！'])
    {
        0.4
    } else if sentence.cues.contains(Cues::LEAD_IN) {
        -0.8
    } else {
        0.0
    };
    let (mut chars, mut symbols) = (0.0f32, 0.0);
    for c in text.chars() {
        chars += 1.0;
        symbols += f32::from(u8::from(matches!(
            c,
            '*' | '(' | '{' | '[' | '=' | '|' | '\\' | '<' | '>' | '\u{2190}'..='\u{2bff}'
        )));
    }
    let padded = if text.contains("   ") { 0.6 } else { 0.0 };
    layout + ending - padded - (12.0 * symbols / chars).min(1.2) - chars / 250.0
}
