//! The content words of a conversation, and how rare each is in it.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::scan::{is_han, listed};

/// A word's stem, or two adjacent Chinese characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Term(u32);

impl Term {
    /// A number below [`Vocabulary::len`] that no other term has.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

const STOP_WORDS: &str = "a about actually after again ah all alright also am an and any are as at be because been \
    before being both but by can cant could did didnt do does doesnt doing dont each even ever for from get go \
    going good got great had has have he her here hey hi him his hm how i id if ill im in into is isnt it its ive \
    just let lets like may me might more most much my need no not now of off oh ok okay on once one only or other \
    our out over perfect please really right same see she should so some still such sure than thank that thats \
    the their them then there theres these they thing things this those though to too up us very was way we well were \
    weve what whats when where which while who why will with wont would yeah yes yet you youre your \
    absolutely aha anyway cool damn dude excellent fuck fucked fucking hell hmm lol nice omfg omg oops pls shit \
    sorry stupid stuff thanks ugh wow wtf yep";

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
            let rest = chars.as_str();
            let (word, rest) =
                rest.split_at(rest.bytes().position(|b| !b.is_ascii_alphanumeric()).unwrap_or(rest.len()));
            words.push(c);
            words.push_str(word);
            chars = rest.chars();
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
    words.make_ascii_lowercase();
}

pub(crate) struct Vocabulary {
    /// By the hash of a word: its term, or `None` if it says nothing.
    words: FxHashMap<u64, Option<Term>>,
    /// Terms by the hash of their stem.
    stems: FxHashMap<u64, Term>,
    entries: Vec<Entry>,
}

struct Entry {
    sentences: u32,
    rarity: f32,
    has_digit: bool,
    spelling: Box<str>,
}

impl Entry {
    /// The characters of a Chinese term.
    fn characters(&self) -> impl Iterator<Item = char> {
        self.spelling.chars().take_while(|&c| is_han(c))
    }
}

impl Vocabulary {
    pub(super) fn new() -> Self {
        let words = STOP_WORDS.split(' ').map(|word| (hash(word), None)).collect();
        Self { words, stems: FxHashMap::default(), entries: Vec::new() }
    }

    /// Appends the distinct terms of spelt-out `words` to `terms`, in ascending order.
    pub(super) fn add(&mut self, words: &str, terms: &mut Vec<Term>) {
        let first = terms.len();
        for word in words.split_ascii_whitespace().filter(|&word| word != "^") {
            if !word.starts_with(is_han) {
                let is_letter = word.len() == 1 && word.as_bytes()[0].is_ascii_alphabetic();
                terms.extend(if is_letter { None } else { self.word(word) });
                continue;
            }
            for run in word.split(is_stop_character) {
                let ends = run.char_indices().map(|(at, c)| at + c.len_utf8()).skip(1);
                terms.extend(
                    run.char_indices()
                        .zip(ends)
                        .map(|((start, _), end)| self.term(&run[start..end], &run[start..end])),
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

    /// Works out each term's frequency and rarity from the terms of all the different sentences.
    pub(super) fn count<'a>(&mut self, sentences: impl Iterator<Item = &'a [Term]>) {
        let mut total = 1.0f32;
        for terms in sentences {
            total += 1.0;
            terms.iter().for_each(|term| self.entries[term.index()].sentences += 1);
        }
        let all = total.clamp(2.0, 2000.0);
        // In a very long conversation everything recurs, so frequency counts as a share of it.
        let share = (all / total).sqrt();
        let rarity = |sentences: u32| {
            (1.0 - (1.0 + sentences.saturating_sub(1) as f32 * share).ln() / all.ln()).max(0.0)
        };
        // Two characters that straddle two words are a rare pair, but the characters are not rare.
        let mut characters: FxHashMap<char, u32> = FxHashMap::default();
        for entry in &self.entries {
            entry.characters().for_each(|c| *characters.entry(c).or_default() += entry.sentences);
        }
        for entry in &mut self.entries {
            let of_character = entry.characters().map(|c| characters[&c] / 4).min();
            entry.rarity = rarity(entry.sentences) * rarity(of_character.unwrap_or(0).max(entry.sentences));
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// How many different sentences have the term.
    pub fn frequency(&self, term: Term) -> u32 {
        self.entries[term.index()].sentences
    }

    /// From 1 for a term of one sentence alone, to 0 for a term of every sentence.
    pub fn rarity(&self, term: Term) -> f32 {
        self.entries[term.index()].rarity
    }

    /// The mean rarity of `terms`.
    pub fn novelty(&self, terms: &[Term]) -> f32 {
        terms.iter().map(|&term| self.rarity(term)).sum::<f32>() / (terms.len() + 1) as f32
    }

    pub fn has_digit(&self, term: Term) -> bool {
        self.entries[term.index()].has_digit
    }

    fn word(&mut self, word: &str) -> Option<Term> {
        let key = hash(word);
        if let Some(&term) = self.words.get(&key) {
            return term;
        }
        let term = self.misspelt(word).unwrap_or_else(|| Some(self.term(stem(word), word)));
        self.words.insert(key, term);
        term
    }

    /// The known word that `word` is a slip for. A typing error is no news, however rare it is.
    fn misspelt(&self, word: &str) -> Option<Option<Term>> {
        let known = |word: &str| {
            let exact = self.words.get(&hash(word)).copied();
            exact.or_else(|| self.stems.get(&hash(stem(word))).map(|&term| Some(term)))
        };
        if !(4..16).contains(&word.len())
            || !word.bytes().all(|b| b.is_ascii_lowercase())
            || known(word).is_some()
        {
            return None;
        }
        (1..word.len()).find_map(|at| {
            let (start, end) = (&word[..at - 1], &word[at + 1..]);
            let swapped = known(&[start, &word[at..=at], &word[at - 1..at], end].concat());
            swapped.or_else(|| (word.len() >= 8).then(|| known(&[&word[..at], end].concat()))?)
        })
    }

    fn term(&mut self, stem: &str, spelling: &str) -> Term {
        *self.stems.entry(hash(stem)).or_insert_with(|| {
            let has_digit = stem.bytes().any(|b| b.is_ascii_digit()) || is_number_in_words(spelling);
            self.entries.push(Entry { sentences: 0, rarity: 1.0, has_digit, spelling: spelling.into() });
            Term(self.entries.len() as u32 - 1)
        })
    }
}

/// "twelve", 十五, 七次. The smallest numbers are everyday words.
fn is_number_in_words(term: &str) -> bool {
    const NUMBERS: &str = "five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty sixty \
        ninety hundred thousand million";
    let mut chars = term.chars();
    match (chars.next(), chars.next()) {
        (Some(first), Some(second)) if is_han(first) => {
            "二两三四五六七八九十百千万".contains(first)
                && "二三四五六七八九十百千万点秒天号元周月岁".contains(second)
                || "五六七八九十百千".contains(first) && "次个条台位行分小".contains(second)
        }
        _ => listed(NUMBERS, term),
    }
}

fn hash(word: &str) -> u64 {
    FxBuildHasher.hash_one(word)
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
