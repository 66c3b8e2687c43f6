//! The user's rules, in the user's words.
//!
//! The model only points at a rule. What is shown is the whole sentence that the user wrote, so a
//! rule cannot arrive softened, or with its "not" cut off.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use memchr::memmem;

use super::UNVERIFIED;
use super::answer::Answer;
use super::quotes::{quotations, squeeze};
use crate::reading::{Cues, Reading, Sentence};
use crate::{Message, Role};

/// The room for rules that only their wording points at, the surest first.
const FOUND_CHARS: usize = 6000;
/// Rules that the model picked rank above those found by their wording.
const PICKED: u8 = 4;

/// In fewer sentences than these, every word is rare.
const LONG_CONVERSATION: usize = 100;
const MOST_REMARKS: usize = 24;

pub(super) struct Rule {
    /// The rule as a bullet.
    pub line: String,
    /// Its place in the conversation.
    pub position: usize,
}

pub(super) struct Gathered {
    /// The surest first.
    pub rules: Vec<Rule>,
    /// Whether there are more rules than these.
    pub incomplete: bool,
    /// Statements of the user's that stand out and that the answer lacks. A rule need not sound like one.
    pub remarks: Vec<Rule>,
}

/// The rules that the model picked and, with `by_wording`, those that it did not.
pub(super) fn gather(answer: &Answer, parts: &[Answer], source: &[Message], by_wording: bool) -> Gathered {
    let mut words = UserWords::new(source);
    let mut ranks: BTreeMap<usize, u8> = BTreeMap::new();
    let mut invented = Vec::new();
    for claim in &answer.rules {
        let sentences = words.find(claim);
        if sentences.is_empty() {
            let claim = claim.trim_end_matches(UNVERIFIED).trim_end();
            invented.push(Rule { line: format!("- {claim} {UNVERIFIED}"), position: usize::MAX });
        }
        ranks.extend(sentences.into_iter().map(|index| (index, PICKED)));
    }
    let mut further: Vec<(usize, u8)> = Vec::new();
    for claim in parts.iter().flat_map(|part| &part.rules) {
        further.extend(words.find(claim).into_iter().map(|index| (index, PICKED)));
    }
    let sentences = &words.reading.sentences;
    if by_wording {
        let rules = sentences
            .iter()
            .enumerate()
            .filter(|(_, sentence)| !sentence.repeated && sentence.is_users_rule());
        further.extend(rules.map(|(index, sentence)| (index, sentence.rule_strength())));
    }
    // A rule that the final answer quotes as withdrawn is shown there, and not as standing.
    let withdrawn: Vec<String> =
        quotations(&answer.superseded).map(|at| squeeze(&answer.superseded[at])).collect();
    for (index, rank) in
        further.into_iter().filter(|(index, _)| !withdrawn.iter().any(|rule| rule == words.squeezed(*index)))
    {
        ranks.entry(index).or_insert(rank);
    }

    let mut ranked: Vec<(usize, u8)> = ranks.iter().map(|(&index, &rank)| (index, rank)).collect();
    let rarity = |index: usize| {
        (100.0 * words.reading.vocabulary.novelty(words.reading.terms(&sentences[index]))) as usize
    };
    ranked.sort_by_cached_key(|&(index, rank)| {
        Reverse(usize::from(rank) * 40 + rarity(index) + if rank == PICKED { 100 } else { 0 })
    });
    let (mut rules, mut found_chars) = (Vec::new(), 0);
    for (index, rank) in ranked {
        let line = bullet(sentences, index, |other| ranks.contains_key(&other));
        found_chars += if rank == PICKED { 0 } else { line.chars().count() };
        if found_chars > FOUND_CHARS {
            break;
        }
        rules.push(Rule { line, position: index });
    }
    rules.extend(invented);
    let remarks =
        if by_wording { remarks(&mut words, answer, |index| ranks.contains_key(&index)) } else { Vec::new() };
    Gathered { rules, incomplete: found_chars > FOUND_CHARS, remarks }
}

