//! Other agents' conversations, as their own files hold them.

pub mod chat;
