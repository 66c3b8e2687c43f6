//! Sends each model call that the engine makes by itself to where its route says.

use std::{cell::RefCell, collections::HashMap, rc::Rc, sync::Arc, time::Duration};

use async_trait::async_trait;
use sideband_actors::ports::{Completion, Environment, ModelRequest, Summarizers};
use sideband_events::{HostKind, Route};
use sideband_hosts::Home;
use sideband_models::{Access, Endpoints, complete_on_login};
use tokio::time::{Instant, sleep};

use crate::agents::Homes;

/// An engine resumes its jobs before the client that started it has said `hello`.
const WAIT_FOR_CLIENT: Duration = Duration::from_secs(5);

pub(crate) struct OwnSummarizers {
    endpoints: Endpoints,
    homes: Rc<Homes>,
    /// By a home's digest, the variables of whoever last sent on its login. Any other client may lack its keys.
    senders: RefCell<HashMap<(HostKind, String), Arc<Environment>>>,
}

impl OwnSummarizers {
    pub fn new(homes: Rc<Homes>) -> Self {
        Self { endpoints: Endpoints::default(), homes, senders: RefCell::default() }
    }

    /// The home with this digest, and the variables to run its host with.
    async fn login(&self, host: HostKind, digest: &str) -> Option<(Home, Arc<Environment>)> {
        let known = || {
            let home = self.homes.with_digest(host, digest)?;
            let sender = self.senders.borrow().get(&(host, digest.into())).cloned();
            let environment = sender.or_else(|| self.homes.environment(&home))?;
            Some((home, environment))
        };
        let deadline = Instant::now() + WAIT_FOR_CLIENT;
        while known().is_none() && Instant::now() < deadline {
            sleep(Duration::from_millis(50)).await;
        }
        known()
    }
}

#[async_trait(?Send)]
impl Summarizers for OwnSummarizers {
    fn admit(&self, route: &Route, environment: &Environment) -> Result<(), String> {
        match route {
            Route::Endpoint { key_env, .. } => self
                .endpoints
                .admit(Some(route), Some(Access::from_environment(environment, key_env.as_deref()))),
            Route::Login { host, home: digest, .. } => {
                let home = self.homes.with_digest(*host, digest);
                let is_senders = home.is_some_and(|home| Homes::named(home.host, environment) == Some(home));
                if is_senders && !Homes::is_filtered(environment) {
                    self.senders.borrow_mut().insert((*host, digest.clone()), Arc::new(environment.clone()));
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    async fn complete(&self, route: &Route, request: ModelRequest) -> Completion {
        match route {
            Route::Endpoint { url, model, key_env } => {
                self.endpoints.complete(url, model, key_env.clone(), request).await
            }
            Route::Login { host, model, home } => match self.login(*host, home).await {
                Some((home, environment)) => {
                    complete_on_login(home.host, model.as_deref(), &environment, request).await
                }
                None => {
                    Completion::not_started("no command with that login's variables has reached this engine")
                }
            },
            _ => Completion::broken("the engine does not call this summarizer itself"),
        }
    }
}
