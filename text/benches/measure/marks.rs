//! How often a true statement is marked `[unverified]`, and how often an altered one is.

use sideband_text::{Message, compose};

use crate::conversation::{Conversation, messages};

/// A model-written summary of the conversation, in which each statement is true.
pub const SUMMARY: &str = include_str!("true-summary.md");

pub fn measure(conversation: &Conversation) {
    let source = messages(conversation);
    let said: Vec<&str> = conversation.iter().flat_map(|(_, text)| text.lines()).collect();
    let restyled = |style: fn(&str) -> String| said.iter().map(|line| style(line) + "\n").collect::<String>();
    println!("Marks on true statements, of the literals that are marked when the source is empty");
    for (name, answer) in [
        ("a model-written summary", SUMMARY.to_owned()),
        ("the conversation's own lines", restyled(str::to_owned)),
        ("the same without backticks and stars", restyled(|line| line.replace(['`', '*'], ""))),
    ] {
        let body = check(&answer, &source);
        println!("  {name}: {} of {}", body.unverified, check(&answer, &[]).unverified);
    }
    let is_literal = |word: &&str| check(word, &[]).unverified == 1;
    let altered: Vec<String> = SUMMARY.split_whitespace().filter(is_literal).filter_map(alter).collect();
    let missed: Vec<&String> = altered.iter().filter(|word| check(word, &source).unverified == 0).collect();
    println!(
        "  literals with one character added that are marked: {} of {}",
        altered.len() - missed.len(),
        altered.len()
    );
}

fn check(answer: &str, source: &[Message]) -> compose::Body {
    compose::body(answer, source, None, usize::MAX / 2)
}

fn alter(word: &str) -> Option<String> {
    let at = word.find(|c: char| c.is_ascii_alphanumeric())? + 1;
    let added = if word[..at].ends_with(|c: char| c.is_ascii_digit()) { '7' } else { 'q' };
    Some(format!("{}{added}{}", &word[..at], &word[at..]))
}
