//! Says in words why a job stands where it does, and what to do about it.

use sideband_events::{
    Address, Connection, Delivery, Failure, Fault, HostKind, Job, Member, MemberOutcome, Result, Route,
    Scope, State,
};

use crate::{attendance::awaited_host, capsule::line};

pub(crate) fn of(db: &Connection, job: &Job) -> Result<Option<String>> {
    if let (State::Delivered, Some(detail)) = (job.state, line(db, job, job.unreadable, 400)?) {
        return Ok(Some(format!(
            "it is not known whether the target has it, so it is not offered again: {detail}; `cancel` ends it"
        )));
    }
    if let Some(host) = awaited_host(db, job)?.filter(|_| !job.cancel_requested) {
        return Ok(Some(format!("waiting for {host}: start `dsh web`")));
    }
    Ok(match (job.state, job.failure) {
        (State::Failed, Some(failure)) => {
            let members =
                if job.members().is_empty() { String::new() } else { format!(" ({})", members(db, job)?) };
            Some(format!("{}{members}; {}", cause(db, job, failure)?, fix(job, failure.fault)))
        }
        (State::Summarizing, Some(failure)) => Some(format!("trying again: {}", cause(db, job, failure)?)),
        _ if job.cancel_requested => Some("a cancel waits to learn whether the target got it".into()),
        (State::Delivered, _) if matches!(job.addressee(), Address::Fresh(_)) => {
            Some("waiting for its conversation to be opened".into())
        }
        (State::Delivered, _) if was_not_woken(job) => Some(
            "not woken: the conversation is closed or out of reach, so it waits for the next prompt".into(),
        ),
        (State::Review, _) => Some("waiting for `approve` or `cancel`".into()),
        (State::Delivering | State::Delivered, _) if !job.members().is_empty() => Some(members(db, job)?),
        _ => None,
    })
}

/// DSH loads a Session in order to wake it, and the other hosts cannot.
fn was_not_woken(job: &Job) -> bool {
    let is_woken_while_open = job.handoff.target.host().is_some_and(|host| host != HostKind::Dsh);
    let went_quiet = job.handoff.delivery == Delivery::Wakeup && job.delivery == Delivery::Quiet;
    is_woken_while_open && went_quiet && job.is_waiting() && !job.exposed
}

pub(crate) fn cause(db: &Connection, job: &Job, failure: Failure) -> Result<String> {
    let on_login = matches!(job.route, Route::Login { .. });
    let cause = match failure.fault {
        Fault::Auth if on_login => "the host has no login, or it was refused",
        Fault::Quota if on_login => "the host's usage limit is reached",
        Fault::Rejected if on_login => "the host could not summarize",
        Fault::RateLimit => "the model's rate limit was hit",
        Fault::Server => "the model's server failed",
        Fault::Transport => "the connection to the model failed",
        Fault::Timeout => "the model call timed out",
        Fault::Empty => "the model's answer was empty",
        Fault::CutOff => "the model's answer was cut off at the token limit",
        Fault::ReasoningOnly => "the model spent its whole answer on reasoning",
        Fault::Overflow => "the input was too long for the model",
        Fault::Auth => "the model's provider refused the API key",
        Fault::Quota => "the model's account has no quota left",
        Fault::Rejected => "the model's provider refused the request",
        Fault::Refused => "the model refused to summarize",
        Fault::ToolCall => "the model answered with a tool call",
        Fault::Repetition => "the model's answer repeated itself",
        Fault::NoSummary => "the model's answer was not a finished summary",
        Fault::Target => "the target cannot be reached",
        Fault::Members if job.may_be_seen() => "partly delivered",
        Fault::Members => "no member got it",
        Fault::Stopped if job.is_for_room() => "stopped by the sender, partly delivered",
        Fault::Stopped => "taken back by the sender, but the target may have read it",
        Fault::Store => "the store failed",
        Fault::Internal => {
            "Sideband broke on this job, which is a bug; sideband.log in the store may say more"
        }
        Fault::NoMatch => "nothing in the messages bears on the focus",
    };
    Ok(match line(db, job, failure.detail, 400)? {
        Some(detail) => format!("{cause}: {detail}"),
        None => cause.into(),
    })
}

