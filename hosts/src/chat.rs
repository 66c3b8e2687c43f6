//! Reads a chat file: a JSON array of messages, an object with `messages`, or JSON Lines.

use std::{
    fmt,
    fs::File,
    io::{self, Read},
    path::Path,
};

use anyhow::{Result, anyhow, bail, ensure};
use serde::{
    Deserialize, Deserializer,
    de::{self, Visitor},
};
use serde_json::value::RawValue;
use sideband_events::snapshot::{Message, Role};
use sideband_redact::redact;
use sideband_text::frame::{one_line, truncate};

const MAX_BYTES: u64 = 256 << 20;

/// The visible messages of the file at `path`, or of standard input for `-`, oldest first.
pub fn read(path: &Path) -> Result<Vec<Message>> {
    let is_stdin = path == Path::new("-");
    let name = if is_stdin { "standard input".into() } else { path.display().to_string() };
    let read = || {
        let (input, size): (Box<dyn Read>, u64) = match is_stdin {
            true => (Box::new(io::stdin()), 0),
            false => (Box::new(File::open(path)?), path.metadata()?.len()),
        };
        let mut bytes = Vec::with_capacity(size.min(MAX_BYTES) as usize);
        let fits =
            size <= MAX_BYTES && input.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 <= MAX_BYTES;
        ensure!(fits, "it is over the limit of {} MB; keep its newest messages", MAX_BYTES >> 20);
        parse(&bytes)
    };
    read().map_err(|why: anyhow::Error| anyhow!("{name}: {why}"))
}

/// A JSON string. Half an emoji, as JavaScript can leave it, becomes a replacement character.
struct Text(String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Lossy;
        impl Visitor<'_> for Lossy {
            type Value = Text;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Text, E> {
                Ok(Text(String::from_utf8_lossy(bytes).replace("\u{FFFD}\u{FFFD}\u{FFFD}", "\u{FFFD}")))
            }
        }
        deserializer.deserialize_bytes(Lossy)
    }
}

#[derive(Deserialize)]
#[serde(expecting = "a message: an object with \"role\" and \"content\"")]
struct Entry<'a> {
    #[serde(borrow)]
    messages: Option<&'a RawValue>,
    role: Option<String>,
    #[serde(borrow, default, deserialize_with = "present")]
    content: Option<&'a RawValue>,
    #[serde(borrow, alias = "function_call")]
    tool_calls: Option<&'a RawValue>,
}

/// Tells `"content": null` from no `content`.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<&'de RawValue>, D::Error> {
    Deserialize::deserialize(deserializer).map(Some)
}

#[derive(Deserialize)]
#[serde(expecting = "content: a string, or blocks such as {\"type\": \"text\", \"text\": \"…\"}")]
struct Block<'a> {
    r#type: Option<String>,
    #[serde(borrow)]
    text: Option<&'a RawValue>,
    #[serde(default)]
    thought: bool,
}

struct Parser<'a> {
    text: &'a str,
    messages: Vec<Message>,
}

fn parse(bytes: &[u8]) -> Result<Vec<Message>> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        let line = text.split('\u{FFFD}').next().unwrap_or_default().matches('\n').count() + 1;
        bail!("line {line}: the text is not UTF-8; save the file as UTF-8");
    }
    let mut parser = Parser { text: &text, messages: Vec::new() };
    for value in serde_json::Deserializer::from_str(&text).into_iter::<&RawValue>() {
        let value = value.map_err(|error| syntax_error(&text, &error))?;
        parser.value(value, true)?;
    }
    ensure!(!parser.messages.is_empty(), "it holds no user or assistant text");
    Ok(parser.messages)
}

