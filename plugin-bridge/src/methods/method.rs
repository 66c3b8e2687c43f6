//! What every method shares.

use std::rc::Rc;

use futures::future::LocalBoxFuture;
use sideband_actors::Result;
use ts_rs::TS;

use crate::{
    caller::Caller,
    rpc::{self, Answer, ErrorAnswer, Method, Request},
    wire::{Describe, describe},
};

/// Names each method and its result, and lists them as the file's `METHODS`.
macro_rules! methods {
    ($($name:literal: $params:ty => $result:ty,)*) => {
        $(impl $crate::rpc::Method for $params {
            const NAME: &'static str = $name;
            type Result = $result;
        })*
        pub(super) const METHODS: &[super::method::Entry] = &[$(super::method::Entry::of::<$params>()),*];
    };
}

/// A method that the engine answers.
pub(crate) trait Serve: Method<Result: TS> + TS {
    /// It changes nothing, and may take long, so it is dropped when its caller gives up.
    fn only_waits(&self) -> bool {
        false
    }

    async fn serve(self, caller: &Caller) -> Result<Self::Result>;
}

pub(crate) struct Entry {
    pub name: &'static str,
    pub describe: Describe,
    pub prepare: fn(Rc<Caller>, &Request) -> Result<Call, ErrorAnswer>,
}

/// A request whose parameters have been read.
pub(crate) struct Call {
    pub only_waits: bool,
    pub answer: LocalBoxFuture<'static, Answer>,
}

impl Entry {
    pub const fn of<M: Serve>() -> Self {
        Self {
            name: M::NAME,
            describe: describe::<M>,
            prepare: |caller, request| {
                let params: M = request.params()?;
                let only_waits = params.only_waits();
                Ok(Call {
                    only_waits,
                    answer: Box::pin(async move { rpc::answer(&params.serve(&caller).await?) }),
                })
            },
        }
    }
}
