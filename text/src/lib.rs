//! Pure functions over conversation text: no I/O, no clock, no model.

mod code;
pub mod compose;
mod cues;
pub mod extract;
pub mod frame;
pub mod json;
mod language;
mod literal;
mod message;
mod no_match;
pub mod passage;
mod paste;
pub mod prompt;
pub mod reasoning;
mod scan;
pub mod search;

pub use message::{Message, Role};
