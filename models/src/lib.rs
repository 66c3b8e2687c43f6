//! The summarizers that Sideband calls itself, and what their answers mean.
//!
//! Only [`Endpoints`] and [`complete_on_login`] do I/O. The rest holds for every route: where a transcript is
//! cut, whether an answer is a summary, what an error means, and what to try next.

mod access;
mod answer;
mod call;
pub mod cuts;
mod endpoint;
mod error;
mod judge;
mod login;
mod pace;
mod retry;

pub use access::{Access, check_key_variable, environment};
pub use call::{Completion, ModelError, ModelRequest};
pub use endpoint::Endpoints;
pub use error::CallError;
pub use judge::{JUDGE_REVISION, judge};
pub use login::complete_on_login;
pub use pace::Pace;
pub use retry::{Attempts, Retry};
