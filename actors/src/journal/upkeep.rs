//! The writer's work that records no event: clearing the files of erased text, and rebuilding projections.

use std::time::Duration;

use actix::{AsyncContext, Context, Handler, Message};
use sideband_events::{Store, erasure, log};
use sideband_projections::holds;

use super::{Journal, Writer};
use crate::Result;

/// The pause between tries at a scrub that a reader, or a failing disk, holds up.
const SCRUB_AGAIN: Duration = Duration::from_secs(1);

#[derive(Message)]
#[rtype("Result<bool>")]
struct Scrub;

#[derive(Message)]
#[rtype("Result<u64>")]
struct Rebuild;

impl Writer {
    /// Tries now and, until it succeeds, again and again.
    pub(super) fn scrub(&mut self, ctx: &mut Context<Self>) -> Result<bool> {
        self.next_scrub.take().map(|timer| ctx.cancel_future(timer));
        let outcome = erasure::scrub(&self.store.db);
        if !matches!(outcome, Ok(true)) {
            self.next_scrub = Some(ctx.run_later(SCRUB_AGAIN, |writer, ctx| {
                writer.next_scrub = None;
                drop(writer.scrub(ctx));
            }));
        }
        Ok(outcome?)
    }
}

impl Handler<Scrub> for Writer {
    type Result = Result<bool>;

    fn handle(&mut self, _: Scrub, ctx: &mut Context<Self>) -> Result<bool> {
        self.scrub(ctx)
    }
}

impl Handler<Rebuild> for Writer {
    type Result = Result<u64>;

    fn handle(&mut self, _: Rebuild, _: &mut Context<Self>) -> Result<u64> {
        self.books = None;
        Ok(rebuild(&mut self.store, |_| {})?)
    }
}

/// Makes every projection anew from the log, in one commit, and gives the number of events.
pub fn rebuild(store: &mut Store, progress: impl FnMut(u64)) -> sideband_events::Result<u64> {
    store.in_bulk(|db| {
        sideband_projections::rebuild(db, progress)?;
        holds::reset(db)?;
        Ok(log::head(db)?.seq)
    })
}

impl Journal {
    /// Whether erased text has left the store's files. If it has not, the writer keeps trying.
    pub async fn scrub(&self) -> Result<bool> {
        self.writer.send(Scrub).await?
    }

    /// [`rebuild`], between commits. Writes wait for it.
    pub async fn rebuild(&self) -> Result<u64> {
        self.writer.send(Rebuild).await?
    }
}
