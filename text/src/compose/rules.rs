//! The rules that the model listed and the user typed.
//!
//! The model only points at a rule. What is shown is the whole sentence that the user wrote, so a rule cannot
//! arrive softened, or with its "not" cut off. What the model wrote around it is its qualifier, and stays.

use std::ops::Range;

use super::answer::Answer;
use super::quotes::{quotations, squeeze};
use super::typed::{SHORTEST_QUOTATION, Typed};
use crate::cues::Cues;
use crate::{code, search};

/// In a line under Superseded, what follows one of these is the replacement or the reason.
static REPLACING: Cues =
    Cues::new("by|because|since|due to|in favor of|in favour of|now|→|->|改为|改成|改用|因为|现在|被");
/// The whole of a qualifier that says that the rule no longer holds.
const LIFTED: &str = "lifted|laterlifted|liftedlater|sincelifted|withdrawn|laterwithdrawn|superseded|revoked|\
    nolongerapplies|已取消|已撤销|已解除|已取代";

pub(super) struct Rule {
    /// The user's words.
    pub words: String,
    /// The model's, before and after them.
    pub before: String,
    pub after: String,
    sentences: Range<usize>,
}

/// The rules that stand, in the order in which the user gave them.
pub(super) fn standing(answer: &Answer, typed: &Typed) -> Vec<Rule> {
    let mut rules: Vec<Rule> = answer.rules.iter().flat_map(|item| pointed_at(item, typed)).collect();
    rules.retain(|rule| {
        let qualifier = squeeze(&rule.after);
        !LIFTED.split('|').any(|lifted| lifted == qualifier)
            && !answer.superseded.iter().any(|line| withdraws(line, &rule.words))
    });
    rules.sort_by_key(|rule| (rule.sentences.start, std::cmp::Reverse(rule.sentences.end)));
    rules.dedup_by(|repeat, kept| {
        let is_repeat = repeat.sentences.end <= kept.sentences.end;
        if is_repeat && !kept.after.contains(&repeat.after) {
            kept.after += &repeat.after;
        }
        is_repeat
    });
    rules
}

/// The rules that one item of the model's list points at.
fn pointed_at(item: &str, typed: &Typed) -> Vec<Rule> {
    let rule = |sentences: Range<usize>, before: &str, after: &str| Rule {
        words: typed.in_context(sentences.clone()),
        before: qualifier(before, typed).map_or(String::new(), |before| format!("{before} ")),
        after: qualifier(after, typed).map_or(String::new(), |after| format!(" {after}")),
        sentences,
    };
    if let Some(sentences) = typed.find(item) {
        return vec![rule(sentences, "", "")];
    }
    // A rule can hold quotation marks itself, so all that lies between the outermost ones is tried first.
    if let Some((before, rest)) = item.split_once('"')
        && let Some((words, after)) = rest.rsplit_once('"')
        && let Some(sentences) = typed.find(words)
    {
        return vec![rule(sentences, before, after)];
    }
    let quoted: Vec<(Range<usize>, Range<usize>)> =
        quotations(item).filter_map(|at| Some((find_quoted(&item[at.clone()], typed)?, at))).collect();
    if let (Some((_, first)), Some((_, last))) = (quoted.first(), quoted.last()) {
        // The words between two quotations qualify the first, and those after the last may qualify all.
        let each = quoted.iter().enumerate().map(|(nth, (sentences, at))| {
            let between = quoted.get(nth + 1).map_or("", |(_, next)| &item[at.end..next.start]);
            let between = if squeeze(between).len() > "and".len() { between } else { "" };
            rule(sentences.clone(), &item[..first.start], &format!("{between}{}", &item[last.end..]))
        });
        return each.collect();
    }
    // With no quotation marks, a qualifier starts at a bracket or a dash, or where the user's sentence ends.
    let cut = [" (", "（", " — ", " – ", " - "].iter().filter_map(|mark| item.find(mark)).min();
    let (words, after) = item.split_at(cut.unwrap_or(item.len()));
    if let Some(sentences) = find_quoted(words, typed) {
        return vec![rule(sentences, "", after)];
    }
    let Some(closest) = typed.closest(words) else { return Vec::new() };
    after_the_letters(item, typed.sentence(closest))
        .map(|after| rule(closest..closest + 1, "", after))
        .into_iter()
        .collect()
}

/// The sentences that `words` quote, or else the one that they reword with most of its terms.
fn find_quoted(words: &str, typed: &Typed) -> Option<Range<usize>> {
    if let Some(sentences) = typed.find(words) {
        return Some(sentences);
    }
    if typed.is_foreign(words) {
        return None;
    }
    let closest = typed.closest(words)?;
    let sentence = typed.sentence(closest);
    let (claimed, said) = (search::terms(words), search::terms(sentence));
    let shared = claimed.iter().filter(|term| said.contains(term)).count();
    let is_close = shared >= 2 && shared * 3 >= claimed.len() * 2 && shared * 2 >= said.len();
    let is_extended = after_the_letters(words, sentence).is_some();
    (is_close && !is_extended && !sentence.ends_with(['?', '？'])).then_some(closest..closest + 1)
}

/// What follows `sentence` in `item`, if the item starts with its letters.
fn after_the_letters<'a>(item: &'a str, sentence: &str) -> Option<&'a str> {
    let letters = squeeze(sentence);
    if letters.len() < 2 * SHORTEST_QUOTATION || !squeeze(item).starts_with(&letters) {
        return None;
    }
    let count = sentence.chars().filter(|c| c.is_alphanumeric()).count();
    let (at, last) = item.char_indices().filter(|(_, c)| c.is_alphanumeric()).nth(count - 1)?;
    Some(item[at + last.len_utf8()..].trim_end_matches(['"', '”']))
}

/// What the model wrote beside a rule, unless it says nothing or brings in pasted words.
fn qualifier<'a>(text: &'a str, typed: &Typed) -> Option<&'a str> {
    let text = text.trim_start_matches([' ', '*', '.', ',', '。']).trim_end_matches([' ', '*']);
    let is_long_and_foreign = |words: &str| squeeze(words).len() >= 20 && typed.is_foreign(words);
    let mut clauses = text.split([',', ';', '.', '(', '"', '“', '，', '。']);
    let is_foreign = clauses.any(|clause| is_long_and_foreign(clause.trim().trim_start_matches("and ")));
    (text.contains(char::is_alphanumeric) && !is_foreign).then_some(text)
}

/// Whether `line`, which stands under Superseded, names the rule `words` as what was dropped.
fn withdraws(line: &str, words: &str) -> bool {
    let rule = squeeze(words);
    let spans: Vec<Range<usize>> = quotations(line).collect();
    let replacing = REPLACING.positions(line).find(|&at| !code::covers(&spans, at));
    let dropped = &line[..replacing.unwrap_or(line.len())];
    // In `"Use spaces" replaces "Use tabs"` the rule that stands comes first.
    let dropped = ["replaces", "supersedes", "overrides", "取代了"]
        .iter()
        .find_map(|verb| dropped.split_once(verb))
        .map_or(dropped, |(_, object)| object);
    let quotes_most = |at: Range<usize>| {
        let quoted = squeeze(&dropped[at.clone()]);
        let is_its_end = dropped[at].contains(' ') && rule.ends_with(&quoted);
        quoted.len() >= SHORTEST_QUOTATION
            && rule.contains(&quoted)
            && (is_its_end || quoted.len() * 2 >= rule.len())
    };
    squeeze(dropped).contains(&rule) || quotations(dropped).any(quotes_most)
}
