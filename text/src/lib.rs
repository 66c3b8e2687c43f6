//! Pure functions over conversation text: no I/O, no clock, no model.

mod code;
pub mod compose;
pub mod extract;
pub mod frame;
mod literal;
mod no_match;
pub mod prompt;
mod reading;
pub mod reasoning;
mod scan;
mod section;

/// Who wrote a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    User,
    Assistant,
}

/// One visible message of a conversation.
#[derive(Clone, Copy, Debug)]
pub struct Message<'a> {
    pub role: Role,
    pub text: &'a str,
}
