//! The data exports of ChatGPT and Claude. An edited prompt or a regenerated answer makes each a tree.

use std::collections::{HashMap, HashSet};

use serde_json::value::RawValue;
use sideband_events::snapshot::Message;

use super::{
    document::{Document, Object},
    error::{Error, Problem},
    message::{self, A_MESSAGE},
};

/// The parent that Claude gives a first message.
const CLAUDE_ROOT: &str = "00000000-0000-4000-8000-000000000000";

pub struct Node<'a> {
    pub id: String,
    pub parent: Option<String>,
    pub message: Option<&'a RawValue>,
}

/// The messages from the root to `leaf`. `None` if the way is broken.
pub fn branch<'a>(nodes: &[Node<'a>], leaf: Option<&str>) -> Option<Vec<&'a RawValue>> {
    let mut unvisited: HashMap<_, _> = nodes.iter().map(|node| (&*node.id, node)).collect();
    let (mut messages, mut next) = (Vec::new(), leaf);
    while let Some(id) = next {
        let node = unvisited.remove(id)?;
        messages.extend(node.message);
        next = node.parent.as_deref();
    }
    messages.reverse();
    Some(messages)
}

pub fn chatgpt<'a>(document: &Document<'a>, conversation: &Object<'a>) -> Result<Vec<Message>, Error> {
    let error = |problem| document.error(conversation.value, problem);
    let mapping = conversation
        .object("mapping")
        .ok_or_else(|| error(Problem::Expected("\"mapping\" to be an object")))?;
    let nodes = mapping.fields.into_iter().map(|(id, node)| {
        let node = document.object(node, A_MESSAGE)?;
        Ok(Node { id: id.into(), parent: node.name(&["parent"]), message: node.get("message") })
    });
    let nodes = nodes.collect::<Result<Vec<_>, Error>>()?;
    let parents: HashSet<_> = nodes.iter().filter_map(|node| node.parent.as_ref()).collect();
    let leaves: Vec<_> = nodes.iter().map(|node| &node.id).filter(|id| !parents.contains(id)).collect();
    let leaf = match conversation.name(&["current_node"]) {
        None if leaves.len() > 1 => return Err(error(Problem::NoCurrentBranch)),
        None => leaves.first().map(|leaf| leaf.to_string()),
        current => current,
    };
    let records = branch(&nodes, leaf.as_deref()).ok_or_else(|| error(Problem::BrokenBranch))?;
    message::read_all(document, &records)
}

pub fn claude<'a>(document: &Document<'a>, conversation: &Object<'a>) -> Result<Vec<Message>, Error> {
    let records = conversation.list("chat_messages").unwrap_or_default();
    let mut nodes = Vec::new();
    for record in &records {
        let fields = document.object(record, A_MESSAGE)?;
        // Earlier exports are a plain list.
        let (Some(id), true) = (fields.name(&["uuid"]), fields.has("parent_message_uuid")) else {
            return message::read_all(document, &records);
        };
        let parent = fields.name(&["parent_message_uuid"]).filter(|parent| parent != CLAUDE_ROOT);
        nodes.push(Node { id, parent, message: Some(record) });
    }
    let leaf = conversation.name(&["current_leaf_message_uuid"]).or_else(|| Some(nodes.last()?.id.clone()));
    let records = branch(&nodes, leaf.as_deref())
        .ok_or_else(|| document.error(conversation.value, Problem::BrokenBranch))?;
    message::read_all(document, &records)
}
