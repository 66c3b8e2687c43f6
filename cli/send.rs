//! `sideband send`: a handoff from a chat file.

use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
};

use anyhow::{Result, anyhow, bail};
use clap::{ArgGroup, Args, ValueEnum, error::ErrorKind};
use sha2::{Digest, Sha256};
use sideband_actors::{Act, ClaimRequest, Order, Sender, Target};
use sideband_bridge::{
    Access, Transcript,
    client::Client,
    grammar,
    methods::{Acknowledge, ShowJob, TakeAction},
};
use sideband_events::{Address, Claim, Delivery, Route, Scope, snapshot::Message};
use sideband_hosts::chat;
use sideband_projections::{jobs::Viewer, status::Action};

use crate::{
    jobs,
    output::{self, Output},
    place::Place,
};

#[derive(Args)]
#[command(group = ArgGroup::new("scope").args(["last", "all", "new"]))]
pub struct Send {
    /// An agent's transcript, a chat's export, messages as JSON, or plain text; - reads standard input
    file: PathBuf,
    /// Which conversation to send, from a file that holds several
    #[arg(long, value_name = "ID|TITLE|N")]
    conversation: Option<String>,
    /// A Session's id, prefix or title, or agent:<name>. With none, the capsule goes to standard output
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
    #[command(flatten)]
    summarizer: Summarizer,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mode {
    Quiet,
    Wakeup,
}

#[derive(Args, Default)]
pub struct Summarizer {
    /// Summarize at this OpenAI-compatible URL
    #[arg(long, value_name = "URL", requires = "model")]
    endpoint: Option<String>,
    /// The endpoint's model
    #[arg(long, value_name = "NAME", requires = "endpoint")]
    model: Option<String>,
    /// The variable that holds the endpoint's key [default: SIDEBAND_API_KEY; for OpenAI's and DeepSeek's own
    /// servers, OPENAI_API_KEY and DEEPSEEK_API_KEY]
    #[arg(long, value_name = "NAME", requires = "endpoint")]
    api_key_env: Option<String>,
    /// Use the built-in summarizer
    #[arg(long, conflicts_with = "endpoint")]
    no_model: bool,
}

impl Summarizer {
    pub fn route(self) -> Option<Route> {
        // The name is stored, so a key that was given in its place must not pass. A value parser would echo it.
        if self.api_key_env.as_ref().is_some_and(|name| env::var_os(name).is_none()) {
            let message =
                "--api-key-env: no such environment variable is set; give its name, never the key itself\n";
            clap::Error::raw(ErrorKind::InvalidValue, message).exit();
        }
        let (Some(url), Some(model)) = (self.endpoint, self.model) else {
            return self.no_model.then_some(Route::BuiltIn);
        };
        // A provider's key goes only to that provider, unless the user names it.
        let providers = [
            ("https://api.openai.com/", "OPENAI_API_KEY"),
            ("https://api.deepseek.com/", "DEEPSEEK_API_KEY"),
        ];
        let own = providers
            .into_iter()
            .find(|(origin, name)| format!("{url}/").starts_with(origin) && env::var_os(name).is_some());
        let key_env =
            self.api_key_env.unwrap_or_else(|| own.map_or("SIDEBAND_API_KEY", |(_, name)| name).into());
        Some(Route::Endpoint { url, model, key_env: Some(key_env) })
    }
}

/// What this process's environment says about reaching a route's endpoint.
pub fn access(route: Option<&Route>) -> Option<Access> {
    let Some(Route::Endpoint { key_env, .. }) = route else { return None };
    Some(Access::from_environment(&sideband_bridge::environment(), key_env.as_deref()))
}

impl Send {
    pub async fn run(self, place: &Place, output: Output) -> Result<()> {
        let (messages, conversation) = read(&self.file, self.conversation.as_deref())?;
        let transcript = Transcript::new(messages);
        let to_stdout = self.to.is_empty();
        let order = Order {
            targets: if to_stdout {
                vec![Target::Stdout]
            } else {
                self.to.iter().map(|it| grammar::target(it)).collect()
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
            route: self.summarizer.route().or(Some(Route::BuiltIn)),
        };
        let (client, access) = (place.engine().await?, access(order.route.as_ref()));
        let queued = client.send(sender(&self.file, conversation), order, transcript, access).await?;
        if let ([job], true) = (&queued[..], to_stdout) {
            return print_capsule(&client, &job.id, output).await;
        }
        output.report(&queued, |queued| output::lines(queued))?;
        // An engine in this process ends with it, so every job is seen through before a failure is reported.
        let waits =
            queued.iter().filter(|_| client.is_embedded).map(|job| jobs::see_through(&client, &job.id));
        let mut outcome = Ok(());
        for wait in waits {
            outcome = outcome.and(wait.await.map(drop));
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

fn sender(file: &Path, conversation: Option<String>) -> Sender {
    let mut path = file.canonicalize().unwrap_or_else(|_| file.into()).into_os_string();
    // Each conversation of a file is a source of its own, with its own mark for `--new`.
    path.extend(conversation.map(|name| OsString::from(format!("\0{name}"))));
    let digest = hex::encode(&Sha256::digest(path.as_encoded_bytes())[..6]);
    let name = file.file_name().filter(|name| *name != "-").map(|name| name.to_string_lossy().into_owned());
    let (address, title) = if name.is_some() { (digest, name) } else { ("stdin".into(), None) };
    Sender { address: Address::File(address), title, route: None }
}

/// Reads the job as any reader does: a claim, then the receipt once the capsule is written.
pub async fn print_capsule(client: &Client, id: &str, output: Output) -> Result<()> {
    tokio::select! {
        outcome = jobs::see_through(client, id) => outcome?,
        _ = tokio::signal::ctrl_c() => {
            let act = Act { viewer: Viewer::Owner, action: Action::Cancel, job: Some(id.into()), route: None, sender_route: None };
            client.call(&TakeAction { act, access: None }).await?;
            bail!("interrupted; {id} is cancelled");
        }
    };
    let claim = Claim { id: uuid::Uuid::new_v4().to_string(), turn: 0, position: 0 };
    let request = ClaimRequest { reader: Address::Stdout, claim: claim.clone(), job: Some(id.into()) };
    let capsule = client.call(&request).await?.pop();
    let mut shown = client.call(&ShowJob { viewer: Viewer::Owner, job: id.into() }).await?;
    let Some(capsule) = capsule else { bail!("{}", shown.status) };
    shown.status.actions.clear();
    let printed = output.report(&shown, |_| capsule.text);
    client.call(&Acknowledge { reader: Address::Stdout, claim: claim.id, received: printed.is_ok() }).await?;
    printed
}
