//! `sideband usage`: what the summaries cost.

use anyhow::Result;
use clap::Args;
use sideband_events::Time;
use sideband_projections::{
    usage::{self, Tally},
    words::{counted, shorten},
};

use crate::{
    output::{self, Output},
    place::{self, Place},
    time,
};

#[derive(Args)]
pub struct Usage {
    /// From this time on: 2h, 3d, yesterday, 14:30, 2026-08-14, "2026-08-14 14:30" or RFC 3339
    #[arg(long, value_name = "TIME", value_parser = time::parse, allow_hyphen_values = true)]
    since: Option<Time>,
}

impl Usage {
    pub async fn run(self, place: &Place, output: Output) -> Result<()> {
        let tallies = match place::if_stored(place.read().await)? {
            Some(store) => usage::tally(&store.db, self.since, time::local_day)?,
            None => Vec::new(),
        };
        output.report(&tallies, |tallies| {
            if tallies.is_empty() {
                return "No model calls.".into();
            }
            let each = tallies.iter().map(|tally| {
                format!(
                    "{} · {} · {}",
                    tally.day,
                    shorten(&tally.model, 80),
                    figures(std::slice::from_ref(tally))
                )
            });
            output::lines(each.chain([format!("In all · {}", figures(tallies))]))
        })
    }
}

fn figures(tallies: &[Tally]) -> String {
    let sum = |figure: fn(&Tally) -> u64| tallies.iter().map(figure).fold(0, u64::saturating_add);
    format!(
        "{}, {} input and {} output tokens · {} reused, which saved {}",
        counted(sum(|tally| tally.calls), "call"),
        sum(|tally| tally.input_tokens),
        sum(|tally| tally.output_tokens),
        sum(|tally| tally.reused),
        counted(sum(|tally| tally.saved_tokens), "token")
    )
}
