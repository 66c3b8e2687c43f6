//! Reads the value that a cue points at, and tells a secret from a placeholder, a word or code.

use std::ops::Range;

use crate::scan::{head, listed, name_parts, take_while};

/// A value is judged by this many bytes, which bounds the work for each cue.
const JUDGED_BYTES: usize = 160;
const LONGEST_QUOTED: usize = 2048;

const QUOTES: [(&str, &str); 8] = [
    ("\\\"", "\\\""),
    ("\"", "\""),
    ("'", "'"),
    ("`", "`"),
    ("“", "”"),
    ("‘", "’"),
    ("「", "」"),
    ("**", "**"),
];

/// Words that make a value an example.
const PLACEHOLDER_WORDS: &str =
    "your yours here example placeholder changeme todo tbd dummy redacted enter insert replace";

/// Whole values that stand for a secret, or for its absence.
const STAND_INS: &str = "password passwd pass pwd pw secret token key apikey value string null none nil \
    undefined true false yes no empty required optional unverified";

/// Names that an expression starts with, and a password does not.
const OBJECTS: &str =
    "self this os process env config settings req request args options data form props state";

/// Terms whose digits are no sign of a secret.
const TERMS: &str = "base sha md aes rsa utf uint int float argon pbkdf oauth hs rs es ed http ipv win";

/// A stretch of text that may be a secret.
pub(super) struct Value<'a> {
    /// The value, or the start of a long one.
    pub text: &'a str,
    pub start: usize,
    pub quoted: bool,
    /// What follows the value and its closing quote.
    pub after: &'a str,
    source: &'a str,
}

impl<'a> Value<'a> {
    /// The quoted string, or the bare word, at `at`.
    pub fn at(source: &'a str, at: usize) -> Self {
        let rest = &source[at..];
        let Some((open, close)) = QUOTES.iter().find(|(open, _)| rest.starts_with(open)) else {
            return Self::bare(source, at);
        };
        let start = at + open.len();
        let line = head(&source[start..], LONGEST_QUOTED);
        let end = line.match_indices(close).map(|(end, _)| end).find(|&end| !line[..end].ends_with('\\'));
        match end.map(|end| &line[..end]).filter(|text| !text.contains('\n')) {
            Some(text) => {
                Self { text, start, quoted: true, after: &source[start + text.len() + close.len()..], source }
            }
            None => Self::bare(source, start),
        }
    }

    fn bare(source: &'a str, start: usize) -> Self {
        let text = bare_word(head(&source[start..], JUDGED_BYTES));
        Self { text, start, quoted: false, after: &source[start + text.len()..], source }
    }

    /// Adds the whole value to `found`, and returns its end.
    pub fn report(&self, found: &mut Vec<Range<usize>>) -> usize {
        let whole = if self.quoted { self.text } else { bare_word(&self.source[self.start..]) };
        found.push(self.start..self.start + whole.len());
        self.start + whole.len()
    }

    /// Whether this is anything but an example or a pointer to where the secret is kept.
    pub fn is_literal(&self) -> bool {
        let elided = self.after.starts_with(['…', '.']) && self.text.ends_with(['-', '_']);
        self.only_starts_as_code()
            || (is_literal(self.text) && !elided && (self.quoted || !is_code(self.text)))
    }

    /// Whether this starts with the `/` of a path or the `[` of a list, and goes on as neither does.
    fn only_starts_as_code(&self) -> bool {
        let Some(rest) = self.text.strip_prefix(['/', '[']).filter(|rest| rest.len() >= 6) else {
            return false;
        };
        let is_code = if self.text.starts_with('/') {
            rest.contains(['/', '.'])
                || !rest.contains(|c: char| c.is_ascii_uppercase() || "!@#%&".contains(c))
        } else {
            let closes = take_while(head(self.after, 80), |c| c != '\n').contains(']');
            (closes && !self.quoted)
                || self.after.starts_with(',')
                || rest.ends_with(']')
                || rest.contains([',', '(', '{', '-'])
        };
        !is_code && !rest.contains(' ') && has_free_digits(rest) && is_literal(rest)
    }

    /// Whether this reads as a password even with little around it to say so: `hunter2`, `p@ss`.
    pub fn is_odd(&self) -> bool {
        // At the start a symbol is a sigil (`&str`, `@scope`), and at the end it is punctuation.
        const SYMBOLS: [char; 8] = ['!', '@', '#', '$', '%', '^', '&', '*'];
        let symbol = self.text.trim_start_matches(SYMBOLS).trim_end_matches(['!', '*']).contains(SYMBOLS);
        self.text.len() >= 4
            && self.text.bytes().all(|b| b.is_ascii_graphic())
            && (symbol || has_free_digits(self.text) || is_random(self.text))
            && self.is_literal()
    }
}

