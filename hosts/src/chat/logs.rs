//! The session logs of pi and DSH. Each starts with a record of type `session`.

use serde_json::value::RawValue;
use sideband_events::snapshot::{Message, Role};

use super::{
    document::{Document, Object},
    error::{Error, Problem},
    exports::{self, Node},
    message::{self, A_MESSAGE},
};
use crate::json::{self, Content};

pub fn is_header(record: &Object) -> bool {
    record.is("type", "session") && record.has("id")
}

/// Whether a file that starts with `first` is one that a running program appends to.
pub fn is_appended_to(first: &RawValue) -> bool {
    Object::of(first).is_some_and(|first| is_header(&first) || message::cursor_content(&first).is_some())
}

pub fn read<'a>(
    document: &Document<'a>,
    header: &Object<'a>,
    records: &[&'a RawValue],
) -> Result<Vec<Message>, Error> {
    let records = records.iter().map(|record| document.object(record, "a record: an object with \"type\""));
    let records = records.collect::<Result<Vec<_>, _>>()?;
    let messages =
        if header.has("createdAt") { dsh(document, &records)? } else { pi(document, header, &records)? };
    Ok(messages.into_iter().flatten().collect())
}

fn texts(document: &Document, message: &Object) -> Result<Vec<String>, Error> {
    let content = json::decode::<Content>(message.get("content"));
    let content = content.ok_or_else(|| document.error(message.value, Problem::NoContent))?;
    Ok(content.texts().map(String::from).collect())
}

/// What a handoff from the running Session would capture: the originals, also after `/compact`.
fn dsh(document: &Document, events: &[Object]) -> Result<Vec<Option<Message>>, Error> {
    let read = |event: &Object| {
        let unreadable = || document.error(event.value, Problem::Expected("a message with its \"source\""));
        let data = || event.object("data").ok_or_else(unreadable);
        let (role, message, author) = match event.string("type").as_deref() {
            Some("user/message") => (Role::User, data()?, "user"),
            Some("assistant/message") => {
                (Role::Assistant, data()?.object("message").ok_or_else(unreadable)?, "model")
            }
            Some("command/run") => return Ok(typed_goal(&data()?)),
            _ => return Ok(None),
        };
        let source = message.object("source").ok_or_else(unreadable)?;
        let is_original = event.get("surfaceOp").is_none() || event.is("surfaceOp", "append");
        if !is_original || !source.is("kind", author) {
            return Ok(None);
        }
        Ok(message::visible(role, &texts(document, &message)?))
    };
    events.iter().map(read).collect()
}

/// `/goal OBJECTIVE` is the user's request, and no message holds it as typed.
fn typed_goal(command: &Object) -> Option<Message> {
    let typed = command.string("args").filter(|_| command.is("name", "goal"))?;
    let is_control = matches!(&*typed.trim().to_lowercase(), "" | "clear" | "pause" | "resume" | "edit");
    (!is_control).then(|| Message { role: Role::User, text: format!("/goal {}", typed.trim()) })
}

/// The branch that ends in the last entry. Version 1 has no branches.
fn pi<'a>(
    document: &Document<'a>,
    header: &Object<'a>,
    entries: &[Object<'a>],
) -> Result<Vec<Option<Message>>, Error> {
    let message_of = |entry: &Object<'a>| entry.get("message").filter(|_| entry.is("type", "message"));
    let node = |entry: &Object<'a>| {
        Some(Node { id: entry.name(&["id"])?, parent: entry.name(&["parentId"]), message: message_of(entry) })
    };
    let records = if entries.iter().any(|entry| entry.has("parentId")) {
        let nodes: Vec<_> = entries.iter().filter_map(node).collect();
        let leaf = nodes.last().map(|node| &*node.id);
        exports::branch(&nodes, leaf).ok_or_else(|| document.error(header.value, Problem::BrokenBranch))?
    } else {
        entries.iter().filter_map(message_of).collect()
    };
    let read = |record| {
        let message = document.object(record, A_MESSAGE)?;
        // Extensions add roles of their own.
        Ok(match message.string("role").as_deref() {
            Some("user") => message::visible(
                Role::User,
                &Vec::from_iter(texts(document, &message)?.iter().map(|text| as_typed(text))),
            ),
            Some("assistant") => message::visible(Role::Assistant, &texts(document, &message)?),
            _ => None,
        })
    };
    records.into_iter().map(read).collect()
}

/// pi puts the body of each `@file`, or of a `/skill:name`, before what the user typed.
fn as_typed(mut prompt: &str) -> String {
    while prompt.starts_with("<file name=\"")
        && let Some((_, rest)) = prompt.split_once("</file>")
    {
        prompt = rest.trim_start();
    }
    let skill = prompt.strip_prefix("<skill name=\"").and_then(|rest| {
        let (name, rest) = rest.split_once('"')?;
        Some(format!("/skill:{name} {}", rest.split_once("\n</skill>")?.1.trim()))
    });
    skill.map_or_else(|| prompt.into(), |skill| skill.trim_end().into())
}
