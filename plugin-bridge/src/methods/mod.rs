//! What clients ask of the engine. A method is its parameters' type, and each file holds one feature's.

#[macro_use]
mod method;

pub mod audit;
mod connection;
mod handoffs;
pub mod hooks;
mod hosts;
pub mod relay;
mod setup;
mod slash;
mod tools;
pub mod web;

use self::method::Entry;
pub use self::{connection::*, handoffs::*, setup::*, slash::TypedCommand, tools::*};
use crate::wire::Describe;

const FEATURES: [&[Entry]; 10] = [
    connection::METHODS,
    hosts::METHODS,
    hooks::METHODS,
    handoffs::METHODS,
    slash::METHODS,
    tools::METHODS,
    audit::METHODS,
    relay::METHODS,
    setup::METHODS,
    web::METHODS,
];

pub(crate) fn find(name: &str) -> Option<&'static Entry> {
    FEATURES.into_iter().flatten().find(|entry| entry.name == name)
}

pub(crate) fn descriptions() -> impl Iterator<Item = Describe> {
    FEATURES.into_iter().flatten().map(|entry| entry.describe)
}
