//! Removes the reasoning that some models write into their text.

use std::{borrow::Cow, sync::LazyLock};

use aho_corasick::AhoCorasick;

use crate::code;

/// Each opening tag, then its closing tag.
const TAGS: [[&str; 2]; 7] = [
    ["<think>", "</think>"],
    ["<thinking>", "</thinking>"],
    ["<thought>", "</thought>"],
    ["<reasoning>", "</reasoning>"],
    ["<seed:think>", "</seed:think>"],
    ["◁think▷", "◁/think▷"],
    ["[THINK]", "[/THINK]"],
];

static FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| {
    AhoCorasick::builder().ascii_case_insensitive(true).build(TAGS.as_flattened()).expect("the tags are few")
});

/// What a model said, without what it thought. The result is empty if it only thought.
///
/// A thought lies between two tags, after an opening tag that is never closed, or before a closing tag that
/// was never opened, since some chat templates write the opening one themselves. A tag in code, or one that a
/// sentence speaks of, is text. Text with no thought stays byte for byte.
pub fn strip(text: &str) -> Cow<'_, str> {
    if !FINDER.is_match(text) {
        return Cow::Borrowed(text);
    }
    let spans = code::spans(text);
    let mut blocks = code::fenced_blocks(text);
    let mut said = String::new();
    let mut copied = 0;
    let mut thinking: Option<usize> = None;
    for tag in FINDER.find_iter(text) {
        let (pair, closes) = (tag.pattern().as_usize() / 2, tag.pattern().as_usize() % 2 == 1);
        let (before, after) = (&text[copied..tag.start()], &text[tag.end()..]);
        if let Some(opened) = thinking {
            if closes && pair == opened && !(before.ends_with('`') && code::covers(&spans, tag.start())) {
                (thinking, copied) = (None, tag.end());
                // A fence that the thought left open says nothing of what follows. Only the first thought is
                // looked at for this, which keeps the time linear.
                if said.is_empty()
                    && before.trim_start().len() + tag.len() == text[..copied].trim_start().len()
                {
                    blocks = code::fenced_blocks(after);
                    blocks.iter_mut().for_each(|block| *block = block.start + copied..block.end + copied);
                }
            }
            continue;
        }
        let is_code = code::covers(&spans, tag.start()) || code::covers(&blocks, tag.start());
        if is_code || is_spoken_of(before, after, closes) {
            continue;
        }
        if closes {
            said.clear();
            copied = tag.end();
        } else {
            said += before;
            thinking = Some(pair);
        }
    }
    if thinking.is_none() {
        if copied == 0 {
            return Cow::Borrowed(text);
        }
        said += &text[copied..];
    }
    Cow::Owned(said.trim().to_owned())
}

/// Whether a tag stands as a word in a sentence: "it ends with </think>", "the <think> tag".
fn is_spoken_of(before: &str, after: &str, closes: bool) -> bool {
    let lead = before.trim_end_matches([' ', '\t']);
    let follows_a_word =
        lead.len() < before.len() && lead.ends_with(|c: char| c.is_alphanumeric() || c == ',');
    let is_quoted =
        before.ends_with(['"', '\'', '“', '(', '（']) && after.starts_with(['"', '\'', '”', ')', '）']);
    let is_elided = if closes {
        before.ends_with(">…") || before.ends_with(">...") || before.ends_with(">/")
    } else {
        ["…<", "...<"].iter().any(|dots| after.starts_with(dots))
    };
    let starts_an_item = lead.ends_with(['-', '*', '|']) && lead.len() < before.len();
    follows_a_word || is_quoted || is_elided || starts_an_item
}
