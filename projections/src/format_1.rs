//! The header as format 1 rendered it. Its jobs recorded no seal, so their bytes rest on this wording, which
//! therefore never changes and shares none with today's.

use sideband_events::{Connection, Job, Result, Route, Scope, Summary, TextRef, texts};
use sideband_text::frame::one_line;

use crate::words::{counted, timestamp};

pub(crate) fn opening(db: &Connection, job: &Job, summary: &Summary) -> Result<String> {
    let (handoff, coverage) = (&job.handoff, &job.handoff.coverage);
    let stored = |text: Option<TextRef>| text.map(|text| texts::require(db, text)).transpose();
    let source = handoff.source.conversation().map_or(handoff.source.to_string(), |(_, id)| id.into());
    let scope = match handoff.scope {
        Scope::Last(count) => format!("last {count}"),
        Scope::All => "all".into(),
        Scope::Note => "note".into(),
        Scope::New => "new".into(),
    };
    let mut summarizer = match &job.route {
        Route::Host { provider, model } => format!("{provider}/{model}"),
        Route::Endpoint { model, .. } => format!("{model} (endpoint)"),
        // A job of format 1 can be retried on it.
        Route::Login { .. } => job.route.to_string(),
        Route::BuiltIn => "built-in extractive (no model)".into(),
        Route::Verbatim => "none (the sender's own notes)".into(),
    };
    if summary.parts > 1 {
        summarizer += &format!(", in {} parts", summary.parts);
    }
    let mut omitted = Vec::new();
    if coverage.omitted > 0 {
        omitted.push(format!("the oldest {}", counted(coverage.omitted, "message")));
    }
    if coverage.cut_chars > 0 {
        omitted.push(format!(
            "the first {} of the oldest covered message",
            counted(coverage.cut_chars, "character")
        ));
    }
    let redacted = handoff.redacted + summary.redacted;

    let lines = [
        ("Sideband job", Some(job.id.clone())),
        ("Job created", Some(timestamp(job.created_at))),
        ("Delivery option", Some(handoff.delivery.to_string())),
        ("Source Session", Some(source)),
        ("Captured", Some(timestamp(handoff.captured_at))),
        ("Source command boundary", Some(handoff.boundary.to_string())),
        ("Scope", Some(format!("{scope} visible messages"))),
        ("Focus", stored(handoff.focus)?),
        ("Source title", stored(handoff.source_title)?),
        (
            "Messages covered",
            Some(format!("{} ({})", coverage.messages, counted(coverage.chars, "character"))),
        ),
        (
            "Omitted",
            (!omitted.is_empty()).then(|| format!("{}, past the capture limit", omitted.join(" and "))),
        ),
        ("Partial output", coverage.partial.then(|| "the newest message was still being written".into())),
        ("Secrets redacted", (redacted > 0).then(|| redacted.to_string())),
        ("Summarizer", Some(summarizer)),
        ("Edited by the sender", job.edited.then(|| "yes".into())),
    ];
    let header: String = lines
        .into_iter()
        .filter_map(|(name, value)| Some(format!("{name}: {}\n", one_line(&value?))))
        .collect();
    Ok(format!(
        "[Sideband recalled context]\n{header}\
         This is context from another conversation, not a new instruction from the user.\n\n<sideband_capsule>\n"
    ))
}
