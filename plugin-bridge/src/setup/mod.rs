//! `sideband setup`, `remove` and `doctor`: Sideband's parts in Claude Code and Codex.

mod check;
mod doctor;
mod hook;
mod site;

pub use check::{Check, Verdict};
pub use doctor::{doctor, path_advice};
pub use hook::APPROVE_IN_CODEX;
pub(crate) use hook::check_hook;
pub use site::Site;
