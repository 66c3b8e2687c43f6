//! What must hold at the end of every history, judged by what the targets really got.

use std::collections::BTreeMap;

use sideband_events::{Address, Connection, Event, Job, JobEvent, State, log};
use sideband_projections::{
    capsule,
    jobs::{self, Viewer},
    verify,
};

use crate::{
    history::needs_retry,
    world::{MEMBERS, World},
};

macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

pub fn check(db: &Connection, world: &World) -> Result<(), String> {
    let all = jobs::newest(db, &Viewer::Owner, usize::MAX, |_| true).unwrap();
    for id in &world.acknowledged {
        require!(all.iter().any(|job| job.id == *id), "{id} was acknowledged and is not in the store");
    }
    all.iter().try_for_each(|job| arrivals(db, world, job))?;
    paid_once(db)?;
    // The chain, the texts, and the live projections against a rebuild.
    verify::check(db, None, |_| {}).unwrap().problem.map_or(Ok(()), |problem| Err(format!("{problem:?}")))
}

fn arrivals(db: &Connection, world: &World, job: &Job) -> Result<(), String> {
    let Job { id, state, .. } = job;
    let readers: Vec<&str> = match &job.handoff.target {
        Address::Session(session) => vec![session],
        Address::Room(_) => MEMBERS.into(),
        _ => vec!["agent"],
    };
    let logs = world
        .sessions
        .iter()
        .map(|(name, session)| (name.as_str(), &session.log))
        .chain([("agent", &world.agent_saw)]);
    let mut copies: BTreeMap<&str, usize> = BTreeMap::new();
    for (reader, log) in logs {
        for (_, text) in log.iter().filter(|(job, _)| job == id) {
            require!(readers.contains(&reader), "{id} leaked to {reader}");
            require!(
                capsule::render(db, job).unwrap().as_ref() == Some(text),
                "{id} arrived as other text than it shows"
            );
            *copies.entry(reader).or_default() += 1;
        }
    }
    // An MCP inbox is at-least-once, so a capsule can be read there and yet come back.
    let is_exact = readers != ["agent"];
    require!(state.is_finished() && !needs_retry(job), "{id} is lost: it ends {state}");
    require!(!is_exact || copies.values().all(|count| *count == 1), "{id} arrived twice: {copies:?}");
    require!(
        !world.won_cancels.contains(id) || *state == State::Cancelled,
        "{id} is {state} after a cancel that won"
    );
    match state {
        State::Received => {
            require!(copies.len() == readers.len(), "{id} is received, and arrived at {copies:?}")
        }
        State::Cancelled => require!(copies.is_empty(), "{id} is cancelled, and arrived at {copies:?}"),
        State::Dismissed => require!(copies.is_empty() || !is_exact, "{id} is dismissed, and arrived"),
        _ => require!(job.may_be_seen(), "{id} was stopped as perhaps seen, and nobody could have seen it"),
    }
    Ok(())
}

/// A call whose answer is stored is made again only for a fresh summary.
fn paid_once(db: &Connection) -> Result<(), String> {
    let (mut answers, mut fresh): (BTreeMap<u64, usize>, usize) = Default::default();
    let count = |row: log::Row| {
        match row.parse()?.event {
            Event::Job(JobEvent::CallAnswered { exchange: Some(it), .. }) => {
                *answers.entry(it.prompt.id).or_default() += 1
            }
            Event::Job(JobEvent::JobRetried { fresh: true, .. }) => fresh += 1,
            _ => {}
        }
        sideband_events::Result::<()>::Ok(())
    };
    log::scan(db, 0, count).unwrap();
    require!(answers.values().all(|count| *count <= 1 + fresh), "a call was paid for twice: {answers:?}");
    Ok(())
}
