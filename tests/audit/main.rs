//! The audit commands, erasure, earlier formats and the store's faults, from outside the binary.

#[path = "../common/mod.rs"]
mod common;
mod erase;
mod faults;
mod frozen;
mod many;
mod plain_user;
mod record;
mod store;
mod verify;
