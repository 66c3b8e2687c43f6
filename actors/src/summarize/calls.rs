//! Model calls, each paid for once: an equal call joins the one in flight, or reuses its stored answer.

use std::{cell::RefCell, collections::BTreeMap, rc::Rc, time::Duration};

use futures::{
    FutureExt,
    future::{LocalBoxFuture, WeakShared},
};
use sha2::{Digest, Sha256};
use sideband_events::{Command, Exchange, Failure, Fault, Route, Usage};
use sideband_projections::answers::{self, Answer};
use sideband_redact::redact;
use sideband_text::prompt::Prompt;
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::{Instant, sleep, sleep_until, timeout},
};

use super::{
    Run,
    faults::{Attempts, Mishap, Remedy, Trouble, judge},
};
use crate::{
    Error, Result,
    journal::{Journal, Tx},
    ports::{Model, ModelRequest},
};

/// A running digest of everything that decides a call's answer, and of nothing particular to a job.
#[derive(Clone)]
pub(super) struct Key(Sha256);

impl Key {
    pub fn new(run: &Run, prompt: &Prompt) -> Self {
        let call = (&run.job.route, run.config.settings.max_output_tokens, &prompt.system, &prompt.user);
        Self(Sha256::new_with_prefix(serde_json::to_vec(&call).expect("strings and numbers serialize")))
    }

    /// Adds transcript that the prompt given to [`Self::new`] left out.
    pub fn push(&mut self, transcript: &str) {
        self.0.update(transcript);
    }

    pub fn finish(&self) -> String {
        hex::encode(self.0.clone().finalize())
    }
}

pub(super) struct Call {
    pub key: String,
    pub prompt: Prompt,
    /// It summarizes a part of the transcript, and merges nothing.
    pub part: bool,
}

/// An answer, and whether the flight paid for it.
type Flight = LocalBoxFuture<'static, Result<(Answer, bool), Trouble>>;

pub(super) struct Calls {
    journal: Journal,
    model: Rc<dyn Model>,
    slots: Rc<Semaphore>,
    /// Routes that a `Retry-After` has paused, and until when.
    paused: RefCell<BTreeMap<Route, Instant>>,
    /// Weak, so that a call is aborted once the last job that waits for it is. The number is `fresh_after`.
    flights: RefCell<BTreeMap<(String, u64), WeakShared<Flight>>>,
}

impl Calls {
    pub fn new(journal: Journal, model: Rc<dyn Model>, slots: Rc<Semaphore>) -> Self {
        Self { journal, model, slots, paused: RefCell::default(), flights: RefCell::default() }
    }

    /// The place in `keys` of the last one whose answer is stored.
    pub async fn last_known(&self, run: &Run, keys: Vec<String>) -> Result<Option<usize>> {
        let after = run.job.fresh_after;
        let search = move |db: &_| {
            for (index, key) in keys.iter().enumerate().rev() {
                if answers::find(db, key, after)?.is_some() {
                    return Ok(Some(index));
                }
            }
            Ok(None)
        };
        self.journal.read(search).await
    }

    pub async fn ask(self: &Rc<Self>, run: &Rc<Run>, call: Call) -> Result<Answer, Trouble> {
        let (key, part) = (call.key.clone(), call.part);
        let name = (key.clone(), run.job.fresh_after);
        let joined = self.flights.borrow().get(&name).and_then(WeakShared::upgrade);
        let leads = joined.is_none();
        let flight = joined.unwrap_or_else(|| {
            let flight = self.clone().fly(run.clone(), call).boxed_local().shared();
            let mut flights = self.flights.borrow_mut();
            flights.retain(|_, it| it.upgrade().is_some());
            flights.extend(flight.downgrade().map(|weak| (name, weak)));
            flight
        });
        if !leads {
            self.journal.insist(run.start()).await?;
        }
        let (answer, paid) = flight.await?;
        if !(leads && paid) {
            let (id, start, answer) = (run.job.id.clone(), run.start(), answer.clone());
            let reuse = move |tx: &mut Tx| {
                start(tx)?;
                let exchange = exchange(tx, &key, &answer, part)?;
                tx.execute(&id, Command::ReuseCall(exchange)).map(drop)
            };
            self.journal.insist(reuse).await?;
        }
        Ok(answer)
    }

