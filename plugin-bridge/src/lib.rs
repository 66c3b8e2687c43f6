//! The edge towards DSH and the engine's other clients: the wire, the slash command, and the ports over them.

pub mod client;
pub mod grammar;
mod host;
pub mod methods;
pub mod rpc;
pub mod server;
mod slash;
mod socket;
mod transcript;
pub mod wire;

pub use sideband_models::{Access, environment};
pub use slash::acted;
pub use transcript::Transcript;
