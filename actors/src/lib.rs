//! What is done: the actors, the ports through which they reach the world, and [`Engine`], their one handle.
//!
//! A handoff goes through `capture`, `summarize` and `deliver`. Each step ends in a request to `journal`, and
//! `dispatch` turns each commit into the message that starts the next step.

mod actions;
mod attendance;
mod authorize;
mod background;
mod branch;
mod cancel;
mod capture;
mod configuration;
mod deliver;
mod directory;
mod dispatch;
mod engine;
mod erase;
mod error;
mod hosts;
mod journal;
mod mailboxes;
pub mod ports;
mod principal;
mod project;
mod reader;
mod recall;
mod relay_setup;
mod runs;
mod services;
mod settings;
mod summarize;

pub use actions::Act;
pub use background::is_panic_contained;
pub use capture::{LeftOut, Order, Queued, Submission, Target, With};
pub use configuration::{Config, store_settings};
pub use deliver::{Capsule, ClaimRequest, Claimed};
pub use directory::{TargetInfo, TargetState};
pub use engine::{Engine, Options, Reach, block_on};
pub use erase::{Forgotten, Sharer};
pub use error::{Error, Result};
pub use hosts::Attachment;
pub use ports::Source;
pub use principal::Principal;
pub use project::Project;
pub use recall::{Recall, Recalled};
pub use relay_setup::{HostEntry, Setups};
pub use runs::{Runs, StartRun};
pub use settings::{AgentSends, Settings};
