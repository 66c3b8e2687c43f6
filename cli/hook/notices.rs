//! The lines that a hook shows the user. No model sees them.

use anyhow::Result;
use sideband_actors::Claimed;
use sideband_events::{Address, Connection, Job};
use sideband_projections::{
    Party, Viewer, capsule, news,
    status::Status,
    words::{counted, lines},
};

use super::reply::Notice;

fn status(db: &Connection, job: &Job) -> Result<Status> {
    Ok(Status::of(db, &Viewer::Owner, job)?)
}

fn source(db: &Connection, job: &Job) -> Result<Party> {
    Ok(status(db, job)?.source)
}

/// One line for each capsule that joins the prompt.
pub fn joined(claimed: &Claimed) -> Vec<Notice> {
    let mut texts: Vec<_> = claimed
        .capsules
        .iter()
        .map(|capsule| format!("Sideband: a handoff joins this prompt. {}", capsule.summary))
        .collect();
    if claimed.left > 0 {
        texts.push(format!("Sideband: {} will join a later prompt.", counted(claimed.left, "more handoff")));
    }
    texts.into_iter().map(Notice::from).collect()
}

pub fn on_its_way(db: &Connection, job: &Job) -> Result<Notice> {
    let source = source(db, job)?;
    Ok(format!("Sideband: a handoff from {source} is still on its way, and will join a later prompt.").into())
}

/// Only the sender is told why, since a reason may speak of the focus.
pub fn failed(db: &Connection, job: &Job, conversation: &Address) -> Result<Notice> {
    let status = status(db, job)?;
    Ok(if news::is_sender(job, conversation) {
        format!("Sideband: {status}").into()
    } else {
        format!("Sideband: a handoff from {} has failed, and will not arrive: {}", status.source, job.id)
            .into()
    })
}

/// For a capsule that has arrived between two prompts. The answer to a `pull` is shown whole.
pub fn waiting(db: &Connection, job: &Job, conversation: &Address) -> Result<Notice> {
    let mut text = vec![format!("Sideband: a handoff from {} will join your next prompt.", source(db, job)?)];
    if job.handoff.ordered_in.as_ref() == Some(conversation) {
        text.extend(capsule::summary(db, job)?);
    }
    Ok(Notice { key: Some(format!("waiting {}", job.id)), text: lines(text) })
}

pub fn in_review(db: &Connection, job: &Job) -> Result<Notice> {
    let key = Some(format!("review {} {}", job.id, job.last_seq));
    Ok(Notice { key, text: format!("Sideband: {}", status(db, job)?) })
}

pub fn no_answer() -> Notice {
    String::from("Sideband: a handoff waits, but could not be fetched in time. It will join a later prompt.")
        .into()
}

/// For a start line that brought no capsule.
pub fn not_started(job: &str) -> Notice {
    format!("Sideband: handoff {job} did not join this prompt. See `sideband status {job}`, then send this line again.")
        .into()
}
