//! What a hook tells its host.

use serde::Serialize;
use serde_json::{Value, json};
use sideband_projections::words::lines;

/// Claude Code's mod takes this as it is.
#[derive(Default, Serialize)]
pub struct Reply {
    /// For the model.
    pub capsules: Vec<String>,
    /// For the user alone.
    pub notices: Vec<Notice>,
    /// A key for each capsule that is owed a turn.
    pub wakes: Vec<String>,
    /// Capsules wait, or are yet to be confirmed.
    pub has_mail: bool,
    /// False if the work failed or ran out of time.
    pub is_complete: bool,
}

#[derive(Serialize)]
pub struct Notice {
    /// Of a notice that is given for as long as it is true, so that the mod shows it once.
    pub key: Option<String>,
    pub text: String,
}

impl From<String> for Notice {
    fn from(text: String) -> Self {
        Self { key: None, text }
    }
}

impl Reply {
    /// `None` if there is nothing to say. Codex drops the whole of an output that has a key which it does not know.
    pub fn for_codex(&self) -> Option<Value> {
        if self.notices.is_empty() {
            return None;
        }
        let mut output = json!({ "systemMessage": lines(self.notices.iter().map(|notice| &notice.text)) });
        if !self.capsules.is_empty() {
            output["hookSpecificOutput"] = json!({ "hookEventName": "UserPromptSubmit", "additionalContext": self.capsules.join("\n\n") });
        }
        Some(output)
    }
}