/// Names the slips that people make when they paste or edit JSON, which serde words as its own expectations.
fn syntax_error(text: &str, error: &serde_json::Error) -> anyhow::Error {
    // At the end of the input, serde counts the blank lines after the last value.
    let (line, column) = (error.line().min(text.trim_end().lines().count()).max(1), error.column());
    let offset =
        text.split_inclusive('\n').take(line - 1).map(str::len).sum::<usize>() + column.saturating_sub(1);
    let (before, found) = text.split_at(text.floor_char_boundary(offset));
    let cause = match found.chars().next() {
        _ if error.is_eof() => cause(error),
        Some('`') => "a Markdown fence; remove it".into(),
        Some('/' | '#') => "a comment; remove it".into(),
        Some('}' | ']') if before.trim_end().ends_with(',') => "a trailing comma; remove it".into(),
        Some('\'' | '“' | '”') => "JSON takes straight double quotes only".into(),
        _ => cause(error),
    };
    anyhow!("line {line}, column {column}: invalid JSON: {cause}")
}

/// serde's message without its position, and without the value that it may quote.
fn cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let message = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    message.rsplit_once(", expected ").map_or(message.into(), |(_, wanted)| format!("expected {wanted}"))
}

impl<'a> Parser<'a> {
    fn error(&self, at: &RawValue, cause: impl fmt::Display) -> anyhow::Error {
        let offset = at.get().as_ptr().addr() - self.text.as_ptr().addr();
        anyhow!("line {}: {cause}", self.text[..offset].matches('\n').count() + 1)
    }

    fn decode<T: Deserialize<'a>>(&self, value: &'a RawValue) -> Result<T> {
        serde_json::from_str(value.get()).map_err(|error| self.error(value, cause(&error)))
    }

    fn value(&mut self, value: &'a RawValue, is_top: bool) -> Result<()> {
        if value.get().starts_with('[') {
            return if is_top {
                self.list(value)
            } else {
                Err(self.error(value, "expected a message, found a list"))
            };
        }
        let entry: Entry = self.decode(value)?;
        let role = match (&entry.role, entry.messages) {
            (Some(role), _) => role.trim().to_lowercase(),
            (None, Some(messages)) if is_top => return self.list(messages),
            (None, _) => return Err(self.error(value, "the message has no \"role\"")),
        };
        let role = match role.as_str() {
            "user" | "human" => Role::User,
            "assistant" | "ai" | "model" => Role::Assistant,
            "system" | "developer" | "tool" | "function" | "toolresult" | "tool_result" => return Ok(()),
            other => {
                let other = one_line(truncate(&redact(other).text, 40));
                return Err(self
                    .error(value, format!("unknown role \"{other}\"; use user, assistant, system or tool")));
            }
        };
        let text = match (entry.content, entry.tool_calls) {
            (Some(content), _) => self.content(content)?,
            (None, Some(_)) => return Ok(()),
            (None, None) => return Err(self.error(value, "the message has no \"content\"")),
        };
        self.messages.extend((!text.trim().is_empty()).then_some(Message { role, text }));
        Ok(())
    }

    fn list(&mut self, list: &'a RawValue) -> Result<()> {
        self.decode::<Vec<&RawValue>>(list)?.into_iter().try_for_each(|item| self.value(item, false))
    }

    /// The text blocks, joined. Reasoning, tool calls, tool results and attachments give nothing.
    fn content(&self, content: &'a RawValue) -> Result<String> {
        let blocks = if content.get().starts_with('[') { self.decode(content)? } else { vec![content] };
        let mut texts = Vec::new();
        for block in blocks.into_iter().filter(|block| block.get() != "null") {
            let text = match block.get().starts_with('"') {
                true => Some(block),
                false => {
                    let Block { r#type, text, thought } = self.decode(block)?;
                    text.filter(|_| {
                        !thought
                            && matches!(r#type.as_deref(), None | Some("text" | "input_text" | "output_text"))
                    })
                }
            };
            texts.extend(text.map(|text| self.decode::<Text>(text)).transpose()?.map(|Text(text)| text));
        }
        Ok(if texts.len() == 1 { texts.remove(0) } else { texts.join("\n") })
    }
}
