//! Small pieces that every report is worded with.

use chrono::SecondsFormat;
use sideband_events::Time;
use sideband_redact::redact;
use sideband_text::frame::{one_line, truncate};

/// A time as the header and the timeline write it.
pub fn timestamp(time: Time) -> String {
    time.to_rfc3339_opts(SecondsFormat::Millis, true)
}

/// `1 call`, `2 calls`.
pub fn counted<N: std::fmt::Display + PartialEq + From<u8>>(count: N, noun: &str) -> String {
    format!("{count} {noun}{}", if count == N::from(1) { "" } else { "s" })
}

/// Each item on a line of its own.
pub fn lines(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join("\n")
}

/// One line of at most `max_chars` characters, with an ellipsis where it was cut.
pub fn shorten(text: &str, max_chars: usize) -> String {
    let line = one_line(truncate(text, max_chars + 1));
    if line.chars().count() <= max_chars { line } else { format!("{}…", truncate(&line, max_chars - 1)) }
}

/// [`shorten`] for text that may hold a secret. Redaction comes first, since a cut secret would go unnoticed.
pub fn excerpt(text: &str, max_chars: usize) -> String {
    shorten(&redact(text).text, max_chars)
}
