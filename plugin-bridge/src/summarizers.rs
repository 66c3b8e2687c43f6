//! Sends each model call that the engine makes by itself to where its route says.

use async_trait::async_trait;
use sideband_actors::ports::{Completion, Environment, ModelRequest, Summarizers};
use sideband_events::Route;
use sideband_models::{Access, Endpoints};

#[derive(Default)]
pub(crate) struct OwnSummarizers {
    endpoints: Endpoints,
}

#[async_trait(?Send)]
impl Summarizers for OwnSummarizers {
    fn admit(&self, route: &Route, environment: &Environment) -> Result<(), String> {
        let Route::Endpoint { key_env, .. } = route else { return Ok(()) };
        self.endpoints.admit(Some(route), Some(Access::from_environment(environment, key_env.as_deref())))
    }

    async fn complete(&self, route: &Route, request: ModelRequest) -> Completion {
        match route {
            Route::Endpoint { url, model, key_env } => {
                self.endpoints.complete(url, model, key_env.clone(), request).await
            }
            _ => Completion::broken("the engine does not call this summarizer itself"),
        }
    }
}
