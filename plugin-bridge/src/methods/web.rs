//! What the browser half reads and does. The principal is the person in the Session that the page shows.

mod feed;
mod view;

use serde::{Deserialize, Serialize};
use sideband_actors::{Order, Principal, Result, Settings, Source, TargetInfo, With};
use sideband_events::{Delivery, Scope};
use sideband_projections::jobs;
use ts_rs::TS;

use self::{
    feed::{Feed, FeedUpdate},
    view::Inspection,
};
use super::{
    handoffs::{CaptureRef, Submit},
    method::Serve,
};
use crate::{caller::Caller, grammar, replies};

methods! {
    "watch": WatchJobs => FeedUpdate,
    "inspect": InspectJob => Option<Inspection>,
    "choices": GetChoices => Choices,
    "handOff": HandOff => String,
    "edit": EditJob => (),
    "settings": GetSettings => Settings,
    "checkSettings": CheckSettings => (),
}

/// Waits until one of the Session's jobs has changed.
#[derive(Serialize, Deserialize, TS)]
pub struct WatchJobs {
    pub principal: Principal,
    /// The last update's cursor. Absent: answer at once, with everything.
    pub after: Option<u64>,
}

impl Serve for WatchJobs {
    fn only_waits(&self) -> bool {
        true
    }

    async fn serve(self, caller: &Caller) -> Result<FeedUpdate> {
        let limit = caller.engine.settings(&self.principal)?.max_retained_jobs;
        let feed = Feed::new(self.principal.participant(), self.after, limit);
        caller.engine.until(move |db| Ok(feed.probe(db)?)).await
    }
}

/// One job in full; nothing if it is not this Session's, as in a fork.
#[derive(Serialize, Deserialize, TS)]
pub struct InspectJob {
    pub principal: Principal,
    pub job: String,
}

impl Serve for InspectJob {
    async fn serve(self, caller: &Caller) -> Result<Option<Inspection>> {
        let viewer = caller.engine.viewer(&self.principal).await?;
        let inspect = move |db: &_| {
            let job = jobs::get(db, &self.job)?.filter(|job| viewer.sees(job));
            Ok(job.map(|job| Inspection::of(db, &viewer, &job)).transpose()?)
        };
        caller.engine.read(inspect).await
    }
}

#[derive(Serialize, Deserialize, TS)]
pub struct GetChoices {
    pub principal: Principal,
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
        let targets = caller.engine.targets(&self.principal).await?;
        let Settings { default_last_messages, max_last_messages, .. } =
            caller.engine.settings(&self.principal)?;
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
    #[ts(optional)]
    pub with: Option<With>,
    /// Text to send in the place of any message.
    #[ts(optional)]
    pub note: Option<String>,
    /// The conversation to pull from, in the place of any target.
    #[ts(optional)]
    pub from: Option<String>,
}

/// Queues the form's jobs, and answers as `/sideband send` does.
#[derive(Serialize, Deserialize, TS)]
pub struct HandOff {
    /// New for each form. Sending the same one again queues nothing twice.
    pub request: String,
    pub source: Source,
    pub capture: CaptureRef,
    pub form: HandoffForm,
}

impl Serve for HandOff {
    async fn serve(self, caller: &Caller) -> Result<String> {
        let Self { request, source, capture, form } = self;
        let HandoffForm { targets, scope, focus, delivery, preview, with, note, from } = form;
        let targets = targets.iter().map(|address| grammar::target(address)).collect();
        let order = Order {
            targets,
            scope,
            focus,
            delivery,
            preview,
            with: with.unwrap_or_default(),
            note,
            ..Order::default()
        };
        if let Some(from) = from {
            let (from, order) = (grammar::target(&from), grammar::to_pull(order));
            return Ok(replies::queued_from(&caller.pull(request, source.person(), &from, order).await?));
        }
        Ok(replies::queued(&Submit::typed(request, source, order, capture).serve(caller).await?))
    }
}

/// Replaces the text of a capsule in review.
#[derive(Serialize, Deserialize, TS)]
pub struct EditJob {
    pub principal: Principal,
    pub job: String,
    pub text: String,
    /// Absent: the originals do not go with an edited capsule.
    #[serde(rename = "keepsOriginals")]
    #[ts(optional)]
    pub keeps_originals: Option<bool>,
}

impl Serve for EditJob {
    async fn serve(self, caller: &Caller) -> Result<()> {
        caller.engine.edit(self.principal, self.job, &self.text, self.keeps_originals == Some(true)).await
    }
}

/// The settings in force, with every default filled in.
#[derive(Serialize, Deserialize, TS)]
pub struct GetSettings {}

impl Serve for GetSettings {
    async fn serve(self, caller: &Caller) -> Result<Settings> {
        Ok(caller.engine.dsh_config().map(|config| config.settings.clone()).unwrap_or_default())
    }
}

/// Refuses settings that the engine would not start with, so that they are never saved.
#[derive(Serialize, Deserialize, TS)]
pub struct CheckSettings {
    pub settings: Settings,
}

impl Serve for CheckSettings {
    async fn serve(self, caller: &Caller) -> Result<()> {
        caller.engine.check_settings(&self.settings, &caller.environment())
    }
}
