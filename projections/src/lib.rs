//! What is read: tables that follow the log, and the status, capsule and timeline made from them.

pub mod answers;
pub mod capsule;
pub mod holds;
pub mod inbox;
pub mod jobs;
mod projector;
mod reason;
pub mod runs;
pub mod setups;
pub mod status;
pub mod timeline;
pub mod verify;

pub use projector::{Projector, is_current, rebuild};
