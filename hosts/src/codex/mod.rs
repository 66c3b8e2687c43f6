//! Codex's rollouts: JSON Lines files, of which a rewound or forked thread has several.

pub mod history;
pub mod list;
pub mod live;
mod marks;
pub mod record;
pub mod rollout;
mod tools;
