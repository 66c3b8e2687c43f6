//! The settings of handoffs: DSH's row `sideband`, the store's `config.toml`, and `--set`.

use std::collections::BTreeMap;

use garde::Validate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sideband_events::Route;
use sideband_models::check_key_variable;
use sideband_projections::Refusal;
use sideband_redact::redact;
use ts_rs::TS;

/// The settings whose values are text.
const TEXT_KEYS: [&str; 4] = ["provider", "model", "endpoint", "apiKeyEnv"];
/// Longer than the name of any setting.
const MAX_NAME: usize = 24;

/// The settings of row `sideband`. The `$data` bound in the schema is Ajv's extension.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, TS, Validate)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
#[garde(allow_unvalidated)]
#[schemars(extend("allOf" = [
    { "if": { "required": ["provider"], "properties": { "provider": { "type": "string", "minLength": 1 } } },
      "then": { "required": ["model"], "properties": { "model": { "type": "string", "minLength": 1 } } } },
    { "if": { "required": ["endpoint"], "properties": { "endpoint": { "type": "string" } } },
      "then": { "required": ["model"], "properties": { "model": { "type": "string", "minLength": 1 } } },
      "else": { "if": { "required": ["model"], "properties": { "model": { "type": "string", "minLength": 1 } } },
                "then": { "required": ["provider"],
                          "properties": { "provider": { "type": "string", "minLength": 1 } } } } },
]))]
pub struct Settings {
    /// With `model`, the summarizer's route. Empty uses the source Session's.
    pub provider: String,
    pub model: String,
    #[garde(range(min = 1, max = 5_000))]
    #[schemars(extend("allOf" = [{ "maximum": { "$data": "1/maxLastMessages" } }]))]
    pub default_last_messages: u32,
    #[garde(range(min = 1, max = 5_000))]
    pub max_last_messages: u32,
    /// Transcript per model call.
    #[garde(range(min = 1_000, max = 1_000_000))]
    pub max_input_chars: usize,
    #[garde(range(min = 64, max = 100_000))]
    pub max_focus_chars: usize,
    #[garde(range(min = 64, max = 32_768))]
    pub max_output_tokens: u32,
    #[garde(range(min = 256, max = 1_000_000))]
    pub max_summary_chars: usize,
    /// Per model call.
    #[garde(range(min = 1_000, max = 1_800_000))]
    pub summarization_timeout_ms: u64,
    /// Model calls at once.
    #[garde(range(min = 1, max = 64))]
    pub concurrency: usize,
    /// Jobs listed per Session.
    #[garde(range(min = 10, max = 10_000))]
    pub max_retained_jobs: usize,
    pub allow_room_targets: bool,
    #[garde(range(min = 1_000, max = 10_000_000))]
    pub max_capture_chars: usize,
    #[garde(range(min = 1, max = 1_000_000))]
    pub max_pending_jobs: usize,
    /// An OpenAI-compatible URL at which `model` summarizes, in place of DSH.
    #[schemars(pattern(r"^https?://[^/@\s]+(/\S*)?$"))]
    pub endpoint: Option<String>,
    /// The environment variable that holds the endpoint's key.
    #[schemars(pattern(r"^[A-Za-z_][A-Za-z0-9_]*$"))]
    pub api_key_env: Option<String>,
    /// Days after which the text of finished jobs is erased.
    #[garde(range(min = 0, max = 36_500))]
    pub retain_text_days: Option<u32>,
    pub agent_sends: AgentSends,
}

/// What becomes of a handoff that a Session's model sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum AgentSends {
    // It waits for the user's approval.
    Review,
    Allow,
    Off,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            provider: String::new(),
            model: String::new(),
            default_last_messages: 12,
            max_last_messages: 500,
            max_input_chars: 80_000,
            max_focus_chars: 4_000,
            max_output_tokens: 1_200,
            max_summary_chars: 24_000,
            summarization_timeout_ms: 120_000,
            concurrency: 16,
            max_retained_jobs: 200,
            allow_room_targets: true,
            max_capture_chars: 2_000_000,
            max_pending_jobs: 10_000,
            endpoint: None,
            api_key_env: None,
            retain_text_days: None,
            agent_sends: AgentSends::Review,
        }
    }
}

impl Settings {
    /// Refuses values that are out of range or that contradict each other.
    pub fn check(&self) -> Result<(), String> {
        let problem = if let Err(report) = self.validate() {
            let complaints = report.iter().map(|(field, error)| {
                format!("{} is {error}", self.name_like(&field.to_string()).unwrap_or_default())
            });
            complaints.collect::<Vec<_>>().join("; ")
        } else if [&self.provider, &self.model].iter().any(|name| redact(name).count > 0) {
            "provider or model holds a key; put it in an environment variable, and name that in apiKeyEnv"
                .into()
        } else if let Some(Err(why)) = self.api_key_env.as_deref().map(check_key_variable) {
            format!("apiKeyEnv {why}")
        } else if self.endpoint.is_some() && self.model.is_empty() {
            "endpoint needs a model".into()
        } else if self.endpoint.is_none() && self.provider.is_empty() != self.model.is_empty() {
            "set both provider and model, or neither".into()
        } else if self.default_last_messages > self.max_last_messages {
            "defaultLastMessages is more than maxLastMessages".into()
        } else {
            return Ok(());
        };
        Err(problem)
    }

