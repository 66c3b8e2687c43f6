//! Keys and tokens that their own shape gives away.
//!
//! `redact-secret` knows the exact formats of about a hundred providers. The prefixes here add those that it
//! lacks, and keys that are cut short or of a newer length.

use std::sync::LazyLock;

use redact_secret::{BuiltInRegistry, DefaultPolicy};

use crate::looks::{has_free_digits, is_id, is_placeholder, is_random};
use crate::scan::{head, last_line, name_parts, offset, runs, take_while};

const SHORTEST_TOKEN: usize = 16;
const SHORTEST_BODY: usize = 12;

/// The library sees this much of a token, and of the line before it. Some of its scans are quadratic, and
/// it is slow on prose.
const SHOWN_BYTES: usize = 512;
const CONTEXT_BYTES: usize = 48;
/// Tokens for one call of the library, which has a fixed cost.
const BATCH: usize = 64;

/// The library's detectors for what other rules of this crate judge.
const IGNORED_DETECTORS: [&str; 2] = ["generic-token", "private-key"];

/// Prefixes that ordinary names do not have.
#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "sk-", "sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_",
    "github_pat_", "glpat-", "xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xapp-", "AIza", "ya29.",
    "GOCSPX-", "gsk_", "pplx-", "tvly-", "nvapi-", "dop_v1_", "shpat_", "lin_api_", "AGE-SECRET-KEY-",
    "AKIA", "LTAI", "AKID", "AKLT",
];

/// Prefixes that ordinary names have too, so that the rest must look generated.
const COMMON_PREFIXES: &[&str] = &["sk_", "hf_", "npm_", "pypi-", "xai-", "r8_", "hvs.", "SG.", "dapi"];

static PROVIDERS: LazyLock<BuiltInRegistry> =
    LazyLock::new(|| BuiltInRegistry::with_built_in().expect("the built-in detectors are valid"));

pub(crate) fn find<'a>(text: &'a str, found: &mut Vec<&'a str>) {
    let mut unknown = Vec::new();
    for token in runs(text, is_token_byte).filter(|token| token.len() >= SHORTEST_TOKEN) {
        // The digits of `%20` or `%3D` are not the token's.
        let escaped = text[..offset(text, token)].ends_with('%') && token.starts_with(['2', '3']);
        let token = token[if escaped { 2 } else { 0 }..].trim_end_matches('.');
        if let Some(key) = known_key(token).or_else(|| glued_key(token)) {
            found.push(key);
        } else if has_long_piece(token, 24) || is_random(token) || token.matches(char::is_numeric).count() > 5
        {
            unknown.push(token);
        }
    }
    for tokens in unknown.chunks(BATCH) {
        ask_library(text, tokens, found);
    }
}

/// Adds the keys that the library finds among `tokens`.
fn ask_library<'a>(text: &str, tokens: &[&'a str], found: &mut Vec<&'a str>) {
    let (mut shown, mut starts) = (String::new(), Vec::new());
    for token in tokens {
        let context = last_line(&text[..offset(text, token)], CONTEXT_BYTES);
        shown += context;
        // Only an escape such as `%20` ends in a letter or a digit here, and it would hide the token's start.
        shown += if context.ends_with(|c: char| c.is_ascii_alphanumeric()) { " " } else { "" };
        starts.push(shown.len());
        shown += head(token, SHOWN_BYTES);
        shown += "\n\n";
    }
    let Ok(findings) = PROVIDERS.scan(&shown, &DefaultPolicy) else {
        // What could not be checked does not travel.
        return found.extend(tokens);
    };
    for finding in findings.iter().filter(|finding| !IGNORED_DETECTORS.contains(&finding.detector())) {
        let (from, to) = (finding.range().start(), finding.range().end());
        let Some(nth) = starts.partition_point(|&start| start < to).checked_sub(1) else { continue };
        let (token, from, to) = (tokens[nth], from.saturating_sub(starts[nth]), to - starts[nth]);
        found.extend(token.get(from..if to < SHOWN_BYTES { to.min(token.len()) } else { token.len() }));
    }
}

fn is_token_byte(b: u8) -> bool {
    b.is_ascii_alphanumeric() || matches!(b, b'_' | b'-' | b'.' | b'+' | b'/' | b'~')
}

/// The part of `token` from the first key in it to its end.
fn known_key(token: &str) -> Option<&str> {
    let mut judged = 0;
    for piece in runs(token, |b| b.is_ascii_alphanumeric()).filter(|piece| piece.len() > 1) {
        let start = offset(token, piece);
        let rest = head(&token[start..], 200);
        let body = |prefix: &&str| {
            // Comparing one byte first saves most of the time.
            let body = Some(rest)
                .filter(|rest| rest.as_bytes()[0] == prefix.as_bytes()[0])?
                .strip_prefix(*prefix)?;
            Some(take_while(body, |c| c != '.' && c != '/'))
        };
        let mut is_key = (piece.len() >= SHORTEST_BODY || rest.starts_with("AA")) && is_other_key(rest);
        if start < judged {
            // A key among the words of a body would have made that body count as one.
        } else if let Some(body) = PREFIXES.iter().find_map(body) {
            is_key |= body.len() >= SHORTEST_BODY && is_key_body(body);
            judged = start + body.len() / 2;
        } else if let Some(body) = COMMON_PREFIXES.iter().find_map(body) {
            is_key |=
                body.len() >= 20 && (is_random(body) || has_long_piece(body, 30)) && !is_placeholder(body);
            judged = start + body.len() / 2;
        }
        if is_key {
            return Some(&token[start..]);
        }
    }
    None
}

/// A key that was pasted right after a word. Words end in `sk` too, so more is asked of it.
fn glued_key(token: &str) -> Option<&str> {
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
    Some(&token[start..])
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
    (generated || (digits >= 3 && has_free_digits(body))) && !is_placeholder(body)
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
