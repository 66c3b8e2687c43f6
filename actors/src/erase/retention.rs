//! `retainTextDays`: erases what has been finished for that long, and sleeps until the next is due.

use std::{future::pending, rc::Rc, time::Duration};

use chrono::TimeDelta;
use sideband_events::{Time, log};
use sideband_projections::holds;
use tokio::time::sleep;

use super::erase;
use crate::{Error, Result, error::refuse, journal::Tx, shared::Shared};

/// One commit erases about this many texts, so that other writes never wait long.
const TEXTS_PER_COMMIT: usize = 256;
/// An erasure that deletes nothing still costs about as much as this many texts.
const TEXTS_PER_EVENT: usize = 4;
/// Jobs that fall due together share a commit and a scrub.
const SHORTEST_SLEEP: Duration = Duration::from_secs(1);
/// Timers stand still while a laptop sleeps, and days do not.
const LONGEST_SLEEP: Duration = Duration::from_secs(3600);
const AFTER_A_FAULT: Duration = Duration::from_secs(60);

enum Next {
    More,
    At(Time),
    /// Nothing is finished, as of this event.
    After(u64),
}

/// Keeps to `retainTextDays`, as it stands and as it is changed.
pub(crate) fn start_retention(shared: Rc<Shared>) {
    let mut config = shared.config.subscribe();
    actix::spawn(async move {
        loop {
            let days = config.borrow_and_update().settings.retain_text_days;
            let keep = async {
                match days {
                    Some(days) => keep_for(&shared, TimeDelta::days(days.into())).await,
                    None => pending().await,
                }
            };
            tokio::select! {
                biased;
                _ = config.changed() => {}
                () = keep => return,
            }
            // The change may have come between an erasure and its scrub.
            drop(shared.journal.scrub().await);
        }
    });
}

/// Ends only when the engine does.
async fn keep_for(shared: &Shared, period: TimeDelta) {
    loop {
        match round(shared, period).await {
            Ok(()) => {}
            Err(Error::Stopped) => return,
            Err(error) => {
                tracing::error!(%error, "retainTextDays could not be kept; trying again in a minute");
                drop(shared.journal.scrub().await);
                sleep(AFTER_A_FAULT).await;
            }
        }
    }
}

/// Erases some of what is due and, if that was all, waits for more.
async fn round(shared: &Shared, period: TimeDelta) -> Result<()> {
    let journal = &shared.journal;
    let wait = match journal.write(move |tx| erase_due(tx, period)).await? {
        Next::More => return Ok(()),
        Next::At(due) => {
            journal.scrub().await?;
            (due - (shared.clock)()).to_std().unwrap_or_default()
        }
        Next::After(seq) => {
            journal.scrub().await?;
            journal.until(move |db| Ok((log::head(db)?.seq > seq).then_some(()))).await?;
            period.to_std().unwrap_or_default()
        }
    };
    sleep(wait.clamp(SHORTEST_SLEEP, LONGEST_SLEEP)).await;
    Ok(())
}

fn erase_due(tx: &mut Tx, period: TimeDelta) -> Result<Next> {
    let mut erased = 0;
    while erased < TEXTS_PER_COMMIT && holds::advance(tx.db()?)? {
        let Some((id, finished)) = holds::oldest_finished(tx.db()?)? else {
            return Ok(Next::After(tx.head()));
        };
        if finished + period > tx.now() {
            return Ok(Next::At(finished + period));
        }
        let Some(texts) = erase(tx, &id)? else {
            return refuse(format!("{id} is listed as holding text, but is erased; run `sideband rebuild`"));
        };
        erased += texts.max(TEXTS_PER_EVENT);
    }
    Ok(Next::More)
}
