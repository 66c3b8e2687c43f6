//! Claude Code's transcripts: one JSON Lines file for each conversation, whose records form a tree.

pub mod branch;
pub mod list;
pub mod live;
mod marks;
mod parents;
pub mod record;
mod tools;
