//! Marks each literal and quotation of a summary that its source does not contain.

use std::cell::OnceCell;

use memchr::memmem;

use super::quotes::{enclosed, is_attributed, squeeze};
use crate::Message;
use crate::frame::printable;
use crate::literal::{Kind, has_extension, kind_of, literals};
use crate::scan::{listed, name_parts, runs};

/// What follows a literal that the source does not contain.
pub const UNVERIFIED: &str = "[unverified]";

const NUMBER_WORDS: [&str; 13] = [
    "zero 零",
    "one once single first 一",
    "two twice both second 两 二",
    "three third 三",
    "four fourth 四",
    "five fifth 五",
    "six 六",
    "seven 七",
    "eight 八",
    "nine 九",
    "ten 十",
    "eleven",
    "twelve dozen",
];

/// What a summary is checked against: the messages and the focus.
pub(super) struct Source<'a> {
    /// All the text, in lower case.
    text: String,
    /// The letters and digits of all the text, and of what the user typed.
    letters: OnceCell<String>,
    users_letters: &'a str,
    /// Every number, in the form that [`numbers`] gives, sorted.
    numbers: OnceCell<Vec<String>>,
}

impl<'a> Source<'a> {
    pub fn new(messages: &[Message], focus: Option<&str>, users_letters: &'a str) -> Self {
        let mut text = String::new();
        for piece in messages.iter().map(|message| message.text).chain(focus) {
            text += &printable(piece);
            text.push('\n');
        }
        text.make_ascii_lowercase();
        Self { text, letters: OnceCell::new(), users_letters, numbers: OnceCell::new() }
    }

    /// `summary` with a mark after each thing in it that the source lacks.
    pub fn mark(&self, summary: &str) -> String {
        let mut marked = String::with_capacity(summary.len());
        for line in summary.split_inclusive('\n') {
            let mut copied = 0;
            for end in self.doubts(line) {
                if !line[end..].trim_start().starts_with(UNVERIFIED) {
                    marked.extend([&line[copied..end], " ", UNVERIFIED]);
                    copied = end;
                }
            }
            marked += &line[copied..];
        }
        marked
    }

    /// The places in `line` at which a mark belongs, in order.
    fn doubts(&self, line: &str) -> Vec<usize> {
        let mut doubts = Vec::new();
        // Literals are checked in a copy from which what is already judged has been blanked.
        let mut rest = line.to_owned();
        for span in enclosed(line) {
            let opening = line[span.start..].chars().next().map_or(1, char::len_utf8);
            let inner = &line[span.start + opening..span.end - opening];
            let is_code = line[span.start..].starts_with('`');
            if !(if is_code { self.has_code(inner) } else { self.has_quotation(inner, &line[..span.start]) })
            {
                doubts.push(span.end);
            } else if !is_code {
                // A quotation is matched by its letters, which would let 1.5 pass for 15.
                continue;
            }
            rest.replace_range(span.clone(), &" ".repeat(span.len()));
        }
        let list_number = rest.len() - rest.trim_start_matches([' ', '#', '*', '(']).len();
        for (at, kind) in literals(&rest) {
            let counts_items =
                at.start <= list_number && at.len() <= 2 && rest[at.end..].starts_with(['.', ')', '、']);
            let scaled =
                &rest[at.start..at.end + if rest[at.end..].starts_with(['万', '千']) { 3 } else { 0 }];
            if !counts_items && !self.has(scaled, kind) {
                // After a link's bracket, a call's, or the rest of `2**12`, not inside it.
                let after = &rest[at.start + scaled.len()..];
                let closing = match after.strip_prefix("()") {
                    Some(_) => 2,
                    None if after.starts_with(['*', '^', '+']) => after
                        .find(|c: char| !c.is_ascii_alphanumeric() && !"*^+".contains(c))
                        .unwrap_or(after.len()),
                    None => 0,
                };
                let in_link = rest[..at.start].ends_with("](") && rest[at.end..].starts_with(')');
                doubts.push(at.start + scaled.len() + closing + usize::from(in_link));
            }
        }
        doubts.sort_unstable();
        doubts.dedup();
        doubts
    }

    fn has(&self, literal: &str, kind: Kind) -> bool {
        match kind {
            Kind::Url => self
                .has_token(literal.split_once("://").map_or(literal, |(_, rest)| rest).trim_end_matches('/')),
            Kind::Number => numbers(literal).all(|number| self.has_number(&number)),
            Kind::Path => self.has_path(literal),
            Kind::Identifier => self.has_identifier(literal),
        }
    }

    fn has_path(&self, path: &str) -> bool {
        let path = path.trim_start_matches("./").trim_end_matches('/');
        let in_pieces = |separator| path.split(separator).all(|piece| self.has_piece(piece));
        self.has_token(path)
            || (path.contains('\\') && ["/", "\\\\"].iter().any(|slash| self.has_token(&path.replace('\\', slash))))
            // `pool.rs:42`, `a.ts,b.ts` and `dark.json/light.json` name two things each.
            || (path.contains([':', ',']) && in_pieces(&[':', ','][..]))
            || (path.split_once('/').is_some_and(|(first, _)| has_extension(first)) && in_pieces(&['/'][..]))
    }

