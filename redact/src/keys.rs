//! Keys and tokens that their own shape gives away.
//!
//! `redact-secret` knows the exact formats of many providers. It is shown only the surroundings of
//! long tokens, which keeps it off ordinary prose. The prefixes here add the providers that it lacks,
//! and keys that are cut short or of a newer length.

use std::ops::Range;
use std::sync::LazyLock;

use redact_secret::{BuiltInRegistry, DefaultPolicy};

use super::value::{has_free_digits, is_id, is_literal, is_random};
use crate::scan::{head, name_parts, runs, tail, take_while};

const SHORTEST_TOKEN: usize = 16;
const SHORTEST_BODY: usize = 12;
const CONTEXT_BYTES: usize = 48;
const BATCH_BYTES: usize = 32 * 1024;

/// Prefixes that ordinary names do not have.
const PREFIXES: &[&str] = &[
    "sk-",
    "sk_live_",
    "sk_test_",
    "rk_live_",
    "rk_test_",
    "whsec_",
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "xoxa-",
    "xoxr-",
    "xoxs-",
    "xapp-",
    "AIza",
    "ya29.",
    "GOCSPX-",
    "gsk_",
    "pplx-",
    "tvly-",
    "nvapi-",
    "dop_v1_",
    "shpat_",
    "lin_api_",
    "AGE-SECRET-KEY-",
    "AKIA",
    "LTAI",
    "AKID",
    "AKLT",
];

/// Prefixes that ordinary names have too, so that the rest must look generated.
const COMMON_PREFIXES: &[&str] = &["sk_", "hf_", "npm_", "pypi-", "xai-", "r8_", "hvs.", "SG.", "dapi"];

static PROVIDERS: LazyLock<BuiltInRegistry> =
    LazyLock::new(|| BuiltInRegistry::with_built_in().expect("the built-in detectors are valid"));

pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut batch = Batch::default();
    for mut token in runs(text, is_token_byte).filter(|token| token.len() >= SHORTEST_TOKEN) {
        let before = &text[..token.start];
        if before.ends_with('\\') && text[token.start..].starts_with(['n', 'r', 't']) {
            token.start += 1;
        } else if before.ends_with('%') && text[token.start..].starts_with(['2', '3']) {
            token.start += 2;
        }
        let word = text[token.clone()].trim_end_matches('.');
        if let Some(key) = known_key(word).or_else(|| glued_key(word)) {
            found.push(token.start + key.start..token.start + key.end);
        } else if has_long_piece(word, 24)
            || is_random(word)
            || word.bytes().filter(u8::is_ascii_digit).count() > 5
        {
            batch.add(text, token);
            if batch.text.len() > BATCH_BYTES {
                std::mem::take(&mut batch).scan(&mut found);
            }
        }
    }
    batch.scan(&mut found);
    found
}

fn is_token_byte(b: u8) -> bool {
    b.is_ascii_alphanumeric() || matches!(b, b'_' | b'-' | b'.' | b'+' | b'/' | b'~')
}

/// The part of `token` from the first key in it to its end.
fn known_key(token: &str) -> Option<Range<usize>> {
    let mut judged = 0;
    for piece in runs(token, |b| b.is_ascii_alphanumeric()).filter(|piece| piece.len() > 1) {
        let rest = head(&token[piece.start..], 200);
        let body = |prefix: &&str| Some(take_while(rest.strip_prefix(*prefix)?, |c| c != '.' && c != '/'));
        let mut is_key = (piece.len() >= SHORTEST_BODY || rest.starts_with("AA")) && is_other_key(rest);
        if piece.start < judged {
            // A key among the words of a body would have made that body count as one.
        } else if let Some(body) = PREFIXES.iter().find_map(body) {
            is_key |= body.len() >= SHORTEST_BODY && is_key_body(body);
            judged = piece.start + body.len() / 2;
        } else if let Some(body) = COMMON_PREFIXES.iter().find_map(body) {
            is_key |= body.len() >= 20 && (is_random(body) || has_long_piece(body, 30)) && is_literal(body);
            judged = piece.start + body.len() / 2;
        }
        if is_key {
            return Some(piece.start..token.len());
        }
    }
    None
}

