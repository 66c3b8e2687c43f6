//! Summarize: turns a queued job's snapshot into a capsule's body.

mod body;
mod calls;
mod parts;
mod slots;
mod task;

use std::{collections::BTreeMap, rc::Rc, sync::Arc};

use actix::{Actor, Addr, AsyncContext, Context, Handler, Message};
use sideband_events::{Command, Failure, Fault, Job, Route, State, Summary, snapshot, texts};
use sideband_models::CallError;
use sideband_projections::{capsule, jobs};
use tokio::{sync::Semaphore, task::AbortHandle};

use self::{
    body::borrowed,
    calls::Calls,
    task::{SummaryError, Task},
};
use crate::{
    Error, Result,
    error::refuse,
    journal::{Committed, Tx},
    ports::Model,
    shared::{Shared, compute, spawn_for},
};

/// Jobs with their snapshot in memory, for each model call at once. Jobs that share a call need the slack.
const JOBS_PER_CALL: usize = 4;
/// The same for jobs that call no model. They have places of their own, so a paused model never holds them up.
const LOCAL_JOBS: usize = 16;
/// The shortest body that is worth sending.
const MIN_BODY: usize = 200;

pub(crate) struct Summarize {
    shared: Rc<Shared>,
    calls: Rc<Calls>,
    model_places: Rc<Semaphore>,
    local_places: Rc<Semaphore>,
    /// By job id, with the event that started the work.
    running: BTreeMap<String, (u64, AbortHandle)>,
}

/// Stops a job's work. A model call goes on only if another job shares it.
#[derive(Message)]
#[rtype("()")]
pub(crate) struct Abort(pub String);

#[derive(Message)]
#[rtype("()")]
struct Finished(String, u64);

impl Summarize {
    pub fn start(shared: Rc<Shared>, model: Rc<dyn Model>) -> Addr<Self> {
        let calls = Calls::new(shared.journal.clone(), model, places(&shared, 1));
        Actor::start(Self {
            calls: Rc::new(calls),
            model_places: places(&shared, JOBS_PER_CALL),
            shared,
            local_places: Rc::new(Semaphore::new(LOCAL_JOBS)),
            running: BTreeMap::new(),
        })
    }
}

