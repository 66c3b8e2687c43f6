//! One message, as the models' APIs and the chat programs write it.

use serde_json::value::RawValue;
use sideband_events::snapshot::{Message, Role};

use super::{
    document::{self, Document, Object},
    error::{Error, Problem, quote},
};
use crate::injected;

pub const A_MESSAGE: &str = "a message: an object with \"role\" and \"content\"";
const CONTENT: &str = "content: a string, or blocks such as {\"type\": \"text\", \"text\": \"…\"}";
/// Content is at most a block with parts, of which a text may be an object.
const MAX_DEPTH: usize = 6;

/// The usual name, ShareGPT's and Claude's.
const ROLE_FIELDS: [&str; 3] = ["role", "from", "sender"];
/// A message can have one of these in place of text.
const OTHER_THAN_TEXT: [&str; 6] =
    ["tool_calls", "function_call", "refusal", "reasoning", "reasoning_content", "audio"];
/// Gemini and Bedrock give a block no type, but one field that says what it is. Names are compared in lower case
/// and without `_`, as their SDKs spell them in both ways.
const OTHER_BLOCKS: [&str; 19] = [
    "functioncall",
    "functionresponse",
    "inlinedata",
    "filedata",
    "executablecode",
    "codeexecutionresult",
    "thoughtsignature",
    "toolcall",
    "toolresponse",
    "tooluse",
    "toolresult",
    "reasoningcontent",
    "guardcontent",
    "cachepoint",
    "image",
    "imageurl",
    "document",
    "video",
    "audio",
];

pub fn has_role(object: &Object) -> bool {
    object.first(&ROLE_FIELDS).is_some()
}

/// The visible messages among `records`.
pub fn read_all<'a>(document: &Document<'a>, records: &[&'a RawValue]) -> Result<Vec<Message>, Error> {
    let messages = records.iter().map(|record| read(document, &document.object(record, A_MESSAGE)?));
    messages.filter_map(Result::transpose).collect()
}

/// `None` if nothing in it is visible.
pub fn read<'a>(document: &Document<'a>, record: &Object<'a>) -> Result<Option<Message>, Error> {
    let answer = answer_of_response(record);
    let record = answer.as_ref().unwrap_or(record);
    let Some(role) = role(document, record)? else { return Ok(None) };
    if is_hidden(record) {
        return Ok(None);
    }
    let mut texts = Vec::new();
    let cursor_content = cursor_content(record);
    // Claude's export also has `text`, which runs the blocks together, reasoning included.
    let blocks = record.get("content").filter(|content| !matches!(content.get(), "[]" | "\"\""));
    match blocks.or(cursor_content).or(record.first(&["parts", "value", "text", "refusal"])) {
        Some(content) => add_texts(document, content, 0, &mut texts)?,
        None if record.has("content") || record.has("parts") || record.first(&OTHER_THAN_TEXT).is_some() => {}
        None => return Err(document.error(record.value, Problem::NoContent)),
    }
    if cursor_content.is_some() {
        texts = without_cursors_wording(role, texts);
    }
    Ok(visible(role, &texts))
}

/// A message from its text blocks, unless nothing in them is the speaker's own.
pub fn visible(role: Role, texts: &[String]) -> Option<Message> {
    let text = match role {
        Role::User => injected::users_words(texts.iter().map(String::as_str)),
        Role::Assistant => texts.join("\n"),
    };
    (!text.trim().is_empty()).then_some(Message { role, text })
}

/// A whole response of Chat Completions or Gemini, saved in its message's place.
fn answer_of_response<'a>(record: &Object<'a>) -> Option<Object<'a>> {
    let first = Object::of(document::list(record.first(&["choices", "candidates"])?)?.first()?)?;
    first.object("message").or_else(|| first.object("content"))
}

