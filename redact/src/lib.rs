//! Replaces secrets with a marker.
//!
//! The rules read a normalized view of the text (`normalize`), and each adds the slices of it that are
//! secret. A secret is known by its shape (`keys`, `pem`), by a name that leads to it (`name`, then
//! `assignment`, `sentence` or `table`), or by its place in a format (`formats`, `command`).
//!
//! Time is linear because a rule looks only a fixed distance from its cue, or never returns to what it
//! has read. Nothing compiles a regular expression, so the first call is cheap.

mod assignment;
mod command;
mod formats;
mod keys;
mod looks;
mod name;
mod normalize;
mod pem;
mod printable;
mod scan;
mod sentence;
mod table;
mod value;

use std::borrow::Cow;
use std::ops::Range;

use crate::normalize::Normalized;
pub use crate::printable::printable;
pub use crate::scan::name_parts;
use crate::scan::offset;
pub use crate::value::MARKER;

/// A marker can give its neighbour the boundary that it lacked, so the rules run until they find nothing.
/// Text needs one round and a check, and rarely two.
const MOST_ROUNDS: usize = 8;

/// Text without its secrets, and how many there were.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Redacted<'a> {
    pub text: Cow<'a, str>,
    pub count: u32,
}

/// Replaces each secret in `text` with [`MARKER`], and keeps every other byte. A second pass finds nothing.
pub fn redact(text: &str) -> Redacted<'_> {
    let mut redacted = Redacted { text: Cow::Borrowed(text), count: 0 };
    for _ in 0..MOST_ROUNDS {
        let secrets = find(&redacted.text);
        if secrets.is_empty() {
            return redacted;
        }
        redacted.count += secrets.len() as u32;
        redacted.text = Cow::Owned(replace(&redacted.text, &secrets));
    }
    // Text built so that each marker uncovers another secret would take quadratic time. None of it travels.
    Redacted { text: Cow::Borrowed(MARKER), count: redacted.count }
}

/// The secrets in `source`, in order and apart.
fn find(source: &str) -> Vec<Range<usize>> {
    let normalized = Normalized::new(source);
    let text = &*normalized.text;
    let mut found = Vec::new();
    keys::find(text, &mut found);
    pem::find(text, &mut found);
    formats::find(text, &mut found);
    command::find(text, &mut found);
    table::find(text, &mut found);
    let mut lists = assignment::Lists::default();
    for name in name::all(text) {
        if let Some(password) = sentence::after_user(&name) {
            found.push(password.text);
        } else if !assignment::find(&name, &mut lists, &mut found) {
            sentence::find(&name, &mut lists, &mut found);
        }
    }
    found.retain(|secret| is_new(text, secret));
    found.sort_unstable_by_key(|secret| offset(text, secret));

    let mut spans: Vec<Range<usize>> = Vec::new();
    for secret in found {
        let mut span = offset(text, secret)..offset(text, secret) + secret.len();
        if let Some(joined) = spans.pop_if(|last| span.start <= last.end) {
            span = joined.start..joined.end.max(span.end);
        }
        span.end += value::unread(secret, &text[span.end..]);
        spans.push(span);
    }
    spans.into_iter().map(|span| normalized.in_source(span)).collect()
}

/// Whether `secret` is more than a marker with a few words around it.
fn is_new(text: &str, secret: &str) -> bool {
    if secret.is_empty() {
        return false;
    }
    let (start, reach) = (offset(text, secret), MARKER.len() - 1);
    let around = text.floor_char_boundary(start.saturating_sub(reach))
        ..text.ceil_char_boundary(start + secret.len() + reach);
    let touches_marker = text[around.clone()]
        .match_indices(MARKER)
        .any(|(at, _)| around.start + at < start + secret.len() && start < around.start + at + MARKER.len());
    !touches_marker || secret.split(MARKER).any(looks::is_random)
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
