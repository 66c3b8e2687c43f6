//! Runs what a person types in a conversation: `/sideband` in DSH and Claude Code, and `!sideband` in Codex.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use sideband_actors::{Act, Error, Order, Principal, Queued, Recall, Result, Source, Target, ports::Opened};
use sideband_events::{Address, HostKind, Route};
use sideband_projections::{Action, Language, Refusal, Say, inbox, status::Status, words::lines};
use ts_rs::TS;

use super::{handoffs::CaptureRef, method::Serve};
use crate::{
    caller::Caller,
    grammar::{self, Command},
    replies::{self, Reply},
    rpc::log_if_internal,
};

methods! {
    "command": SlashCommand => Reply,
    "typed": TypedCommand => Reply,
}

/// `/sideband`, as the person in `source` typed it. Their host has frozen the conversation.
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
        let Self { request, source, capture, line, repeated, language } = self;
        let (principal, conversation) = (source.person(), source.address.clone());
        let opened = Some(capture.opened(caller, source));
        let typing = Typing { caller, request, principal, conversation, opened, repeated, is_private: false };
        Ok(typing.reply(&line, language.unwrap_or_default()).await)
    }
}

/// The same, in a conversation that the engine reads from its host's files.
#[derive(Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TypedCommand {
    pub request: String,
    pub conversation: Address,
    pub folder: Option<PathBuf>,
    pub line: String,
    /// Only the person sees the reply: no model does.
    pub is_private: bool,
}

impl Serve for TypedCommand {
    async fn serve(self, caller: &Caller) -> Result<Reply> {
        let Self { request, conversation, folder, line, is_private } = self;
        let principal = Principal::Person { conversation: conversation.clone(), folder };
        let typing =
            Typing { caller, request, principal, conversation, opened: None, repeated: false, is_private };
        Ok(typing.reply(&line, Language::English).await)
    }
}

struct Typing<'a> {
    caller: &'a Caller,
    request: String,
    principal: Principal,
    conversation: Address,
    /// The conversation, if its host has frozen it already.
    opened: Option<Opened>,
    repeated: bool,
    is_private: bool,
}

impl Typing<'_> {
    async fn reply(self, line: &str, language: Language) -> Reply {
        match self.run(line).await.inspect_err(log_if_internal) {
            Ok(text) => Reply::Success(text),
            Err(error) => Reply::Error(format!("Sideband: {}", error.say(language))),
        }
    }

    async fn run(self, line: &str) -> Result<String> {
        let (engine, principal) = (&self.caller.engine, self.principal.clone());
        let host = principal.own_host();
        Ok(match grammar::parse(line)? {
            Command::Send(order) => replies::queued(&self.send(order).await?),
            Command::Continue { host: wanted, summarize } => {
                let order = Order::to_continue(Target::Fresh(wanted.unwrap_or(host)), summarize);
                replies::queued(&self.send(order).await?)
            }
            Command::Pull { source, order } => {
                replies::queued_from(&self.caller.pull(self.request, principal, &source, order).await?)
            }
            Command::Recall { job, query, message, page } => {
                let recalled = engine.recall(Recall { principal, job, query, message, page }).await?;
                if host == HostKind::Dsh { replies::recall_pointer(&recalled) } else { recalled.text }
            }
            Command::Targets => replies::targets(&engine.targets(&principal).await?, host),
            Command::Status(None) => replies::jobs(&engine.jobs(&principal, usize::MAX).await?, host),
            Command::Status(Some(job)) => replies::report(engine.show(&principal, job).await?.status),
            Command::Show(job) if self.is_private => engine.show(&principal, job).await?.to_string(),
            Command::Show(job) => replies::capsule_pointer(&engine.show(&principal, job).await?.status, host),
            // "The latest job that fits" would now be another one.
            Command::Act { action, job: None, .. } if self.repeated => {
                return Err(Refusal::MayHaveRun { action }.into());
            }
            Command::Act { action, job, no_model } => {
                let route = no_model.then_some(Route::BuiltIn);
                let source_route = self.opened.and_then(|opened| opened.source.route);
                let act = Act { principal, action, job, route, source_route };
                replies::acted(action, &act.serve(self.caller).await?)
            }
            Command::DismissAll => self.dismiss_all().await?,
            Command::Inbox => {
                let limit = engine.settings(&principal)?.max_retained_jobs;
                replies::inbox(&self.waiting(limit + 1).await?, limit, host)
            }
            Command::Help => replies::help(engine.settings(&principal)?.default_last_messages, host),
        })
    }

    async fn send(self, order: Order) -> Result<Vec<Queued>> {
        let opened = match self.opened {
            Some(opened) => opened,
            None => self.caller.engine.open(&self.principal, &self.conversation).await?,
        };
        self.caller.send(self.request, self.principal, opened, order).await
    }

    async fn waiting(&self, limit: usize) -> Result<Vec<Status>> {
        let (viewer, reader) = (self.principal.viewer(), self.principal.participant());
        let read = move |db: &_| {
            inbox::oldest(db, &reader, limit)?.iter().map(|job| Ok(Status::of(db, &viewer, job)?)).collect()
        };
        self.caller.engine.read(read).await
    }

    async fn dismiss_all(&self) -> Result<String> {
        let mut dismissed = Vec::new();
        for job in self.waiting(usize::MAX).await? {
            match Act::new(self.principal.clone(), Action::Dismiss, Some(job.id)).serve(self.caller).await {
                Ok(status) => dismissed.push(replies::acted(Action::Dismiss, &status)),
                // A turn has taken it in meanwhile, or its sender has taken it back.
                Err(Error::Refused(refusal)) => dismissed.push(format!("Sideband: {refusal}")),
                Err(error) => return Err(error),
            }
        }
        Ok(if dismissed.is_empty() { replies::EMPTY_INBOX.into() } else { lines(dismissed) })
    }
}