    pub(crate) fn without_route(&self) -> Self {
        Self {
            provider: String::new(),
            model: String::new(),
            endpoint: None,
            api_key_env: None,
            ..self.clone()
        }
    }

    /// These settings with `values` laid over them, or what is wrong with those.
    ///
    /// The complaint never quotes a value, which may be a key that was pasted in the wrong place.
    pub(crate) fn with(&self, values: Map<String, Value>) -> Result<Self, String> {
        let mut settings = self.clone();
        for (name, value) in values {
            let mut all = settings.values();
            let Some(usual) = all.insert(name.clone(), unquoted(&name, value)) else {
                return Err(self.unknown(&name));
            };
            let kind = match usual {
                _ if TEXT_KEYS.contains(&name.as_str()) => "text",
                _ if name == "agentSends" => "review, allow or off",
                Value::Bool(_) => "true or false",
                _ => "a whole number within its range",
            };
            settings = serde_json::from_value(all.into()).map_err(|_| format!("{name} takes {kind}"))?;
        }
        settings.check().map(|()| settings)
    }

    fn unknown(&self, typed: &str) -> String {
        if let Some(name) = self.name_like(typed) {
            return format!("unknown setting {typed}; did you mean {name}?");
        }
        // A key can stand in a name's place too.
        let is_a_name = typed.len() <= MAX_NAME
            && typed.chars().all(|letter| letter.is_ascii_alphabetic() || "_-.".contains(letter));
        let names: Vec<_> = self.values().into_iter().map(|(name, _)| name).collect();
        let typed = if is_a_name { format!(" {typed}") } else { String::new() };
        format!("unknown setting{typed}; the settings are {}", names.join(", "))
    }

    /// The setting that is spelt so, but for letter case, hyphens and underscores.
    fn name_like(&self, typed: &str) -> Option<String> {
        let letters = typed.replace(['_', '-'], "");
        self.values().into_iter().map(|(name, _)| name).find(|name| name.eq_ignore_ascii_case(&letters))
    }

    /// [`Self::with`] for `KEY=VALUE` as typed. It also gives the limits among them, which a job keeps.
    pub(crate) fn with_typed(
        self,
        typed: &BTreeMap<String, String>,
    ) -> Result<(Self, BTreeMap<String, u64>), Box<Refusal>> {
        if typed.is_empty() {
            return Ok((self, BTreeMap::new()));
        }
        let invalid = |why| Box::new(Refusal::InvalidSettings { why });
        if typed.contains_key("retainTextDays") {
            return Err(invalid("retainTextDays covers a whole store; set it in config.toml".into()));
        }
        if typed.iter().any(|(key, text)| text.is_empty() && self.name_like(key).is_none()) {
            return Err(invalid("--set takes KEY=VALUE, such as maxInputChars=12000".into()));
        }
        let value = |(key, text): (&String, &String)| (key.clone(), unquoted(key, text.as_str().into()));
        let values: Map<_, _> = typed.iter().map(value).collect();
        let limits = values.iter().filter_map(|(key, value)| Some((key.clone(), value.as_u64()?))).collect();
        // The configured key was given for the configured endpoint, and goes to no other.
        let changes_server = typed.contains_key("endpoint") || typed.contains_key("provider");
        let base = if changes_server { self.without_route() } else { self };
        Ok((base.with(values).map_err(invalid)?, limits))
    }

    fn values(&self) -> Map<String, Value> {
        match serde_json::to_value(self) {
            Ok(Value::Object(values)) => values,
            _ => unreachable!("a struct of numbers and strings is a JSON object"),
        }
    }

    /// Forgets an `apiKeyEnv` that names no variable of the caller's. It may be the key itself, and both
    /// settings and routes are stored, so this comes before any use of them.
    pub fn drop_unset_key_variable(&mut self, environment: &BTreeMap<String, String>) {
        self.api_key_env.take_if(|name| !environment.contains_key(name));
    }

    /// The route that the settings choose, if they choose one.
    pub fn route(&self) -> Option<Route> {
        let model = self.model.clone();
        match &self.endpoint {
            Some(url) => Some(Route::Endpoint { url: url.clone(), model, key_env: self.api_key_env.clone() }),
            None if model.is_empty() => None,
            None => Some(Route::Host { provider: self.provider.clone(), model }),
        }
    }
}

/// A number or a truth value that came as text: in quotes, or from the command line.
fn unquoted(name: &str, value: Value) -> Value {
    let text = value.as_str().filter(|_| !TEXT_KEYS.contains(&name));
    text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or(value)
}