/// `None` for a role or an item that is never visible.
fn role(document: &Document, record: &Object) -> Result<Option<Role>, Error> {
    let name = record
        .first(&ROLE_FIELDS)
        .and_then(document::string)
        .or_else(|| record.object("author")?.string("role"));
    let Some(name) = name else {
        return match record.string("type") {
            Some(kind) if is_other_item(&kind) => Ok(None),
            // Gemini takes content without a role as the user's.
            None if record.has("parts") => Ok(Some(Role::User)),
            _ => Err(document.error(record.value, Problem::NoRole)),
        };
    };
    match &*name.trim().to_lowercase() {
        "user" | "human" => Ok(Some(Role::User)),
        "assistant" | "ai" | "model" | "gpt" | "chatgpt" | "bard" | "bing" => Ok(Some(Role::Assistant)),
        "system" | "developer" | "tool" | "function" | "toolresult" | "tool_result" | "tool_call"
        | "tool_response" | "function_call" | "function_response" | "observation" | "ipython" => Ok(None),
        other => Err(document.error(record.value, Problem::UnknownRole(quote(other)))),
    }
}

/// An item of the Responses API other than a message, or Cursor's mark at the end of a turn.
pub fn is_other_item(kind: &str) -> bool {
    let is_tool = kind.ends_with("_call") || kind.ends_with("_output") || kind.starts_with("mcp_");
    is_tool
        || matches!(kind, "reasoning" | "item_reference" | "compaction" | "additional_tools" | "turn_ended")
}

/// Reasoning, words addressed to a tool, and what ChatGPT adds in the user's name.
fn is_hidden(record: &Object) -> bool {
    let is_reasoning =
        record.string("channel").is_some_and(|channel| !matches!(&*channel, "final" | "commentary" | ""));
    let is_for_tool = record
        .string("recipient")
        .is_some_and(|recipient| !matches!(&*recipient, "all" | "user" | "assistant"));
    let is_marked = |metadata: Object| {
        metadata.is_true("is_visually_hidden_from_conversation") || metadata.is_true("is_user_system_message")
    };
    is_reasoning
        || is_for_tool
        || record.is_true("isThought")
        || record.object("metadata").is_some_and(is_marked)
}

/// Reasoning, tool calls, tool results and attachments give nothing.
fn add_texts<'a>(
    document: &Document<'a>,
    content: &'a RawValue,
    depth: usize,
    texts: &mut Vec<String>,
) -> Result<(), Error> {
    let unreadable = || document.error(content, Problem::Expected(CONTENT));
    if depth > MAX_DEPTH {
        return Err(unreadable());
    }
    if let Some(text) = document::string(content) {
        texts.push(text.into());
        return Ok(());
    }
    if let Some(blocks) = document::list(content) {
        let mut blocks = blocks.into_iter().filter(|block| block.get() != "null");
        return blocks.try_for_each(|block| add_texts(document, block, depth + 1, texts));
    }
    let block = document.object(content, CONTENT)?;
    let kind = block.first(&["type", "content_type"]).and_then(document::string);
    let is_text = matches!(
        kind.as_deref(),
        None | Some(
            "text" | "input_text" | "output_text" | "refusal" | "multimodal_text" | "audio_transcription"
        )
    );
    if !is_text || block.is_true("thought") {
        return Ok(());
    }
    let is_other = |name: &str| OTHER_BLOCKS.contains(&&*name.to_lowercase().replace('_', ""));
    match block.first(&["text", "parts", "value", "refusal", "content"]) {
        Some(inner) => add_texts(document, inner, depth + 1, texts),
        None if block.has("text") || block.fields.iter().all(|(name, _)| &**name == "type") => Ok(()),
        None if block.fields.iter().any(|(name, _)| is_other(name)) => Ok(()),
        None => Err(unreadable()),
    }
}

/// Cursor puts the role outside the message.
pub fn cursor_content<'a>(record: &Object<'a>) -> Option<&'a RawValue> {
    record.object("message").filter(|_| record.has("role"))?.get("content")
}

/// Cursor puts context around a prompt, and a placeholder where the model reasoned.
fn without_cursors_wording(role: Role, texts: Vec<String>) -> Vec<String> {
    if role == Role::Assistant {
        let said = texts.iter().map(|text| text.trim_end().trim_end_matches("[REDACTED]").trim_end());
        return said.filter(|text| !text.is_empty()).map(String::from).collect();
    }
    let queries = texts.iter().filter_map(|text| injected::element(text, "user_query"));
    let queries: Vec<_> = queries.map(|query| query.trim().to_owned()).collect();
    if queries.is_empty() { texts } else { queries }
}
