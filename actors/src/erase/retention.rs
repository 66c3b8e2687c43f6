//! `retainTextDays`: erases what has been finished for that long, and sleeps until the next is due.
//!
//! It keeps no engine running. What falls due between two engines goes when the next one starts.

use std::{future::pending, rc::Rc, time::Duration};

use chrono::TimeDelta;
use sideband_events::{Time, log};
use sideband_projections::holds;
use tokio::time::sleep;

use super::stream::{TEXTS_PER_COMMIT, TEXTS_PER_EVENT, erase};
use crate::{
    error::{Error, Result},
    journal::{Request, Tx},
    services::Services,
};

/// Jobs that fall due together share a commit and a scrub.
const SHORTEST_SLEEP: Duration = Duration::from_secs(1);
/// Timers stand still while a laptop sleeps, and days do not.
const LONGEST_SLEEP: Duration = Duration::from_secs(3600);
const AFTER_A_FAULT: Duration = Duration::from_secs(60);

/// Keeps to `retainTextDays`, as it stands and as it is changed: DSH's for its own, and the store's for the rest.
pub(crate) fn start_retention(services: &Rc<Services>) {
    for of_dsh in [true, false] {
        actix::spawn(follow_setting(services.clone(), of_dsh));
    }
}

async fn follow_setting(services: Rc<Services>, of_dsh: bool) {
    let configuration = &services.configuration;
    let mut changes = configuration.changes();
    loop {
        changes.mark_unchanged();
        let settings = if of_dsh { configuration.dsh_settings() } else { configuration.store_settings() };
        let keep = async {
            match settings.retain_text_days {
                Some(days) => {
                    keep_erasing(&services, EraseDue { period: TimeDelta::days(days.into()), of_dsh }).await
                }
                None => pending().await,
            }
        };
        tokio::select! {
            biased;
            _ = changes.changed() => {}
            () = keep => return,
        }
        // The change may have come between an erasure and its scrub.
        let _ = services.journal.scrub().await;
    }
}

/// Ends only when the engine does.
async fn keep_erasing(services: &Services, request: EraseDue) {
    loop {
        match round(services, request).await {
            Ok(()) => {}
            Err(Error::Stopped) => return,
            Err(error) => {
                tracing::error!(%error, "retainTextDays could not be kept; trying again in a minute");
                let _ = services.journal.scrub().await;
                sleep(AFTER_A_FAULT).await;
            }
        }
    }
}

/// Erases what is due, and waits for more.
async fn round(services: &Services, request: EraseDue) -> Result<()> {
    let at_work = services.background.hold();
    let next = loop {
        if let Some(next) = services.journal.write(request).await? {
            break next;
        }
    };
    services.journal.scrub().await?;
    drop(at_work);
    let wait = match next {
        NextDue::At(due) => due - (services.clock)(),
        NextDue::NoneAsOf(seq) => {
            services.until(move |db| Ok((log::head(db)?.seq > seq).then_some(()))).await?;
            request.period
        }
    };
    sleep(wait.to_std().unwrap_or_default().clamp(SHORTEST_SLEEP, LONGEST_SLEEP)).await;
    Ok(())
}

#[derive(Clone, Copy)]
struct EraseDue {
    period: TimeDelta,
    of_dsh: bool,
}

enum NextDue {
    At(Time),
    /// Nothing is finished, as of this event.
    NoneAsOf(u64),
}

impl Request for EraseDue {
    /// `None` while there is more to erase.
    type Answer = Option<NextDue>;

    fn apply(&self, tx: &mut Tx) -> Result<Option<NextDue>> {
        let mut erased = 0;
        while erased < TEXTS_PER_COMMIT && holds::advance(tx.db()?)? {
            let Some((id, finished)) = holds::oldest_finished(tx.db()?, self.of_dsh)? else {
                return Ok(Some(NextDue::NoneAsOf(tx.head())));
            };
            if finished + self.period > tx.now() {
                return Ok(Some(NextDue::At(finished + self.period)));
            }
            let Some(texts) = erase(tx, &id)? else {
                let why =
                    format!("{id} is listed as holding text, but is erased; `sideband rebuild` mends that");
                return Err(Error::Internal(why));
            };
            erased += texts.max(TEXTS_PER_EVENT);
        }
        Ok(None)
    }
}
