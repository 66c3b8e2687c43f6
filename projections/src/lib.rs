//! What is read: tables that follow the log, and the status, capsule and timeline made from them.

pub mod answers;
pub mod attendance;
pub mod capsule;
mod format_1;
mod header;
pub mod history;
pub mod holds;
pub mod inbox;
pub mod jobs;
mod language;
pub mod news;
mod party;
mod projector;
mod reason;
mod refusal;
pub mod runs;
pub mod setups;
pub mod status;
pub mod timeline;
mod upgrade;
pub mod usage;
pub mod verify;
mod viewer;
pub mod words;

pub use language::{Candidate, Candidates, Language, Say, Typed};
pub use party::Party;
pub use projector::{Projector, is_current, rebuild};
pub use refusal::Refusal;
pub use upgrade::upgrade;
pub use viewer::{Action, Participant, Viewer};
