//! `sideband …` typed inside a conversation of Claude Code or Codex, which is then the source and the viewer.

use std::{env, ffi::OsString, path::PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use sideband_bridge::{grammar, methods::TypedCommand, replies::Reply};
use sideband_events::{Address, HostKind};

use crate::{output::Output, place::Place};

const VARIABLES: [(HostKind, &str); 2] =
    [(HostKind::ClaudeCode, "CLAUDE_CODE_SESSION_ID"), (HostKind::Codex, "CODEX_THREAD_ID")];

#[derive(Args)]
pub struct Typed {
    /// The conversation, as its address
    conversation: Option<Address>,
    /// What follows /sideband
    #[arg(last = true)]
    line: Vec<String>,
}

/// The conversation whose shell runs this command.
pub fn conversation() -> Result<Option<Address>> {
    let mut named = VARIABLES.into_iter().filter_map(|(host, name)| {
        Some(Address::Conversation(host, env::var(name).ok().filter(|id| !id.is_empty())?))
    });
    match (named.next(), named.next()) {
        (Some(one), Some(other)) => {
            bail!(
                "this shell belongs to both {one} and {other}, since one started the other; use `send --from`"
            )
        }
        (only, _) => Ok(only),
    }
}

impl Typed {
    /// The command in the grammar of `/sideband`, with its `--store`, if this process runs inside a conversation.
    pub fn from_arguments() -> Option<(Self, Option<PathBuf>)> {
        if matches!(conversation(), Ok(None)) {
            return None;
        }
        let words = env::args_os().skip(1).map(OsString::into_string);
        let mut words = words.collect::<Result<Vec<_>, _>>().ok()?;
        let mut store = None;
        if let Some(at) = words.iter().position(|word| word == "--store" || word.starts_with("--store=")) {
            store = match words.remove(at).split_once('=') {
                Some((_, folder)) => Some(folder.into()),
                None => Some((at < words.len()).then(|| words.remove(at))?.into()),
            };
        }
        Some((Self { conversation: None, line: vec![grammar::line_of(&words)] }, store))
    }

    pub fn verb(&self) -> &str {
        self.line.first().and_then(|line| line.split(' ').next()).unwrap_or_default()
    }

    pub fn is_understood(&self) -> bool {
        grammar::parse(&self.line.join(" ")).is_ok()
    }

    pub async fn run(self, place: &Place, output: Output) -> Result<()> {
        // Only the plugin names the conversation, and it shows the reply to the person alone.
        let is_private = self.conversation.is_some();
        let Some(conversation) = self.conversation.map_or_else(conversation, |named| Ok(Some(named)))? else {
            bail!("this is not inside a conversation of Claude Code or Codex");
        };
        let (request, folder) = (uuid::Uuid::new_v4().to_string(), env::current_dir().ok());
        let command = TypedCommand { request, conversation, folder, line: self.line.join(" "), is_private };
        match place.engine().await?.call(&command).await? {
            Reply::Error(text) if !output.json => bail!("{}", text.trim_start_matches("Sideband: ")),
            reply => output.report(&reply, |(Reply::Success(text) | Reply::Error(text))| text.clone()),
        }
    }
}
