//! Has a host start a turn for the capsules that are owed one.

use futures::future::try_join_all;
use sideband_events::{Address, Command};
use sideband_projections::inbox;

use super::arrival::fail_if_gone;
use crate::{error::Result, journal::AttemptEach, ports::Wake, services::Services};

/// Tells the hosts, from what is true now, whether the conversation is owed a turn.
pub(super) async fn update(services: &Services, conversation: &Address) -> Result<()> {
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
        Some(waker) => Ok(waker.set_wake(wake(true)).await?),
        None if was_complete => drop_wakes(services, conversation).await,
        // This is asked again when the missing process has attached, or has been given up.
        None => Ok(()),
    }
}

/// Makes every capsule in a conversation's inbox quiet.
pub(crate) async fn drop_wakes(services: &Services, conversation: &Address) -> Result<()> {
    let jobs = services.reader.look_up(|db| inbox::all(db, conversation))?;
    let commands = jobs.into_iter().map(|job| (job.id, Command::DropWake)).collect();
    services.journal.write_retrying(AttemptEach(commands)).await
}
