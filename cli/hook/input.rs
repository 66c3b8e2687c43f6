//! What a host tells its hook.

use std::path::PathBuf;

use serde::{Deserialize, de::IgnoredAny};
use sideband_hosts::{Host, own_words::job_of_start_line};

#[derive(Deserialize)]
pub struct Input {
    pub session_id: String,
    pub cwd: Option<PathBuf>,
    pub transcript_path: Option<PathBuf>,
    #[serde(default)]
    prompt: String,
    /// From Codex.
    pub turn_id: Option<String>,
    /// From Claude Code's mod, where a capsule may be in the conversation.
    pub context: Option<Context>,
    agent_id: Option<IgnoredAny>,
    cursor_version: Option<IgnoredAny>,
}

/// What the model's next request would hold, which only the running Claude Code knows.
#[derive(Deserialize)]
pub struct Context {
    /// The jobs whose capsules are in it.
    pub held: Vec<String>,
    /// Those that were, and no longer are.
    pub gone: Vec<String>,
    /// No earlier prompt is still queued or being answered.
    pub is_settled: bool,
}

impl Input {
    pub fn takes_mail(&self, host: Host) -> bool {
        // A subagent comes with its parent's id, and Cursor runs other hosts' hooks in conversations of its own.
        let is_another = self.agent_id.is_some() || self.cursor_version.is_some();
        // An ephemeral thread has no record that could prove a receipt.
        let is_private = host == Host::Codex && self.transcript_path.is_none();
        !is_another && !is_private
    }

    /// The job that the prompt names, if it is a start line.
    pub fn started_job(&self) -> Option<&str> {
        job_of_start_line(&self.prompt)
    }
}
