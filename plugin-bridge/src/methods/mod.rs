//! What clients ask of the engine. A method is its parameters' type, and each file holds one feature's.

/// Names each method and its result, and lists them as the file's `METHODS`.
macro_rules! methods {
    ($($name:literal: $params:ty => $result:ty,)*) => {
        $(impl $crate::rpc::Method for $params {
            const NAME: &'static str = $name;
            type Result = $result;
        })*
        pub(super) const METHODS: &[super::Entry] = &[$(super::Entry::of::<$params>()),*];
    };
}

pub mod audit;
mod handoffs;
pub mod relay;
pub mod runs;
pub mod web;

use futures::future::LocalBoxFuture;
use sideband_actors::Result;
use ts_rs::TS;

pub use self::handoffs::*;
use crate::{
    rpc::{self, Answer, Fault, Method, Request},
    server::Caller,
    wire::{Describe, describe},
};

const FEATURES: [&[Entry]; 5] =
    [handoffs::METHODS, audit::METHODS, relay::METHODS, runs::METHODS, web::METHODS];

/// A method that the engine answers.
pub(crate) trait Serve: Method<Result: TS> + TS {
    /// It changes nothing, and may take long, so it is dropped when its caller gives up.
    const ONLY_WAITS: bool = false;

    async fn serve(self, caller: &Caller) -> Result<Self::Result>;
}

pub(crate) struct Entry {
    name: &'static str,
    describe: Describe,
    pub only_waits: bool,
    pub serve: for<'a> fn(&'a Caller, &'a Request) -> LocalBoxFuture<'a, Answer>,
}

impl Entry {
    const fn of<M: Serve>() -> Self {
        Self {
            name: M::NAME,
            describe: describe::<M>,
            only_waits: M::ONLY_WAITS,
            serve: |caller, request| {
                Box::pin(async {
                    let result = request.params::<M>()?.serve(caller).await;
                    rpc::answer(&result.map_err(|error| Fault::new(Fault::FAILED, error))?)
                })
            },
        }
    }
}

pub(crate) fn find(name: &str) -> Option<&'static Entry> {
    FEATURES.into_iter().flatten().find(|entry| entry.name == name)
}

pub(crate) fn descriptions() -> impl Iterator<Item = Describe> {
    FEATURES.into_iter().flatten().map(|entry| entry.describe)
}
