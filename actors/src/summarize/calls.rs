//! Model calls, each paid for once: an equal call joins the one in flight, or reuses its stored answer.

use std::{cell::RefCell, collections::BTreeMap, rc::Rc, time::Duration};

use futures::{
    FutureExt,
    future::{LocalBoxFuture, WeakShared},
};
use sha2::{Digest, Sha256};
use sideband_events::{Fault, HostKind, Route, Usage};
use sideband_models::{Attempts, CallError, JUDGE_REVISION, Retry, judge};
use sideband_projections::answers::{self, Answer};
use sideband_redact::redact;
use sideband_text::prompt::Prompt;
use tokio::{
    sync::Semaphore,
    time::{Instant, sleep_until, timeout},
};

use super::{
    progress::{Reply, Step},
    slots::{Slot, Slots},
    task::{Batch, SummaryError, Task},
};
use crate::{
    error::{Error, Result},
    ports::{Completion, HostError, ModelName, ModelRequest},
    services::Services,
};

/// A running digest of everything that decides a call's answer, and of nothing particular to a job.
#[derive(Clone)]
pub(super) struct Key(Sha256);

impl Key {
    pub fn new(task: &Task, prompt: &Prompt) -> Self {
        let max_tokens = task.settings.max_output_tokens;
        let call = (JUDGE_REVISION, &task.job.route, max_tokens, &prompt.system, &prompt.user);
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

#[derive(Clone)]
pub(super) struct Call {
    pub key: String,
    pub prompt: Rc<Prompt>,
    /// It summarizes a part of the transcript, and merges nothing.
    pub part: bool,
}

/// An answer to come, and whether it was paid for.
type PendingAnswer = LocalBoxFuture<'static, Result<(Answer, bool), SummaryError>>;

pub(super) struct Calls {
    services: Rc<Services>,
    slots: Slots,
    /// Weak, so that a call is aborted once the last job that waits for it is. The number is `fresh_after`.
    pending: RefCell<BTreeMap<(String, u64), WeakShared<PendingAnswer>>>,
}

impl Calls {
    pub fn new(services: Rc<Services>, slots: Rc<Semaphore>) -> Self {
        Self { services, slots: Slots::new(slots), pending: RefCell::default() }
    }

    /// The place in `keys` of the last one whose answer is stored.
    pub async fn last_known(&self, task: &Task, keys: Vec<String>) -> Result<Option<usize>> {
        let after = task.job.fresh_after;
        let search = move |db: &_| {
            for (index, key) in keys.iter().enumerate().rev() {
                if answers::find(db, key, after)?.is_some() {
                    return Ok(Some(index));
                }
            }
            Ok(None)
        };
        self.services.reader.read(search).await
    }

    pub async fn ask(self: &Rc<Self>, task: &Rc<Task>, call: Call) -> Result<Answer, SummaryError> {
        let (key, part) = (call.key.clone(), call.part);
        let name = (key.clone(), task.job.fresh_after);
        let batch = task.batch.borrow().clone();
        let joined = self.pending.borrow().get(&name).and_then(WeakShared::upgrade);
        // One that has ended is still held by the jobs that have yet to hear of it.
        let joined = joined.filter(|pending| pending.peek().is_none());
        let leads = joined.is_none();
        let pending = joined.unwrap_or_else(|| {
            let pending =
                self.clone().stored_or_new(task.clone(), batch.clone(), call).boxed_local().shared();
            let mut all = self.pending.borrow_mut();
            all.retain(|_, other| other.upgrade().is_some());
            all.extend(pending.downgrade().map(|weak| (name, weak)));
            pending
        });
        if !leads {
            self.record(task, Step::Joined).await?;
        }
        let outcome = pending.await;
        if matches!(outcome, Err(SummaryError::Call(_) | SummaryError::Engine(_))) {
            batch.has_failed.set(true);
        }
        let (answer, paid) = outcome?;
        if !(leads && paid) {
            self.record(task, Step::CallReused(Reply { key, answer: answer.clone(), part })).await?;
        }
        Ok(answer)
    }

    async fn stored_or_new(
        self: Rc<Self>,
        task: Rc<Task>,
        batch: Rc<Batch>,
        call: Call,
    ) -> Result<(Answer, bool), SummaryError> {
        if let Some(answer) =
            self.services.reader.look_up(|db| answers::find(db, &call.key, task.job.fresh_after))?
        {
            return Ok((answer, false));
        }
        let _place = batch.places.acquire().await.map_err(|_| Error::Stopped)?;
        Ok((self.call_with_retries(&task, &batch, &call).await?, true))
    }

    /// Gets one answer. Its attempts are recorded under the job that asked first.
    async fn call_with_retries(
        &self,
        task: &Task,
        batch: &Batch,
        call: &Call,
    ) -> Result<Answer, SummaryError> {
        let mut prompt = Prompt::clone(&call.prompt);
        let mut max_tokens = task.settings.max_output_tokens;
        let mut attempts = Attempts::default();
        // Waits for a call that is trying again, to see how that ends.
        drop(batch.retrying.lock().await);
        let mut turn_to_retry = None;
        loop {
            if batch.has_failed.get() {
                return Err(SummaryError::Skipped);
            }
            let slot = self.slots.take(&task.job.route).await?;
            if batch.has_failed.get() {
                return Err(SummaryError::Skipped);
            }
            let request =
                ModelRequest { system: prompt.system.clone(), user: prompt.user.clone(), max_tokens };
            let (outcome, usage) = self.attempt(task, &slot, request, attempts.number()).await?;
            let error = match outcome {
                Ok(text) => {
                    drop(slot);
                    batch.count_answer();
                    return Ok(self.record_answer(task, call, &text, usage).await?);
                }
                Err(error) => error,
            };
            let retry = attempts.after(&error, max_tokens);
            match (retry, error.retry_after) {
                (None, _) => batch.has_failed.set(true),
                (Some(_), Some(pause)) => slot.pause_route(pause),
                (Some(_), None) => {}
            }
            drop(slot);
            self.record_failure(task, &error, usage, retry).await?;
            let retry = retry.ok_or(error)?;
            let (resume_at, answers) = (Instant::now() + retry.pause(), batch.answers.get());
            if turn_to_retry.is_none() {
                // After an answer to another call, the server works again, and there is no need to take turns.
                turn_to_retry = Some(batch.retrying.lock().await).filter(|_| batch.answers.get() == answers);
            }
            match retry {
                Retry::After(_) if batch.has_failed.get() => {}
                Retry::After(_) => sleep_until(resume_at).await,
                Retry::Terser { max_tokens: more } => (prompt, max_tokens) = (call.prompt.terser(), more),
                Retry::Remind(reminder) => prompt.user = format!("{}\n\n{reminder}", prompt.user),
            }
        }
    }

    /// Records the intent, then makes the call.
    async fn attempt(
        &self,
        task: &Task,
        slot: &Slot<'_>,
        request: ModelRequest,
        attempt: u32,
    ) -> Result<(Result<String, CallError>, Usage)> {
        self.record(task, Step::CallStarted { attempt }).await?;
        let time_limit = Duration::from_millis(task.settings.summarization_timeout_ms);
        let Ok(completion) = timeout(time_limit, self.complete(&task.job.route, request.clone())).await
        else {
            slot.timed_out();
            return Ok((Err(Fault::Timeout.into()), Usage::default()));
        };
        let completion = completion?;
        if completion.error.is_none() {
            slot.answered(time_limit);
        }
        let usage = completion.usage;
        Ok((judge(&request, completion), usage))
    }

    async fn complete(&self, route: &Route, request: ModelRequest) -> Result<Completion> {
        let Route::Host { provider, model } = route.clone() else {
            return Ok(self.services.summarizers.complete(route, request).await);
        };
        let Some(models) = self.services.hosts.any(HostKind::Dsh)?.models.clone() else {
            return Ok(Completion::broken("DSH offers no model"));
        };
        match models.complete(ModelName { provider, model }, request).await {
            Err(HostError::Refused(why) | HostError::Silent(why)) => Ok(Completion::broken(why)),
            completion => Ok(completion?),
        }
    }

    async fn record(&self, task: &Task, step: Step) -> Result<()> {
        self.services.journal.write_retrying(task.progress(step)).await
    }

    async fn record_answer(&self, task: &Task, call: &Call, text: &str, usage: Usage) -> Result<Answer> {
        let clean = redact(text);
        let answer = Answer { text: clean.text.into_owned(), redacted: clean.count };
        let reply = Reply { key: call.key.clone(), answer: answer.clone(), part: call.part };
        self.record(task, Step::CallAnswered { reply, usage }).await?;
        Ok(answer)
    }

    async fn record_failure(
        &self,
        task: &Task,
        error: &CallError,
        usage: Usage,
        retry: Option<Retry>,
    ) -> Result<()> {
        let retry_in_ms = retry.map(|retry| retry.pause().as_millis() as u64);
        let CallError { fault, detail, .. } = error.clone();
        tracing::info!(?fault, retry_in_ms, "a model call failed");
        self.record(task, Step::CallFailed { fault, detail, usage, retry_in_ms }).await
    }
}
