//! Ranks texts against a query by Okapi BM25, in one pass and with no index.
//!
//! A term is an English word's Snowball stem, a whole name such as `pool.rs`, or two adjacent Chinese
//! characters. A word also matches a part of a name: "retry" finds `maxRetries`.

use aho_corasick::AhoCorasick;
use rust_stemmers::{Algorithm, Stemmer};

use crate::Message;
use crate::passage::{self, Passage};
use crate::scan::{head, is_han, listed, name_parts};

/// BM25's usual constants: how soon repeats stop counting, and how much length does.
const K1: f32 = 1.2;
const B: f32 = 0.75;
/// A query's further terms are passed over, which bounds the time that one can take.
const MOST_TERMS: usize = 256;
const MOST_MESSAGES: usize = 100;

const STOP_WORDS: &str = "a about all also an and any anything are as at be been but by can could did do does \
    everything for from had has have how i if in into is it its just me my no not of on only or our please \
    regarding related s should so t than that the their them then there these they this those to us was we were \
    what when where which who why will with would you your";
const STOP_PHRASES: [&str; 12] =
    ["关于", "有关", "相关", "什么", "怎么", "如何", "哪些", "我们", "这个", "那个", "以及", "一下"];
const STOP_CHARACTERS: &str = "的了是和与及或吗呢吧把我你";

/// A text that holds some of the query.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// Its place among the texts, from 0.
    pub index: usize,
    pub score: f32,
}

/// The texts that hold a term of `query`, the best first, and the later of two equals first.
pub fn rank<'a>(texts: impl IntoIterator<Item = &'a str>, query: &str) -> Vec<Hit> {
    let terms = terms(query);
    let stemmer = Stemmer::create(Algorithm::English);
    let (owners, patterns): (Vec<usize>, Vec<String>) = (terms.iter().enumerate())
        .flat_map(|(owner, term)| spellings(term).into_iter().map(move |pattern| (owner, pattern)))
        .unzip();
    let finder =
        AhoCorasick::builder().ascii_case_insensitive(true).build(patterns).expect("the terms are bounded");

    // For each text with a match: its index, its length and its terms, once for each occurrence.
    let mut matches: Vec<(usize, usize, Vec<usize>)> = Vec::new();
    let mut texts_with = vec![0_usize; terms.len()];
    let (mut count, mut bytes) = (0, 0);
    for (index, text) in texts.into_iter().enumerate() {
        (count, bytes) = (count + 1, bytes + text.len());
        let mut found: Vec<usize> = (finder.find_overlapping_iter(text))
            .map(|place| (owners[place.pattern()], place.start()))
            .filter(|&(term, start)| occurs_at(&terms[term], text, start, &stemmer))
            .map(|(term, _)| term)
            .collect();
        if !found.is_empty() {
            found.sort_unstable();
            found.chunk_by(usize::eq).for_each(|same| texts_with[same[0]] += 1);
            matches.push((index, text.len(), found));
        }
    }

    let score = |(index, length, found): (usize, usize, Vec<usize>)| {
        let damping = K1 * (1.0 - B + B * length as f32 * count as f32 / bytes as f32);
        let weights = found.chunk_by(usize::eq).map(|same| {
            let (holders, times) = (texts_with[same[0]] as f32, same.len() as f32);
            let rarity = (1.0 + (count as f32 - holders + 0.5) / (holders + 0.5)).ln();
            rarity * times * (K1 + 1.0) / (times + damping)
        });
        Hit { index, score: weights.sum() }
    };
    let mut hits: Vec<Hit> = matches.into_iter().map(score).collect();
    hits.sort_by(|one, other| other.score.total_cmp(&one.score).then(other.index.cmp(&one.index)));
    hits
}

