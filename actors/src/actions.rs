//! What a sender or a receiver does to a job: cancel, retry, approve, edit, dismiss, and run now.

use serde::{Deserialize, Serialize};
use sideband_events::{Address, Command, Connection, Job, Route};
use sideband_projections::{
    capsule,
    jobs::{self, Viewer},
    status::{Action, Status},
};
use sideband_text::compose;
use ts_rs::TS;

use crate::{Engine, Error, Result, cancel::CancelJob, error::refuse, journal::Tx};

/// Something to do to a job.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Act {
    pub viewer: Viewer,
    pub action: Action,
    /// An id or a prefix. Absent: the latest job that the action fits.
    pub job: Option<String>,
    /// For a retry: the summarizer to use. Absent: the one that a new job would get, unless this one used none.
    #[ts(optional)]
    pub route: Option<Route>,
    /// For a retry: the sender's model now.
    #[ts(optional)]
    #[serde(rename = "senderRoute")]
    pub sender_route: Option<Route>,
}

impl Engine {
    /// Takes an action, and gives the job as it stands afterwards.
    pub async fn act(&self, act: Act) -> Result<Status> {
        if act.action == Action::Cancel {
            let viewer = act.viewer.clone();
            let job = self.read(move |db| choose(db, &act.viewer, act.action, act.job.as_deref())).await?;
            return self.cancel.send(CancelJob(viewer, job.id)).await?;
        }
        let configured = self.config().settings.route();
        let work = move |tx: &mut Tx| {
            let job = choose(tx.db()?, &act.viewer, act.action, act.job.as_deref())?;
            let command = match act.action {
                Action::Retry => Command::Retry(
                    act.route.unwrap_or_else(|| retry_route(&job, configured, act.sender_route)),
                ),
                action => action.command(&job),
            };
            apply(tx, &act.viewer, &job.id, act.action.verb(), command)
        };
        self.shared.journal.write(work).await
    }

    /// Replaces the body of a job in review with the sender's own text.
    pub async fn edit(&self, viewer: Viewer, job: String, text: String) -> Result<Status> {
        let max_chars = self.config().settings.max_summary_chars;
        let chars = text.chars().count();
        if text.trim().is_empty() {
            return refuse("the capsule would be empty; discard it instead");
        }
        if chars > max_chars {
            return refuse(format!(
                "the text has {chars} characters; shorten it to {max_chars} (maxSummaryChars)"
            ));
        }
        let body = compose::verbatim(&text, usize::MAX);
        let work = move |tx: &mut Tx| {
            let db = tx.db()?;
            let job = choose(db, &viewer, Action::Approve, Some(&job))?;
            let needed = capsule::overhead(db, &job)? + body.text.encode_utf16().count();
            if let Some(excess) =
                job.handoff.target_limit.map(|limit| needed.saturating_sub(limit)).filter(|it| *it > 0)
            {
                return refuse(format!("the text is {excess} characters too long for the Room"));
            }
            let command = Command::Edit { body: tx.text(&body.text)?, redacted: body.redacted };
            apply(tx, &viewer, &job.id, "edit", command)
        };
        self.shared.journal.write(work).await
    }
}

/// The job that was named or, with no name, the latest that the action fits.
fn choose(db: &Connection, viewer: &Viewer, action: Action, typed: Option<&str>) -> Result<Job> {
    let verb = action.verb();
    let Some(typed) = typed else {
        let latest = jobs::newest(db, viewer, 1, |job| action.fits(viewer, job))?.pop();
        return latest.map_or_else(|| refuse(format!("there is no job to {verb}")), Ok);
    };
    let job = jobs::resolve(db, viewer, typed)?.map_err(Error::Refused)?;
    match (action.belongs_to(viewer, &job), viewer.sent(&job)) {
        (true, _) => Ok(job),
        (false, true) => refuse(format!("only its receiver can {verb} {}; the sender uses `cancel`", job.id)),
        (false, false) => {
            refuse(format!("only its sender can {verb} {}; the receiver uses `dismiss`", job.id))
        }
    }
}

fn apply(tx: &mut Tx, viewer: &Viewer, id: &str, verb: &str, command: Command) -> Result<Status> {
    let job =
        tx.attempt(id, command)?.map_err(|why| Error::Refused(format!("cannot {verb} {id}: {why}")))?.clone();
    Ok(Status::of(tx.db()?, viewer, &job)?)
}

/// A retry follows settings that were fixed meanwhile. It never brings in a model where the sender chose none.
fn retry_route(job: &Job, configured: Option<Route>, senders: Option<Route>) -> Route {
    let follows_settings = job.route.calls_a_model() && !matches!(job.handoff.source, Address::File(_));
    configured.or(senders).filter(|_| follows_settings).unwrap_or_else(|| job.route.clone())
}
