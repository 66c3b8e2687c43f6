//! Replaces secrets with a marker.
//!
//! A secret is known by its own shape (`keys`, `pem`) or by what introduces it (`named`, `access`,
//! `login`).
//! Nothing here compiles a regular expression, so the first call costs about as much as any other.

mod access;
mod keys;
mod login;
mod named;
mod pem;
mod printable;
mod scan;
mod value;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

pub use crate::printable::printable;
use crate::scan::{runs, tail};

/// What stands where a secret was.
pub const MARKER: &str = "[redacted]";

/// Text without its secrets, and how many there were.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Redacted<'a> {
    pub text: Cow<'a, str>,
    pub count: u32,
}

/// Replaces each secret in `text` with [`MARKER`]. A second pass finds nothing.
pub fn redact(text: &str) -> Redacted<'_> {
    // A colour code can sit in the middle of a key, as in the output of `grep`.
    if text.contains('\x1b') {
        let plain = printable(text);
        let Redacted { text, count } = redact(&plain);
        if count > 0 {
            return Redacted { text: Cow::Owned(text.into_owned()), count };
        }
    }
    let mut redacted = Redacted { text: Cow::Borrowed(text), count: 0 };
    // A marker can give its neighbour the boundary that it lacked, so look until nothing is left.
    loop {
        let secrets = find(&redacted.text);
        if secrets.is_empty() {
            return redacted;
        }
        redacted.count += secrets.len() as u32;
        redacted.text = Cow::Owned(replace(&redacted.text, &secrets));
    }
}

/// Looks at the cue at this range of the text, adds the secrets that it leads to, and returns the
/// position before which no further cue needs a look.
type Rule = fn(&str, Range<usize>, &mut Vec<Range<usize>>) -> usize;

const RULES: [(&[&str], Rule); 16] = [
    (&["private key-----", "private key block-----"], pem::private_key),
    (&["://"], access::url),
    (&["authorization", "bearer "], access::authorization),
    (&["hooks.slack.com/services/", "discord.com/api/webhooks/", "/bot/v2/hook/"], access::webhook),
    (&["@tcp("], access::data_source),
    (&["cookie"], access::cookies),
    (&[" -p", " -a ", " -u", " --user", " -w ", " --body", "identified "], access::command),
    (&["账号", "帐号", "账户", "帳號"], login::account),
    (&["pin", "otp", "verification code", "验证码", "驗證碼"], login::code),
    (&["echo ", "printf "], login::piped),
    (&["net user ", "ctl add_user ", "convertto-securestring ", "sqlplus "], login::operand),
    (&["htpasswd "], login::htpasswd),
    (&[":$apr1$", ":$2a$", ":$2b$", ":$2y$", ":$1$", ":$5$", ":$6$", ":$y$", ":{sha}"], login::hash),
    (&[":5432:", ":6432:"], login::pgpass),
    (&["pass", "pw", "secret", "token", "key", "auth", "cred", "sig", "login", "psk"], named::english),
    (
        &["密码", "密碼", "口令", "密钥", "秘钥", "私钥", "金鑰", "密鑰", "令牌", "凭证", "凭据", "授权码"],
        named::chinese,
    ),
];

static CUES: LazyLock<(AhoCorasick, Vec<Rule>)> = LazyLock::new(|| {
    let (cues, rules): (Vec<&str>, _) =
        RULES.iter().flat_map(|&(cues, rule)| cues.iter().map(move |&cue| (cue, rule))).unzip();
    let mut builder = AhoCorasick::builder();
    builder.ascii_case_insensitive(true).match_kind(MatchKind::LeftmostLongest);
    (builder.build(cues).expect("a few short cues fit any automaton"), rules)
});

/// The secrets in `text`, in order and apart.
fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = candidates(text);
    found.extend(in_full_width(text));
    found.retain(|span| is_new(text, span));
    found.sort_unstable_by_key(|span| span.start);
    found.dedup_by(|next, kept| {
        let joins = next.start <= kept.end;
        if joins {
            kept.end = kept.end.max(next.end);
        }
        joins
    });
    found
}

fn candidates(text: &str) -> Vec<Range<usize>> {
    let mut found = keys::find(text);
    let (cues, rules) = &*CUES;
    let mut seen = 0;
    for cue in cues.find_iter(text) {
        if cue.start() >= seen {
            seen = rules[cue.pattern().as_usize()](text, cue.range(), &mut found);
        }
    }
    found
}

/// What shows once the full-width letters and digits of a Chinese keyboard are read as plain ones.
fn in_full_width(text: &str) -> Vec<Range<usize>> {
    let is_wide = |c| matches!(c, '０'..='９' | '＠'..='Ｚ' | 'ａ'..='ｚ' | '＿' | '－');
    if !memchr::memchr_iter(0xef, text.as_bytes()).any(|at| text[at..].starts_with(is_wide)) {
        return Vec::new();
    }
    let (mut plain, mut narrowed) = (String::with_capacity(text.len()), Vec::new());
    for c in text.chars() {
        narrowed.extend(is_wide(c).then_some(plain.len()));
        plain.push(if is_wide(c) { char::from((u32::from(c) - 0xfee0) as u8) } else { c });
    }
    // Each narrowed character was two bytes longer.
    let in_text = |at: usize| at + 2 * narrowed.partition_point(|&other| other < at);
    candidates(&plain).into_iter().map(|span| in_text(span.start)..in_text(span.end)).collect()
}

/// Whether `span` holds a secret that is not yet replaced, which makes each round one of progress.
fn is_new(text: &str, span: &Range<usize>) -> bool {
    let before = tail(&text[..span.start], MARKER.len() - 1);
    let starts_in_marker =
        before.rfind('[').is_some_and(|at| text[span.start - before.len() + at..].starts_with(MARKER));
    let secret = &text[span.clone()];
    // A value is read without a closing bracket.
    let has_marker = secret.contains(MARKER.trim_end_matches(']'));
    let has_more =
        || runs(secret, |b| b.is_ascii_alphanumeric()).any(|piece| value::is_random(&secret[piece]));
    !secret.is_empty() && !starts_in_marker && (!has_marker || has_more())
}

fn replace(text: &str, secrets: &[Range<usize>]) -> String {
    let mut out = String::with_capacity(text.len());
    let mut copied = 0;
    for secret in secrets {
        out.push_str(&text[copied..secret.start]);
        out.push_str(MARKER);
        copied = secret.end;
    }
    out + &text[copied..]
}
