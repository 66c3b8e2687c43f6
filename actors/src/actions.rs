//! What a sender or a receiver does to a job: retry, approve, edit, dismiss, and run now. Cancel has an actor.

use serde::{Deserialize, Serialize};
use sideband_events::{Address, Command, Job, Route, texts};
use sideband_projections::{Action, Refusal, capsule, jobs, status::Status};
use sideband_text::{
    compose::{self, Body},
    frame::units,
};
use ts_rs::TS;

use crate::{
    authorize::{Intent, authorize},
    error::{Result, refuse},
    journal::{Attempt, Request, Tx},
    ports::Environment,
    principal::Principal,
    services::Services,
};

/// Something to do to a job.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Act {
    pub principal: Principal,
    pub action: Action,
    /// An id or a prefix. Absent: the latest job that the action fits.
    pub job: Option<String>,
    /// For a retry: the summarizer to use. Absent: the one that a new job would get, unless this one used none.
    #[ts(optional)]
    pub route: Option<Route>,
    /// For a retry: the source's model now.
    #[ts(optional)]
    pub source_route: Option<Route>,
}

impl Act {
    pub fn new(principal: Principal, action: Action, job: Option<String>) -> Self {
        Self { principal, action, job, route: None, source_route: None }
    }
}

/// The job that was named or, with no name, the latest that the action fits, if the action is the principal's.
pub(crate) async fn choose(services: &Services, act: &Act) -> Result<Job> {
    let (viewer, action) = (act.principal.viewer(), act.action);
    let job = match &act.job {
        Some(typed) => services.reader.look_up(|db| jobs::resolve(db, &viewer, typed))??,
        None => {
            let latest =
                move |db: &_| Ok(jobs::newest(db, &viewer, 1, |job| action.fits(&viewer, job))?.pop());
            services.reader.read(latest).await?.ok_or(Refusal::NoJobFits { action })?
        }
    };
    authorize(services, &act.principal, Intent::Act(action, &job)).await?;
    Ok(job)
}

/// Gives the job as it stands afterwards.
pub(crate) async fn perform(
    services: &Services,
    act: Act,
    job: Job,
    environment: &Environment,
) -> Result<Status> {
    let command = match act.action {
        Action::Retry => Command::Retry(retry_route(services, &act, &job, environment)?),
        action => action.command(&job),
    };
    match services.journal.write(Attempt { job: job.id.clone(), command }).await? {
        Ok(job) => services.reader.look_up(|db| Status::of(db, &act.principal.viewer(), &job)),
        Err(conflict) => refuse(Refusal::CannotAct { action: act.action, job: job.id, conflict }),
    }
}

/// A retry follows settings that were fixed meanwhile. It never brings in a model where the sender chose none.
fn retry_route(services: &Services, act: &Act, job: &Job, environment: &Environment) -> Result<Route> {
    let mut settings = services.configuration.for_request(job.handoff.route_from_dsh)?;
    if !job.handoff.route_from_dsh {
        settings.drop_unset_key_variable(environment);
    }
    let follows_settings = job.route.calls_a_model() && !matches!(job.handoff.source, Address::File(_));
    let followed = settings.route().or(act.source_route.clone()).filter(|_| follows_settings);
    let route = act.route.clone().or(followed).unwrap_or_else(|| job.route.clone());
    // DSH has given the key for its own endpoint, and a terminal need not have it.
    if act.route.is_some() || !job.handoff.route_from_dsh {
        services.admit_route(&route, environment)?;
    }
    Ok(route)
}

/// Replaces the body of a job in review with the sender's own text.
pub(crate) async fn edit(
    services: &Services,
    principal: Principal,
    job: String,
    text: &str,
    keeps_originals: bool,
) -> Result<()> {
    let job = choose(services, &Act::new(principal, Action::Approve, Some(job))).await?;
    let annex =
        services.reader.look_up(|db| job.handoff.annex.map_or(Ok(None), |annex| texts::get(db, annex)))?;
    let max = services.configuration.for_job(&job).max_summary_chars
        + annex.map_or(0, |annex| annex.chars().count());
    let chars = text.chars().count();
    if text.trim().is_empty() {
        return refuse(Refusal::EmptyEdit);
    }
    if chars > max {
        return refuse(Refusal::EditTooLong { chars, max });
    }
    let body = compose::verbatim(text, usize::MAX);
    if let Some(limit) = job.handoff.target_limit.filter(|_| !job.erased) {
        let needed = services.reader.look_up(|db| capsule::overhead(db, &job))? + units(&body.text);
        if needed > limit {
            return refuse(Refusal::EditOverTargetLimit {
                excess: needed - limit,
                target: job.handoff.target.clone(),
            });
        }
    }
    services.journal.write(Edit { job: job.id, body, keeps_originals }).await
}

struct Edit {
    job: String,
    body: Body,
    keeps_originals: bool,
}

impl Request for Edit {
    type Answer = ();

    fn apply(&self, tx: &mut Tx) -> Result<()> {
        let command = Command::Edit {
            body: tx.text(&self.body.text)?,
            redacted: self.body.redacted,
            keeps_originals: self.keeps_originals,
        };
        match tx.attempt(&self.job, command)? {
            Ok(_) => Ok(()),
            Err(conflict) => refuse(Refusal::CannotEdit { job: self.job.clone(), conflict }),
        }
    }
}
