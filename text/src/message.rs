//! What every function of this crate reads.

/// Whose words a text holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    User,
    Assistant,
    /// Someone else's, inside a user's message. Only a part of a message has this role.
    Pasted,
}

/// One visible message of a conversation.
#[derive(Clone, Copy, Debug)]
pub struct Message<'a> {
    pub role: Role,
    pub text: &'a str,
}
