//! What the engine needs from the world. The types cross the wire to the plugin as they stand here.

mod conversation;
mod error;
mod host;
mod model;
mod rooms;
mod tasks;

pub use self::{conversation::*, error::*, host::*, model::*, rooms::*, tasks::*};

/// The time, to the millisecond.
pub type Clock = std::sync::Arc<dyn Fn() -> sideband_events::Time + Send + Sync>;

pub fn system_clock() -> Clock {
    std::sync::Arc::new(|| chrono::SubsecRound::trunc_subsecs(chrono::Utc::now(), 3))
}
