//! Starting the engine, sending, delivering and steering jobs.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sideband_actors::{
    Act, Capsule, ClaimRequest, Config, Error, Order, Result, Sender, Settings, Submission, TargetInfo,
    ports::ModelName,
};
use sideband_events::{Address, Route, State};
use sideband_models::Access;
use sideband_projections::{
    jobs::{self, Viewer},
    status::{Party, Shown, Status},
};
use sideband_relay::Installation;
use ts_rs::TS;

use super::Serve;
use crate::{host::Frozen, server::Caller, slash};

methods! {
    "initialize": Initialize => (),
    "configure": Configure => (),
    "command": SlashCommand => Reply,
    "submit": Submit => Vec<Queued>,
    "targets": ListTargets => Vec<TargetInfo>,
    "jobs": ListJobs => Vec<Status>,
    "show": ShowJob => Shown,
    "awaitJob": AwaitJob => Status,
    "act": TakeAction => Status,
    "meet": Meet => (),
    "claim": ClaimRequest => Vec<Capsule>,
    "acknowledge": Acknowledge => (),
    "settle": Settle => (),
    "wakeDropped": WakeDropped => (),
}

/// The plugin's first request. It is answered once the store is open and every inbox has been announced.
#[derive(Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Initialize {
    pub settings: Settings,
    /// Absent without row `relay`.
    pub relay: Option<sideband_relay::Settings>,
    pub installation: Installation,
    /// The value of the variable that `apiKeyEnv` names.
    pub api_key: Option<String>,
}

impl Serve for Initialize {
    async fn serve(self, _: &Caller) -> Result<()> {
        Err(Error::Refused("the engine is already running".into()))
    }
}

/// New settings, without a restart.
#[derive(Serialize, Deserialize, TS)]
pub struct Configure {
    pub settings: Settings,
    pub relay: Option<sideband_relay::Settings>,
}

impl Serve for Configure {
    async fn serve(mut self, caller: &Caller) -> Result<()> {
        // Only `initialize` can tell a variable's name from a key, and the plugin starts anew for a new one.
        let known = caller.engine.config().settings.api_key_env.clone();
        self.settings.api_key_env.take_if(|name| Some(&*name) != known.as_ref());
        let access = Access::from_environment(&sideband_models::environment(), None);
        caller
            .models
            .endpoints
            .admit(self.settings.route().as_ref(), Some(access))
            .map_err(sideband_actors::Error::Refused)?;
        let installation = caller.engine.config().installation.clone();
        caller
            .engine
            .configure(Config {
                settings: self.settings,
                relay: self.relay.unwrap_or_default(),
                installation,
            })
            .await
    }
}

/// A conversation that the caller has frozen, and serves until its request is answered.
#[derive(Serialize, Deserialize, TS)]
pub struct CaptureRef {
    pub id: String,
    /// The source's log position at the command.
    pub boundary: u64,
}

#[derive(Serialize, Deserialize, TS)]
pub struct SourceSession {
    pub id: String,
    pub title: Option<String>,
    pub route: Option<ModelName>,
}

impl From<SourceSession> for Sender {
    fn from(SourceSession { id, title, route }: SourceSession) -> Self {
        Self { address: Address::Session(id), title, route: route.map(Route::from) }
    }
}

/// `/sideband`, as typed.
#[derive(Serialize, Deserialize, TS)]
pub struct SlashCommand {
    /// New for each command. Sending the same one again queues nothing twice.
    pub request: String,
    pub session: SourceSession,
    pub capture: CaptureRef,
    pub line: String,
    /// An engine that died before it answered may have carried this out already.
    #[serde(default)]
    pub repeated: bool,
}

/// A slash command's result, as DSH takes it.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", content = "text", rename_all = "camelCase")]
pub enum Reply {
    Success(String),
    Error(String),
}

impl Serve for SlashCommand {
    async fn serve(self, caller: &Caller) -> Result<Reply> {
        Ok(slash::run(caller, self)
            .await
            .map_or_else(|error| Reply::Error(format!("Sideband: {error}")), Reply::Success))
    }
}

/// Queues one job for each of the order's targets.
#[derive(Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Submit {
    /// New for each order. Sending the same one again queues nothing twice.
    pub request: String,
    pub sender: Sender,
    pub order: Order,
    pub capture: CaptureRef,
    /// For the order's own endpoint.
    #[ts(optional)]
    pub access: Option<Access>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Queued {
    pub id: String,
    pub target: Party,
}

impl std::fmt::Display for Queued {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Sideband queued: {} to {}", self.id, self.target)
    }
}

impl Serve for Submit {
    async fn serve(self, caller: &Caller) -> Result<Vec<Queued>> {
        let Self { request, sender, order, capture, access } = self;
        caller
            .models
            .endpoints
            .admit(order.route.as_ref(), access)
            .map_err(sideband_actors::Error::Refused)?;
        let conversation = Arc::new(Frozen { peer: caller.peer.clone(), capture: capture.id });
        let queued = caller.engine.send(Submission {
            request,
            sender,
            order,
            boundary: capture.boundary,
            conversation,
        });
        Ok(queued.await?.into_iter().map(|(id, target)| Queued { id, target }).collect())
    }
}

