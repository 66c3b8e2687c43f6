//! Finds quotations and code spans, and what stays the same when words are quoted.

use std::ops::Range;

use crate::scan::{head, is_han, listed, name_parts, tail};

const LONGEST_QUOTATION: usize = 1200;

/// Whether the text before a quotation says that these are the user's words.
pub(super) fn is_attributed(before: &str) -> bool {
    let before = tail(before, 32).trim_end_matches([' ', ':', '：', ',', '，', '*']);
    let words: Vec<&str> = name_parts(before).collect();
    let speaks = |word: &&str| {
        listed("said says wrote asked told stated requested instructed approved confirmed", word)
    };
    let user_at = words.iter().rposition(|word| word.eq_ignore_ascii_case("user"));
    user_at
        .is_some_and(|at| words.len() - at <= 3 && (at + 1 == words.len() || words[at..].iter().any(speaks)))
        || ["用户", "用户说", "用户要求", "用户表示", "用户确认"].iter().any(|lead| before.ends_with(lead))
}

/// The quotations in `text`, with their marks.
pub(super) fn quotations(text: &str) -> impl Iterator<Item = Range<usize>> {
    enclosed(text).filter(|span| !text[span.start..].starts_with('`'))
}

/// The quotations and code spans in `text`, with their marks.
pub(super) fn enclosed(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    text.char_indices().filter_map(move |(start, opening)| {
        let closing = match opening {
            '"' | '`' | '\'' => opening,
            '“' => '”',
            '‘' => '’',
            '「' => '」',
            '『' => '』',
            _ => return None,
        };
        let in_word = |c: char| c.is_alphanumeric() && !is_han(c);
        if start < end || (opening != '`' && text[..start].ends_with(|c| in_word(c) || c == '`')) {
            return None;
        }
        let from = start + opening.len_utf8();
        let rest = head(&text[from..], LONGEST_QUOTATION);
        let is_apostrophe =
            |at: usize| matches!(closing, '\'' | '’') && rest[at + closing.len_utf8()..].starts_with(in_word);
        let len = rest.match_indices(closing).map(|(at, _)| at).find(|&at| !is_apostrophe(at))?;
        end = from + len + closing.len_utf8();
        (len > 0).then_some(start..end)
    })
}

/// The letters and digits of `text` in lower case: what stays the same when it is quoted.
pub(super) fn squeeze(text: &str) -> String {
    let mut letters = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_ascii_alphanumeric() || is_han(c) {
            letters.push(c.to_ascii_lowercase());
        } else if !c.is_ascii() && c.is_alphanumeric() {
            letters.extend(c.to_lowercase());
        }
    }
    letters
}
