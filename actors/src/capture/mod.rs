//! Capture: checks an order, takes its snapshot, and commits one job for each target before answering.

mod admission;
mod names;
mod order;
mod route;
mod snapshot;
mod targets;

use std::{collections::BTreeMap, rc::Rc, sync::Arc};

use actix::{Actor, Context, Handler, ResponseFuture};
use futures::future::try_join;
use sideband_events::{Address, HostKind, Scope};
use sideband_projections::{Refusal, jobs};
use sideband_redact::redact;

pub use self::order::{Order, Queued, Source, Submission, Target};
use self::{
    admission::{Admission, NewJob},
    snapshot::Snapshot,
    targets::Resolved,
};
use crate::{
    authorize::{Intent, authorize},
    error::{Result, refuse},
    project::Project,
    services::Services,
    settings::Settings,
};

const MAX_TARGETS: usize = 100;

pub(crate) struct Capture(pub Rc<Services>);

impl Actor for Capture {
    type Context = Context<Self>;
}

impl Handler<Submission> for Capture {
    type Result = ResponseFuture<Result<Vec<Queued>>>;

    fn handle(&mut self, submission: Submission, _: &mut Context<Self>) -> Self::Result {
        let services = self.0.clone();
        Box::pin(async move { services.journal.write(prepare(&services, &submission).await?).await })
    }
}

/// Makes every check that needs no lock on the store, and reads the conversation.
async fn prepare(services: &Services, submission: &Submission) -> Result<Admission> {
    let Submission { principal, source, order, .. } = submission;
    let captured_at = (services.clock)();
    authorize(services, principal, Intent::SendFrom(&source.address)).await?;
    let is_from_dsh = source.address.host() == Some(HostKind::Dsh);
    let (mut settings, limits) = services.configuration.for_request(is_from_dsh)?.with_typed(&order.set)?;
    if !is_from_dsh {
        settings.drop_unset_key_variable(&submission.environment);
    }
    let scope = order.scope.unwrap_or(match source.address {
        // A client chose the messages that it gave, so all of them count.
        Address::Agent(_) => Scope::All,
        _ => Scope::Last(settings.default_last_messages),
    });
    check(order, scope, &settings)?;

    let targets = capture(services, submission, scope, settings.max_capture_chars).await?;
    for (target, snapshot) in &targets {
        if snapshot.messages.is_empty() {
            return refuse(match snapshot.coverage.after {
                Some(_) => Refusal::NothingNew { target: target.party.clone() },
                None => Refusal::NoMessages,
            });
        }
    }
    let (route, route_from_dsh) = route::choose(services, submission, &settings, &targets[0].1).await?;

    let mut redacted = 0;
    let mut clean = |text: &Option<String>| {
        let clean = redact(text.as_deref().filter(|text| !text.trim().is_empty())?);
        redacted += clean.count;
        Some(clean.text.into_owned())
    };
    let (focus, source_title) = (clean(&order.focus), clean(&source.title));
    let new_job = |(index, (target, snapshot))| NewJob { id: submission.job_id(index), target, snapshot };
    Ok(Admission {
        author: principal.author(),
        source: source.address.clone(),
        source_title,
        source_project: source.folder.as_deref().map(|folder| Project::of(folder).id()),
        scope,
        focus,
        delivery: order.delivery,
        preview: order.preview,
        route,
        route_from_dsh,
        captured_at,
        boundary: submission.boundary,
        redacted,
        limits,
        max_pending: settings.max_pending_jobs,
        jobs: targets.into_iter().enumerate().map(new_job).collect(),
    })
}

fn check(order: &Order, scope: Scope, settings: &Settings) -> Result<()> {
    let focus_chars = order.focus.as_ref().map_or(0, |focus| focus.chars().count());
    refuse(match scope {
        _ if order.targets.is_empty() => Refusal::NoTarget,
        _ if order.targets.len() > MAX_TARGETS => Refusal::TooManyTargets { max: MAX_TARGETS },
        _ if focus_chars > settings.max_focus_chars => {
            Refusal::FocusTooLong { chars: focus_chars, max: settings.max_focus_chars }
        }
        Scope::Last(count) if count == 0 || count > settings.max_last_messages => {
            Refusal::CountOutOfRange { count, max: settings.max_last_messages }
        }
        _ => return Ok(()),
    })
}

/// Each target, with the messages that it is to get.
async fn capture(
    services: &Services,
    submission: &Submission,
    scope: Scope,
    max_chars: usize,
) -> Result<Vec<(Resolved, Arc<Snapshot>)>> {
    let resolve = targets::resolve(services, submission);
    let take =
        async |after| snapshot::take(&*submission.conversation, scope, after, max_chars).await.map(Arc::new);
    if scope != Scope::New {
        let (targets, snapshot) = try_join(resolve, take(None)).await?;
        return Ok(targets.into_iter().map(|target| (target, snapshot.clone())).collect());
    }
    // Each target has a mark of its own; targets that share one share the snapshot.
    let (mut targets, mut by_mark) = (Vec::new(), BTreeMap::new());
    for target in resolve.await? {
        let (from, to) = (&submission.source.address, &target.party.address);
        let mark = services.reader.look_up(|db| jobs::new_mark(db, from, to, target.project.as_ref()))?;
        if !by_mark.contains_key(&mark) {
            by_mark.insert(mark.clone(), take(mark.clone()).await?);
        }
        targets.push((target, by_mark[&mark].clone()));
    }
    Ok(targets)
}
