//! Where a request goes, and which of the optional parameters its server takes.

use reqwest::Url;
use serde_json::{Value, json};
use sideband_redact::redact;

use crate::call::{ModelError, ModelRequest};

/// The URL to post to. A route is stored for good, so one that holds a credential is refused.
pub(super) fn completions_url(endpoint: &str) -> Result<Url, String> {
    let url = Url::parse(endpoint.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url =
        url.ok_or("the endpoint must be an http:// or https:// URL, such as http://localhost:8080/v1")?;
    let key_in_query = url
        .query_pairs()
        .any(|(name, _)| ["key", "token", "sig"].iter().any(|word| name.to_lowercase().contains(word)));
    if !url.username().is_empty() || url.password().is_some() || key_in_query || redact(endpoint).count > 0 {
        return Err(
            "the endpoint's URL holds a credential; pass the key in an environment variable instead".into()
        );
    }
    let base = url.path().trim_end_matches('/').trim_end_matches("/chat/completions").to_owned();
    url.set_path(&format!("{base}/chat/completions"));
    Ok(url)
}

/// The parameters that servers disagree on. Each is sent until the server rejects it by name.
#[derive(Clone, Copy)]
pub(super) struct Dialect {
    /// Else `max_completion_tokens`, which OpenAI's reasoning models require and most other servers ignore.
    max_tokens: bool,
    /// DeepSeek's switch for reasoning, which is on by default.
    thinking: bool,
    stream_options: bool,
}

impl Dialect {
    pub fn first(model: &str) -> Self {
        Self { max_tokens: true, thinking: model.starts_with("deepseek-"), stream_options: true }
    }

    pub fn body(self, model: &str, request: &ModelRequest) -> Value {
        let mut body = json!({
            "model": model,
            "messages": [{ "role": "system", "content": request.system }, { "role": "user", "content": request.user }],
            "stream": true,
        });
        body[if self.max_tokens { "max_tokens" } else { "max_completion_tokens" }] =
            request.max_tokens.into();
        if self.thinking {
            body["thinking"] = json!({ "type": "disabled" });
        }
        if self.stream_options {
            body["stream_options"] = json!({ "include_usage": true });
        }
        body
    }

    /// Gives up the parameters that `error` rejects, and says whether there were any.
    pub fn adapt(&mut self, error: &ModelError) -> bool {
        if !matches!(error.status, Some(400 | 422)) {
            return false;
        }
        let words = format!("{} {}", error.code, error.message).to_lowercase();
        // A complaint about the limit's value names it too, and another name would not help.
        let is_about_value = ["too large", "at most", "less than", "range", "exceed", "context"]
            .iter()
            .any(|word| words.contains(word));
        let is_unknown =
            ["support", "unknown", "unrecognized", "not permitted", "not allowed", "max_completion_tokens"]
                .iter()
                .any(|word| words.contains(word));
        let rejected = [
            (&mut self.max_tokens, words.contains("max_tokens") && is_unknown && !is_about_value),
            (&mut self.thinking, words.contains("thinking")),
            (&mut self.stream_options, words.contains("stream_options")),
        ];
        let mut has_changed = false;
        for (is_sent, is_rejected) in rejected {
            if *is_sent && is_rejected {
                (*is_sent, has_changed) = (false, true);
            }
        }
        has_changed
    }
}
