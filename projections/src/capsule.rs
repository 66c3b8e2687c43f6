//! The capsule: a provenance header and a framed body. Once delivery begins, it is the bytes of its seal.

use sideband_events::{
    Connection, Error, Job, Result, Seal, Summary, TextRef,
    texts::{self, Staging},
};
use sideband_text::frame::units;

use crate::{format_1, header, words::shorten};

const CLOSING: &str = "\n</sideband_capsule>";

/// The capsule's body; `None` before there is a summary, and after erasure.
pub fn body(db: &Connection, job: &Job) -> Result<Option<String>> {
    job.summary.filter(|_| !job.erased).map(|summary| texts::require(db, summary.body)).transpose()
}

/// The body without its annex. An edit makes the two one.
pub fn summary(db: &Connection, job: &Job) -> Result<Option<String>> {
    let Some(body) = body(db, job)? else { return Ok(None) };
    let annex =
        job.handoff.annex.filter(|_| !job.edited).map(|annex| texts::require(db, annex)).transpose()?;
    Ok(Some(annex.and_then(|annex| Some(body.strip_suffix(&annex)?.into())).unwrap_or(body)))
}

/// The whole capsule; `None` before there is a summary, and after erasure.
pub fn render(db: &Connection, job: &Job) -> Result<Option<String>> {
    let Some(summary) = job.summary.filter(|_| !job.erased) else { return Ok(None) };
    let (frame, body_at, body) = match job.seal {
        Some(seal) => (texts::require(db, seal.frame)?, seal.body_at, seal.body),
        None => {
            let (frame, body_at) = frame(db, job, &summary)?;
            (frame, body_at, summary.body)
        }
    };
    let damaged = || Error::Damaged(format!("the seal of job {} does not fit its frame", job.id));
    let (opening, closing) = frame.split_at_checked(body_at).ok_or_else(damaged)?;
    Ok(Some([opening, &texts::require(db, body)?, closing].concat()))
}

/// The capsule of a job that is being delivered, and so has one.
pub fn require(db: &Connection, job: &Job) -> Result<String> {
    render(db, job)?.ok_or_else(|| Error::Damaged(format!("job {} has no capsule", job.id)))
}

/// Stages the capsule as it is rendered now; `None` for a job that has none.
pub fn seal(db: &Connection, staging: &mut Staging, job: &Job) -> Result<Option<Seal>> {
    let Some(summary) = job.summary.filter(|_| !job.erased) else { return Ok(None) };
    let (frame, body_at) = frame(db, job, &summary)?;
    Ok(Some(Seal { frame: staging.add(db, &frame)?, body: summary.body, body_at }))
}

/// The most UTF-16 units that the header and the frame can take, whatever the summary turns out to be.
pub fn overhead(db: &Connection, job: &Job) -> Result<usize> {
    let widest = Summary { body: job.handoff.snapshot, parts: 99_999, redacted: 99_999, unverified: 99_999 };
    let (frame, _) = frame(db, &Job { edited: true, ..job.clone() }, &widest)?;
    Ok(units(&frame))
}

/// All of the capsule but its body, and the byte at which that goes in.
fn frame(db: &Connection, job: &Job, summary: &Summary) -> Result<(String, usize)> {
    let opening = match job.format {
        1 => format_1::opening(db, job, summary)?,
        _ => header::opening(db, job, summary)?,
    };
    let body_at = opening.len();
    Ok((opening + CLOSING, body_at))
}

/// A text of the job, on one line; `None` once the job is erased, even where another job still holds it.
pub fn line(db: &Connection, job: &Job, text: Option<TextRef>, max_chars: usize) -> Result<Option<String>> {
    let Some(text) = text.filter(|_| !job.erased) else { return Ok(None) };
    Ok(texts::get(db, text)?.map(|text| shorten(&text, max_chars)))
}

/// The first line of a body that says something: no heading, and no list mark.
pub fn first_line(body: &str) -> String {
    let mut lines =
        body.lines().map(|line| line.trim().trim_start_matches("- ")).filter(|line| !line.is_empty());
    let line = lines.clone().find(|line| !line.starts_with('#')).or_else(|| lines.next()).unwrap_or_default();
    shorten(line, 160)
}
