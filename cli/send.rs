//! The commands that make a handoff: `send`, `note` and `pull`.

use std::{env, path::PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use sideband_actors::{Order, Queued, Source, Target};
use sideband_bridge::{
    InMemory,
    client::Client,
    grammar,
    methods::{FindSource, SendFrom},
    replies,
};
use sideband_events::Address;

use crate::{
    chat_file, follow,
    order::{Content, Timing},
    output::{self, Output},
    place::{Place, owner},
};

#[derive(Args)]
pub struct Send {
    /// An agent's transcript, a chat's export, messages as JSON, or plain text; - reads standard input
    #[arg(required_unless_present = "from", conflicts_with = "from")]
    pub file: Option<PathBuf>,
    /// The conversation to send, such as claude:latest, codex:<id> or session:<id>
    #[arg(long, value_name = "SOURCE")]
    from: Option<String>,
    /// Which conversation to send, from a file that holds several
    #[arg(long, value_name = "ID|TITLE|N", conflicts_with = "from")]
    conversation: Option<String>,
    /// claude:<id>, codex:<id>, a Session's id or title, or agent:<name>[@DIR]. With none, standard output
    #[arg(long, value_name = "TARGET")]
    to: Vec<String>,
    #[command(flatten)]
    timing: Timing,
    /// Hold the capsule until `sideband approve`
    #[arg(long, requires = "to")]
    preview: bool,
    #[command(flatten)]
    content: Content,
}

impl Send {
    pub async fn run(self, place: &Place, output: Output) -> Result<()> {
        let mut order =
            Order { delivery: self.timing.delivery(), preview: self.preview, ..self.content.order()? };
        order.targets = self.to.iter().map(|name| grammar::target(name)).collect();
        if order.targets.is_empty() {
            order.targets.push(Target::Stdout);
        }
        let Some(file) = self.file else {
            return send_from(place, &self.from.unwrap_or_default(), order, output).await;
        };
        // `all` asks for whatever there is.
        let asks_for_records = (order.with.work || order.with.received) && !order.with.originals;
        ensure!(
            !asks_for_records,
            "a file is read for its messages alone; --with work and received need --from"
        );
        let (messages, conversation) = chat_file::read(&file, self.conversation.as_deref())?;
        let client = place.engine().await?;
        let source = chat_file::source(&file, conversation);
        let queued = client.send(owner(), source, order, InMemory::new(messages)).await?;
        see_through(place, client, &queued, replies::queued, output).await
    }
}

#[derive(Args)]
pub struct Note {
    /// One target, or several with commas between them
    #[arg(value_name = "TARGET[,TARGET]")]
    targets: String,
    #[command(flatten)]
    timing: Timing,
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    text: Vec<String>,
}

impl Note {
    pub async fn run(self, place: &Place, output: Output) -> Result<()> {
        let order = Order {
            targets: self.targets.split([',', '，']).map(grammar::target).collect(),
            delivery: self.timing.delivery(),
            note: Some(self.text.join(" ")),
            ..Order::default()
        };
        let source =
            Source { address: Address::Terminal, title: None, folder: env::current_dir().ok(), route: None };
        let client = place.engine().await?;
        let queued = client.send(owner(), source, order, InMemory::new(Vec::new())).await?;
        see_through(place, client, &queued, replies::queued, output).await
    }
}

#[derive(Args)]
pub struct Pull {
    /// The conversation to ask, such as claude:latest, codex:<id> or session:<id>
    source: String,
    #[command(flatten)]
    content: Content,
}

impl Pull {
    pub async fn run(self, place: &Place, output: Output) -> Result<()> {
        let order = Order { targets: vec![Target::Stdout], ..grammar::to_pull(self.content.order()?) };
        send_from(place, &self.source, order, output).await
    }
}

async fn send_from(place: &Place, name: &str, order: Order, output: Output) -> Result<()> {
    let client = place.engine().await?;
    let source = client.call(&FindSource { principal: owner(), name: Some(grammar::target(name)) }).await?;
    let queued = queue(&client, source, order).await?;
    see_through(place, client, &queued, replies::queued_from, output).await
}

pub async fn queue(client: &Client, source: Address, order: Order) -> Result<Vec<Queued>> {
    let request = uuid::Uuid::new_v4().to_string();
    Ok(client.call(&SendFrom { request, principal: owner(), source, order }).await?)
}

/// Prints the capsule of a job for standard output. Of any others it prints `reply`, and waits for them.
pub async fn see_through(
    place: &Place,
    mut client: Client,
    queued: &[Queued],
    reply: fn(&[Queued]) -> String,
    output: Output,
) -> Result<()> {
    if let [job] = queued
        && job.target.address == Address::Stdout
    {
        return follow::print_capsule(place, client, &job.id, output).await;
    }
    // A script reads one line for each job, so all else goes to standard error.
    output.report(&queued, |queued| output::lines(*queued))?;
    for line in reply(queued).lines().skip(queued.len()) {
        output::note(line);
    }
    let mut outcome = Ok(());
    for job in queued {
        outcome = outcome.and(follow::see_through(place, &mut client, &job.id).await.map(|_| ()));
    }
    outcome
}
