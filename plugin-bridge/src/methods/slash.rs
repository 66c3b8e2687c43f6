//! Runs `/sideband`.

use serde::{Deserialize, Serialize};
use sideband_actors::{Act, Result, Source};
use sideband_events::Route;
use sideband_projections::{Language, Refusal, Say, inbox, status::Status, words::lines};
use ts_rs::TS;

use super::{
    handoffs::{CaptureRef, Submit},
    method::Serve,
};
use crate::{
    caller::Caller,
    grammar::{self, Command},
    replies::{self, Reply},
    rpc::log_if_internal,
};

methods! {
    "command": SlashCommand => Reply,
}

/// `/sideband`, as the person in `source` typed it.
#[derive(Serialize, Deserialize, TS)]
pub struct SlashCommand {
    /// New for each command. Sending the same one again queues nothing twice.
    pub request: String,
    pub source: Source,
    pub capture: CaptureRef,
    pub line: String,
    /// An engine that died before it answered may have carried this out already.
    #[serde(default)]
    pub repeated: bool,
    /// Absent: English.
    #[ts(optional)]
    pub language: Option<Language>,
}

impl Serve for SlashCommand {
    async fn serve(self, caller: &Caller) -> Result<Reply> {
        let language = self.language.unwrap_or_default();
        Ok(match self.run(caller).await.inspect_err(log_if_internal) {
            Ok(text) => Reply::Success(text),
            Err(error) => Reply::Error(format!("Sideband: {}", error.say(language))),
        })
    }
}

impl SlashCommand {
    async fn run(self, caller: &Caller) -> Result<String> {
        let Self { request, source, capture, line, repeated, .. } = self;
        let (engine, principal) = (&caller.engine, source.person());
        Ok(match grammar::parse(&line)? {
            Command::Send(order) => {
                lines(Submit::typed(request, source, order, capture).serve(caller).await?)
            }
            Command::Targets => replies::targets(&engine.targets(&principal).await?),
            Command::Status(None) => replies::jobs(&engine.jobs(&principal, usize::MAX).await?),
            Command::Status(Some(job)) => replies::report(engine.show(&principal, job).await?.status),
            Command::Show(job) => replies::capsule_pointer(&engine.show(&principal, job).await?.status),
            // "The latest job that fits" would now be another one.
            Command::Act { action, job: None, .. } if repeated => {
                return Err(Refusal::MayHaveRun { action }.into());
            }
            Command::Act { action, job, no_model } => {
                let route = no_model.then_some(Route::BuiltIn);
                let act = Act { principal, action, job, route, source_route: source.route };
                replies::acted(action, &act.serve(caller).await?)
            }
            Command::Inbox => {
                let (limit, viewer) = (engine.settings(&principal)?.max_retained_jobs, principal.viewer());
                let waiting = move |db: &_| {
                    let jobs = inbox::oldest(db, &principal.participant(), limit + 1)?;
                    jobs.iter().map(|job| Ok(Status::of(db, &viewer, job)?)).collect::<Result<Vec<_>>>()
                };
                replies::inbox(&engine.read(waiting).await?, limit)
            }
            Command::Help => replies::help(engine.settings(&principal)?.default_last_messages),
        })
    }
}
