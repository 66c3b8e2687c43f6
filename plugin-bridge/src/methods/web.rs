//! What the browser half reads and does. The viewer is always the Session that the page shows.

mod feed;
mod view;

use serde::{Deserialize, Serialize};
use sideband_actors::{Error, Order, Result, Settings, Target, TargetInfo};
use sideband_events::{Address, Delivery, Scope};
use sideband_projections::{
    capsule::lines,
    jobs::{self, Viewer},
};
use ts_rs::TS;

use self::{
    feed::{Feed, FeedUpdate},
    view::Inspection,
};
use super::{CaptureRef, Serve, SourceSession, Submit};
use crate::server::Caller;

methods! {
    "watch": WatchJobs => FeedUpdate,
    "inspect": InspectJob => Option<Inspection>,
    "choices": GetChoices => Choices,
    "handOff": HandOff => String,
    "edit": EditJob => (),
    "settings": GetSettings => Settings,
    "checkSettings": CheckSettings => (),
}

fn viewer(session: String) -> Viewer {
    Viewer::Party(Address::Session(session))
}

/// Waits until one of the Session's jobs has changed.
#[derive(Serialize, Deserialize, TS)]
pub struct WatchJobs {
    pub session: String,
    /// The last update's cursor. Absent: answer at once, with everything.
    pub after: Option<u64>,
}

impl Serve for WatchJobs {
    const ONLY_WAITS: bool = true;

    async fn serve(self, caller: &Caller) -> Result<FeedUpdate> {
        let limit = caller.engine.config().settings.max_retained_jobs;
        let feed = Feed::new(Address::Session(self.session), self.after, limit);
        caller.engine.until(move |db| Ok(feed.probe(db)?)).await
    }
}

/// One job in full; nothing if it is not this Session's, as in a fork.
#[derive(Serialize, Deserialize, TS)]
pub struct InspectJob {
    pub session: String,
    pub job: String,
}

impl Serve for InspectJob {
    async fn serve(self, caller: &Caller) -> Result<Option<Inspection>> {
        let viewer = viewer(self.session);
        let inspect = move |db: &_| {
            let job = jobs::get(db, &self.job)?.filter(|job| viewer.sees(job));
            Ok(job.map(|job| Inspection::of(db, &viewer, &job)).transpose()?)
        };
        caller.engine.read(inspect).await
    }
}

#[derive(Serialize, Deserialize, TS)]
pub struct GetChoices {
    pub session: String,
}

/// What the picker and the form offer.
#[derive(Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Choices {
    pub targets: Vec<TargetInfo>,
    pub default_last_messages: u32,
    pub max_last_messages: u32,
}

impl Serve for GetChoices {
    async fn serve(self, caller: &Caller) -> Result<Choices> {
        let targets = caller.engine.targets(&Address::Session(self.session)).await?;
        let Settings { default_last_messages, max_last_messages, .. } = caller.engine.config().settings;
        Ok(Choices { targets, default_last_messages, max_last_messages })
    }
}

/// The form, as it was filled in. What is absent takes its default.
#[derive(Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct HandoffForm {
    /// Addresses, or `new`.
    pub targets: Vec<String>,
    #[ts(optional)]
    pub scope: Option<Scope>,
    #[ts(optional)]
    pub focus: Option<String>,
    #[ts(optional)]
    pub delivery: Option<Delivery>,
    pub preview: bool,
}

/// Queues the form's jobs, and answers as `/sideband send` does.
#[derive(Serialize, Deserialize, TS)]
pub struct HandOff {
    /// New for each form. Sending the same one again queues nothing twice.
    pub request: String,
    pub session: SourceSession,
    pub capture: CaptureRef,
    pub form: HandoffForm,
}

impl Serve for HandOff {
    async fn serve(self, caller: &Caller) -> Result<String> {
        let Self { request, session, capture, form } = self;
        let HandoffForm { targets, scope, focus, delivery, preview } = form;
        let targets = targets.iter().map(|it| target(it)).collect::<Result<_>>()?;
        let order = Order { targets, scope, focus, delivery, preview, ..Order::default() };
        let queued = Submit { request, sender: session.into(), order, capture, access: None };
        Ok(lines(queued.serve(caller).await?))
    }
}

fn target(choice: &str) -> Result<Target> {
    match choice.parse() {
        Ok(Address::Session(id)) => Ok(Target::Session(id)),
        Ok(Address::Room(id)) => Ok(Target::Room(id)),
        Ok(Address::Agent(name)) => Ok(Target::Agent(name)),
        _ if choice == "new" => Ok(Target::New),
        _ => Err(Error::Refused("a target is a Session, a Room, an MCP client or `new`".into())),
    }
}

/// Replaces the text of a capsule in review.
#[derive(Serialize, Deserialize, TS)]
pub struct EditJob {
    pub session: String,
    pub job: String,
    pub text: String,
}

impl Serve for EditJob {
    async fn serve(self, caller: &Caller) -> Result<()> {
        caller.engine.edit(viewer(self.session), self.job, self.text).await.map(drop)
    }
}

/// The settings in force, with every default filled in.
#[derive(Serialize, Deserialize, TS)]
pub struct GetSettings {}

impl Serve for GetSettings {
    async fn serve(self, caller: &Caller) -> Result<Settings> {
        Ok(caller.engine.config().settings.clone())
    }
}

/// Refuses settings that the engine would not start with, so that they are never saved.
#[derive(Serialize, Deserialize, TS)]
pub struct CheckSettings {
    pub settings: Settings,
}

impl Serve for CheckSettings {
    async fn serve(self, _: &Caller) -> Result<()> {
        self.settings.check()?;
        sideband_models::Endpoints::default()
            .admit(self.settings.route().as_ref(), None)
            .map_err(sideband_actors::Error::Refused)
    }
}
