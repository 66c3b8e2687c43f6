//! Capture: checks an order, takes its snapshot, and commits one job for each target before answering.

mod directory;
mod snapshot;
mod targets;

use std::{collections::BTreeMap, rc::Rc, sync::Arc};

use actix::{Actor, Context, Handler, Message, ResponseFuture};
use chrono::TimeDelta;
use futures::future::try_join;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use sideband_events::{Address, Command, Delivery, Handoff, Route, Scope, Time};
use sideband_projections::{jobs, status::Party};
use sideband_redact::redact;
use ts_rs::TS;

pub(crate) use self::directory::{clean_title, list, meet, rooms};
pub use self::{
    directory::{TargetInfo, TargetState},
    targets::Target,
};
use self::{snapshot::Snapshot, targets::Resolved};
use crate::{Result, Settings, error::refuse, journal::Tx, ports::Conversation, shared::Shared};

const MAX_TARGETS: usize = 100;
/// Two agents that thank each other would otherwise wake each other for ever.
const CLIENT_WAKEUPS: usize = 5;
const CLIENT_WAKEUP_WINDOW: TimeDelta = TimeDelta::minutes(10);

/// What to send, and where.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct Order {
    pub targets: Vec<Target>,
    /// Absent: the last `defaultLastMessages`.
    pub scope: Option<Scope>,
    pub focus: Option<String>,
    /// Absent: quiet, except to a Room.
    pub delivery: Option<Delivery>,
    pub preview: bool,
    /// Absent: the configured route, else the sender's.
    pub route: Option<Route>,
}

/// Whose conversation it is.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Sender {
    pub address: Address,
    pub title: Option<String>,
    /// The model that the conversation uses.
    pub route: Option<Route>,
}

/// An order with its conversation. Submitting the same `request` again gives the same jobs.
#[derive(Message)]
#[rtype("Result<Vec<(String, Party)>>")]
pub struct Submission {
    pub request: String,
    pub sender: Sender,
    pub order: Order,
    /// The source's log position at the command.
    pub boundary: u64,
    pub conversation: Arc<dyn Conversation>,
}

pub(crate) struct Capture(pub Rc<Shared>);

impl Actor for Capture {
    type Context = Context<Self>;
}

impl Handler<Submission> for Capture {
    type Result = ResponseFuture<Result<Vec<(String, Party)>>>;

    fn handle(&mut self, submission: Submission, _: &mut Context<Self>) -> Self::Result {
        Box::pin(admit(self.0.clone(), submission))
    }
}

/// An order that has passed every check that needs no lock on the store.
struct Admission {
    request: String,
    source: Address,
    source_title: Option<String>,
    scope: Scope,
    focus: Option<String>,
    delivery: Option<Delivery>,
    preview: bool,
    route: Route,
    captured_at: Time,
    boundary: u64,
    /// Secrets taken out of the focus and the title.
    redacted: u32,
    max_pending: usize,
    targets: Vec<(Resolved, Arc<Snapshot>)>,
}

async fn admit(shared: Rc<Shared>, submission: Submission) -> Result<Vec<(String, Party)>> {
    let Submission { request, sender, order, boundary, conversation } = submission;
    let captured_at = (shared.clock)();
    let config = shared.config();
    let settings = &config.settings;
    let scope = order.scope.unwrap_or(Scope::Last(settings.default_last_messages));
    check(&order, scope, settings)?;

    let resolve = targets::resolve(&shared, &sender.address, &order, &request);
    let take = async |after| {
        snapshot::take(&*conversation, scope, after, settings.max_capture_chars).await.map(Arc::new)
    };
    let mut targets = Vec::new();
    if scope == Scope::New {
        // Each target has a mark of its own; targets that share one share the snapshot.
        let mut by_mark = BTreeMap::new();
        for target in resolve.await? {
            let (from, to) = (sender.address.clone(), target.party.address.clone());
            let mark = shared.journal.read(move |db| Ok(jobs::new_mark(db, &from, &to)?)).await?;
            if !by_mark.contains_key(&mark) {
                by_mark.insert(mark.clone(), take(mark.clone()).await?);
            }
            targets.push((target, by_mark[&mark].clone()));
        }
    } else {
        let (resolved, snapshot) = try_join(resolve, take(None)).await?;
        targets.extend(resolved.into_iter().map(|target| (target, snapshot.clone())));
    }

    let mut redacted = 0;
    let mut clean = |text: Option<String>| {
        let text = text.filter(|it| !it.trim().is_empty())?;
        let clean = redact(&text);
        redacted += clean.count;
        Some(clean.text.into_owned())
    };
    let (focus, source_title) = (clean(order.focus), clean(sender.title));
    let has_content = targets.iter().any(|(_, snapshot)| !snapshot.messages.is_empty());
    let route = match order.route.or_else(|| settings.route()).or(sender.route) {
        Some(route) => route,
        None if has_content => default_route(&shared).await?,
        None => Route::BuiltIn,
    };
    let admission = Admission {
        request,
        source: sender.address,
        source_title,
        scope,
        focus,
        delivery: order.delivery,
        preview: order.preview,
        route,
        captured_at,
        boundary,
        redacted,
        max_pending: settings.max_pending_jobs,
        targets,
    };
    shared.journal.write(move |tx| admission.commit(tx)).await
}