#[derive(Serialize, Deserialize, TS)]
pub struct ListTargets {
    pub sender: Address,
}

impl Serve for ListTargets {
    async fn serve(self, caller: &Caller) -> Result<Vec<TargetInfo>> {
        caller.engine.targets(&self.sender).await
    }
}

/// The viewer's newest jobs, up to `maxRetainedJobs`.
#[derive(Serialize, Deserialize, TS)]
pub struct ListJobs {
    pub viewer: Viewer,
}

impl Serve for ListJobs {
    async fn serve(self, caller: &Caller) -> Result<Vec<Status>> {
        let limit = caller.engine.config().settings.max_retained_jobs;
        caller.engine.read(move |db| Ok(Status::newest(db, &self.viewer, limit)?)).await
    }
}

#[derive(Serialize, Deserialize, TS)]
pub struct ShowJob {
    pub viewer: Viewer,
    /// An id or a prefix.
    pub job: String,
}

impl Serve for ShowJob {
    async fn serve(self, caller: &Caller) -> Result<Shown> {
        let show = move |db: &_| {
            let job = jobs::resolve(db, &self.viewer, &self.job)?.map_err(Error::Refused)?;
            Ok(Shown::of(db, &self.viewer, &job)?)
        };
        caller.engine.read(show).await
    }
}

/// Waits until the engine has taken a job as far as it can by itself.
#[derive(Clone, Serialize, Deserialize, TS)]
pub struct AwaitJob {
    pub viewer: Viewer,
    pub job: String,
}

impl Serve for AwaitJob {
    const ONLY_WAITS: bool = true;

    async fn serve(self, caller: &Caller) -> Result<Status> {
        let has_dsh = caller.models.plugin.is_some();
        let at_rest = move |db: &_| {
            let job = jobs::resolve(db, &self.viewer, &self.job)?.map_err(Error::Refused)?;
            let is_moving = match job.state {
                State::Queued | State::Summarizing => has_dsh || !matches!(job.route, Route::Host { .. }),
                State::Delivering => {
                    has_dsh || !matches!(job.handoff.target, Address::Session(_) | Address::Room(_))
                }
                _ => false,
            };
            Ok((!is_moving).then(|| Status::of(db, &self.viewer, &job)).transpose()?)
        };
        caller.engine.until(at_rest).await
    }
}

#[derive(Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TakeAction {
    #[serde(flatten)]
    pub act: Act,
    /// For the endpoint that a retry names.
    #[ts(optional)]
    pub access: Option<Access>,
}

impl Serve for TakeAction {
    async fn serve(self, caller: &Caller) -> Result<Status> {
        caller
            .models
            .endpoints
            .admit(self.act.route.as_ref(), self.access)
            .map_err(sideband_actors::Error::Refused)?;
        caller.engine.act(self.act).await
    }
}

/// An MCP client gives its name, which makes `agent:<name>` a target.
#[derive(Serialize, Deserialize, TS)]
pub struct Meet {
    pub name: String,
}

impl Serve for Meet {
    async fn serve(self, caller: &Caller) -> Result<()> {
        caller.engine.meet(self.name).await
    }
}

impl Serve for ClaimRequest {
    async fn serve(self, caller: &Caller) -> Result<Vec<Capsule>> {
        let open = (self.reader.clone(), self.claim.id.clone());
        let capsules = caller.engine.claim(self).await?;
        if !capsules.is_empty() && !matches!(open.0, Address::Session(_)) {
            caller.claims.borrow_mut().push(open);
        }
        Ok(capsules)
    }
}

/// Ends the claim of a reader that is not a Session.
#[derive(Serialize, Deserialize, TS)]
pub struct Acknowledge {
    pub reader: Address,
    pub claim: String,
    /// False puts the capsules back: the reader could not pass them on.
    pub received: bool,
}

impl Serve for Acknowledge {
    async fn serve(self, caller: &Caller) -> Result<()> {
        caller.claims.borrow_mut().retain(|(_, claim)| *claim != self.claim);
        caller.engine.close_claim(self.reader, self.claim, self.received).await
    }
}

/// A `trace` of this Session may have a new answer.
#[derive(Serialize, Deserialize, TS)]
pub struct Settle {
    pub session: String,
}

impl Serve for Settle {
    async fn serve(self, caller: &Caller) -> Result<()> {
        caller.engine.settle(self.session);
        Ok(())
    }
}

/// The user stopped the Session, or removed its placeholder.
#[derive(Serialize, Deserialize, TS)]
pub struct WakeDropped {
    pub session: String,
}

impl Serve for WakeDropped {
    async fn serve(self, caller: &Caller) -> Result<()> {
        caller.engine.drop_wakes(self.session).await
    }
}
