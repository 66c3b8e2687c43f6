//! The summarizers that Sideband calls itself, and what their answers mean.

mod call;
mod endpoint;

pub use call::{Completion, ModelError, ModelRequest};
pub use endpoint::Endpoints;
