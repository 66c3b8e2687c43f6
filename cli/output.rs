//! Everything that the command prints. Stored text never reaches a terminal with control codes in it.

use std::{
    fmt::Display,
    io::{Write, stderr, stdout},
};

use anyhow::Result;
use serde::Serialize;
pub use sideband_projections::words::lines;
use sideband_text::frame::printable;

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints `value` with `--json`, and else what `words` gives.
    pub fn report<T: Serialize>(self, value: &T, words: impl FnOnce(&T) -> String) -> Result<()> {
        if self.json { Ok(writeln!(stdout(), "{}", json(value)?)?) } else { print(&words(value)) }
    }
}

/// One line of JSON. The controls that JSON lets through are escaped too, which leaves the value as it is.
pub fn json(value: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string(value)?;
    let is_control = |letter: char| {
        letter.is_control() || matches!(letter, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
    };
    if !json.contains(is_control) {
        return Ok(json);
    }
    Ok(json
        .chars()
        .map(
            |letter| if is_control(letter) { format!("\\u{:04x}", u32::from(letter)) } else { letter.into() },
        )
        .collect())
}

pub fn print(text: &str) -> Result<()> {
    let mut out = stdout().lock();
    writeln!(out, "{}", printable(text))?;
    Ok(out.flush()?)
}

/// A line for the person, on standard error.
pub fn note(text: impl Display) {
    let _ = writeln!(stderr(), "{}", printable(&text.to_string()));
}