/// `each` places for every model call at once, as `concurrency` stands and as it is changed.
fn places(shared: &Shared, each: usize) -> Rc<Semaphore> {
    let mut config = shared.config.subscribe();
    let mut size = config.borrow().settings.concurrency * each;
    let places = Rc::new(Semaphore::new(size));
    let resized = places.clone();
    actix::spawn(async move {
        while config.changed().await.is_ok() {
            let wanted = config.borrow().settings.concurrency * each;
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

impl Handler<Committed> for Summarize {
    type Result = ();

    fn handle(&mut self, Committed(changes): Committed, ctx: &mut Context<Self>) {
        for job in
            changes.entered.iter().filter(|job| matches!(job.state, State::Queued | State::Summarizing))
        {
            if self.shared.host.is_none() && matches!(job.route, Route::Host { .. }) {
                continue;
            }
            let places =
                if job.route.calls_a_model() { &self.model_places } else { &self.local_places }.clone();
            let (shared, calls, actor) = (self.shared.clone(), self.calls.clone(), ctx.address());
            let (id, seq) = (job.id.clone(), job.last_seq);
            let work = spawn_for(&job.id, async move {
                let _place = places.acquire().await;
                // Boxed here, so that a job in the queue costs little more than its id.
                let outcome = Box::pin(summarize(&shared, calls, &id)).await;
                actor.do_send(Finished(id, seq));
                outcome
            });
            self.running.insert(job.id.clone(), (seq, work));
        }
    }
}

impl Handler<Abort> for Summarize {
    type Result = ();

    fn handle(&mut self, Abort(id): Abort, _: &mut Context<Self>) {
        if let Some((_, work)) = self.running.remove(&id) {
            work.abort();
        }
    }
}

impl Handler<Finished> for Summarize {
    type Result = ();

    fn handle(&mut self, Finished(id, seq): Finished, _: &mut Context<Self>) {
        if self.running.get(&id).is_some_and(|(started, _)| *started == seq) {
            self.running.remove(&id);
        }
    }
}

/// What a summary is made from.
struct Material {
    job: Job,
    focus: Option<String>,
    messages: Arc<[snapshot::Message]>,
    /// The most UTF-16 units that the header and the frame take.
    header: usize,
}

async fn summarize(shared: &Shared, calls: Rc<Calls>, id: &str) -> Result<()> {
    let Err(error) = write(shared, calls, id).await else { return Ok(()) };
    let (fault, detail) = match error {
        SummaryError::Call(CallError { fault, detail, .. }) => (fault, detail),
        SummaryError::Engine(error @ Error::Store(_)) => (Fault::Store, Some(error.to_string())),
        SummaryError::Engine(error) => return Err(error),
        SummaryError::Skipped => unreachable!("a skipped call is asked for again"),
    };
    tracing::warn!(?fault, "the summary failed");
    let id = id.to_owned();
    let fail = move |tx: &mut Tx| {
        let detail = tx.optional_text(detail.as_deref())?;
        tx.execute(&id, Command::FailSummary(Failure { fault, detail })).map(drop)
    };
    shared.journal.insist(fail).await
}

async fn load(shared: &Shared, id: &str) -> Result<Material> {
    let id = id.to_owned();
    let read = move |db: &_| {
        let job = jobs::get(db, &id)?.filter(|job| matches!(job.state, State::Queued | State::Summarizing));
        let Some(job) = job else { return refuse("it needs no summary") };
        Ok(Material {
            focus: job.handoff.focus.map(|focus| texts::require(db, focus)).transpose()?,
            messages: snapshot::load(db, job.handoff.snapshot)?.into(),
            header: capsule::overhead(db, &job)?,
            job,
        })
    };
    shared.journal.read(read).await
}

async fn write(shared: &Shared, calls: Rc<Calls>, id: &str) -> Result<(), SummaryError> {
    let Material { job, focus, messages, header } = load(shared, id).await?;
    if job.handoff.target_limit.is_some_and(|limit| limit < header + MIN_BODY) {
        let detail = "the header alone fills the Room's size limit; use a shorter focus";
        return Err(CallError::new(Fault::Target, detail).into());
    }
    if job.route == Route::BuiltIn && body::BUILT_IN_CAPSULE < header + MIN_BODY {
        let detail = "the header alone fills a built-in capsule's 10,000 characters; use a shorter focus";
        return Err(CallError::new(Fault::Target, detail).into());
    }
    let task = Rc::new(Task::new(job, focus.clone(), shared.config()));
    let route = task.job.route.clone();
    let whole = if route.calls_a_model() {
        Some(parts::summarize(&calls, &task, &borrowed(&messages)).await?)
    } else {
        None
    };
    let (parts, redacted) = whole.as_ref().map_or((1, 0), |whole| (whole.parts, whole.answer.redacted));

    let request = body::Request {
        messages,
        focus,
        route,
        answer: whole.map(|whole| whole.answer.text),
        max_chars: task.config.settings.max_summary_chars,
        header,
        target_limit: task.job.handoff.target_limit,
    };
    let body = compute(task.job.handoff.coverage.chars, move || request.compose()).await?;
    let body = body.map_err(CallError::from)?;

    let (id, start) = (id.to_owned(), task.start());
    let record = move |tx: &mut Tx| {
        start(tx)?;
        let summary = Summary {
            body: tx.text(&body.text)?,
            parts,
            redacted: redacted + body.redacted,
            unverified: body.unverified,
        };
        tx.execute(&id, Command::WriteSummary(summary)).map(drop)
    };
    Ok(shared.journal.insist(record).await?)
}
