//! The engine's edge: its socket, the methods and tools that it serves there, and the client that reaches it.

mod agents;
mod caller;
pub mod client;
mod dsh;
pub mod grammar;
mod host_methods;
mod in_memory;
pub mod launch;
pub mod methods;
pub mod replies;
pub mod rpc;
pub mod server;
pub mod setup;
mod summarizers;
pub mod tools;
pub mod trace;
pub mod typescript;
mod wire;

pub use in_memory::InMemory;
pub use sideband_models::environment;

/// The version that a client gives on connecting.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
