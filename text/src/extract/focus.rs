//! Which sentences bear on a focus.

use rustc_hash::FxHashSet;

use crate::Role;
use crate::reading::{Cues, Layout, Reading, Sentence, Term};

/// A term of at most this many sentences ties them to one subject.
const TYING_FREQUENCY: u32 = 3;

type Test = fn(&Sentence) -> bool;

/// Words with which a focus asks for a kind of sentence, whatever its subject.
const KINDS: [(&str, Test); 4] = [
    ("decision decide choice 决定 决策 结论", is_choice),
    ("rule constraint requirement preference instruction 规则 约束 要求 限制", |s| s.is_users_rule()),
    ("open unresolved remaining todo next risk blocker 待办 风险 遗留 未完成", |s| {
        s.cues.intersects(Cues::OPEN)
    }),
    ("done finished completed progress status 完成 进展 进度", |s| s.cues.intersects(Cues::DONE)),
];

/// Fewer choices than these leave a question about decisions unanswered.
const FEW_CHOICES: usize = 4;

fn is_choice(sentence: &Sentence) -> bool {
    let by_user = sentence.is_typed_by_user() && sentence.cues.intersects(Cues::REVERSAL | Cues::SETTLED);
    (by_user || sentence.cues.contains(Cues::DECISION))
        && !sentence.cues.intersects(Cues::QUESTION | Cues::HEDGE)
}

/// Most choices are never called that, and show only in the report of a change.
fn shows_choice(sentence: &Sentence) -> bool {
    sentence.is_done()
        && sentence.layout == Layout::Prose
        && sentence.text.len() > 24
        && !sentence.text.starts_with("Here")
}

/// For each sentence a relevance from 0 to 1, or `None` if no sentence has any.
pub(super) fn relevance(reading: &mut Reading, focus: &str) -> Option<Vec<f32>> {
    let mut subject = reading.vocabulary.terms_of(focus);
    let mut kinds = Vec::new();
    for (nth, (words, test)) in KINDS.into_iter().enumerate() {
        let words = reading.vocabulary.terms_of(words);
        if subject.iter().any(|term| words.contains(term)) {
            subject.retain(|term| !words.contains(term));
            kinds.push(test);
            let choices = || reading.sentences.iter().filter(|sentence| is_choice(sentence)).count();
            if nth == 0 && subject.is_empty() && choices() < FEW_CHOICES {
                kinds.push(shows_choice);
            }
        }
    }
    let (sentences, vocabulary) = (&reading.sentences, &reading.vocabulary);
    let weight = |sentence: &Sentence| -> f32 {
        let matches = reading.terms(sentence).iter().filter(|term| subject.binary_search(term).is_ok());
        matches.map(|&term| 0.01 + vocabulary.rarity(term).powi(3)).sum()
    };
    let weights: Vec<f32> = sentences.iter().map(weight).collect();
    let best = weights.iter().copied().fold(f32::EPSILON, f32::max);
    let mut relevance: Vec<f32> = weights.iter().map(|weight| (weight / best).sqrt()).collect();

    let direct = |index: usize| weights[index] * 3.0 >= best;
    let ties: FxHashSet<Term> = (0..sentences.len())
        .filter(|&index| direct(index))
        .flat_map(|index| reading.terms(&sentences[index]))
        .copied()
        .filter(|&term| vocabulary.frequency(term) <= TYING_FREQUENCY)
        .collect();
    for (index, sentence) in sentences.iter().enumerate() {
        let terms = reading.terms(sentence);
        let tied = terms.iter().filter(|term| ties.contains(term)).count();
        let follows = index > 0 && direct(index - 1) && {
            let previous = &sentences[index - 1];
            let answers = previous.role == Role::User
                && sentence.role == Role::Assistant
                && previous.cues.contains(Cues::QUESTION);
            let listed = previous.message == sentence.message && previous.cues.contains(Cues::LEAD_IN);
            answers || listed || (sentence.continues && sentence.cues.contains(Cues::BACKWARD))
        };
        if follows || (tied >= 2 && tied * 2 >= terms.len()) {
            relevance[index] = relevance[index].max(0.3);
        }
        let led =
            index > 0 && relevance[index - 1] > 0.0 && sentences[index - 1].cues.contains(Cues::LEAD_IN);
        if led && sentence.layout == Layout::Item {
            relevance[index] = relevance[index].max(0.3);
        }
        if kinds.iter().any(|test| test(sentence)) {
            relevance[index] = (relevance[index] + 0.3).min(1.0);
            // "Agreed!" says nothing without what was agreed to.
            if is_choice(sentence) && terms.len() <= 1 && index > 0 {
                relevance[index - 1] = relevance[index - 1].max(0.3);
            }
        }
    }
    relevance.iter().any(|&relevance| relevance > 0.0).then_some(relevance)
}