    /// Gets one answer. Its attempts are recorded under the job that asked first.
    async fn fly(self: Rc<Self>, run: Rc<Run>, call: Call) -> Result<(Answer, bool), Trouble> {
        let (key, after) = (call.key.clone(), run.job.fresh_after);
        if let Some(answer) = self.journal.read(move |db| Ok(answers::find(db, &key, after)?)).await? {
            return Ok((answer, false));
        }
        let mut max_tokens = run.config.settings.max_output_tokens;
        let mut terser = None;
        let mut attempts = Attempts::default();
        loop {
            let Prompt { system, user } = terser.as_ref().unwrap_or(&call.prompt).clone();
            let (outcome, usage) =
                self.attempt(&run, ModelRequest { system, user, max_tokens }, attempts.next()).await?;
            let mishap = match outcome {
                Ok(text) => return Ok((self.record_answer(&run, &call, &text, usage).await?, true)),
                Err(mishap) => mishap,
            };
            let remedy = attempts.after(&mishap, max_tokens);
            if let (Some(pause), Some(_)) = (mishap.retry_after, &remedy) {
                let mut paused = self.paused.borrow_mut();
                let until = paused.entry(run.job.route.clone()).or_insert_with(Instant::now);
                *until = (Instant::now() + pause).max(*until);
            }
            self.record_mishap(&run, &mishap, usage, remedy.as_ref()).await?;
            match remedy {
                Some(Remedy::Wait(pause)) => sleep(pause).await,
                Some(Remedy::Change { max_tokens: more }) => {
                    (terser, max_tokens) = (Some(call.prompt.terser()), more)
                }
                None => return Err(Trouble::Fault { fault: mishap.fault, detail: mishap.detail }),
            }
        }
    }

    /// Records the intent, then makes the call.
    async fn attempt(
        &self,
        run: &Run,
        request: ModelRequest,
        attempt: u32,
    ) -> Result<(Result<String, Mishap>, Usage)> {
        let _slot = self.slot(&run.job.route).await?;
        let (id, start) = (run.job.id.clone(), run.start());
        let intend = move |tx: &mut Tx| {
            start(tx)?;
            tx.execute(&id, Command::StartCall { attempt }).map(drop)
        };
        self.journal.insist(intend).await?;
        let (limit, bytes) =
            (Duration::from_millis(run.config.settings.summarization_timeout_ms), request.user.len());
        Ok(match timeout(limit, self.model.complete(&run.job.route, request)).await {
            Ok(completion) => {
                let usage = completion.usage;
                (judge(completion, bytes), usage)
            }
            Err(_) => (Err(Fault::Timeout.into()), Usage::default()),
        })
    }

    /// A place among the calls at once. None is held while the route is paused, so other routes go on.
    async fn slot(&self, route: &Route) -> Result<SemaphorePermit<'_>> {
        loop {
            let slot = self.slots.acquire().await.map_err(|_| Error::Stopped)?;
            let until = self.paused.borrow().get(route).copied().filter(|until| *until > Instant::now());
            let Some(until) = until else { return Ok(slot) };
            drop(slot);
            sleep_until(until).await;
        }
    }

    async fn record_answer(&self, run: &Run, call: &Call, text: &str, usage: Usage) -> Result<Answer> {
        let clean = redact(text);
        let answer = Answer { text: clean.text.into_owned(), redacted: clean.count };
        let (id, key, part, stored) = (run.job.id.clone(), call.key.clone(), call.part, answer.clone());
        let record = move |tx: &mut Tx| {
            let exchange = if takes_text(tx, &id)? { Some(exchange(tx, &key, &stored, part)?) } else { None };
            tx.execute(&id, Command::AnswerCall { exchange, usage }).map(drop)
        };
        self.journal.insist(record).await?;
        Ok(answer)
    }

    async fn record_mishap(
        &self,
        run: &Run,
        mishap: &Mishap,
        usage: Usage,
        remedy: Option<&Remedy>,
    ) -> Result<()> {
        let retry_in_ms =
            remedy.map(|it| if let Remedy::Wait(pause) = it { pause.as_millis() as u64 } else { 0 });
        let (id, Mishap { fault, detail, .. }) = (run.job.id.clone(), mishap.clone());
        tracing::info!(?fault, retry_in_ms, "a model call failed");
        let record = move |tx: &mut Tx| {
            let detail = if takes_text(tx, &id)? { tx.optional_text(detail.as_deref())? } else { None };
            tx.execute(&id, Command::FailCall { failure: Failure { fault, detail }, usage, retry_in_ms })
                .map(drop)
        };
        self.journal.insist(record).await
    }
}

/// The job that started a shared call may have been cancelled and erased by the time that the call ends.
fn takes_text(tx: &mut Tx, id: &str) -> Result<bool> {
    Ok(tx.job(id)?.is_some_and(|job| !job.erased))
}

fn exchange(tx: &mut Tx, key: &str, answer: &Answer, part: bool) -> Result<Exchange> {
    Ok(Exchange { prompt: tx.text(key)?, answer: tx.text(&answer.text)?, redacted: answer.redacted, part })
}
