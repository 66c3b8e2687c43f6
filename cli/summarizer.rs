//! The flags that choose what writes a summary.

use std::env;

use clap::{Args, error::ErrorKind};
use sideband_events::Route;

#[derive(Args, Default)]
pub struct Summarizer {
    /// Summarize at this OpenAI-compatible URL
    #[arg(long, value_name = "URL", requires = "model")]
    endpoint: Option<String>,
    /// The endpoint's model
    #[arg(long, value_name = "NAME", requires = "endpoint")]
    model: Option<String>,
    /// The variable that holds the endpoint's key [default: SIDEBAND_API_KEY; for OpenAI's and DeepSeek's own
    /// servers, OPENAI_API_KEY and DEEPSEEK_API_KEY]
    #[arg(long, value_name = "NAME", requires = "endpoint")]
    api_key_env: Option<String>,
    /// Use the built-in summarizer
    #[arg(long, conflicts_with = "endpoint")]
    no_model: bool,
}

impl Summarizer {
    pub fn route(self) -> Option<Route> {
        // The name is stored, so a key that was given in its place must not pass. A value parser would echo it.
        if self.api_key_env.as_ref().is_some_and(|name| env::var_os(name).is_none()) {
            let message =
                "--api-key-env: no such environment variable is set; give its name, never the key itself\n";
            clap::Error::raw(ErrorKind::InvalidValue, message).exit();
        }
        let (Some(url), Some(model)) = (self.endpoint, self.model) else {
            return self.no_model.then_some(Route::BuiltIn);
        };
        // A provider's key goes only to that provider, unless the user names it.
        let providers = [
            ("https://api.openai.com/", "OPENAI_API_KEY"),
            ("https://api.deepseek.com/", "DEEPSEEK_API_KEY"),
        ];
        let own = providers
            .into_iter()
            .find(|(origin, name)| format!("{url}/").starts_with(origin) && env::var_os(name).is_some());
        let key_env =
            self.api_key_env.unwrap_or_else(|| own.map_or("SIDEBAND_API_KEY", |(_, name)| name).into());
        Some(Route::Endpoint { url, model, key_env: Some(key_env) })
    }
}
