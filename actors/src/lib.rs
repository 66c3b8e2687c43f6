//! What is done: the actors, the ports through which they reach the world, and [`Engine`], their one handle.
//!
//! A handoff goes through `capture`, `summarize` and `deliver`. Each step is a command to `journal`, and
//! each commit is the message that starts the next step.

mod actions;
mod cancel;
mod capture;
mod clients;
mod deliver;
mod engine;
pub mod erase;
mod error;
mod journal;
pub mod ports;
mod reach;
mod relay_setup;
mod runs;
mod settings;
mod shared;
mod summarize;

pub use actions::Act;
pub use capture::{Order, Sender, Submission, Target, TargetInfo, TargetState};
pub use deliver::{Capsule, ClaimRequest};
pub use engine::{Engine, Options, block_on};
pub use error::{Error, Result};
pub use journal::rebuild;
pub use relay_setup::HostEntry;
pub use runs::{RunRef, StartRun};
pub use settings::Settings;
pub use shared::Config;
