//! What a record says about the capsules in its conversation.

use memchr::memmem;

use crate::{lines::Line, own_words::JOB_FIELD};

/// One record of the live branch.
pub struct Mark {
    /// Where it starts, counted from the start of the conversation.
    pub position: u64,
    /// As the host wrote it.
    pub time: String,
    pub kind: Kind,
}

pub enum Kind {
    /// What a prompt hook gave the model: the capsules of these jobs.
    Context(Vec<String>),
    /// The model's own words or calls.
    Answer,
    /// The model's context starts afresh.
    Compaction,
    /// Anything else, with the jobs whose capsules it seems to hold.
    Other(Vec<String>),
}

impl Kind {
    /// It searches the undecoded line, and so finds a capsule in any field.
    pub fn other(line: Line) -> Self {
        let job_at = |at: usize| {
            let id = line.bytes[at + JOB_FIELD.len()..].iter();
            id.take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'-').map(|byte| char::from(*byte))
        };
        Self::Other(memmem::find_iter(line.bytes, JOB_FIELD).map(|at| job_at(at).collect()).collect())
    }
}
