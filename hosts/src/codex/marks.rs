//! What a record of Codex says about capsules.

use serde::Deserialize;

use super::record::Record;
use crate::{
    json::Content,
    lines::Line,
    marks::{Kind, Mark},
    own_words::{capsule_jobs, mentioned_jobs},
};

#[derive(Deserialize)]
struct Message<'a> {
    role: String,
    #[serde(borrow)]
    content: Content<'a>,
}

/// `base` is the length of the rollouts that the record's own continues.
pub fn mark(line: Line, record: &Record, base: u64) -> Mark {
    let kind = match &*record.r#type {
        "compacted" => Kind::Compaction,
        // Events are for the screen, and never reach the model.
        "event_msg" => Kind::Other(Vec::new()),
        "response_item" => match record.payload::<Message>() {
            Ok(Message { role, content }) if role == "developer" => {
                Kind::Context(capsule_jobs(&content.text()).map(Into::into).collect())
            }
            _ => Kind::Other(mentioned_jobs(line.bytes)),
        },
        _ => Kind::Other(mentioned_jobs(line.bytes)),
    };
    Mark { position: base + line.offset, time: record.timestamp.to_string(), kind }
}