fn check(order: &Order, scope: Scope, settings: &Settings) -> Result<()> {
    let focus = order.focus.as_ref().map_or(0, |focus| focus.chars().count());
    let (max_last, max_focus) = (settings.max_last_messages, settings.max_focus_chars);
    match scope {
        _ if order.targets.is_empty() => refuse("name a target; `targets` lists them"),
        _ if order.targets.len() > MAX_TARGETS => {
            refuse(format!("at most {MAX_TARGETS} targets can be named at once"))
        }
        _ if focus > max_focus => {
            refuse(format!("--focus has {focus} characters; shorten it to {max_focus} (maxFocusChars)"))
        }
        Scope::Last(count) if count == 0 || count > max_last => {
            refuse(format!("--last {count} is out of range; use 1 to {max_last} (maxLastMessages), or --all"))
        }
        _ => Ok(()),
    }
}

async fn default_route(shared: &Shared) -> Result<Route> {
    match shared.host()?.default_route().await? {
        Some(name) => Ok(name.into()),
        None => refuse("no model is known for the summary: set `provider` and `model`, or use --no-model"),
    }
}

/// A version 4 UUID that depends only on its parts, so that a repeated request makes nothing twice.
pub(crate) fn derived_id(parts: [&str; 2]) -> uuid::Uuid {
    let digest = Sha256::digest(parts.join("\n"));
    uuid::Builder::from_random_bytes(std::array::from_fn(|index| digest[index])).into_uuid()
}

impl Admission {
    fn job_id(&self, index: usize) -> String {
        format!("sb-{}", derived_id([&self.request, &index.to_string()]))
    }

    /// Queues every target's job, or none.
    fn commit(self, tx: &mut Tx) -> Result<Vec<(String, Party)>> {
        let is_repeat = tx.job(&self.job_id(0))?.is_some();
        if !is_repeat {
            self.check_against(tx)?;
            self.queue(tx)?;
        }
        Ok(self
            .targets
            .iter()
            .enumerate()
            .map(|(index, (target, _))| (self.job_id(index), target.party.clone()))
            .collect())
    }

    fn check_against(&self, tx: &mut Tx) -> Result<()> {
        if tx.pending() + self.targets.len() > self.max_pending {
            let (pending, max) = (tx.pending(), self.max_pending);
            return refuse(format!(
                "{pending} jobs are pending and maxPendingJobs is {max}; wait, or cancel some"
            ));
        }
        let client_wakes =
            matches!(self.source, Address::Agent(_)) && self.delivery == Some(Delivery::Wakeup);
        for (Resolved { party, .. }, snapshot) in &self.targets {
            if snapshot.messages.is_empty() {
                return refuse(match snapshot.coverage.after {
                    Some(_) => format!("nothing is new since the last handoff to {party}"),
                    None => "there are no visible messages to send".into(),
                });
            }
            let since = tx.now() - CLIENT_WAKEUP_WINDOW;
            if client_wakes && jobs::client_wakeups(tx.db()?, &party.address, since)? >= CLIENT_WAKEUPS {
                let minutes = CLIENT_WAKEUP_WINDOW.num_minutes();
                return refuse(format!(
                    "wakeup rate limit: clients have woken {party} {CLIENT_WAKEUPS} times in {minutes} minutes; \
                     send it quiet, or wait"
                ));
            }
        }
        Ok(())
    }

    fn queue(&self, tx: &mut Tx) -> Result<()> {
        let mut staged = None;
        for (index, (target, snapshot)) in self.targets.iter().enumerate() {
            let handle = match staged {
                Some((previous, handle)) if Arc::ptr_eq(previous, snapshot) => handle,
                _ => tx.snapshot(&snapshot.messages)?,
            };
            staged = Some((snapshot, handle));
            let to_room = matches!(target.party.address, Address::Room(_));
            let handoff = Handoff {
                source: self.source.clone(),
                source_title: tx.optional_text(self.source_title.as_deref())?,
                target: target.party.address.clone(),
                target_title: tx.optional_text(target.party.title.as_deref())?,
                creates_target: target.is_new,
                target_limit: target.limit,
                scope: self.scope,
                focus: tx.optional_text(self.focus.as_deref())?,
                delivery: self.delivery.unwrap_or(if to_room { Delivery::Wakeup } else { Delivery::Quiet }),
                preview: self.preview,
                route: self.route.clone(),
                captured_at: self.captured_at,
                boundary: self.boundary,
                snapshot: handle,
                coverage: snapshot.coverage.clone(),
                redacted: self.redacted + snapshot.redacted,
            };
            tx.execute(&self.job_id(index), Command::Queue(Box::new(handoff)))?;
        }
        Ok(())
    }
}
