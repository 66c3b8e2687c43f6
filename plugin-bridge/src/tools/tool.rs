//! What every tool shares.

use futures::future::LocalBoxFuture;
use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};
use sideband_actors::{Principal, Result};
use sideband_projections::{Refusal, words::excerpt};
use ts_rs::TS;

use crate::caller::Caller;

/// What a tool does to the world, which hosts use to decide whether to ask the user.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Reads,
    Adds,
    /// It can undo or change what is there.
    Alters,
}

pub(crate) trait Tool: DeserializeOwned + JsonSchema + 'static {
    const NAME: &'static str;
    const ACCESS: Access;

    async fn run(self, call: &Call) -> Result<ToolResult>;
}

/// One call of a tool.
pub(crate) struct Call<'a> {
    pub caller: &'a Caller,
    pub id: &'a str,
    pub principal: &'a Principal,
}

/// A result, as a value and as text.
#[derive(Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ToolResult {
    #[ts(type = "unknown")]
    pub value: Value,
    pub text: String,
    /// Present if it holds any of a capsule's text.
    pub receipt: Option<Receipt>,
    /// A later call goes on from this one, if it comes on the same connection.
    pub connection_remembers: bool,
}

/// What the caller owes for a result: `endClaim`, without `received` if the result was lost.
#[derive(Serialize, Deserialize, TS)]
pub struct Receipt {
    pub claim: String,
    /// The capsules that the result completes. With none, pages are still to come, and the claim goes on.
    pub jobs: Vec<String>,
}

pub(super) fn answer(value: impl Serialize, text: impl Into<String>) -> Result<ToolResult> {
    Ok(ToolResult { value: json!(value), text: text.into(), receipt: None, connection_remembers: false })
}

pub struct Description {
    pub text: String,
    /// A JSON Schema of the arguments.
    pub arguments: Map<String, Value>,
}

pub struct Entry {
    pub name: &'static str,
    pub access: Access,
    pub describe: fn() -> Description,
    pub(super) run: for<'a> fn(&'a Call, Map<String, Value>) -> LocalBoxFuture<'a, Result<ToolResult>>,
}

impl Entry {
    pub(super) const fn of<T: Tool>() -> Self {
        Self {
            name: T::NAME,
            access: T::ACCESS,
            describe: describe::<T>,
            run: |call, arguments| Box::pin(async { parse::<T>(arguments)?.run(call).await }),
        }
    }
}

/// The error names the argument. It may quote the value, which may be long or secret.
fn parse<T: Tool>(arguments: Map<String, Value>) -> Result<T> {
    serde_path_to_error::deserialize(Value::Object(arguments))
        .map_err(|error| Refusal::InvalidArguments { why: excerpt(&error.to_string(), 400) }.into())
}

/// An optional argument is one to leave out, not a null, and Rust's number formats mean nothing to a host.
fn simplify(schema: &mut Schema) {
    schema.remove("format");
    for key in ["type", "enum"] {
        let Some(Value::Array(choices)) = schema.get_mut(key) else { continue };
        choices.retain(|choice| !choice.is_null() && choice != "null");
        if let ("type", [only]) = (key, &choices[..]) {
            let only = only.clone();
            schema.insert(key.into(), only);
        }
    }
}

/// The schema is flat and plain, since not every host follows `$ref` or takes a list of types.
fn describe<T: Tool>() -> Description {
    let mut settings = SchemaSettings::draft2020_12().with_transform(RecursiveTransform(simplify));
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    let mut arguments = std::mem::take(schema.ensure_object());
    arguments.remove("title");
    arguments.entry("properties").or_insert(json!({}));
    let text = arguments.remove("description");
    Description {
        text: text.as_ref().and_then(Value::as_str).unwrap_or_default().replace('\n', " "),
        arguments,
    }
}
