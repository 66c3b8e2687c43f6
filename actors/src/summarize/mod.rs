//! Summarize: turns a queued job's snapshot into a capsule's body.

pub(crate) mod body;
mod calls;
mod parts;
mod progress;
mod slots;
mod summary;
mod task;

use std::{collections::BTreeMap, rc::Rc, time::Duration};

use actix::{Actor, Addr, Context, Handler, Message};
use sideband_events::{Command, Job};
use tokio::{sync::Semaphore, task::AbortHandle};

use self::{calls::Calls, summary::summarize};
use crate::{
    error::{Error, Result},
    services::Services,
};

/// Jobs with their snapshot in memory, for each model call at once. Jobs that share a call need the slack.
const JOBS_PER_CALL: usize = 4;
/// The same for jobs that call no model. They have places of their own, so a paused model never holds them up.
const LOCAL_JOBS: usize = 16;
/// A job that this many engines in a row took up in vain may be what ended them.
const SUSPECT_AFTER: u32 = 2;

pub(crate) struct Summarize {
    services: Rc<Services>,
    calls: Rc<Calls>,
    model_places: Rc<Semaphore>,
    local_places: Rc<Semaphore>,
    /// Suspects go one at a time, so that the one which kills the engine takes no other down with it.
    suspect_place: Rc<Semaphore>,
    /// By job id, with the job's last event when the work began.
    running: BTreeMap<String, (u64, AbortHandle)>,
}

/// A job needs its summary. One that `is_resumed` may be under way already.
#[derive(Message)]
#[rtype("()")]
pub(crate) struct Start {
    pub job: Job,
    pub is_resumed: bool,
}

/// As of event `seq` a job needs no summary. A model call goes on only if another job shares it.
#[derive(Message)]
#[rtype("()")]
pub(crate) struct Abort {
    pub job: String,
    pub seq: u64,
}

impl Summarize {
    pub fn start(services: Rc<Services>) -> Addr<Self> {
        Actor::start(Self {
            calls: Rc::new(Calls::new(services.clone(), places(&services, 1))),
            model_places: places(&services, JOBS_PER_CALL),
            local_places: Rc::new(Semaphore::new(LOCAL_JOBS)),
            suspect_place: Rc::new(Semaphore::new(1)),
            running: BTreeMap::new(),
            services,
        })
    }
}

/// `each` places for every model call at once, as `concurrency` stands and as it is changed.
fn places(services: &Services, each: usize) -> Rc<Semaphore> {
    let mut settings = services.configuration.changes();
    let mut size = settings.borrow().concurrency * each;
    let places = Rc::new(Semaphore::new(size));
    let resized = places.clone();
    actix::spawn(async move {
        while settings.changed().await.is_ok() {
            let wanted = settings.borrow().concurrency * each;
            resized.add_permits(wanted.saturating_sub(size));
            if let Ok(surplus) = resized.acquire_many(size.saturating_sub(wanted) as u32).await {
                surplus.forget();
            }
            size = wanted;
        }
    });
    places
}

impl Actor for Summarize {
    type Context = Context<Self>;
}

impl Handler<Start> for Summarize {
    type Result = ();

    fn handle(&mut self, Start { job, is_resumed }: Start, _: &mut Context<Self>) {
        let under_way = self.running.get(&job.id).filter(|(_, work)| !work.is_finished());
        if under_way.is_some_and(|(began, _)| is_resumed || *began >= job.last_seq) {
            return;
        }
        let (services, calls, id) = (self.services.clone(), self.calls.clone(), job.id.clone());
        let places = if job.route.calls_a_model() { &self.model_places } else { &self.local_places }.clone();
        let is_left_over = job.last_seq <= services.started_after;
        let suspect_place =
            (is_left_over && job.resumes >= SUSPECT_AFTER).then(|| self.suspect_place.clone());
        let work = self.services.background.spawn(&job.id, async move {
            let _alone = match &suspect_place {
                Some(place) => Some(place.acquire().await),
                None => None,
            };
            let _place = places.acquire().await;
            if is_left_over {
                services.journal.execute(&id, Command::ResumeSummary).await?;
            }
            // Boxed here, so that a job in the queue costs little more than its id.
            Box::pin(summarize_while_hosted(&services, &calls, &id)).await
        });
        if let Some((_, earlier)) = self.running.insert(job.id, (job.last_seq, work)) {
            earlier.abort();
        }
    }
}

/// A host that attaches while the work is ending finds it under way, so the work itself must look for one.
async fn summarize_while_hosted(services: &Services, calls: &Rc<Calls>, id: &str) -> Result<()> {
    loop {
        match summarize(services, calls, id).await {
            Err(Error::HostAbsent(host)) => {
                // Time for the one that has gone to be detached.
                tokio::time::sleep(Duration::from_millis(200)).await;
                if !services.hosts.has(host) {
                    return Ok(());
                }
            }
            outcome => return outcome,
        }
    }
}

impl Handler<Abort> for Summarize {
    type Result = ();

    fn handle(&mut self, Abort { job, seq }: Abort, _: &mut Context<Self>) {
        let is_outdated = self.running.get(&job).is_some_and(|(began, _)| *began < seq);
        if is_outdated && let Some((_, work)) = self.running.remove(&job) {
            work.abort();
        }
    }
}
