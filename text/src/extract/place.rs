//! The section in which a sentence belongs.

use rustc_hash::FxHashMap;

use crate::Role;
use crate::reading::{Cues, Layout, Reading, Sentence, Term};
use crate::scan::is_han;
use crate::section::Section;

pub(super) struct Placer<'a> {
    reading: &'a Reading<'a>,
    /// For each term, the last sentence that reports work on it as finished, and that changes course on it.
    finished: FxHashMap<Term, usize>,
    reversed: FxHashMap<Term, usize>,
}

impl<'a> Placer<'a> {
    pub fn new(reading: &'a Reading<'a>) -> Self {
        let last = |test: fn(&Sentence) -> bool| {
            let sentences = reading.sentences.iter().enumerate().filter(|(_, sentence)| test(sentence));
            sentences
                .flat_map(|(index, sentence)| reading.terms(sentence).iter().map(move |&term| (term, index)))
                .collect()
        };
        let reversed = last(|sentence| {
            sentence.cues.contains(Cues::REVERSAL) && !sentence.cues.intersects(Cues::QUESTION | Cues::HEDGE)
        });
        Self { reading, finished: last(|sentence| sentence.is_done()), reversed }
    }

    pub fn section(&self, index: usize) -> Section {
        let sentence = &self.reading.sentences[index];
        let has = |cues| sentence.cues.intersects(cues);
        let unless_done =
            |section| if self.is_overtaken(index, &self.finished) { Section::Done } else { section };
        let is_latest = self.reading.sentences.last().is_some_and(|last| last.message == sentence.message);
        let decides = has(Cues::DECISION)
            || (has(Cues::SETTLED) && sentence.role == Role::User && sentence.rule_strength() == 0)
            || (has(Cues::REVERSAL) && sentence.role == Role::User);
        if (matches!(sentence.layout, Layout::Code | Layout::Heading) && !sentence.is_users_rule())
            || (has(Cues::LEAD_IN) && !has(Cues::DONE))
        {
            Section::Overview
        } else if self.is_standing(sentence) && (sentence.rule_strength() == 3 || !decides) {
            Section::Rules
        } else if has(Cues::QUESTION) {
            if is_latest { Section::Open } else { Section::Overview }
        } else if decides && sentence.text.contains(|c: char| c == ' ' || is_han(c)) {
            if self.is_overtaken(index, &self.reversed) { Section::Superseded } else { Section::Decisions }
        } else if has(Cues::OPEN) {
            // Long ago, and about something that the conversation went on with: nothing says that it is still open.
            let last = self.reading.sentences.last().map_or(0, |last| last.message);
            let stale = last - sentence.message > 30
                && self.reading.vocabulary.novelty(self.reading.terms(sentence)) < 0.45;
            unless_done(if stale { Section::Overview } else { Section::Open })
        } else if sentence.is_done() {
            Section::Done
        } else if has(Cues::INTENT) {
            let plan = unless_done(if is_latest { Section::Open } else { Section::Overview });
            if plan != Section::Done && self.is_overtaken(index, &self.reversed) {
                Section::Superseded
            } else {
                plan
            }
        } else {
            Section::Overview
        }
    }

    /// Whether this is a rule of the user's, and not a request that was met in its turn.
    fn is_standing(&self, sentence: &Sentence) -> bool {
        let reacts = ["no, ", "ok, ", "and ", "should ", "needs ", "make sure "]
            .iter()
            .any(|start| sentence.text.starts_with(start));
        let firm = sentence.text.contains("must") || sentence.cues.contains(Cues::STANDING);
        let weak = sentence.rule_strength() == 1;
        let routine = self.reading.sentences.len() >= 100
            && self.reading.vocabulary.novelty(self.reading.terms(sentence)) < 0.4;
        let passing =
            (reacts && routine) || (weak && (reacts || routine || sentence.cues.contains(Cues::NOW)));
        sentence.is_users_rule() && (firm || !passing)
    }

    /// Whether one of the `later` sentences, in a later message, is about the same thing.
    fn is_overtaken(&self, index: usize, later: &FxHashMap<Term, usize>) -> bool {
        let sentence = &self.reading.sentences[index];
        let terms = self.reading.terms(sentence);
        // Half of the terms, or a third in Chinese, where some terms straddle two words.
        let share = if sentence.text.contains(is_han) { 3 } else { 2 };
        let rarity = |terms: &mut dyn Iterator<Item = &Term>| {
            terms.map(|&term| self.reading.vocabulary.rarity(term)).sum::<f32>()
        };
        terms.iter().filter_map(|term| later.get(term)).map(|&other| &self.reading.sentences[other]).any(
            |other| {
                let others = self.reading.terms(other);
                let shared = self.reading.shared(other, terms);
                let same_subject = shared * share >= terms.len()
                    || (shared * 2 >= others.len() && shared * 3 >= terms.len());
                let specific = self.reading.sentences.len() < 50
                    || rarity(&mut terms.iter().filter(|term| others.contains(term))) > 0.6;
                other.message > sentence.message && same_subject && specific
            },
        )
    }
}
