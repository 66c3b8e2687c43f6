//! Words, flags and quotes, as people type them on any keyboard.

use sideband_projections::Refusal;

pub(super) type Result<T> = std::result::Result<T, Box<Refusal>>;

pub(super) fn refuse<T>(refusal: Refusal) -> Result<T> {
    Err(Box::new(refusal))
}

/// Flag names, without the hyphens inside them.
pub(super) const FLAGS: [&str; 13] = [
    "last", "all", "full", "new", "focus", "delivery", "quiet", "wakeup", "preview", "nomodel", "help", "to",
    "with",
];
const KINDS: [&str; 7] = ["session", "dsh", "claude-code", "claude", "codex", "room", "agent"];
/// The marks that can open a quote, and those that can close it. Editors swap the directed ones freely.
const QUOTES: [(&str, &str); 6] =
    [("\"＂“”„", "\"＂“”"), ("'＇‘’", "'＇‘’"), ("「", "」"), ("『", "』"), ("«", "»"), ("｢", "｣")];

fn is_invisible(it: char) -> bool {
    matches!(it, '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}' | '\u{AD}')
}

/// What separates words outside a focus or a title.
fn is_gap(it: char) -> bool {
    it.is_whitespace() || matches!(it, ',' | '，' | '、')
}

/// Full-width forms and every dash as ASCII, in lower case.
fn fold_char(it: char) -> char {
    match it {
        '\u{FF01}'..='\u{FF5E}' => char::from((u32::from(it) - 0xFEE0) as u8).to_ascii_lowercase(),
        '\u{2010}'..='\u{2015}' | '\u{2212}' | '\u{FE58}' | '\u{FE63}' => '-',
        _ => it.to_ascii_lowercase(),
    }
}

/// A word of syntax, in its one spelling.
pub(super) fn fold(word: &str) -> String {
    word.chars().filter(|it| !is_invisible(*it)).map(fold_char).collect()
}

