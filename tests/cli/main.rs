//! `sideband send` and the job commands, from outside.

#[path = "../common/mod.rs"]
mod common;
mod faults;
mod files;
mod jobs;
mod reuse;
