//! `sideband send`, the job commands and the engine's life, from outside.

#[path = "../common/mod.rs"]
mod common;
mod conversations;
mod faults;
mod files;
mod interruptions;
mod jobs;
mod life;
mod projects;
mod reuse;
mod settings;
mod transcripts;
mod with;
