//! What every tool shares. A tool is its arguments' type, whose doc comments are what the model reads.

use std::{pin::Pin, time::Duration};

use anyhow::{Result, anyhow};
use rmcp::{
    RoleServer,
    model::{CallToolResult, ContentBlock, JsonObject, ToolAnnotations},
    service::RequestContext,
};
use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use sideband_bridge::{client::Client, rpc::Method};
use sideband_events::Address;
use sideband_projections::{capsule::excerpt, jobs::Viewer};

use super::Server;

/// Beyond the longest `wait_run`, and under the 60 seconds after which hosts give up.
const DEADLINE: Duration = Duration::from_secs(50);

/// What a tool does to the world, which hosts use to decide whether to ask the user.
#[derive(PartialEq)]
pub enum Effect {
    Reads,
    Adds,
    /// It can undo or change what is there.
    Alters,
}

pub trait Tool: DeserializeOwned + JsonSchema + Send {
    const NAME: &'static str;
    const EFFECT: Effect;

    fn run(self, call: &Call) -> impl Future<Output = Result<CallToolResult>> + Send;
}

/// One call of a tool.
pub struct Call<'a> {
    pub(super) server: &'a Server,
    /// The client's name.
    pub client: &'a str,
    pub context: &'a RequestContext<RoleServer>,
}

impl Call<'_> {
    pub fn address(&self) -> Address {
        Address::Agent(self.client.into())
    }

    pub fn viewer(&self) -> Viewer {
        Viewer::Party(self.address())
    }

    pub async fn engine(&self) -> Result<Client> {
        self.server.link.engine(self.client).await
    }

    pub async fn ask<M: Method>(&self, params: M) -> Result<M::Result> {
        self.engine().await?.call(&params).await.map_err(super::link::explain)
    }
}

/// A result, as `structuredContent` and as text.
pub fn answer(value: impl Serialize, text: impl Into<String>) -> Result<CallToolResult> {
    let mut result = CallToolResult::success(vec![ContentBlock::text(text)]);
    result.structured_content = Some(serde_json::to_value(value)?);
    Ok(result)
}

type Running<'a> = Pin<Box<dyn Future<Output = Result<CallToolResult>> + Send + 'a>>;

pub struct Entry {
    pub name: &'static str,
    pub describe: fn() -> rmcp::model::Tool,
    run: for<'a> fn(&'a Call, JsonObject) -> Running<'a>,
}

impl Entry {
    pub const fn of<T: Tool>() -> Self {
        Self {
            name: T::NAME,
            describe: describe::<T>,
            run: |call, arguments| Box::pin(async { parse::<T>(arguments)?.run(call).await }),
        }
    }

    /// A failure is a result too, so that the model reads its cause.
    pub async fn answer(&self, call: &Call<'_>, arguments: JsonObject) -> CallToolResult {
        let why = match tokio::time::timeout(DEADLINE, (self.run)(call, arguments)).await {
            Ok(Ok(result)) => return result,
            Ok(Err(error)) => error.to_string(),
            Err(_) => format!("DSH did not answer in {} s. {}", DEADLINE.as_secs(), super::link::UNKNOWN),
        };
        let mut result = CallToolResult::error(vec![ContentBlock::text(&why)]);
        result.structured_content = Some(json!({ "error": why }));
        result
    }
}

/// The error names the argument. It may quote the value, which may be long or secret.
fn parse<T: Tool>(arguments: JsonObject) -> Result<T> {
    serde_path_to_error::deserialize(Value::Object(arguments))
        .map_err(|error| anyhow!("invalid arguments: {}", excerpt(&error.to_string(), 400)))
}

/// An optional argument is one to leave out, not a null, and Rust's number formats mean nothing to a host.
fn simplify(schema: &mut Schema) {
    schema.remove("format");
    for key in ["type", "enum"] {
        let Some(Value::Array(choices)) = schema.get_mut(key) else { continue };
        choices.retain(|it| !it.is_null() && it != "null");
        if let ("type", [only]) = (key, &choices[..]) {
            let only = only.clone();
            schema.insert(key.into(), only);
        }
    }
}

/// The schema is flat and plain, since not every host follows `$ref` or takes a list of types.
fn describe<T: Tool>() -> rmcp::model::Tool {
    let settings =
        SchemaSettings::draft2020_12().with(|it| (it.inline_subschemas, it.meta_schema) = (true, None));
    let settings = settings.with_transform(RecursiveTransform(simplify));
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    let schema = schema.ensure_object();
    schema.remove("title");
    schema.entry("properties").or_insert(json!({}));
    let description = schema.remove("description");
    let description = description.as_ref().and_then(Value::as_str).unwrap_or_default().replace('\n', " ");
    let hints =
        ToolAnnotations::new().read_only(T::EFFECT == Effect::Reads).destructive(T::EFFECT == Effect::Alters);
    rmcp::model::Tool::new(T::NAME, description, std::mem::take(schema)).annotate(hints)
}
