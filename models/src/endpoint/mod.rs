//! Chat completions from an OpenAI-compatible server. Nothing here reads the process's environment.

mod connection;
mod request;
mod response;

use std::{cell::RefCell, collections::HashMap};

use reqwest::{Client, Url};
use sideband_events::Route;
use sideband_redact::MARKER;

use self::request::Dialect;
use crate::{
    access::{Access, check_key_variable},
    call::{Completion, ModelRequest},
};

#[derive(Default)]
pub struct Endpoints {
    /// By URL and the name of the key's variable, so that a key goes only where it was given for.
    servers: RefCell<HashMap<(String, Option<String>), Server>>,
    /// By URL and model.
    dialects: RefCell<HashMap<(String, String), Dialect>>,
}

#[derive(Default)]
struct Server {
    access: Access,
    /// Made at the first call, since loading the system's certificates takes time.
    client: Option<Client>,
}

impl Endpoints {
    /// Checks a route before it is stored, and keeps `access` for its calls. With `None`, what it has stays.
    pub fn admit(&self, route: Option<&Route>, access: Option<Access>) -> Result<(), String> {
        let Some(Route::Endpoint { url, key_env, .. }) = route else { return Ok(()) };
        request::completions_url(url)?;
        if let Some(name) = key_env {
            check_key_variable(name).map_err(|why| format!("the API key variable {why}"))?;
        }
        let mut servers = self.servers.borrow_mut();
        let server = servers.entry((url.clone(), key_env.clone())).or_default();
        if let Some(access) = access {
            let access = access.or_key_of(&server.access);
            if access != server.access {
                *server = Server { access, client: None };
            }
        }
        Ok(())
    }

    pub async fn complete(
        &self,
        endpoint: &str,
        model: &str,
        key_env: Option<String>,
        request: ModelRequest,
    ) -> Completion {
        let (url, client, key) = match self.connect(endpoint, key_env) {
            Ok(connection) => connection,
            Err(why) => return Completion::not_started(why),
        };
        let name = (endpoint.to_owned(), model.to_owned());
        let mut dialect = self.dialects.borrow().get(&name).copied().unwrap_or_else(|| Dialect::first(model));
        loop {
            let mut post = client.post(url.clone()).json(&dialect.body(model, &request));
            if let Some(key) = &key {
                post = post.bearer_auth(key);
            }
            let mut completion = match post.send().await {
                Ok(response) => response::read(response).await,
                Err(error) => Completion::broken(connection::explain(error)),
            };
            let Some(error) = &mut completion.error else {
                self.dialects.borrow_mut().insert(name, dialect);
                return completion;
            };
            if dialect.adapt(error) {
                continue;
            }
            // Servers echo a refused key, and it need not look like any known kind. A short one is a placeholder.
            if let Some(key) = key.filter(|key| key.len() >= 6) {
                error.message = error.message.replace(&key, MARKER);
            }
            return completion;
        }
    }

    /// The URL to post to, the client to do it with, and the key.
    fn connect(
        &self,
        endpoint: &str,
        key_env: Option<String>,
    ) -> Result<(Url, Client, Option<String>), String> {
        let url = request::completions_url(endpoint)?;
        let mut servers = self.servers.borrow_mut();
        let server = servers.entry((endpoint.into(), key_env)).or_default();
        let client = match &server.client {
            Some(client) => client,
            None => server.client.insert(connection::client(&url, &server.access)?),
        };
        Ok((url, client.clone(), server.access.key().map(String::from)))
    }
}