/// The unquoted value at the start of `text`, without the punctuation that follows it.
fn bare_word(text: &str) -> &str {
    let starts_field = |rest: &str| {
        let name = take_while(head(rest, 32), |c| c.is_ascii_alphabetic() || matches!(c, '_' | ' '));
        name.len() > 1 && rest[name.len()..].starts_with('=')
    };
    let end = text.bytes().enumerate().position(|(at, b)| match b {
        b'"' | b'\'' | b'`' => true,
        b'&' | b';' | b',' => starts_field(&text[at + 1..]),
        b'\\' => text[at + 1..].starts_with(['n', 'r', '"']),
        b'<' => text[at + 1..].starts_with('/'),
        _ => !b.is_ascii_graphic(),
    });
    text[..end.unwrap_or(text.len())].trim_end_matches(['.', ',', ';', ':', '?', ')', ']', '}', '\\'])
}

pub(super) fn is_literal(text: &str) -> bool {
    let text = head(text, JUDGED_BYTES);
    let masked = ["xxxx", "XXXX", "***", "...", "…", "${", "{{", "$("].iter().any(|mask| text.contains(mask));
    if !text.bytes().any(|b| b.is_ascii_alphanumeric()) || (masked && !is_random(text)) {
        return false;
    }
    if is_random(text) {
        return !text.starts_with(['{', '[', '<']) && !text.contains("://") && !text.contains(' ');
    }
    let name = |text: &str| text.bytes().all(|b| b.is_ascii_alphanumeric() || b"_:.".contains(&b));
    let variable = text.strip_prefix('$').is_some_and(name)
        || (text.contains('_') && text.bytes().all(|b| b.is_ascii_uppercase() || b == b'_'));
    !(variable
        || ["<", "[", "{", "%", "/", "./", "../", "~/", "http:", "https:", "#{"]
            .iter()
            .any(|s| text.starts_with(s))
        || text.bytes().all(|b| b.eq_ignore_ascii_case(&b'x'))
        || listed(STAND_INS, text)
        || (name_parts(text).any(|part| listed(PLACEHOLDER_WORDS, part)) && !has_free_digits(text)))
}

/// Whether an unquoted value is a call, an index, a member, a generic type, a constant or a link.
fn is_code(text: &str) -> bool {
    let text = text.trim_start_matches(['&', '*', '!', '(', '@', ':', '$']);
    let name = take_while(text, |c| c.is_ascii_alphanumeric() || c == '_');
    let rest = &text[name.len()..];
    let member = ["::", "->", "?.", "!.", "!(", "."].iter().find_map(|mark| rest.strip_prefix(mark));
    if text.contains("](") || (text.starts_with("0x") && text.len() <= 10) {
        return true;
    }
    // `Sword.Fish2` and `Sw0rd(Fish)9` end as a password does.
    let numbered = text.trim_end_matches('!').ends_with(|c: char| c.is_ascii_digit())
        && !text.contains(['_', '<', ':'])
        && text.as_bytes().windows(2).any(|pair| pair[0].is_ascii_alphabetic() && pair[1].is_ascii_digit());
    let opens = rest.starts_with(['(', '[', '<', '{']);
    (opens || member.is_some_and(|member| !member.starts_with(|c: char| c.is_ascii_digit())))
        && !name.starts_with(|c: char| c.is_ascii_digit())
        && !is_random(text)
        && (listed(OBJECTS, name) || !(numbered && has_free_digits(text)))
}

/// Whether `text` has digits that are not part of a term such as `sha256` or `Uint8Array`.
pub(super) fn has_free_digits(text: &str) -> bool {
    let mut previous = "";
    name_parts(text).any(|part| {
        let term = (listed(TERMS, previous)
            && listed("1 2 4 5 6 8 16 32 64 128 256 384 512 2048 4096 25519", part))
            || (listed("u i f v", previous) && text.len() <= 8);
        previous = part;
        part.as_bytes()[0].is_ascii_digit() && !term
    })
}

/// Whether `text` looks generated: some long stretch of it keeps changing between cases and digits.
pub(super) fn is_random(text: &str) -> bool {
    head(text, JUDGED_BYTES).split(|c: char| !c.is_ascii_alphanumeric()).any(|piece| {
        if piece.len() < 10 {
            return false;
        }
        let is_word = |part: &str| {
            let vowels = part.bytes().filter(|b| b"aeiouyAEIOUY".contains(b)).count();
            let hex = part.bytes().all(|b| b.is_ascii_hexdigit());
            part.len() >= 3 && vowels * 5 >= part.len() && !hex
        };
        let in_words: usize = name_parts(piece).filter(|part| is_word(part)).map(str::len).sum();
        let parts = name_parts(piece).count();
        (parts >= 4 && in_words * 5 < piece.len() * 3) || (piece.len() >= 20 && parts * 3 >= piece.len())
    })
}

/// Whether `text` is a commit hash or a UUID.
pub(super) fn is_id(text: &str) -> bool {
    let groups = || text.split('-').map(str::len);
    text.bytes().all(|b| b.is_ascii_hexdigit() || b == b'-')
        && (groups().eq([40]) || groups().eq([8, 4, 4, 4, 12]))
}
