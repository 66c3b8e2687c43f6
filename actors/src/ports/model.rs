//! The summarizers.

use std::collections::BTreeMap;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use sideband_events::Route;
pub use sideband_models::{Completion, ModelError, ModelRequest};
use ts_rs::TS;

/// A client's environment variables. The engine outlives the terminal that started it, and so has none of
/// its own. They hold keys, and are never stored.
pub type Environment = BTreeMap<String, String>;

/// The summarizers that the engine calls by itself.
#[async_trait(?Send)]
pub trait Summarizers {
    /// Checks a route before it is stored, and keeps what its calls need from `environment`.
    fn admit(&self, route: &Route, environment: &Environment) -> Result<(), String>;
    /// A tool-free call. Dropping the future aborts it.
    async fn complete(&self, route: &Route, request: ModelRequest) -> Completion;
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ModelName {
    pub provider: String,
    pub model: String,
}

impl From<ModelName> for Route {
    fn from(ModelName { provider, model }: ModelName) -> Self {
        Self::Host { provider, model }
    }
}
