//! Summaries on the login of Claude Code or Codex: one lean, tool-free, unrecorded run of its command line.

mod claude;
mod codex;
mod limit;

use std::{collections::BTreeMap, fs};

use sideband_hosts::{
    Host,
    plugin::SUMMARIZER_VARIABLE,
    program::{Program, SUMMARY_FOLDER_PREFIX},
};

use crate::call::{Completion, ModelRequest};

/// Asks `host`, as a client with `environment` would. Dropping the future kills it.
///
/// `max_tokens` is not passed on: Codex has no such limit, and Claude Code answers a cut by paying for more.
pub async fn complete_on_login(
    host: Host,
    model: Option<&str>,
    environment: &BTreeMap<String, String>,
    request: ModelRequest,
) -> Completion {
    let mut environment = environment.clone();
    environment.insert(SUMMARIZER_VARIABLE.into(), "1".into());
    let call = async {
        // It runs in an empty folder, so that no project's instructions or settings apply.
        let scratch = tempfile::Builder::new().prefix(SUMMARY_FOLDER_PREFIX).tempdir()?;
        let (folder, system) = (scratch.path().join("empty"), scratch.path().join("system.txt"));
        fs::create_dir(&folder)?;
        fs::write(&system, &request.system)?;
        let program = Program { host, environment: &environment, folder: &folder };
        Ok::<_, Box<dyn std::error::Error>>(match host {
            Host::ClaudeCode => claude::complete(program, model, &system, &request.user).await?,
            Host::Codex => codex::complete(program, model, &system, &request.user).await?,
        })
    };
    call.await.unwrap_or_else(Completion::not_started)
}
