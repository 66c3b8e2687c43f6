//! Finds where each conversation of a JSON file is, without reading its messages.

use std::collections::HashMap;

use serde_json::value::RawValue;
use sideband_events::snapshot::{Message, Role};

use super::{
    choice::Label,
    document::{self, Document, Object},
    error::{Error, Problem},
    exports, logs,
    message::{self, A_MESSAGE},
};

/// Where an object keeps its messages, or its conversations.
const LISTS: [&str; 7] =
    ["messages", "contents", "conversations", "conversation", "history", "items", "data"];
/// By which a flat list of messages tells its conversations apart.
const CONVERSATION_IDS: [&str; 8] = [
    "conversation_id",
    "conversationId",
    "session_id",
    "sessionId",
    "thread_id",
    "threadId",
    "chat_id",
    "chatId",
];
/// A wrapper, its list of conversations, and one's list of messages.
const MAX_DEPTH: usize = 3;

pub enum Body<'a> {
    Records(Vec<&'a RawValue>),
    /// A request or a response of the Responses API, whose input may be a bare prompt.
    Responses {
        prompt: Option<String>,
        items: Vec<&'a RawValue>,
    },
    ChatGpt(Object<'a>),
    Claude(Object<'a>),
    Log {
        header: Object<'a>,
        records: Vec<&'a RawValue>,
    },
}

impl<'a> Body<'a> {
    /// The visible messages, oldest first.
    pub fn messages(&self, document: &Document<'a>) -> Result<Vec<Message>, Error> {
        match self {
            Self::Records(records) => message::read_all(document, records),
            Self::Responses { prompt, items } => {
                let prompt = message::visible(Role::User, prompt.as_slice());
                Ok(prompt.into_iter().chain(message::read_all(document, items)?).collect())
            }
            Self::ChatGpt(conversation) => exports::chatgpt(document, conversation),
            Self::Claude(conversation) => exports::claude(document, conversation),
            Self::Log { header, records } => logs::read(document, header, records),
        }
    }
}

/// In the file's order.
pub fn find<'a>(document: &Document<'a>, values: &[&'a RawValue]) -> Result<Vec<(Label, Body<'a>)>, Error> {
    find_within(document, values, 0)
}

fn find_within<'a>(
    document: &Document<'a>,
    values: &[&'a RawValue],
    depth: usize,
) -> Result<Vec<(Label, Body<'a>)>, Error> {
    let mut found = Vec::new();
    // The conversation that a loose record joins, unless it names another.
    let mut current = None;
    let mut by_id = HashMap::new();
    for value in values {
        if depth > MAX_DEPTH {
            return Err(document.error(value, Problem::Expected(A_MESSAGE)));
        }
        if let Some(items) = document::list(value) {
            found.extend(find_within(document, &items, depth + 1)?);
            continue;
        }
        let object = document.object(value, A_MESSAGE)?;
        if logs::is_header(&object) {
            current = Some(found.len());
            found.push((label(&object), Body::Log { header: object, records: Vec::new() }));
            continue;
        }
        if let Some((_, Body::Log { records, .. })) = current.and_then(|index| found.get_mut(index)) {
            records.push(value);
            continue;
        }
        let id = object.name(&CONVERSATION_IDS);
        if let Some(conversations) = held_by(document, object, depth)? {
            found.extend(conversations);
            continue;
        }
        let index = match &id {
            Some(id) if by_id.contains_key(id) => by_id[id],
            // Messages before the first id, such as a system prompt, belong to it.
            Some(id) if by_id.is_empty() => {
                *by_id.entry(id.clone()).or_insert(current.unwrap_or(found.len()))
            }
            Some(id) => *by_id.entry(id.clone()).or_insert(found.len()),
            None => current.unwrap_or(found.len()),
        };
        if index == found.len() {
            found.push((Label::default(), Body::Records(Vec::new())));
        }
        if let (label, Body::Records(records)) = &mut found[index] {
            label.id = label.id.take().or(id);
            records.push(value);
        }
        current = Some(index);
    }
    Ok(found)
}

/// The conversations in `object`; `None` if it is a single record.
fn held_by<'a>(
    document: &Document<'a>,
    object: Object<'a>,
    depth: usize,
) -> Result<Option<Vec<(Label, Body<'a>)>>, Error> {
    // The Responses API gives each item a type, and a response none.
    let is_item = object.string("type").is_some_and(|kind| message::is_other_item(&kind));
    if message::has_role(&object) || is_item {
        return Ok(None);
    }
    let label = label(&object);
    let body = if object.has("mapping") {
        Body::ChatGpt(object)
    } else if object.list("chat_messages").is_some() {
        Body::Claude(object)
    } else if let Some(items) = LISTS.iter().find_map(|name| object.list(name)) {
        let mut inner = find_within(document, &items, depth + 1)?;
        match &mut inner[..] {
            [] => Body::Records(Vec::new()),
            [(only, Body::Records(_))] if label.id.is_some() || label.title.is_some() => {
                *only = label;
                return Ok(Some(inner));
            }
            _ => return Ok(Some(inner)),
        }
    } else if object.list("output").is_some()
        || object.list("input").is_some()
        || (object.has("input") && object.has("model"))
    {
        let items = ["input", "output"].iter().filter_map(|name| object.list(name)).flatten().collect();
        Body::Responses { prompt: object.string("input").map(String::from), items }
    } else {
        return Ok(None);
    };
    Ok(Some(vec![(label, body)]))
}

fn label(conversation: &Object) -> Label {
    Label {
        id: conversation.name(&CONVERSATION_IDS).or_else(|| conversation.name(&["id", "uuid"])),
        title: conversation.name(&["title", "name"]),
    }
}
