//! Capture: checks an order, takes its snapshot, and commits one job for each target before answering.

mod admission;
mod annex;
mod names;
mod order;
mod route;
mod snapshot;
pub(crate) mod sources;
mod targets;

use std::{collections::BTreeMap, rc::Rc, sync::Arc};

use actix::{Actor, Context, Handler, ResponseFuture};
use futures::future::try_join;
use sideband_events::{Author, HostKind, Scope};
use sideband_projections::{Refusal, jobs, words::shorten};
use sideband_redact::redact;

pub use self::order::{LeftOut, Order, Queued, Submission, Target, With};
use self::{
    admission::{Admission, NewJob},
    annex::Annex,
    snapshot::{Snapshot, Wanted},
    targets::Resolved,
};
use crate::{
    authorize::{Intent, agent_sends, authorize},
    branch,
    error::{Result, refuse},
    ports::Span,
    project::Project,
    services::Services,
    settings::{AgentSends, Settings},
};

const MAX_TARGETS: usize = 100;
/// Of a folder or a branch, in the header.
const MAX_PLACE_CHARS: usize = 300;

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
    let scope = match order.note {
        Some(_) => Scope::Note,
        None => order.scope.unwrap_or(Scope::Last(settings.default_last_messages)),
    };
    check(order, scope, &settings)?;

    let is_default = order.scope.is_none() && matches!(scope, Scope::Last(_));
    let wanted = Wanted { scope, is_default, max_chars: settings.max_capture_chars };
    let targets = capture(services, submission, wanted).await?;
    for (target, snapshot) in &targets {
        if snapshot.messages.is_empty() {
            return refuse(match snapshot.coverage.after {
                Some(_) => Refusal::NothingNew { target: target.party.clone() },
                None => Refusal::NoMessages,
            });
        }
    }
    let (route, route_from_dsh) = route::choose(services, submission, &settings, &targets[0].1).await?;

    let scope = match scope {
        Scope::Last(count) => Scope::Last(count.max(targets[0].1.read as u32)),
        scope => scope,
    };
    let mut jobs: Vec<NewJob> = Vec::new();
    for (index, (target, snapshot)) in targets.into_iter().enumerate() {
        let annex = match jobs.iter().find(|job| Arc::ptr_eq(&job.snapshot, &snapshot)) {
            Some(job) => job.annex.clone(),
            None => Arc::new(annex(services, submission, scope, &snapshot).await?),
        };
        jobs.push(NewJob { id: submission.job_id(index), target, snapshot, annex });
    }
    let could_pass_on =
        !order.with.received && order.note.is_none() && source.address.conversation().is_some();
    let leaves_out_received =
        could_pass_on && services.reader.look_up(|db| jobs::any_received(db, &source.address))?;

    let mut redacted = 0;
    let mut clean = |text: &Option<String>| {
        let clean = redact(text.as_deref().filter(|text| !text.trim().is_empty())?);
        redacted += clean.count;
        Some(clean.text.into_owned())
    };
    let (focus, source_title) = (clean(&order.focus), clean(&source.title));
    let folder = source.folder.as_deref();
    let shown_folder = clean(&folder.map(|folder| shorten(&folder.to_string_lossy(), MAX_PLACE_CHARS)));
    let branch = clean(&folder.and_then(branch::describe).map(|branch| shorten(&branch, MAX_PLACE_CHARS)));
    Ok(Admission {
        author: principal.author(),
        source: source.address.clone(),
        source_title,
        source_project: source.folder.as_deref().map(|folder| Project::of(folder).id()),
        scope,
        focus,
        delivery: order.delivery,
        preview: order.preview || agent_sends(services, principal) == AgentSends::Review,
        route,
        route_from_dsh,
        captured_at,
        boundary: submission.boundary,
        redacted,
        limits,
        ordered_in: principal
            .conversation()
            .filter(|own| **own != source.address)
            .cloned()
            .filter(|_| principal.author() == Author::Person),
        folder: source.folder.clone(),
        shown_folder,
        branch,
        originals: order.with.originals && order.note.is_none(),
        leaves_out_received,
        max_pending: settings.max_pending_jobs,
        jobs,
    })
}

fn check(order: &Order, scope: Scope, settings: &Settings) -> Result<()> {
    let focus_chars = order.focus.as_ref().map_or(0, |focus| focus.chars().count());
    let note_chars = order.note.as_ref().map_or(0, |note| note.trim().chars().count());
    refuse(match scope {
        _ if order.targets.is_empty() => Refusal::NoTarget,
        _ if order.targets.len() > MAX_TARGETS => Refusal::TooManyTargets { max: MAX_TARGETS },
        _ if focus_chars > settings.max_focus_chars => {
            Refusal::FocusTooLong { chars: focus_chars, max: settings.max_focus_chars }
        }
        Scope::Note if note_chars == 0 => Refusal::NoteNeeded,
        Scope::Note if note_chars > settings.max_summary_chars => {
            Refusal::NoteTooLong { chars: note_chars, max: settings.max_summary_chars }
        }
        Scope::Last(count) if count == 0 || count > settings.max_last_messages => {
            Refusal::CountOutOfRange { count, max: settings.max_last_messages }
        }
        _ => return Ok(()),
    })
}

/// Tool calls and their results stay unread unless the sender asks.
async fn annex(
    services: &Services,
    submission: &Submission,
    scope: Scope,
    snapshot: &Snapshot,
) -> Result<Annex> {
    let with = submission.order.with;
    if !(with.work || with.received) || scope == Scope::Note {
        return Ok(Annex::default());
    }
    let limit = if let Scope::Last(count) = scope { Some(count as usize) } else { None };
    let span = |limit, until| Span { skip: 0, limit, until, max_chars: 0 };
    let mut work = submission.conversation.work(span(limit, snapshot.coverage.after.clone())).await?;
    // A capsule comes with the first prompt, as a rule, and a count of messages would miss it.
    if with.received && limit.is_some() {
        work.received = submission.conversation.work(span(None, None)).await?.received;
    }
    services.reader.read(move |db| Annex::new(db, with, &work)).await
}

/// Each target, with the messages that it is to get.
async fn capture(
    services: &Services,
    submission: &Submission,
    wanted: Wanted,
) -> Result<Vec<(Resolved, Arc<Snapshot>)>> {
    let resolve = targets::resolve(services, submission);
    let take = async |after| match &submission.order.note {
        Some(note) => Ok(Arc::new(Snapshot::of_note(note))),
        None => snapshot::take(&*submission.conversation, wanted, after).await.map(Arc::new),
    };
    if wanted.scope != Scope::New {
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
