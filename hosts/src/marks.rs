//! What a record says about the capsules in its conversation.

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
