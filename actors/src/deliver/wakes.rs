//! Has a host start a turn for the capsules that are owed one.

use std::rc::Rc;

use chrono::TimeDelta;
use futures::future::try_join_all;
use sideband_events::{Address, Command, Delivery, Job};
use sideband_projections::inbox;

use super::arrival::{can_be_woken, fail_if_gone};
use crate::{
    error::Result,
    journal::AttemptEach,
    ports::{Wake, Waker},
    services::Services,
};

/// An idle conversation that has not answered a wake within this time never will.
const WAKE_LIFE: TimeDelta = TimeDelta::seconds(30);

/// Tells the hosts, from what is true now, whether the conversation is owed a turn.
pub(super) async fn update(services: &Rc<Services>, conversation: &Address) -> Result<()> {
    let Some((kind, id)) = conversation.conversation() else { return Ok(()) };
    let wake = |wanted| Wake { conversation: id.into(), wanted };
    let is_owed = services.reader.look_up(|db| inbox::flags(db, conversation))?.wants_wake;
    if !is_owed || fail_if_gone(services, conversation).await? {
        let hosts = services.hosts.all(kind)?;
        let wakers = hosts.iter().filter_map(|host| host.waker.as_ref());
        try_join_all(wakers.map(|waker| waker.set_wake(wake(false)))).await?;
        return Ok(());
    }
    let was_complete = services.hosts.is_complete(kind);
    match services.hosts.holder(kind, id).await?.and_then(|host| host.waker.clone()) {
        Some(waker) if !waker.is_repeatable() => wake_once(services, conversation, waker).await,
        Some(waker) => Ok(waker.set_wake(wake(true)).await?),
        None if was_complete => drop_wakes(services, conversation).await,
        // This is asked again when the missing process has attached, or has been given up.
        None => Ok(()),
    }
}

/// The wake is recorded first. If the engine dies in between, the turn is lost and the capsule is not.
async fn wake_once(services: &Rc<Services>, conversation: &Address, waker: Rc<dyn Waker>) -> Result<()> {
    let Some((kind, id)) = conversation.conversation() else { return Ok(()) };
    if !can_be_woken(services, conversation).await? {
        return drop_wakes(services, conversation).await;
    }
    let is_busy =
        services.hosts.conversations(kind, Some(vec![id.into()])).await?.iter().any(|found| found.running);
    let mut jobs = services.reader.look_up(|db| inbox::all(db, conversation))?;
    jobs.retain(Job::is_waiting);
    if !jobs.iter().any(Job::is_owed_a_wake) {
        return Ok(());
    }
    // One turn takes every capsule, so a wake that is still to be answered serves the later ones too.
    let is_turn_coming = jobs.iter().any(|job| {
        let is_recent = (services.clock)() - job.updated_at < WAKE_LIFE;
        job.woken && job.delivery == Delivery::Wakeup && (is_busy || is_recent)
    });
    let commands = jobs.into_iter().map(|job| (job.id, Command::SendWake)).collect();
    services.journal.write_retrying(AttemptEach(commands)).await?;
    if is_turn_coming {
        return Ok(());
    }
    // Outside the conversation's mailbox, where the claim of the woken turn would wait behind it.
    let (own, conversation, wake) =
        (services.clone(), conversation.clone(), Wake { conversation: id.into(), wanted: true });
    services.background.spawn(id, async move {
        match waker.set_wake(wake).await {
            Ok(()) => Ok(()),
            Err(_) => drop_wakes(&own, &conversation).await,
        }
    });
    Ok(())
}

/// Makes every capsule in a conversation's inbox quiet.
pub(crate) async fn drop_wakes(services: &Services, conversation: &Address) -> Result<()> {
    let jobs = services.reader.look_up(|db| inbox::all(db, conversation))?;
    let commands = jobs.into_iter().map(|job| (job.id, Command::DropWake)).collect();
    services.journal.write_retrying(AttemptEach(commands)).await
}
