//! What the model calls cost, and what reuse saved. Erasure takes nothing from it, since it needs no text.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use sideband_events::{Connection, Event, JobEvent, Result, Route, Time, Usage, log};

use crate::jobs;

/// One day's calls to one model. The tokens are those that its provider reported.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tally {
    pub day: String,
    pub model: String,
    pub calls: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// Calls that were not made, because an equal one had been paid for.
    pub reused: u64,
    /// What those had cost.
    pub saved_tokens: u64,
}

/// By day, oldest first, and then by model.
pub fn tally(db: &Connection, since: Option<Time>, day_of: impl Fn(Time) -> String) -> Result<Vec<Tally>> {
    let mut tallies: BTreeMap<(String, String), Tally> = BTreeMap::new();
    let mut retried_on: HashMap<String, Route> = HashMap::new();
    // By the text id of a call's key.
    let mut costs: HashMap<u64, u64> = HashMap::new();
    log::scan_types(db, ["Call", "JobRetried"], |record| {
        let Event::Job(event) = record.event else { return Ok(()) };
        match &event {
            JobEvent::JobRetried { route, .. } => {
                retried_on.insert(record.stream, route.clone());
                return Ok(());
            }
            JobEvent::CallAnswered { exchange: Some(exchange), usage } => {
                costs.insert(exchange.prompt.id, usage.input_tokens.saturating_add(usage.output_tokens));
            }
            _ => {}
        }
        if since.is_some_and(|since| record.at < since) || matches!(event, JobEvent::CallsAbandoned { .. }) {
            return Ok(());
        }
        let route = match retried_on.get(&record.stream) {
            Some(route) => Some(route.to_string()),
            None => jobs::get(db, &record.stream)?.map(|job| job.handoff.route.to_string()),
        };
        let tally = tallies.entry((day_of(record.at), route.unwrap_or_default())).or_default();
        match event {
            JobEvent::CallStarted { .. } => tally.calls += 1,
            JobEvent::CallAnswered { usage, .. } | JobEvent::CallFailed { usage, .. } => tally.add(usage),
            JobEvent::CallReused { exchange } => {
                let saved = costs.get(&exchange.prompt.id).copied().unwrap_or_default();
                (tally.reused, tally.saved_tokens) =
                    (tally.reused + 1, tally.saved_tokens.saturating_add(saved));
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(tallies.into_iter().map(|((day, model), tally)| Tally { day, model, ..tally }).collect())
}

impl Tally {
    fn add(&mut self, usage: Usage) {
        self.input_tokens = self.input_tokens.saturating_add(usage.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(usage.output_tokens);
    }
}