fn fix(job: &Job, fault: Fault) -> String {
    let or_built_in = "`retry`, or `retry --no-model`";
    match (fault, &job.route) {
        _ if job.erased => "its text is erased".into(),
        (Fault::Auth, Route::Endpoint { key_env: Some(name), .. }) if is_plain_name(name) => {
            format!("check the key in {name}, then `retry`")
        }
        (Fault::Auth, Route::Endpoint { key_env: Some(_), .. }) => "check the key, then `retry`".into(),
        (Fault::Auth, Route::Endpoint { .. }) => {
            "put the key in a variable, name that in `apiKeyEnv` or --api-key-env, then `retry`".into()
        }
        (Fault::Auth, Route::Login { host, .. }) => format!("log in to {host}, then {or_built_in}"),
        (Fault::Quota, Route::Login { .. }) => {
            "use `retry --no-model` now, or `retry` once the limit is lifted".into()
        }
        (Fault::Rejected, Route::Login { host, .. }) => {
            format!("use `retry` in a terminal in which {host} works, or `retry --no-model`")
        }
        // No setting of ours chooses this route's model, or its token limit.
        (
            Fault::CutOff
            | Fault::ReasoningOnly
            | Fault::Overflow
            | Fault::Refused
            | Fault::ToolCall
            | Fault::Repetition
            | Fault::NoSummary,
            Route::Login { .. },
        ) => format!("use {or_built_in}"),
        (Fault::Auth, _) => "check the provider's API key in DSH's settings, then `retry`".into(),
        (Fault::NoMatch, _) if job.handoff.scope == Scope::All => {
            "send again with `--all` and another focus, or none".into()
        }
        (Fault::NoMatch, _) => "send again with `--all`, or with another focus".into(),
        (Fault::Quota, _) => format!("top up the account's balance, then {or_built_in}"),
        (Fault::CutOff | Fault::ReasoningOnly, _) => format!("raise `maxOutputTokens`, then {or_built_in}"),
        (Fault::Timeout, _) => format!("raise `summarizationTimeoutMs`, then {or_built_in}"),
        (Fault::Overflow | Fault::Rejected, _) => format!("check the summarizer's model, then {or_built_in}"),
        (Fault::Refused | Fault::ToolCall | Fault::Repetition | Fault::NoSummary, _) => {
            "choose another model and `retry`, or use `retry --no-model`".into()
        }
        (Fault::Members | Fault::Stopped, _) if job.is_for_room() => {
            "`retry` sends to the members that lack it".into()
        }
        (Fault::Members | Fault::Stopped | Fault::Target | Fault::Store, _) => "`retry` tries again".into(),
        (Fault::Internal | Fault::RateLimit | Fault::Server | Fault::Transport | Fault::Empty, _) => {
            format!("use {or_built_in}")
        }
    }
}

/// Version 0.1.0 stored whatever was typed as a variable's name, even a key, which must not be shown.
fn is_plain_name(name: &str) -> bool {
    name.split('_').all(|word| word.len() < 16 && !word.contains(char::is_lowercase))
}

pub(crate) fn outcome(db: &Connection, job: &Job, outcome: MemberOutcome) -> Result<String> {
    Ok(match outcome {
        MemberOutcome::Waiting => "not sent".into(),
        MemberOutcome::Sending => "being sent".into(),
        MemberOutcome::Sent => "delivered".into(),
        MemberOutcome::Received => "received".into(),
        MemberOutcome::Unknown => "outcome unknown".into(),
        MemberOutcome::Refused { detail } => {
            line(db, job, Some(detail), 200)?.map_or("failed".into(), |detail| format!("failed: {detail}"))
        }
    })
}

pub(crate) fn member_name(db: &Connection, job: &Job, member: &Member) -> Result<String> {
    Ok(line(db, job, Some(member.name), 80)?.unwrap_or_else(|| member.id.clone()))
}

fn members(db: &Connection, job: &Job) -> Result<String> {
    let each = job
        .members()
        .iter()
        .map(|it| Ok(format!("{} {}", member_name(db, job, it)?, outcome(db, job, it.outcome)?)));
    Ok(each.collect::<Result<Vec<_>>>()?.join(", "))
}