/// The passages of `messages` that hold a term of `query`, the best first.
///
/// Splitting costs more than ranking, so only the messages that rank best as a whole are split.
pub fn passages<'a>(messages: &[Message<'a>], query: &str) -> Vec<Passage<'a>> {
    let best = rank(messages.iter().map(|message| message.text), query).into_iter().take(MOST_MESSAGES);
    let mut indices: Vec<usize> = best.map(|hit| hit.index).collect();
    indices.sort_unstable();
    let chosen: Vec<Message> = indices.iter().map(|&index| messages[index]).collect();
    let passages = passage::split(&chosen, passage::MAX_BYTES);
    let in_place = |hit: Hit| {
        let passage = passages[hit.index].clone();
        Passage { position: indices[passage.position - 1] + 1, ..passage }
    };
    rank(passages.iter().map(|passage| passage.text), query).into_iter().map(in_place).collect()
}

/// The distinct terms of `query`, in lower case.
pub(crate) fn terms(query: &str) -> Vec<String> {
    let stemmer = Stemmer::create(Algorithm::English);
    let query = STOP_PHRASES.iter().fold(query.to_lowercase(), |query, phrase| query.replace(phrase, " "));
    let mut terms = Vec::new();
    for word in query.split(|c: char| is_unspaced(c) || !(c.is_alphanumeric() || c == '_' || c == '.')) {
        let word = head(word.trim_matches(['.', '_']), 200);
        if !word.is_empty() && !listed(STOP_WORDS, word) {
            let is_english = word.bytes().all(|b| b.is_ascii_alphabetic());
            terms.push(if is_english { stemmer.stem(word).into_owned() } else { word.to_owned() });
        }
    }
    for run in query.split(|c| !is_unspaced(c) || STOP_CHARACTERS.contains(c)) {
        let characters: Vec<char> = run.chars().collect();
        terms.extend(characters.windows(characters.len().clamp(1, 2)).map(String::from_iter));
    }
    let mut seen = rustc_hash::FxHashSet::default();
    terms.into_iter().filter(|term| seen.insert(term.clone())).take(MOST_TERMS).collect()
}

/// Whether `c` is of a script that puts no space between words.
fn is_unspaced(c: char) -> bool {
    is_han(c) || matches!(c, 'ぁ'..='ヿ')
}

/// What every occurrence of `term` starts with.
fn spellings(term: &str) -> Vec<String> {
    if term.is_ascii() {
        // The stems `retri` and `make` stand for "retry" and "making" too.
        let start = term.strip_suffix(['i', 'e']).filter(|start| start.len() >= 2);
        return vec![start.unwrap_or(term).to_owned()];
    }
    let (first, rest) = term.split_at(term.ceil_char_boundary(1));
    let mut spellings = vec![term.to_owned(), first.to_uppercase() + rest, term.to_uppercase()];
    spellings.dedup_by(|one, other| one.eq_ignore_ascii_case(other));
    spellings
}

/// Whether the match at `start` is `term` itself, and not a piece of another word.
fn occurs_at(term: &str, text: &str, start: usize, stemmer: &Stemmer) -> bool {
    if term.starts_with(is_unspaced) {
        return true;
    }
    let (before, rest) = text.split_at(start);
    let is_letter = |c: char| c.is_alphanumeric() && !is_unspaced(c);
    let is_hump = rest.starts_with(char::is_uppercase)
        && (!before.ends_with(char::is_uppercase) || rest.chars().nth(1).is_some_and(char::is_lowercase));
    let follows_a_digit = before.ends_with(char::is_numeric) && !rest.starts_with(char::is_numeric);
    if before.ends_with(is_letter) && !is_hump && !follows_a_digit {
        return false;
    }
    let is_whole = rest.split_at_checked(term.len()).is_some_and(|(word, after)| {
        !after.starts_with(is_letter) && (!term.is_ascii() || word.eq_ignore_ascii_case(term))
    });
    // The word may end at a hump, as in `retryCount`, or run over one, as in "WebSockets".
    let word = head(rest, 64).split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
    let part = name_parts(word).next().filter(|part| part.len() < word.len());
    is_whole || part.into_iter().chain([word]).any(|word| stemmer.stem(&word.to_ascii_lowercase()) == term)
}
