//! JSON-RPC 2.0 in both directions, one message to a line.

mod error_answer;
mod lines;
mod peer;

pub use self::{error_answer::*, lines::*, peer::*};
