//! Other agents' conversations, as their own files hold them.
//!
//! Everything here but [`program`] only reads, and blocks while it does. No text is redacted yet.

pub mod chat;
mod claude;
mod codex;
mod conversation;
pub mod cut;
mod entry;
mod error;
mod folders;
mod home;
mod injected;
mod json;
mod lines;
mod marks;
pub mod own_words;
pub mod plugin;
pub mod program;
pub mod sightings;
mod transcript;
pub mod work;

pub use conversation::{Activity, Conversation, Live};
pub use entry::{Host, Message};
pub use error::{Error, Result};
pub use home::Home;
pub use transcript::{Messages, Transcript};
