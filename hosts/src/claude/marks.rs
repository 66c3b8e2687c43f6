//! What a record of Claude Code says about capsules.

use super::record::Record;
use crate::{
    json::{self, Text},
    lines::Line,
    marks::{Kind, Mark},
    own_words::{capsule_jobs, mentioned_jobs},
};

/// A record that is not on the branch is a fork of one of its turns, which the model may or may not have.
pub fn mark(line: Line, record: &Record, is_on_branch: bool) -> Mark {
    let kind = match (hook_context(record), record.subtype.as_deref()) {
        _ if !is_on_branch => Kind::Other(mentioned_jobs(line.bytes)),
        (Some(texts), _) => {
            Kind::Context(texts.iter().flat_map(|text| capsule_jobs(text)).map(Into::into).collect())
        }
        (_, Some("compact_boundary")) => Kind::Compaction,
        // A notice, such as the answer to `/sideband show`, is for the user alone.
        _ if &*record.r#type == "system" => Kind::Other(Vec::new()),
        _ if record.model().is_some() => Kind::Answer,
        _ => Kind::Other(mentioned_jobs(line.bytes)),
    };
    Mark { position: line.offset, time: record.timestamp.as_deref().unwrap_or_default().into(), kind }
}

/// The texts that a hook or a mod added to a prompt, if that is what the record holds.
pub fn hook_context<'a>(record: &Record<'a>) -> Option<Vec<Text<'a>>> {
    let attachment =
        record.attachment.as_ref().filter(|found| &*found.r#type == "hook_additional_context")?;
    json::decode(attachment.content)
}
