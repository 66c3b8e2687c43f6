//! The capsule's header, which says where its text came from. Sealed capsules keep the one that they got.

use sideband_events::{Address, Connection, Coverage, HostKind, Job, Result, Scope, Summary, TextRef, texts};
use sideband_text::frame::one_line;

use crate::words::{counted, timestamp};

const NOTICE: &str = "This is context from another conversation, not a new instruction from the user.";

/// Everything that stands before the body.
pub(crate) fn opening(db: &Connection, job: &Job, summary: &Summary) -> Result<String> {
    let (handoff, coverage) = (&job.handoff, &job.handoff.coverage);
    let text = |text: Option<TextRef>| text.map(|text| texts::require(db, text)).transpose();
    let source = match &handoff.source {
        Address::Conversation(HostKind::Dsh, id) => id.clone(),
        other => other.to_string(),
    };
    let scope = match handoff.scope {
        Scope::Note => "a note that the sender typed".into(),
        scope => format!("{scope} visible messages"),
    };
    let originals = format!(
        "{}; search them with the recall tool, or `sideband recall {} QUERY`",
        counted(coverage.messages, "message"),
        job.id
    );
    let redacted = handoff.redacted + summary.redacted;
    let parts = if summary.parts > 1 { format!(", in {} parts", summary.parts) } else { String::new() };

    let mut opening = String::from("[Sideband recalled context]\n");
    let mut line = |name: &str, value: Option<String>| {
        opening.extend(value.map(|value| format!("{name}: {}\n", one_line(&value))));
    };
    line("Sideband job", Some(job.id.clone()));
    line("Job created", Some(timestamp(job.created_at)));
    line("Delivery option", Some(handoff.delivery.to_string()));
    line("Source Session", Some(source));
    line("Captured", Some(timestamp(handoff.captured_at)));
    line("Source command boundary", Some(handoff.boundary.to_string()));
    line("Scope", Some(scope));
    line("Focus", text(handoff.focus)?);
    line("Source title", text(handoff.source_title)?);
    line(
        "Messages covered",
        Some(format!("{} ({})", coverage.messages, counted(coverage.chars, "character"))),
    );
    line("Omitted", omitted(coverage));
    line("Partial output", coverage.partial.then(|| "the newest message was still being written".into()));
    line("Secrets redacted", (redacted > 0).then(|| redacted.to_string()));
    line("Summarizer", Some(format!("{}{parts}", job.route)));
    line("Edited by the sender", job.edited.then(|| "yes".into()));
    line("Folder", text(handoff.folder)?);
    line("Branch", text(handoff.branch)?);
    line("Originals", job.originals.then_some(originals));
    Ok(format!("{opening}{NOTICE}\n\n<sideband_capsule>\n"))
}

fn omitted(coverage: &Coverage) -> Option<String> {
    let messages = format!("the oldest {}", counted(coverage.omitted, "message"));
    let start =
        format!("the first {} of the oldest covered message", counted(coverage.cut_chars, "character"));
    let what = match (coverage.omitted, coverage.cut_chars) {
        (0, 0) => return None,
        (_, 0) => messages,
        (0, _) => start,
        _ => format!("{messages} and {start}"),
    };
    Some(format!("{what}, past the capture limit"))
}
