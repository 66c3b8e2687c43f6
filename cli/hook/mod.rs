//! `sideband hook`: what Claude Code and Codex run at each prompt. It never fails one, and waits only briefly.

mod input;
mod notices;
mod reply;
mod visit;

use std::{
    env, io, panic,
    path::PathBuf,
    process,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};
use sideband_hosts::{Host, plugin::SUMMARIZER_VARIABLE};

use self::{input::Input, reply::Reply, visit::Visit};
use crate::{
    output::{self, Output},
    place::Place,
};

/// How long a prompt waits for Sideband. A capsule that misses it comes with the next.
const DEADLINE: Duration = Duration::from_secs(3);
/// The same for a start line, which means nothing without its capsule.
const START_DEADLINE: Duration = Duration::from_secs(8);

pub struct Hook {
    store: Option<PathBuf>,
    host: Host,
    event: Event,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Event {
    /// A prompt is about to go to the model.
    Prompt,
    /// A turn has ended.
    Stop,
    /// The store has changed, and Claude Code's mod asks for news.
    Poll,
}

enum Progress {
    Deadline(Duration),
    /// What to say if no later reply comes.
    Reply(Reply),
}

impl Hook {
    /// `[--store DIR] hook HOST EVENT`. Every prompt would pay for building the parser of the other commands.
    pub fn from_arguments() -> Option<Self> {
        let words: Vec<_> = env::args_os().skip(1).collect();
        let (store, words) = match &words[..] {
            [flag, store, rest @ ..] if flag == "--store" => (Some(store.into()), rest),
            all => (None, all),
        };
        let [verb, host, event] = words else { return None };
        let (host, event) = serde_json::from_value(json!([host.to_str(), event.to_str()])).ok()?;
        (verb == "hook").then_some(Self { store, host, event })
    }

    /// The work is on a thread of its own, so that nothing which it waits for can outlast the deadline.
    pub fn run(self) -> ! {
        let (host, event, started) = (self.host, self.event, Instant::now());
        // A panic's message can quote a capsule.
        panic::set_hook(Box::new(|_| {}));
        let (sender, progress) = mpsc::channel();
        let _ = thread::Builder::new().spawn(move || {
            if let Err(error) = self.work(&|step| drop(sender.send(step))) {
                output::note(format_args!("sideband: {error}"));
            }
        });
        let (mut reply, mut deadline) = (Reply::default(), DEADLINE);
        while !reply.is_complete {
            match progress.recv_timeout(deadline.saturating_sub(started.elapsed())) {
                Ok(Progress::Deadline(longer)) => deadline = longer,
                Ok(Progress::Reply(latest)) => reply = latest,
                Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => break,
            }
        }
        let json = match host {
            Host::ClaudeCode => Some(json!(reply)),
            Host::Codex => reply.for_codex().filter(|_| event == Event::Prompt),
        };
        if let Some(json) = json {
            let _ = Output { json: true }.report(&json, Value::to_string);
        }
        process::exit(0)
    }

    fn work(self, report: &dyn Fn(Progress)) -> Result<()> {
        let input: Input = serde_json::from_str(&io::read_to_string(io::stdin())?)?;
        if env::var_os(SUMMARIZER_VARIABLE).is_some() || !input.takes_mail(self.host) {
            return Ok(());
        }
        if input.started_job().is_some() {
            report(Progress::Deadline(START_DEADLINE));
        }
        let visit = Visit::new(Place::find(self.store)?, self.host, input);
        let reply = match self.event {
            Event::Prompt => visit.prompt(&|fallback| report(Progress::Reply(fallback)))?,
            Event::Stop => visit.stop()?,
            Event::Poll => visit.poll()?,
        };
        report(Progress::Reply(Reply { is_complete: true, ..reply }));
        Ok(())
    }
}
