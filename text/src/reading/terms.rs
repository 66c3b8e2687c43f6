//! The content words of a conversation, and how rare each is in it.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::scan::is_han;

/// A word's stem, or two adjacent Chinese characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Term(u32);

const STOP_WORDS: &str = "a about actually after again ah all alright also am an and any are as at be because been \
    before being both but by can cant could did didnt do does doesnt doing dont each even ever for from get go \
    going good got great had has have he her here hey hi him his hm how i id if ill im in into is isnt it its ive \
    just let lets like may me might more most much my need no not now of off oh ok okay on once one only or other \
    our out over perfect please really right same see she should so some still such sure than thank that thats \
    the their them then there theres these they thing this those though to too up us very was way we well were \
    weve what whats when where which while who why will with wont would yeah yes yet you youre your";

fn is_stop_character(c: char) -> bool {
    "的了是在我你他她它们这那和与就都也还吗呢吧啊把被请很".contains(c)
}

/// Writes `text` as lower-case words with a space on each side, and `^` where a clause starts.
///
/// Chinese stays unspaced. Apostrophes go, so that "don't" and "dont" are one word.
pub(super) fn spell_out(text: &str, words: &mut String) {
    words.clear();
    words.push_str(" ^ ");
    let mut in_han = false;
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        if c.is_ascii_alphanumeric() && !in_han {
            words.push(c.to_ascii_lowercase());
            continue;
        }
        if matches!(c, '\'' | '’') {
            continue;
        }
        let han = is_han(c);
        let letter = han || c.is_alphanumeric();
        if (!letter || han != in_han) && !words.ends_with(' ') {
            words.push(' ');
        }
        in_han = han;
        if han {
            words.push(c);
        } else if letter {
            words.extend(c.to_lowercase());
        } else if matches!(c, '，' | '；' | '：' | '—' | '–')
            || (matches!(c, ',' | ';' | ':' | '-') && chars.as_str().starts_with(' '))
        {
            words.push_str("^ ");
        }
    }
    if !words.ends_with(' ') {
        words.push(' ');
    }
}

pub(crate) struct Vocabulary {
    /// Terms by the hash of their spelling; `None` for a word that says nothing.
    terms: FxHashMap<u64, Option<Term>>,
    entries: Vec<Entry>,
    sentences: u32,
}

struct Entry {
    sentences: u32,
    has_digit: bool,
}

impl Vocabulary {
    pub(super) fn new() -> Self {
        let terms = STOP_WORDS.split(' ').map(|word| (FxBuildHasher.hash_one(word), None)).collect();
        Self { terms, entries: Vec::new(), sentences: 0 }
    }

    /// Appends the distinct terms of spelt-out `words` to `terms`, in ascending order.
    pub(super) fn add(&mut self, words: &str, terms: &mut Vec<Term>) {
        let first = terms.len();
        for word in words.split_ascii_whitespace().filter(|&word| word != "^") {
            if !word.starts_with(is_han) {
                terms.extend(self.word(word));
                continue;
            }
            for run in word.split(is_stop_character) {
                let ends = run.char_indices().map(|(at, c)| at + c.len_utf8()).skip(1);
                terms.extend(
                    run.char_indices().zip(ends).filter_map(|((start, _), end)| self.stem(&run[start..end])),
                );
            }
        }
        terms[first..].sort_unstable();
        let mut kept = first;
        for at in first..terms.len() {
            if kept == first || terms[kept - 1] != terms[at] {
                terms[kept] = terms[at];
                kept += 1;
            }
        }
        terms.truncate(kept);
    }

    /// The terms of a text from outside the conversation, such as a focus.
    pub fn terms_of(&mut self, text: &str) -> Vec<Term> {
        let (mut words, mut terms) = (String::new(), Vec::new());
        spell_out(text, &mut words);
        self.add(&words, &mut terms);
        terms
    }

    pub(super) fn count(&mut self, sentence: &[Term]) {
        self.sentences += 1;
        for term in sentence {
            self.entries[term.0 as usize].sentences += 1;
        }
    }

    /// How many different sentences have the term.
    pub fn frequency(&self, term: Term) -> u32 {
        self.entries[term.0 as usize].sentences
    }

    /// From 1 for a term of one sentence alone, to 0 for a term of every sentence.
    pub fn rarity(&self, term: Term) -> f32 {
        let all = (self.sentences.clamp(1, 2000) + 1) as f32;
        // In a very long conversation everything recurs, so frequency counts as a share of it.
        let frequency =
            1.0 + self.frequency(term).saturating_sub(1) as f32 * (all / (self.sentences + 1) as f32).sqrt();
        (1.0 - frequency.ln() / all.ln()).max(0.0).powi(2)
    }

    pub fn has_digit(&self, term: Term) -> bool {
        self.entries[term.0 as usize].has_digit
    }

    fn word(&mut self, word: &str) -> Option<Term> {
        let hash = FxBuildHasher.hash_one(word);
        if let Some(&known) = self.terms.get(&hash) {
            return known;
        }
        let term = self.stem(stem(word));
        self.terms.insert(hash, term);
        term
    }

    fn stem(&mut self, stem: &str) -> Option<Term> {
        *self.terms.entry(FxBuildHasher.hash_one(stem)).or_insert_with(|| {
            self.entries.push(Entry { sentences: 0, has_digit: stem.bytes().any(|b| b.is_ascii_digit()) });
            Some(Term(self.entries.len() as u32 - 1))
        })
    }
}

/// Enough of an English word to match its other forms: migrate, migrated, migrations.
fn stem(word: &str) -> &str {
    let strip = |word: &'_ str, endings: &[&str]| {
        let ending = endings.iter().find(|end| word.ends_with(**end) && word.len() >= end.len() + 3);
        word.len() - ending.map_or(0, |ending| ending.len())
    };
    let word = if word.ends_with("ss") { word } else { &word[..strip(word, &["ies", "s"])] };
    &word[..strip(word, &["ment", "ing", "ion", "ied", "ed", "e", "y"])]
}
