//! The flags that say what a handoff holds, and how it is delivered.

use anyhow::Result;
use clap::{ArgGroup, Args, ValueEnum};
use sideband_actors::{Order, With};
use sideband_bridge::grammar;
use sideband_events::{Delivery, Scope};

use crate::summarizer::Summarizer;

#[derive(Args)]
#[command(group = ArgGroup::new("scope").args(["last", "all", "new"]))]
pub struct Content {
    /// The last N messages [default: 12, and back to the latest request]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    last: Option<u32>,
    /// Every message
    #[arg(long, alias = "full")]
    all: bool,
    /// What was said since the last handoff to this target
    #[arg(long)]
    new: bool,
    /// What the summary should keep
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    focus: Option<String>,
    /// Add work (files and commands), originals (for `recall`), received (earlier handoffs), or all
    #[arg(long, value_name = "PART,...", value_delimiter = ',')]
    with: Vec<String>,
    /// A setting for this handoff alone, such as maxInputChars=12000
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    #[command(flatten)]
    summarizer: Summarizer,
}

impl Content {
    /// It has no target yet.
    pub fn order(self) -> Result<Order> {
        let scope =
            self.last.map(Scope::Last).or(self.all.then_some(Scope::All)).or(self.new.then_some(Scope::New));
        Ok(Order {
            scope,
            focus: self.focus,
            with: self.with.iter().try_fold(With::default(), |so_far, name| grammar::with(so_far, name))?,
            route: self.summarizer.route(),
            set: self.set.iter().map(|typed| setting(typed)).collect(),
            ..Order::default()
        })
    }
}

/// A value parser's error would echo the word, which may be a key.
fn setting(typed: &str) -> (String, String) {
    let (key, value) = typed.split_once('=').unwrap_or((typed, ""));
    (key.trim().into(), value.trim().into())
}

#[derive(Args)]
pub struct Timing {
    /// Wait for the target's next turn, or start one
    #[arg(long, ignore_case = true)]
    delivery: Option<Mode>,
    /// The same as --delivery wakeup
    #[arg(long, conflicts_with = "delivery")]
    wakeup: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mode {
    Quiet,
    Wakeup,
}

impl Timing {
    pub fn delivery(&self) -> Option<Delivery> {
        self.delivery.or(self.wakeup.then_some(Mode::Wakeup)).map(|mode| match mode {
            Mode::Quiet => Delivery::Quiet,
            Mode::Wakeup => Delivery::Wakeup,
        })
    }
}