/// The known word that `word` is a slip for.
pub(super) fn nearest<const N: usize>(word: &str, known: [&'static str; N]) -> Option<&'static str> {
    let word = sideband_text::frame::truncate(word, 20);
    let scored = known.into_iter().map(|it| (strsim::osa_distance(word, it), it));
    scored.filter(|(distance, it)| *distance <= it.len() / 3).min().map(|(_, it)| it)
}

pub(super) struct Flag<'a> {
    pub typed: &'a str,
    pub name: String,
    /// It was written `--flag=`.
    pub has_value: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Scanner<'a>(&'a str);

impl<'a> Scanner<'a> {
    pub fn new(line: &'a str) -> Self {
        Self(line)
    }

    pub fn is_done(&mut self) -> bool {
        self.0 = self.0.trim_start_matches(|it| is_gap(it) || is_invisible(it));
        self.0.is_empty()
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.0) = self.0.split_at(self.0.find(|it| !keep(it)).unwrap_or(self.0.len()));
        taken
    }

    /// Passes over the next character, if it folds to one of `marks`.
    fn eat(&mut self, marks: &str) -> bool {
        let rest = self.0.strip_prefix(|it| marks.contains(fold_char(it)));
        self.0 = rest.unwrap_or(self.0);
        rest.is_some()
    }

    /// Passes over a comma, and the space around it, if one comes next.
    pub fn comma(&mut self) -> bool {
        let mut rest = Self(self.0.trim_start());
        let has_comma = rest.eat(",、");
        if has_comma {
            self.0 = rest.0.trim_start();
        }
        has_comma
    }

    /// Passes over space, but not over a comma, which may begin a text.
    pub fn skip_space(&mut self) {
        self.0 = self.0.trim_start();
    }

    pub fn remainder(&mut self) -> &'a str {
        std::mem::take(&mut self.0).trim()
    }

    pub fn word(&mut self) -> Option<&'a str> {
        (!self.is_done()).then(|| self.take_while(|it| !is_gap(it)))
    }

    /// The next word, without quotes, unless it is a flag.
    pub fn value(&mut self) -> Option<&'a str> {
        if self.is_done() || { *self }.flag().is_some() {
            return None;
        }
        let is_quote = |it| QUOTES.iter().any(|(open, close)| open.contains(it) || close.contains(it));
        self.word().map(|word| word.trim_matches(is_quote))
    }

    /// Dashes of any kind, a name that starts with a Latin letter, and perhaps `=`.
    pub fn flag(&mut self) -> Option<Flag<'a>> {
        let mut rest = *self;
        let dashes = rest.take_while(|it| fold_char(it) == '-');
        let name = fold(rest.take_while(|it| matches!(fold_char(it), 'a'..='z' | '0'..='9' | '-' | '_')));
        if dashes.is_empty() || !name.starts_with(|it: char| it.is_ascii_lowercase()) {
            return None;
        }
        let typed = &self.0[..self.0.len() - rest.0.len()];
        let mut spaced = Self(rest.0.trim_start());
        let has_value = rest.eat("=:")
            || (spaced.eat("=") && spaced.0.starts_with(char::is_whitespace) && {
                rest = spaced;
                true
            });
        *self = rest;
        Some(Flag { typed, name: name.replace(['-', '_'], ""), has_value })
    }

    /// Whether a flag starts here, within running text. There a lone dash is punctuation, as in `-v` or
    /// `—really`, unless a flag's name follows it. Two hyphens always start one, so a slip is never swallowed.
    fn at_flag(mut self) -> bool {
        self.flag().is_some_and(|Flag { typed, name, .. }| {
            let marks = typed.chars().take_while(|it| fold_char(*it) == '-');
            let is_long = marks.clone().filter(|it| matches!(it, '-' | '－')).count() > 1;
            let is_typographic = marks.clone().any(|it| !matches!(it, '-' | '－'));
            let is_known = FLAGS.contains(&name.as_str()) && name != "to" && name != "with";
            is_long
                || is_known
                || (is_typographic
                    && name.len() > 3
                    && nearest(&name, FLAGS).is_some_and(|it| same_letters(it, &name)))
        })
    }

    /// A prefix such as `session:` or `agent:`, and what follows it.
    pub fn kind(&self) -> Option<(&'static str, Self)> {
        let mut rest = *self;
        let word = fold(rest.take_while(|it| matches!(fold_char(it), 'a'..='z' | '-')));
        let kind = KINDS.into_iter().find(|kind| *kind == word)?;
        rest.eat(":").then(|| (kind, Self(rest.0.trim_start())))
    }

    fn at_target(mut self) -> bool {
        self.kind().is_some() || self.eat("@")
    }

    /// Running text, as typed, up to the word where `stops` says.
    fn text_until(&mut self, stops: impl Fn(Self) -> bool) -> &'a str {
        let start = self.0;
        loop {
            self.take_while(char::is_whitespace);
            if self.0.is_empty() || stops(*self) {
                return start[..start.len() - self.0.len()].trim();
            }
            self.take_while(|it| !it.is_whitespace());
        }
    }

    /// A title after `@`: quoted, or running to the next flag or target, since DSH's picker inserts it bare.
    pub fn mention(&mut self) -> Result<Option<String>> {
        if !self.eat("@") {
            return Ok(None);
        }
        let title = match self.quoted()? {
            Some(title) => title,
            None => self.text_until(|at| at.at_flag() || at.at_target()).trim_end_matches(is_gap).into(),
        };
        if title.is_empty() { Err(Refusal::TitleNeeded.into()) } else { Ok(Some(title)) }
    }

    /// `name@"a folder"`, where that comes next.
    pub fn name_at_quoted_folder(&mut self) -> Result<Option<(String, String)>> {
        let mut rest = *self;
        let name = rest.take_while(|letter| !is_gap(letter) && fold_char(letter) != '@');
        let folder = if rest.eat("@") { rest.quoted()? } else { None };
        if folder.is_some() {
            *self = rest;
        }
        Ok(folder.map(|folder| (fold(name), folder)))
    }

    /// A quoted focus, or an unquoted one up to the next flag.
    pub fn focus(&mut self) -> Result<String> {
        self.take_while(char::is_whitespace);
        let focus = match self.quoted()? {
            Some(focus) => focus,
            None => self.text_until(Self::at_flag).into(),
        };
        if focus.trim().is_empty() {
            return Err(Refusal::FocusNeeded.into());
        }
        Ok(focus)
    }

    /// The text inside a pair of quotes. `None` where none opens here, or where the mark turns out to be
    /// part of running text, as in `'tis` or `「发布」的风险`.
    pub fn quoted(&mut self) -> Result<Option<String>> {
        let Some(mark) = self.0.chars().next() else { return Ok(None) };
        let Some((openers, closers)) = QUOTES.into_iter().find(|(openers, _)| openers.contains(mark)) else {
            return Ok(None);
        };
        let inside = &self.0[mark.len_utf8()..];
        let (mut text, mut depth, mut escapes) = (String::new(), 0_usize, 0);
        // Where the quote would close if the nesting, or the escapes, never add up.
        let mut fallback = None;
        for (at, it) in inside.char_indices() {
            let (opens, closes) = (openers.contains(it), closers.contains(it));
            if opens || closes {
                let rest = Self(&inside[at + it.len_utf8()..]);
                let ends_word = closes && (rest.0.chars().next().is_none_or(is_gap) || rest.at_flag());
                let next = Self(rest.0.trim_start_matches(is_gap));
                let before_syntax = ends_word && (next.0.is_empty() || next.at_flag() || next.at_target());
                // `\"` is a quote inside the text, unless it is the end of a path such as `C:\repo\`.
                let is_escaped = it.is_ascii() && inside[..at].ends_with('\\');
                let closes_quote =
                    if is_escaped { before_syntax && escapes % 2 == 0 } else { ends_word && depth == 0 };
                if closes_quote {
                    *self = rest;
                    return Ok(Some(text));
                }
                if before_syntax && fallback.is_none() {
                    fallback = Some((text.clone(), rest));
                }
                if is_escaped {
                    escapes += 1;
                    text.pop();
                } else if !closes || (opens && !ends_word && inside[..at].ends_with(char::is_whitespace)) {
                    depth += 1;
                } else {
                    depth = depth.saturating_sub(1);
                }
            }
            text.push(it);
        }
        match fallback {
            Some((text, rest)) => {
                *self = rest;
                Ok(Some(text))
            }
            None if closers.contains('\'') || inside.contains(|it| closers.contains(it)) => Ok(None),
            // What follows the mark may be a focus, which no reply repeats.
            None => Err(Refusal::UnclosedQuote.into()),
        }
    }
}

fn same_letters(one: &str, other: &str) -> bool {
    one.len() == other.len() && one.chars().all(|it| other.contains(it))
}
