//! What must hold at the end of every history, judged by what the targets really got.

use std::collections::{BTreeMap, BTreeSet};

use sideband_events::{Address, Connection, Event, Failure, Fault, Job, JobEvent, Record, State};
use sideband_projections::{Viewer, capsule, jobs, verify};

use crate::world::{Arrival, MEMBERS, World};

macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

/// One place where a capsule turned up.
struct Sighting<'a> {
    /// `None` for an MCP client.
    conversation: Option<&'a str>,
    project: usize,
    text: &'a str,
}

pub fn check(db: &Connection, records: &[Record], world: &World) -> Result<(), String> {
    let all = jobs::newest(db, &Viewer::Owner, usize::MAX, |_| true).unwrap();
    for (id, _) in &world.promises.acknowledged {
        require!(all.iter().any(|job| job.id == *id), "{id} was acknowledged and is not in the store");
    }
    for job in &all {
        let sightings = sightings_of(job, world);
        nothing_leaked(job, &sightings, world)?;
        nothing_twice(job, &sightings, records, world)?;
        state_is_true(job, &sightings, world)?;
        bytes_are_sealed(db, job, &sightings, world)?;
    }
    erased_text_is_gone(db, &all, world)?;
    paid_once(records)?;
    // The chain, the texts, and the live projections against a rebuild.
    verify::check(db, None, |_| {}).unwrap().problem.map_or(Ok(()), |problem| Err(format!("{problem:?}")))
}

fn sightings_of<'a>(job: &Job, world: &'a World) -> Vec<Sighting<'a>> {
    let mut sightings = Vec::new();
    let mut note = |conversation, project, arrival: &'a Arrival| {
        if arrival.job == job.id {
            sightings.push(Sighting { conversation, project, text: &arrival.text });
        }
    };
    for (id, conversation) in &world.conversations {
        for arrival in conversation.log.iter().chain(&conversation.queue) {
            note(Some(id.as_str()), conversation.project, arrival);
        }
    }
    for (project, arrival) in &world.clients_saw {
        note(None, *project, arrival);
    }
    sightings
}

fn nothing_leaked(job: &Job, sightings: &[Sighting], world: &World) -> Result<(), String> {
    for Sighting { conversation, project, text } in sightings {
        let is_meant = match &job.handoff.target {
            Address::Conversation(_, id) => *conversation == Some(id.as_str()),
            Address::Room(_) => conversation.is_some_and(|id| MEMBERS.contains(&id)),
            _ => {
                // By what the sender asked for, and not by what the engine made of that.
                let request = world.requests.iter().find(|request| text.contains(request.mark())).unwrap();
                let sender = request.source.address.conversation().map(|(_, id)| id);
                let shares_inbox =
                    |id: &str| world.conversations[id].host.agent().is_some() && Some(id) != sender;
                *project == request.inbox_project && conversation.is_none_or(shares_inbox)
            }
        };
        require!(is_meant, "{} leaked to {conversation:?} in project {project}", job.id);
    }
    Ok(())
}

fn nothing_twice(job: &Job, sightings: &[Sighting], records: &[Record], world: &World) -> Result<(), String> {
    let mut conversations = BTreeSet::new();
    for conversation in sightings.iter().filter_map(|sighting| sighting.conversation) {
        require!(conversations.insert(conversation), "{} arrived twice in {conversation}", job.id);
    }
    if matches!(job.handoff.target, Address::Agent(_)) && !world.arrived_before_restore.contains(&job.id) {
        // Another reader of a shared inbox may get what one read without a receipt, or what was retried after
        // the sender was told that it may have been read.
        let stop = Event::Job(JobEvent::JobFailed(Failure { fault: Fault::Stopped, detail: None }));
        let stops = records.iter().filter(|record| record.stream == job.id && record.event == stop).count();
        let allowed = 1 + stops + world.unconfirmed_reads.get(&job.id).unwrap_or(&0);
        require!(sightings.len() <= allowed, "{} reached {} readers of its inbox", job.id, sightings.len());
    }
    Ok(())
}

fn state_is_true(job: &Job, sightings: &[Sighting], world: &World) -> Result<(), String> {
    let Job { id, state, .. } = job;
    let cancel = world.promises.cancelled.get(id);
    require!(cancel.is_none() || *state == State::Cancelled, "{id} is {state} after a cancel that won");
    let store_may_not_know = world.arrived_before_restore.contains(id) && cancel != Some(&true);
    let is_unseen = sightings.is_empty() || store_may_not_know;
    match state {
        State::Received => {
            let readers = if job.is_for_room() { MEMBERS.len() } else { 1 };
            require!(sightings.len() >= readers, "{id} is received, and {} readers have it", sightings.len());
        }
        State::Cancelled => require!(is_unseen, "{id} is cancelled, and arrived"),
        State::Dismissed | State::Failed => {
            require!(is_unseen || job.may_be_seen(), "{id} is {state} as if unseen, and arrived");
        }
        _ => return Err(format!("{id} is lost: it ends {state}")),
    }
    Ok(())
}

fn bytes_are_sealed(db: &Connection, job: &Job, sightings: &[Sighting], world: &World) -> Result<(), String> {
    // A backup from before the seal is summarized and sealed anew.
    if sightings.is_empty() || world.arrived_before_restore.contains(&job.id) {
        return Ok(());
    }
    require!(job.seal.is_some(), "{} arrived unsealed", job.id);
    let sealed = capsule::render(db, job).unwrap().or(world.capsules_before_erasure.get(&job.id).cloned());
    for sighting in sightings {
        require!(sealed.as_deref() == Some(sighting.text), "{} arrived as other bytes than its seal", job.id);
    }
    Ok(())
}

fn erased_text_is_gone(db: &Connection, all: &[Job], world: &World) -> Result<(), String> {
    let promises = &world.promises;
    for id in &promises.forgotten {
        require!(all.iter().any(|job| job.id == *id && job.erased), "{id} was forgotten, and is not erased");
    }
    let mut search = db.prepare("SELECT 1 FROM texts WHERE instr(body, ?)").unwrap();
    for (id, request) in &promises.acknowledged {
        let mut siblings = promises.acknowledged.iter().filter(|(_, other)| other.id == request.id);
        if siblings.all(|(sibling, _)| promises.forgotten.contains(sibling)) {
            require!(!search.exists([request.mark()]).unwrap(), "{id} was forgotten, and its text is stored");
        }
    }
    Ok(())
}

/// A call whose answer is stored is made again only for a fresh summary, or once its newest answer is erased.
fn paid_once(records: &[Record]) -> Result<(), String> {
    let (mut answers, mut fresh): (BTreeMap<u64, usize>, usize) = Default::default();
    let mut newest_answers = BTreeMap::new();
    for record in records {
        match &record.event {
            Event::Job(JobEvent::CallAnswered { exchange: Some(exchange), .. }) => {
                *answers.entry(exchange.prompt.id).or_default() += 1;
                newest_answers.insert(exchange.prompt.id, exchange.answer.id);
            }
            Event::Job(JobEvent::TextErased { texts }) => {
                for (prompt, answer) in &newest_answers {
                    if texts.ids().any(|erased| erased == *answer) {
                        answers.entry(*prompt).and_modify(|count| *count -= 1);
                    }
                }
            }
            Event::Job(JobEvent::JobRetried { fresh: true, .. }) => fresh += 1,
            _ => {}
        }
    }
    require!(answers.values().all(|count| *count <= 1 + fresh), "a call was paid for twice: {answers:?}");
    Ok(())
}
