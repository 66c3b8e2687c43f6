//! Reads one value: a quoted string, or a bare word without the punctuation around it.

use crate::looks::{is_code, is_location, is_odd, is_placeholder};
use crate::scan::{QUOTES, first_line, head, strip_any, take_while};

/// What stands where a secret was.
pub const MARKER: &str = "[redacted]";

/// A value is read and judged this far, which bounds the work for each cue. See [`unread`].
const LONGEST_BARE: usize = 160;
const LONGEST_QUOTED: usize = 1024;

#[derive(Clone, Copy)]
pub(crate) struct Value<'a> {
    pub text: &'a str,
    pub quoted: bool,
    /// What follows the value and its closing quote.
    pub after: &'a str,
}

impl<'a> Value<'a> {
    /// The value at the start of `rest`.
    pub fn read(rest: &'a str) -> Self {
        // b"…", r"…" and their like in other languages.
        let unprefixed = rest.strip_prefix(['b', 'r', 'u', 'f', 'L', 'N', '@']).unwrap_or(rest);
        Self::quoted(unprefixed).unwrap_or_else(|| Self::bare(rest.strip_prefix(QUOTES).unwrap_or(rest)))
    }

    fn quoted(rest: &'a str) -> Option<Self> {
        let inside = strip_any(rest, &["\"\"\"", "'''", "```", "\"", "'", "`", "**"])?;
        let quote = &rest[..rest.len() - inside.len()];
        let line = head(inside, LONGEST_QUOTED).split('\n').next()?;
        let mut ends = line.match_indices(quote).map(|(end, _)| end).peekable();
        let first = *ends.peek()?;
        // A quote with more of the word after it, as in 'it''s', belongs to the value.
        let closes = |&end: &usize| !goes_on(line[end..].trim_start_matches(quote));
        let end = ends.take(4).find(closes).unwrap_or(first);
        Some(Self { text: &inside[..end], quoted: true, after: &inside[end + quote.len()..] })
    }

    fn bare(rest: &'a str) -> Self {
        let text =
            if rest.starts_with(MARKER) { &rest[..MARKER.len()] } else { bare_word(rest, LONGEST_BARE) };
        Self { text, quoted: false, after: &rest[text.len()..] }
    }

    /// A marker counts as a secret wherever one could stand, so that a second pass stops where the first did.
    pub fn is_marker(&self) -> bool {
        self.text == MARKER
    }

    /// Whether this is data, and not an example, code, or a pointer to where the secret is kept.
    pub fn is_literal(&self) -> bool {
        let text = head(self.text, LONGEST_BARE);
        let elided = self.after.starts_with(['…', '.']) && text.ends_with(['-', '_']);
        // In `"key: " + key + "…"` the quote that seemed to open a value closed a string.
        let between_strings = text.starts_with([' ', ')', ',', ';', ']', '}', '+', '.', '>'])
            && (text.contains(' ') || text.ends_with(['+', '(', '.', ',']));
        !(is_placeholder(text)
            || is_location(text)
            || elided
            || self.is_bracketed()
            || if self.quoted { between_strings } else { is_code(text) })
    }

    pub fn is_odd(&self) -> bool {
        is_odd(head(self.text, LONGEST_BARE)) && self.is_literal()
    }

    /// `<your key>`, `{key}` or a list, but not a password that only starts with a bracket.
    fn is_bracketed(&self) -> bool {
        let Some(inside) = self.text.strip_prefix(['<', '[', '{']) else { return false };
        let closed_within = inside.split_once(['>', ']', '}']).map(|(_, rest)| rest);
        match closed_within {
            Some(rest) => !goes_on(rest),
            None if self.quoted => inside.contains(QUOTES),
            None => {
                self.after.starts_with([',', ':']) || first_line(self.after, 80).contains(['>', ']', '}'])
            }
        }
    }
}

/// How much of `rest` still belongs to `secret`, if that was too long to be read whole.
pub(crate) fn unread(secret: &str, rest: &str) -> usize {
    let was_cut = secret.len() >= LONGEST_BARE - 1;
    if was_cut && !rest.starts_with(QUOTES) && !rest.starts_with('@') {
        bare_word(rest, usize::MAX).len()
    } else {
        0
    }
}

fn goes_on(rest: &str) -> bool {
    rest.starts_with(|c: char| c.is_ascii_alphanumeric() || "!@#$%^_".contains(c))
}

fn bare_word(text: &str, max_bytes: usize) -> &str {
    let starts_field = |rest: &str| {
        let name = take_while(head(rest, 32), |c| c.is_ascii_alphabetic() || matches!(c, '_' | ' '));
        name.len() > 1 && rest[name.len()..].starts_with('=')
    };
    let window = head(text, max_bytes);
    let end = window.char_indices().find(|&(at, c)| match c {
        '"' | '\'' | '`' => {
            !goes_on(&text[at + 1..]) || at == 0 || text[..at].ends_with(['(', '[', '{', '=', ',', ':'])
        }
        '&' | ';' | ',' => starts_field(&text[at + 1..]),
        '<' => text[at + 1..].starts_with('/'),
        // Accented letters can be in a password. Wider characters are the sentence around it.
        _ => !(c.is_ascii_graphic() || (c.is_alphabetic() && c.len_utf8() == 2)),
    });
    let word = &window[..end.map_or(window.len(), |(at, _)| at)];
    if (end.is_none() && window.len() < text.len()) || word.ends_with(MARKER) {
        return word;
    }
    word.trim_end_matches(['.', ',', ';', ':', '?', ')', ']', '}', '\\'])
}