/// A key that was pasted right after a word. Words end in `sk` too, so more is asked of it.
fn glued_key(token: &str) -> Option<Range<usize>> {
    let word = take_while(head(token, 32), |c| c.is_ascii_alphanumeric() || c == '_');
    let starts_key = |&at: &usize| {
        let (before, rest) = token.split_at(at);
        let Some(body) = PREFIXES.iter().find_map(|prefix| rest.strip_prefix(prefix)) else { return false };
        let ends_word = rest.starts_with("sk")
            && ["a", "i", "de", "u", "o"].iter().any(|end| before.ends_with(end))
            && !["proj-", "ant-", "or-v1-"].iter().any(|kind| body.starts_with(kind));
        // Any four letters turn up in encoded data, so without a separator the length must be right.
        let fits = if rest.starts_with('A') { matches!(body.len(), 16 | 20 | 35) } else { body.len() >= 20 };
        fits && !ends_word
            && !is_random(before)
            && !is_id(body)
            && is_key_body(body)
            && has_long_piece(body, 16)
    };
    let start = (1..word.len()).filter(|&at| b"sgxA".contains(&word.as_bytes()[at])).find(starts_key)?;
    Some(start..token.len())
}

fn has_long_piece(text: &str, len: usize) -> bool {
    runs(text, |b| b.is_ascii_alphanumeric()).any(|piece| piece.len() >= len)
}

/// Whether `body` is more than a mask or a few lower-case words, as in `sk-learn-style-estimator`.
fn is_key_body(body: &str) -> bool {
    let digits = body.bytes().filter(u8::is_ascii_digit).count();
    let shouts = !body.contains(['_', '-']) && body.bytes().filter(u8::is_ascii_uppercase).count() > 3;
    let generated = is_random(body)
        || shouts
        || has_long_piece(body, 20)
        || name_parts(body).any(|part| part.len() >= 16);
    (generated || (digits >= 3 && has_free_digits(body))) && is_literal(body)
}

/// A JSON Web Token, whole or cut short, a temporary AWS key id, a Zhipu key or a Telegram bot's.
fn is_other_key(text: &str) -> bool {
    let first = take_while(text, |c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    let second =
        text[first.len()..].strip_prefix('.').map(|rest| take_while(rest, |c| c.is_ascii_alphanumeric()));
    match (first.len(), second) {
        (12.., Some(second)) if first.starts_with("eyJ") => second.len() >= 6 || second.starts_with('e'),
        (20, _) => {
            first.starts_with("ASIA") && first.bytes().all(|b| b.is_ascii_uppercase() || b.is_ascii_digit())
        }
        (32, Some(second)) => second.len() == 16 && first.bytes().all(|b| b.is_ascii_hexdigit()),
        (35, _) => first.starts_with("AA") && is_random(first),
        _ => false,
    }
}

/// Long tokens with their surroundings, gathered for one call of the library.
#[derive(Default)]
struct Batch {
    text: String,
    /// For each token: its place in `text`, and where it starts in the source.
    tokens: Vec<(Range<usize>, usize)>,
    /// How far the source has been copied.
    copied: usize,
}

impl Batch {
    fn add(&mut self, source: &str, token: Range<usize>) {
        let gap = &source[self.copied..token.start];
        let before = tail(gap, CONTEXT_BYTES);
        if before.len() < gap.len() {
            self.text.push_str(head(gap, 1));
            self.text.push_str("\n\n");
        }
        // An escape such as `\n` or `%20` before a token would hide where the token starts.
        let escaped = before.ends_with(|c: char| c.is_ascii_alphanumeric());
        self.text.push_str(if escaped { &before[..before.len() - 1] } else { before });
        self.text.push_str(if escaped { " " } else { "" });
        self.tokens.push((self.text.len()..self.text.len() + token.len(), token.start));
        self.text.push_str(&source[token.clone()]);
        self.copied = token.end;
    }

    fn scan(self, found: &mut Vec<Range<usize>>) {
        if self.tokens.is_empty() {
            return;
        }
        let Ok(findings) = PROVIDERS.scan(&self.text, &DefaultPolicy) else {
            // What could not be checked does not travel.
            return found.extend(self.tokens.iter().map(|(token, start)| *start..start + token.len()));
        };
        for finding in findings.iter().filter(|finding| finding.detector() != "private-key") {
            let (from, to) = (finding.range().start(), finding.range().end());
            let value = &self.text[from..to];
            if finding.detector() == "generic-token" && (is_id(value) || !is_random(value)) {
                continue;
            }
            let first = self.tokens.partition_point(|(token, _)| token.end <= from);
            for (token, start) in self.tokens[first..].iter().take_while(|(token, _)| token.start < to) {
                found.push(start + from.saturating_sub(token.start)..start + to.min(token.end) - token.start);
            }
        }
    }
}
