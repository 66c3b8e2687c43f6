//! Why a chat file could not be read.

use std::{fmt, io};

use sideband_redact::redact;
use sideband_text::frame::{one_line, truncate};

use crate::cut;

pub const MAX_BYTES: u64 = 256 << 20;

/// The caller names the file. What is quoted from it is redacted, short and on one line.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Transcript(crate::error::Error),
    #[error("it is over the limit of {} MB; keep its newest messages", MAX_BYTES >> 20)]
    TooLarge,
    #[error("it is not text in UTF-8, or in UTF-16 with a byte order mark")]
    NotText,
    #[error("it is a web page; send the conversation as JSON, Markdown or plain text")]
    WebPage,
    #[error("the archive cannot be read: {cause}")]
    BadArchive { cause: String },
    #[error("the archive holds no conversations.json and no session.jsonl; unpack it, and send one file")]
    NothingInArchive,
    #[error("line {line}: the text is not UTF-8; save the file as UTF-8")]
    NotUtf8 { line: usize },
    #[error("line {line}, column {column}: invalid JSON: {cause}")]
    InvalidJson { line: usize, column: usize, cause: String },
    #[error("line {line}: {problem}")]
    At { line: usize, problem: Problem },
    #[error("it holds no user or assistant text")]
    Empty,
    #[error("it holds {total} conversations:{}", list(candidates, *total))]
    SeveralConversations { total: usize, candidates: Vec<Candidate> },
    #[error("{total} of its conversations match:{}", list(candidates, *total))]
    AmbiguousChoice { total: usize, candidates: Vec<Candidate> },
    /// The candidates are those whose titles hold the choice, or else all.
    #[error("none of its conversations has that id, title or number:{}", list(candidates, *total))]
    NoSuchConversation { total: usize, candidates: Vec<Candidate> },
}

impl Error {
    /// Whether choosing one of the listed conversations would put it right.
    pub fn needs_choice(&self) -> bool {
        matches!(
            self,
            Self::SeveralConversations { .. }
                | Self::AmbiguousChoice { .. }
                | Self::NoSuchConversation { .. }
        )
    }
}

impl From<crate::error::Error> for Error {
    fn from(error: crate::error::Error) -> Self {
        match error {
            crate::error::Error::Io { cause, .. } => Self::Io(cause),
            error => Self::Transcript(error),
        }
    }
}

/// What is wrong with one JSON value.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("expected {0}")]
    Expected(&'static str),
    #[error("\"{0}\" is there twice")]
    DuplicateField(String),
    #[error("the message has no \"role\"")]
    NoRole,
    #[error("the message has no \"content\"")]
    NoContent,
    #[error("unknown role \"{0}\"; use user, assistant, system or tool")]
    UnknownRole(String),
    #[error("the conversation's branch leads to a message that is not there, or in a circle")]
    BrokenBranch,
    #[error("the conversation has several branches, and does not say which is current")]
    NoCurrentBranch,
}

/// One of a file's conversations.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    /// Its place in the file, from 1.
    pub number: usize,
    pub id: Option<String>,
    pub title: Option<String>,
    pub first_prompt: Option<String>,
}

impl fmt::Display for Candidate {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let prompt = self.first_prompt.as_ref().map(|prompt| format!("\"{prompt}\""));
        let number = Some(format!("#{}", self.number));
        let fields: Vec<_> =
            [&number, &self.id, &self.title, &prompt].into_iter().flatten().cloned().collect();
        formatter.write_str(&fields.join("  "))
    }
}

fn list(candidates: &[Candidate], total: usize) -> String {
    let lines = candidates.iter().map(|candidate| format!("\n  {candidate}"));
    let more = (total > candidates.len()).then(|| format!("\n  and {} more", total - candidates.len()));
    lines.chain(more).collect()
}

/// Text from the file, made fit for an error.
pub fn quote(text: &str) -> String {
    one_line(truncate(&redact(&cut::start(text, 4096)).text, 60))
}
