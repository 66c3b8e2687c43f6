//! Erasure: `forget`, and `retainTextDays`.

mod forget;
mod retention;
mod stream;

pub use self::forget::{Forgotten, Sharer};
pub(crate) use self::{forget::forget, retention::start_retention};
