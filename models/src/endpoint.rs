//! Streamed chat completions from an OpenAI-compatible server.

use std::{cell::RefCell, collections::HashMap, error::Error, net::IpAddr, time::Duration};

use eventsource_stream::Eventsource;
use futures::{StreamExt, future::ready};
use reqwest::{Client, Response, Url, header::HeaderMap, redirect::Policy};
use serde_json::{Value, json};
use sideband_events::{Route, Usage};
use sideband_redact::{MARKER, redact};

use crate::call::{Completion, ModelError, ModelRequest};

/// No summary takes this many bytes of stream, so a server that sends more is broken.
const MAX_STREAM: usize = 32 << 20;
const MAX_ERROR: usize = 64 << 10;

#[derive(Default)]
pub struct Endpoints {
    /// By URL and variable name, so that a key goes only where it was given for. It is held in memory alone.
    keys: RefCell<HashMap<(String, Option<String>), String>>,
    /// By whether the server is on this machine, and whether it speaks TLS.
    clients: RefCell<HashMap<(bool, bool), Client>>,
}

/// The URL to post to. A route is stored for good, so one that holds a credential is refused.
fn completions_url(endpoint: &str) -> Result<Url, String> {
    let url = Url::parse(endpoint.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url =
        url.ok_or("the endpoint must be an http:// or https:// URL, such as http://localhost:8080/v1")?;
    let key_in_query = url
        .query_pairs()
        .any(|(name, _)| ["key", "token", "sig"].iter().any(|it| name.to_lowercase().contains(it)));
    if !url.username().is_empty() || url.password().is_some() || key_in_query || redact(endpoint).count > 0 {
        return Err(
            "the endpoint's URL holds a credential; pass the key in an environment variable instead".into()
        );
    }
    let base = url.path().trim_end_matches('/').trim_end_matches("/chat/completions").to_owned();
    url.set_path(&format!("{base}/chat/completions"));
    Ok(url)
}

impl Endpoints {
    /// Checks a route before it is stored, and keeps its key for the calls to come.
    pub fn admit(&self, route: Option<&Route>, key: Option<String>) -> Result<(), String> {
        let Some(Route::Endpoint { url, key_env, .. }) = route else { return Ok(()) };
        completions_url(url)?;
        let key = key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        self.keys.borrow_mut().extend(key.map(|key| ((url.clone(), key_env.clone()), key)));
        Ok(())
    }

    pub async fn complete(
        &self,
        endpoint: &str,
        model: &str,
        key_env: Option<String>,
        request: ModelRequest,
    ) -> Completion {
        let key = self.keys.borrow().get(&(endpoint.into(), key_env)).cloned();
        let mut completion = match self.post(endpoint, model, key.as_deref(), request).await {
            Ok(response) if response.status().is_success() => read_stream(response).await,
            Ok(response) => read_error(response).await,
            Err(why) => Completion::broken(why),
        };
        // Servers echo a refused key, and it need not look like any known kind. A short one is a placeholder.
        if let (Some(error), Some(key)) = (&mut completion.error, key.filter(|key| key.len() >= 6)) {
            error.message = error.message.replace(&key, MARKER);
        }
        completion
    }

    async fn post(
        &self,
        endpoint: &str,
        model: &str,
        key: Option<&str>,
        request: ModelRequest,
    ) -> Result<Response, String> {
        let url = completions_url(endpoint)?;
        let host = url.host_str().unwrap_or_default().to_owned();
        let mut body = json!({
            "model": model,
            "messages": [{ "role": "system", "content": request.system }, { "role": "user", "content": request.user }],
            "stream": true,
            "stream_options": { "include_usage": true },
        });
        // OpenAI's reasoning models refuse `max_tokens`, which is the only name that most other servers know.
        let is_openai = host == "api.openai.com" || host.ends_with(".openai.azure.com");
        body[if is_openai { "max_completion_tokens" } else { "max_tokens" }] = request.max_tokens.into();
        if host == "api.deepseek.com" || model.starts_with("deepseek-") {
            body["thinking"] = json!({ "type": "disabled" });
        }
        let mut post = self.client(&host, url.scheme() == "https").map_err(explain)?.post(url).json(&body);
        if let Some(key) = key {
            post = post.bearer_auth(key);
        }
        post.send().await.map_err(explain)
    }

    fn client(&self, host: &str, has_tls: bool) -> reqwest::Result<Client> {
        let is_local = host == "localhost"
            || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        if let Some(client) = self.clients.borrow().get(&(is_local, has_tls)) {
            return Ok(client.clone());
        }
        // It fails only if a provider is installed already.
        let _ = rustls::crypto::ring::default_provider().install_default();
        // A redirect would send the conversation on to a server that nobody chose.
        let builder = Client::builder().redirect(Policy::none()).connect_timeout(Duration::from_secs(15));
        // Loading the system's roots takes time, and fails on an image that has none.
        let builder = if has_tls { builder } else { builder.tls_certs_only([]) };
        let client = if is_local { builder.no_proxy() } else { builder }.build()?;
        self.clients.borrow_mut().insert((is_local, has_tls), client.clone());
        Ok(client)
    }
}

fn explain(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |it| (*it).source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

fn body(
    response: Response,
    max_bytes: usize,
) -> impl futures::Stream<Item = reqwest::Result<impl AsRef<[u8]>>> + Unpin {
    let mut total = 0;
    response.bytes_stream().take_while(move |chunk| {
        let has_room = total < max_bytes;
        total += chunk.as_ref().map_or(0, |bytes| bytes.len());
        ready(has_room)
    })
}

async fn read_stream(response: Response) -> Completion {
    let mut events = body(response, MAX_STREAM).eventsource();
    let mut completion = Completion::default();
    let mut finish = None;
    while let Some(Ok(event)) = events.next().await {
        if event.data.trim() == "[DONE]" {
            finish.get_or_insert_with(|| "stop".to_owned());
            break;
        }
        let Ok(chunk) = serde_json::from_str::<Value>(&event.data) else {
            return Completion::broken("the stream holds an event that is not JSON");
        };
        if !chunk["error"].is_null() {
            let status = chunk["error"]["code"].as_u64().and_then(|code| code.try_into().ok()).or(Some(500));
            return Completion { error: Some(model_error(&chunk, status)), ..completion };
        }
        if let Some(input_tokens) = chunk["usage"]["prompt_tokens"].as_u64() {
            completion.usage = Usage {
                input_tokens,
                output_tokens: chunk["usage"]["completion_tokens"].as_u64().unwrap_or(0),
            };
        }
        let (choice, delta) = (&chunk["choices"][0], &chunk["choices"][0]["delta"]);
        completion.text.push_str(delta["content"].as_str().unwrap_or_default());
        completion.reasoned |= ["reasoning_content", "reasoning"]
            .iter()
            .any(|key| delta[key].as_str().is_some_and(|it| !it.is_empty()));
        finish = choice["finish_reason"].as_str().filter(|it| !it.is_empty()).map(String::from).or(finish);
    }
    // Some servers leave a model's reasoning at the start of its text.
    if let Some(thought) = completion.text.trim_start().strip_prefix("<think>") {
        completion.text = thought.split_once("</think>").map_or("", |(_, answer)| answer).into();
        completion.reasoned = true;
    }
    match finish.as_deref() {
        None => {
            completion.error = Completion::broken("the answer's stream ended before it was finished").error
        }
        Some("length") => completion.truncated = true,
        Some(reason @ ("content_filter" | "insufficient_system_resource" | "aborted")) => {
            completion.error = Some(ModelError { code: reason.to_uppercase(), ..ModelError::default() });
        }
        Some(_) => {}
    }
    completion
}

async fn read_error(response: Response) -> Completion {
    let (status, retry_after_ms) = (response.status(), retry_after_ms(response.headers()));
    let bytes = body(response, MAX_ERROR).fold(Vec::new(), |mut bytes, chunk| {
        chunk.iter().for_each(|it| bytes.extend(it.as_ref()));
        ready(bytes)
    });
    let text = String::from_utf8_lossy(&bytes.await).into_owned();
    let mut error =
        model_error(&serde_json::from_str(&text).unwrap_or(Value::String(text)), Some(status.as_u16()));
    if status.is_redirection() {
        error.message = "the endpoint redirects, and Sideband follows no redirect; give the final URL".into();
    }
    Completion { error: Some(ModelError { retry_after_ms, ..error }), ..Completion::default() }
}

fn model_error(body: &Value, status: Option<u16>) -> ModelError {
    let error = &body["error"];
    let first = |places: &[&Value]| places.iter().find_map(|it| it.as_str()).unwrap_or_default().to_owned();
    let message = first(&[&error["message"], error, &body["message"], &body["detail"], body]);
    ModelError { code: first(&[&error["code"], &error["type"]]), status, message, retry_after_ms: None }
}

/// `Retry-After` is a number of seconds or a date.
fn retry_after_ms(headers: &HeaderMap) -> Option<u64> {
    let value = headers.get("retry-after")?.to_str().ok()?.trim();
    let until = || Some(chrono::DateTime::parse_from_rfc2822(value).ok()?.to_utc() - chrono::Utc::now());
    let seconds = value.parse::<f64>().ok().or_else(|| until().map(|left| left.as_seconds_f64()))?;
    Some((seconds * 1000.0) as u64)
}
