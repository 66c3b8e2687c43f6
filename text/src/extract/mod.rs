//! The built-in summarizer: it picks the conversation's own sentences, and writes none of its own.

mod focus;
mod page;
mod place;
mod score;

use std::borrow::Cow;
use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use self::page::Page;
use crate::frame::{defuse, printable, truncate};
use crate::literal::{Kind, has_extension, literals};
use crate::reading::{Cues, Layout, Reading, Sentence};
use crate::section::Language;
use crate::{Message, Role};

const LONGEST_BODY: usize = 6000;

/// A defused body of at most `max_chars` characters, and never more than 6,000.
pub fn summarize(source: &[Message], focus: Option<&str>, max_chars: usize) -> String {
    let budget = max_chars.min(LONGEST_BODY);
    let texts: Vec<Cow<str>> = source.iter().map(|message| printable(message.text)).collect();
    let source: Vec<Message> =
        source.iter().zip(&texts).map(|(message, text)| Message { text, ..*message }).collect();
    let language = Language::of(&source);
    let mut reading = Reading::new(&source);
    let relevance = focus.and_then(|focus| focus::relevance(&mut reading, focus));
    let missed = focus.is_some() && relevance.is_none();
    let note = language.pick(
        "No sentence has the words of the focus, so all topics are covered.",
        "没有句子包含关注点中的词语，以下涵盖所有话题。",
    );

    let mut page = Page::new(&source, &reading, language, missed.then_some(note));
    let wanted = |index: &usize| relevance.as_ref().is_none_or(|relevance| relevance[*index] > 0.0);
    let all = || (0..reading.sentences.len()).filter(wanted);
    if !page.try_whole(all(), budget) {
        let mut scores = score::scores(&reading);
        scores
            .iter_mut()
            .zip(relevance.iter().flatten())
            .for_each(|(score, relevance)| *score += 4.0 * relevance);
        // Where there is room for all that the user typed, all of it comes first.
        let typed = || all().filter(|&index| reading.sentences[index].is_typed_by_user());
        if typed().map(|index| reading.sentences[index].text.len()).sum::<usize>() <= budget / 3 {
            typed().for_each(|index| scores[index] += 2.0);
        }
        let ranked = score::rank(&reading, all().collect(), scores);

        page.start_excerpts(budget);
        if relevance.is_none() {
            frame_the_work(&mut page, &reading, budget);
        }
        page.list_files(main_files(all().map(|index| &reading.sentences[index])), budget / 24);
        page.fill(&ranked, budget);
    }
    let body = page.render();
    if !body.is_empty() || source.is_empty() {
        return body;
    }
    // No sentence fits, or there is none.
    let last = source.iter().rev().map(|message| message.text.trim()).find(|text| !text.is_empty());
    let last = defuse(last.unwrap_or(language.pick("(no text)", "（无文字）")));
    match truncate(&last, budget) {
        whole if whole.len() == last.len() || budget == 0 => whole.to_owned(),
        _ => format!("{}…", truncate(&last, budget - 1)),
    }
}

/// Gives the overview the first request, the last one, and the last word of the conversation.
fn frame_the_work(page: &mut Page, reading: &Reading, budget: usize) {
    let sentences = &reading.sentences;
    let says_much = |index: &usize| {
        let sentence = &sentences[*index];
        matches!(sentence.layout, Layout::Prose | Layout::Item) && reading.terms(sentence).len() >= 3
    };
    let requests =
        || (0..sentences.len()).filter(|&index| sentences[index].role == Role::User).filter(says_much);
    let is_task = |index: &usize| sentences[*index].rule_strength() < 3;
    let of_message = |at: usize| {
        (at..sentences.len()).take_while(move |&index| sentences[index].message == sentences[at].message)
    };
    if let Some(first) = requests().find(is_task).or_else(|| (0..sentences.len()).find(says_much)) {
        page.pin(of_message(first).filter(says_much), false, budget / 24);
    }
    let informs = |index: &usize| {
        sentences[*index].layout == Layout::Prose
            && !sentences[*index].cues.contains(Cues::INTENT | Cues::LEAD_IN)
    };
    page.pin(requests().rev().filter(is_task).take(1), true, budget / 40);
    page.pin((0..sentences.len()).rev().filter(says_much).filter(informs).take(4), true, budget / 18);
}

/// The files that are named most often, each by its longest path.
fn main_files<'a>(sentences: impl Iterator<Item = &'a Sentence<'a>>) -> Vec<&'a str> {
    let mut files: FxHashMap<&str, (usize, &str)> = FxHashMap::default();
    let names_a_file =
        |text: &str| text.as_bytes().windows(2).any(|pair| pair[0] == b'.' && pair[1].is_ascii_lowercase());
    for sentence in sentences.filter(|sentence| !sentence.repeated && names_a_file(sentence.text)) {
        let paths = literals(sentence.text)
            .filter(|(_, kind)| *kind == Kind::Path)
            .map(|(at, _)| sentence.text[at].trim_start_matches('@'));
        for path in paths.filter(|path| has_extension(path) && !path.contains(':') && !path.starts_with('.'))
        {
            let (count, longest) = files.entry(path.rsplit('/').next().unwrap_or(path)).or_insert((0, path));
            *count += if sentence.cues.contains(Cues::DONE) { 2 } else { 1 };
            *longest = if path.len() > longest.len() { path } else { longest };
        }
    }
    let mut files: Vec<_> = files.into_values().collect();
    files.sort_unstable_by_key(|&(count, path)| (Reverse(count), path));
    files.into_iter().map(|(_, path)| path).collect()
}
