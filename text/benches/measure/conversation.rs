//! A conversation, as the data folder holds it.

use sideband_text::{Message, Role};

pub type Conversation = Vec<(Role, String)>;

pub fn messages(conversation: &Conversation) -> Vec<Message<'_>> {
    conversation.iter().map(|(role, text)| Message { role: *role, text }).collect()
}

pub fn parse(line: &str) -> (Role, String) {
    let message: serde_json::Value = serde_json::from_str(line).expect("each line is JSON");
    let role = if message["role"] == "user" { Role::User } else { Role::Assistant };
    (role, message["content"].as_str().expect("the content is text").to_owned())
}
