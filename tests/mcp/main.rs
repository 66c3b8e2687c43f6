//! `sideband mcp` from outside, with no DSH. What needs DSH or a real host is in `tests/relay`.

mod client;
#[path = "../common/mod.rs"]
mod common;
mod inbox;
mod lifetime;
mod projects;
mod setup;
