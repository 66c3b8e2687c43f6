//! `sideband send`: a handoff from a chat file.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use anyhow::{Result, anyhow};
use clap::{ArgGroup, Args, ValueEnum};
use sha2::{Digest, Sha256};
use sideband_actors::{Order, Source, Target};
use sideband_bridge::{InMemory, grammar};
use sideband_events::{Address, Delivery, Scope, snapshot::Message};
use sideband_hosts::chat;

use crate::{
    follow,
    output::{self, Output},
    place::{Place, owner},
    summarizer::Summarizer,
};

#[derive(Args)]
#[command(group = ArgGroup::new("scope").args(["last", "all", "new"]))]
pub struct Send {
    /// An agent's transcript, a chat's export, messages as JSON, or plain text; - reads standard input
    file: PathBuf,
    /// Which conversation to send, from a file that holds several
    #[arg(long, value_name = "ID|TITLE|N")]
    conversation: Option<String>,
    /// A Session's id, prefix or title, or agent:<name>[@DIR]. With none, the capsule goes to standard output
    #[arg(long, value_name = "TARGET")]
    to: Vec<String>,
    /// The last N messages [default: 12]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    last: Option<u32>,
    /// Every message
    #[arg(long, alias = "full")]
    all: bool,
    /// What this target has not yet been sent from this file
    #[arg(long)]
    new: bool,
    /// What the summary should keep
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    focus: Option<String>,
    /// Wait for the target's next turn, or start one
    #[arg(long, ignore_case = true)]
    delivery: Option<Mode>,
    /// The same as --delivery wakeup
    #[arg(long, conflicts_with = "delivery")]
    wakeup: bool,
    /// Hold the capsule until `sideband approve`
    #[arg(long, requires = "to")]
    preview: bool,
    /// A setting for this handoff alone, such as maxInputChars=12000
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    #[command(flatten)]
    summarizer: Summarizer,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mode {
    Quiet,
    Wakeup,
}

impl Send {
    pub async fn run(self, place: &Place, output: Output) -> Result<()> {
        let (messages, conversation) = read(&self.file, self.conversation.as_deref())?;
        let to_stdout = self.to.is_empty();
        let order = Order {
            targets: if to_stdout {
                vec![Target::Stdout]
            } else {
                self.to.iter().map(|name| grammar::target(name)).collect()
            },
            scope: self
                .last
                .map(Scope::Last)
                .or(self.all.then_some(Scope::All))
                .or(self.new.then_some(Scope::New)),
            focus: self.focus,
            delivery: self.delivery.or(self.wakeup.then_some(Mode::Wakeup)).map(|mode| match mode {
                Mode::Quiet => Delivery::Quiet,
                Mode::Wakeup => Delivery::Wakeup,
            }),
            preview: self.preview,
            route: self.summarizer.route(),
            set: self.set.iter().map(|typed| setting(typed)).collect(),
        };
        let mut client = place.engine().await?;
        let queued =
            client.send(owner(), source(&self.file, conversation), order, InMemory::new(messages)).await?;
        if let ([job], true) = (&queued[..], to_stdout) {
            return follow::print_capsule(place, client, &job.id, output).await;
        }
        output.report(&queued, |queued| output::lines(queued))?;
        let mut outcome = Ok(());
        for job in &queued {
            outcome = outcome.and(follow::see_through(place, &mut client, &job.id).await.map(|_| ()));
        }
        outcome
    }
}

/// The file's messages and, if it holds several conversations, the chosen one's name.
fn read(file: &Path, choice: Option<&str>) -> Result<(Vec<Message>, Option<String>)> {
    let read = chat::read(file, choice).and_then(|mut chat| {
        let conversation = chat.conversation.take();
        Ok((chat.into_messages()?, conversation))
    });
    let name = if file == Path::new("-") { "standard input".into() } else { file.display().to_string() };
    read.map_err(|error| match error {
        chat::Error::Transcript(error) => error.into(),
        _ if error.needs_choice() => {
            anyhow!("{name}: {error}\nChoose one by its id, title or number, as in --conversation '#1'")
        }
        _ => anyhow!("{name}: {error}"),
    })
}

fn source(file: &Path, conversation: Option<String>) -> Source {
    let mut path = file.canonicalize().unwrap_or_else(|_| file.into()).into_os_string();
    // Each conversation of a file is a source of its own, with its own mark for `--new`.
    path.extend(conversation.map(|name| OsString::from(format!("\0{name}"))));
    let digest = hex::encode(&Sha256::digest(path.as_encoded_bytes())[..6]);
    let name = file.file_name().filter(|name| *name != "-").map(|name| name.to_string_lossy().into_owned());
    let (address, title) = if name.is_some() { (digest, name) } else { ("stdin".into(), None) };
    Source { address: Address::File(address), title, folder: None, route: None }
}

/// A value parser's error would echo the word, which may be a key.
fn setting(typed: &str) -> (String, String) {
    let (key, value) = typed.split_once('=').unwrap_or((typed, ""));
    (key.trim().into(), value.trim().into())
}
