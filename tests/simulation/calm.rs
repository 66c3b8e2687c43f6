//! The end of a history. With no more faults, the engine must come to rest by itself, and then a little help
//! must finish every job.

use std::time::Duration;

use futures::future::join_all;
use sideband_events::{Address, Fault, HostKind, Job, State, next};
use sideband_projections::{Action, Viewer, jobs};
use tokio::time::sleep;

use crate::{
    disk::PROJECTS,
    people::People,
    world::{SOURCE, World},
};

/// Longer than every back-off in the engine, end to end.
const LONG_ENOUGH: Duration = Duration::from_secs(120);
const ROUNDS_OF_HELP: usize = 8;

pub async fn calm_down(people: People) -> Result<(), String> {
    people.life.world().is_calm = true;
    // The last deeds may still be on their way.
    sleep(Duration::from_secs(6)).await;
    for conversation in people.life.world().conversations.values_mut() {
        conversation.garbled = false;
    }
    if people.life.world().processes.is_empty() {
        people.hosts.start_dsh();
    }
    for _ in 0..ROUNDS_OF_HELP {
        sleep(LONG_ENOUGH).await;
        let newest = people.engine.read(|db| Ok(jobs::newest(db, &Viewer::Owner, usize::MAX, |_| true)?));
        let mut open = newest.await.unwrap();
        open.retain(|job| !job.state.is_finished() || needs_retry(job));
        if let Some(job) = open.iter().find(|job| !is_at_rest(job, &people.life.world())) {
            return Err(format!("the engine left {} unattended: {job:?}", job.id));
        }
        if !people.engine.is_idle() {
            return Err("the engine has nothing to do, and would never leave".into());
        }
        if open.is_empty() {
            forget_some(&people).await;
            return Ok(());
        }
        help(&people, open).await;
    }
    Err("some jobs do not finish, whatever people do".into())
}

/// A job that its sender stopped, or erased, stays as it is.
fn needs_retry(job: &Job) -> bool {
    job.state == State::Failed
        && !job.erased
        && job.failure.is_some_and(|failure| failure.fault != Fault::Stopped)
}

/// Whether only a person, or a turn that a person starts, can take the job further.
fn is_at_rest(job: &Job, world: &World) -> bool {
    let target = job.handoff.target.conversation().and_then(|(_, id)| world.conversations.get(id));
    if job.is_waiting() && target.is_some_and(|target| target.archived) {
        return false;
    }
    let waits_in_a_queue =
        world.conversations.values().any(|member| member.queue.iter().any(|queued| queued.job == job.id));
    next(job).is_none() || (job.state == State::Delivered && (job.unreadable.is_some() || waits_in_a_queue))
}

async fn help(people: &People, open: Vec<Job>) {
    {
        let world = &mut *people.life.world();
        // A Room reaches only the members that no other process has open.
        while world.processes.len() > 1 {
            let process = world.any_process().unwrap();
            world.kill(process);
        }
        for conversation in world.conversations.values_mut() {
            conversation.archived = false;
        }
        world.open(SOURCE);
    }
    sleep(Duration::from_secs(1)).await;
    for job in open {
        let is_for_session = matches!(job.handoff.target, Address::Conversation(HostKind::Dsh, _));
        if job.state == State::Failed {
            people.act(Action::Retry, job.id).await;
        } else if job.state == State::Review {
            people.act(Action::Approve, job.id).await;
        } else if job.is_waiting() && people.life.one_in(4) {
            people.cancel(job.id, is_for_session).await;
        }
    }
    sleep(LONG_ENOUGH / 4).await;
    let conversations: Vec<_> = people.life.world().conversations.keys().cloned().collect();
    join_all(conversations.into_iter().map(|id| people.hosts.clone().prompt(id))).await;
    for project in 0..PROJECTS {
        people.read_inbox(project).await;
    }
}

async fn forget_some(people: &People) {
    let acknowledged = people.life.world().promises.acknowledged.clone();
    for (job, _) in acknowledged {
        if people.life.one_in(6) {
            people.forget(job).await;
        }
    }
}
