//! One job's summary, from its snapshot to the event that ends the step.

use std::{rc::Rc, sync::Arc};

use sideband_events::{Effect, Fault, Route, next, snapshot, texts};
use sideband_models::CallError;
use sideband_projections::{capsule, jobs};
use sideband_text::frame::units;

use super::{
    body::{self, borrowed},
    calls::Calls,
    parts,
    progress::{Progress, Step},
    task::{SummaryError, Task},
};
use crate::{
    background::{compute, contain},
    error::{Error, Result},
    services::Services,
};

/// The shortest body that is worth sending.
const MIN_BODY: usize = 200;
/// A snapshot of fewer characters is quicker to load than to hand to another thread.
const SMALL_SNAPSHOT: usize = 32 * 1024;

pub(super) async fn summarize(services: &Services, calls: &Rc<Calls>, id: &str) -> Result<()> {
    let outcome = contain(write(services, calls, id)).await.unwrap_or_else(|panic| Err(panic.into()));
    let (fault, detail) = match outcome {
        Ok(()) => return Ok(()),
        Err(SummaryError::Call(CallError { fault, detail, .. })) => (fault, detail),
        Err(SummaryError::Engine(error @ Error::Store(_))) => (Fault::Store, Some(error.to_string())),
        Err(SummaryError::Engine(Error::Internal(_)) | SummaryError::Skipped) => (Fault::Internal, None),
        Err(SummaryError::Engine(error)) => return Err(error),
    };
    match fault {
        Fault::Internal => tracing::error!("the summary failed on a bug"),
        _ => tracing::warn!(?fault, "the summary failed"),
    }
    let failed = Progress { job: id.into(), start: None, step: Step::Failed { fault, detail } };
    services.journal.write_retrying(failed).await
}

async fn write(services: &Services, calls: &Rc<Calls>, id: &str) -> Result<(), SummaryError> {
    let job = services.job(id)?;
    if next(&job) != Some(Effect::Summarize) {
        return Ok(());
    }
    let handoff = job.handoff.clone();
    let focus =
        services.reader.look_up(|db| handoff.focus.map(|focus| texts::require(db, focus)).transpose())?;
    let header = services.reader.look_up(|db| capsule::overhead(db, &job))?;
    let annex =
        services.reader.look_up(|db| handoff.annex.map(|annex| texts::require(db, annex)).transpose())?;
    let annex = annex.unwrap_or_default();
    let target_limit = handoff.target_limit.map(|limit| limit.saturating_sub(units(&annex)));
    if target_limit.is_some_and(|limit| limit < header + MIN_BODY) {
        let detail = match annex.is_empty() {
            true => "the header alone fills the target's size limit; use a shorter focus",
            false => "the header and the --with parts fill the target's size limit; send without those",
        };
        return Err(CallError::new(Fault::Target, detail).into());
    }
    if job.route == Route::BuiltIn && body::BUILT_IN_CAPSULE < header + MIN_BODY {
        let detail = "the header alone fills a built-in capsule's 10,000 characters; use a shorter focus";
        return Err(CallError::new(Fault::Target, detail).into());
    }
    let stored = handoff.snapshot;
    let load = move |db: &_| Ok::<Arc<[_]>, Error>(snapshot::load(db, stored)?.into());
    let messages = if handoff.coverage.chars < SMALL_SNAPSHOT {
        services.reader.look_up(load)?
    } else {
        services.reader.read(load).await?
    };

    let settings = services.configuration.for_job(&job);
    let earlier = services
        .reader
        .look_up(|db| jobs::earlier(db, &job)?.map_or(Ok(None), |job| capsule::summary(db, &job)))?;
    let task = Rc::new(Task::new(job, focus.clone(), earlier.clone(), settings));
    let route = task.job.route.clone();
    let whole = if route.calls_a_model() {
        Some(parts::summarize(calls, &task, &borrowed(&messages)).await?)
    } else {
        None
    };
    let (parts, redacted) = whole.as_ref().map_or((1, 0), |whole| (whole.parts, whole.answer.redacted));

    let request = body::Request {
        messages,
        focus,
        earlier,
        route,
        answer: whole.map(|whole| whole.answer.text),
        max_chars: task.settings.max_summary_chars,
        header,
        target_limit,
    };
    let mut body =
        compute(handoff.coverage.chars, move || request.compose()).await?.map_err(CallError::from)?;
    body.text += &annex;
    Ok(services.journal.write_retrying(task.progress(Step::Written { body, parts, redacted })).await?)
}
