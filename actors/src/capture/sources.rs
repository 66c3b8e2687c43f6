//! From a source, as a person named it, to that conversation, frozen.

use std::cmp::Reverse;

use chrono::TimeDelta;
use sideband_events::{Address, HostKind};
use sideband_projections::Refusal;

use super::{
    names::{LATEST, Search},
    order::Target,
};
use crate::{
    authorize::{Intent, authorize},
    directory::{self, Listed, Objection},
    error::{Error, Result, refuse},
    ports::{HostError, Opened},
    principal::Principal,
    services::Services,
};

/// Of several conversations that were active this lately, any could be the one that the user means.
const LATELY: TimeDelta = TimeDelta::hours(1);

/// The conversation that `name` names or, with no name, the one that the person last worked in, in this project.
pub(crate) async fn find(
    services: &Services,
    principal: &Principal,
    name: Option<&Target>,
) -> Result<Address> {
    authorize(services, principal, Intent::Pull).await?;
    let (host, name) = match name {
        None => return last_worked_in(services, principal).await,
        Some(Target::Conversation(host, name)) => (*host, name),
        Some(Target::Named(name)) => (principal.own_host(), name),
        Some(_) => return refuse(Refusal::NotASource),
    };
    if name.eq_ignore_ascii_case(LATEST) {
        let listed = in_project(services, principal, host).await?;
        return Ok(listed.first().ok_or_else(|| no_latest(principal))?.address.clone());
    }
    // A whole id needs no list of every conversation.
    let mut listed = directory::conversations(services, principal, host, Some(vec![name.clone()])).await?;
    if listed.is_empty() {
        listed = directory::conversations(services, principal, host, None).await?;
    }
    let one = Search { host, listed: &listed, other_end: principal.conversation() }.find(name)?;
    match one.objection(None) {
        Some(Objection::Subagent) => refuse(Refusal::SourceIsSubagent { source: one.party() }),
        _ => Ok(one.address.clone()),
    }
}

pub(crate) async fn open(services: &Services, principal: &Principal, source: &Address) -> Result<Opened> {
    authorize(services, principal, Intent::SendFrom(source)).await?;
    let (host, id) = source.conversation().ok_or(Refusal::NotASource)?;
    match services.hosts.nearest(host, id).await?.directory.open(id.into()).await {
        Err(HostError::Refused(why)) => refuse(Refusal::UnreadableSource { source: source.clone(), why }),
        opened => Ok(opened?),
    }
}

async fn last_worked_in(services: &Services, principal: &Principal) -> Result<Address> {
    let mut listed = Vec::new();
    for host in HostKind::ALL {
        match in_project(services, principal, host).await {
            Err(Error::HostAbsent(_)) => {}
            found => listed.extend(found?.into_iter().filter(|one| !one.info.scripted)),
        }
    }
    listed.sort_by_key(|one| Reverse(one.info.updated_at));
    let since = (services.clock)() - LATELY;
    let lately = listed.partition_point(|one| one.last_active().is_some_and(|time| time >= since));
    if lately > 1 {
        let candidates = listed[..lately].iter().map(Listed::candidate).collect();
        return refuse(Refusal::SeveralLatest { candidates });
    }
    Ok(listed.first().ok_or_else(|| no_latest(principal))?.address.clone())
}

/// The other conversations in the principal's project that have had a turn, the last active first.
async fn in_project(services: &Services, principal: &Principal, host: HostKind) -> Result<Vec<Listed>> {
    let mut listed = directory::conversations(services, principal, host, None).await?;
    listed.retain(|one| one.is_near && !one.info.blank && one.objection(principal.conversation()).is_none());
    Ok(listed)
}

fn no_latest(principal: &Principal) -> Refusal {
    Refusal::NoLatest { folder: principal.project().map(|project| project.root).unwrap_or_default() }
}