/// What the user stated once, in a long conversation that went on about other things.
fn remarks(words: &mut UserWords, answer: &Answer, is_listed: impl Fn(usize) -> bool) -> Vec<Rule> {
    let told = words.reading.vocabulary.terms_of(&format!("{} {}", answer.summary, answer.superseded));
    let reading = &words.reading;
    if reading.sentences.len() < LONG_CONVERSATION {
        return Vec::new();
    }
    let passing = Cues::QUESTION | Cues::VENTING | Cues::COMPLAINT | Cues::HEDGE | Cues::LEAD_IN;
    let mut found: Vec<(usize, f32)> = Vec::new();
    for (index, sentence) in reading.sentences.iter().enumerate() {
        let terms = reading.terms(sentence);

        let states = terms.len() >= 2 && !sentence.cues.intersects(passing) && !sentence.repeated;
        if sentence.is_typed_by_user() && states && !is_listed(index) {
            let novelty = reading.vocabulary.novelty(terms) + if sentence.is_whole() { 0.1 } else { 0.0 };
            let is_told =
                terms.iter().filter(|term| told.binary_search(term).is_ok()).count() * 4 >= terms.len() * 3;
            found.extend((novelty >= 0.6 && !is_told).then_some((index, novelty)));
        }
    }
    found.sort_by(|a, b| b.1.total_cmp(&a.1));
    let remark = |&(position, _): &(usize, f32)| Rule {
        line: bullet(&reading.sentences, position, &is_listed),
        position,
    };
    found.iter().take(MOST_REMARKS).map(remark).collect()
}

/// The rule in quotation marks, after the sentence that it refers to, if that is not listed itself.
fn bullet(sentences: &[Sentence], index: usize, is_listed: impl Fn(usize) -> bool) -> String {
    let sentence = &sentences[index];
    let refers = sentence.continues && sentence.cues.contains(Cues::BACKWARD) && sentence.text.len() < 48;
    let context = if refers && !is_listed(index - 1) { sentences[index - 1].text } else { "" };
    let space = if context.ends_with(|c: char| c.is_ascii()) { " " } else { "" };
    format!("- \"{context}{space}{}\"", sentence.text.replace('\n', " "))
}

/// What the user wrote, ready to be searched.
struct UserWords<'a> {
    reading: Reading<'a>,
    /// The letters and digits of the user's sentences, and where each sentence lies in them.
    letters: String,
    spans: Vec<Range<usize>>,
}

impl<'a> UserWords<'a> {
    fn new(source: &[Message<'a>]) -> Self {
        let reading = Reading::new(source);
        let mut letters = String::new();
        let mut spans = Vec::new();
        for sentence in &reading.sentences {
            let start = letters.len();
            if sentence.role == Role::User {
                letters += &squeeze(sentence.text);
            }
            spans.push(start..letters.len());
        }
        Self { reading, letters, spans }
    }

    fn squeezed(&self, index: usize) -> &str {
        &self.letters[self.spans[index].clone()]
    }

    /// The sentences that `claim` quotes, or else the one that it rewords.
    fn find(&mut self, claim: &str) -> Vec<usize> {
        if let Some(sentences) = self.quoted(claim) {
            return sentences.collect();
        }
        let quoted: Vec<usize> =
            quotations(claim).filter_map(|at| self.quoted(&claim[at])).flatten().collect();
        if quoted.is_empty() { self.reworded(claim).into_iter().collect() } else { quoted }
    }

    fn quoted(&self, quotation: &str) -> Option<Range<usize>> {
        let wanted = Some(squeeze(quotation)).filter(|wanted| wanted.len() >= 5)?;
        let covering = |at: usize| {
            let first = self.spans.partition_point(|span| span.end <= at);
            first..self.spans.partition_point(|span| span.start < at + wanted.len())
        };
        // Where the words occur more than once, the place that reads as a rule is the one meant.
        let places = memmem::find_iter(self.letters.as_bytes(), &wanted).map(covering);
        let places = places.filter(|place| {
            self.reading.sentences[place.start].message == self.reading.sentences[place.end - 1].message
        });
        places.max_by_key(|place| self.reading.sentences[place.start].rule_strength())
    }

    fn reworded(&mut self, claim: &str) -> Option<usize> {
        let terms = self.reading.vocabulary.terms_of(claim);
        let sentences = self.reading.sentences.iter().enumerate();
        let candidates = sentences.filter(|(_, sentence)| {
            sentence.role == Role::User && !sentence.repeated && !sentence.cues.contains(Cues::QUESTION)
        });
        let overlap = |(index, sentence)| {
            let shared = self.reading.shared(sentence, &terms);
            let close = shared >= 2
                && shared * 3 >= terms.len() * 2
                && shared * 2 >= self.reading.terms(sentence).len();
            close.then_some((shared, sentence.rule_strength(), index))
        };
        candidates.filter_map(overlap).max().map(|(_, _, index)| index)
    }
}