    fn has_identifier(&self, written: &str) -> bool {
        const JOINTS: [char; 6] = ['/', ':', ',', '.', '#', '-'];
        let name = written.trim_matches(['_', '$', '#', '~', '%']);
        if [written, name, name.strip_suffix('s').unwrap_or(name)].iter().any(|form| self.has_token(form)) {
            return true;
        }
        if !name.contains(JOINTS) {
            // VSCode for "VS Code".
            let is_title = name.starts_with(char::is_uppercase) && !name.contains('_');
            return is_title && self.has_token(&name_parts(name).collect::<Vec<_>>().join(" "));
        }
        // A host, an address, a flag or a ticket is one name, and must be there whole.
        let is_host = listed("com org net io dev cn internal local", name.rsplit('.').next().unwrap_or(""));
        let is_adjective =
            name.split('-').any(|piece| listed("based style only like specific related compatible", piece));
        let is_ticket = name.contains('-')
            && name.contains(|c: char| c.is_ascii_digit())
            && !name.contains('/')
            && !is_adjective;
        if is_host || is_ticket || name.contains('@') || name.starts_with("--") {
            return false;
        }
        // Anything else is a member of a known type, or a compound of known names.
        let is_member = name.contains(['.', ':']);
        name.split(JOINTS).all(|piece| self.has_piece(piece) && (!is_member || self.has_token(piece)))
    }

    fn has_piece(&self, piece: &str) -> bool {
        kind_of(piece).is_none_or(|kind| self.has(piece, kind))
    }

    /// Whether each literal and each word of a code span is in the source.
    fn has_code(&self, code: &str) -> bool {
        if self.has_token(code.trim()) {
            return true;
        }
        let mut rest = code.to_owned();
        for (at, kind) in literals(code) {
            // The fixed ends of a pattern such as `thinking*` or `themes/<name>.json`.
            let partial =
                code[at.end..].starts_with(['*', '<', '{']) || code[..at.start].ends_with(['*', '>', '}']);
            if !(self.has(&code[at.clone()], kind)
                || (partial && self.text.contains(&code[at.clone()].to_ascii_lowercase())))
            {
                return false;
            }
            rest.replace_range(at.clone(), &" ".repeat(at.len()));
        }
        runs(&rest, |b| b.is_ascii_alphanumeric() || b == b'-' || b == b'/').all(|word| {
            rest[word.end..].starts_with(['*', '>', '}'])
                || self.has_token(rest[word].trim_matches(['-', '/']))
        })
    }

    /// Whether the words are in the source, and in what the user typed if `before` gives them to the user.
    fn has_quotation(&self, quotation: &str, before: &str) -> bool {
        let letters = if is_attributed(before) {
            self.users_letters
        } else {
            self.letters.get_or_init(|| squeeze(&self.text))
        };
        let mut pieces = quotation.split('…').flat_map(|piece| piece.split("...")).map(squeeze);
        pieces.all(|piece| memmem::find(letters.as_bytes(), piece.as_bytes()).is_some())
    }

    fn has_number(&self, number: &str) -> bool {
        let known = self.numbers.get_or_init(|| {
            let mut known: Vec<String> = numbers(&self.text).collect();
            known.sort_unstable();
            known.dedup();
            known
        });
        // Version 0.8 is true of 0.8.0.
        let longer = format!("{number}.");
        let next = known.get(known.partition_point(|other| *other < longer));
        let words = number.parse().ok().and_then(|value: usize| NUMBER_WORDS.get(value));
        known.binary_search_by(|other| other.as_str().cmp(number)).is_ok()
            || next.is_some_and(|other| {
                other.starts_with(&longer) && other.matches('.').count() > 1 && number.contains('.')
            })
            || words.is_some_and(|words| words.split(' ').any(|word| self.has_token(word)))
    }

    /// Whether the source has `token` other than as a part of a longer word.
    fn has_token(&self, token: &str) -> bool {
        let token = token.to_ascii_lowercase();
        let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        memmem::find_iter(self.text.as_bytes(), &token).any(|at| {
            let (before, after) = (&self.text[..at], &self.text[at + token.len()..]);
            let starts = !token.starts_with(is_word) || !before.ends_with(is_word) || before.ends_with("\\n");
            starts && !(token.ends_with(is_word) && after.starts_with(is_word))
        })
    }
}

/// The numbers in `text`, each in one form: `80,000`, `80k` and `8万` all give `80000`.
fn numbers(text: &str) -> impl Iterator<Item = String> {
    runs(text, |b| b.is_ascii_digit() || b == b'.' || b == b',').flat_map(move |run| {
        let digits = text[run.clone()].trim_matches(['.', ',']);
        let grouped = digits
            .split(',')
            .skip(1)
            .all(|group| group.split('.').next().is_some_and(|whole| whole.len() == 3));
        let after = &text[run.end..];
        let thousands = after
            .strip_prefix(['k', 'K', '千'])
            .is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_alphabetic()));
        let scale = if thousands {
            1e3
        } else if after.starts_with('万') {
            1e4
        } else {
            1.0
        };
        let pieces = digits.split(move |c| c == ',' && !grouped).filter(|piece| !piece.is_empty());
        pieces.map(move |piece| {
            let plain = piece.replace(',', "");
            match plain.parse::<f64>() {
                Ok(value) if scale > 1.0 => (value * scale).round().to_string(),
                _ if plain.len() == 2 && plain.starts_with('0') => plain[1..].to_owned(),
                _ => plain,
            }
        })
    })
}
