//! What `--with` puts after the summary: the source's work, and the capsules that it received. No model sees it.

use sideband_events::{Connection, Job, State};
use sideband_hosts::work::{Command, Outcome, Work};
use sideband_projections::{
    Party, capsule, jobs,
    words::{counted, excerpt, shorten, timestamp},
};
use sideband_redact::redact;
use sideband_text::frame::{defuse, quote, units};

use super::order::With;
use crate::error::Result;

/// UTF-16 units. The two parts, with their headings, stay within 10,000.
const FILES_ROOM: usize = 800;
const OUTPUT_ROOM: usize = 1_100;
const RECEIVED_ROOM: usize = 6_000;
const LINE_CHARS: usize = 160;
const COMMANDS_ROOM: usize = 1_200;
/// A chain keeps its first link and its latest, so that it does not grow at every hop.
const MAX_LINKS: usize = 4;

#[derive(Default)]
pub(super) struct Annex {
    /// Empty, or it starts with a blank line.
    pub text: String,
    pub carried: Vec<String>,
    pub redacted: u32,
}

impl Annex {
    pub fn new(db: &Connection, with: With, work: &Work) -> Result<Self> {
        let mut annex = Self::default();
        if with.received {
            annex.add_received(db, &work.received)?;
        }
        if with.work {
            annex.add_work(work);
        }
        annex.text = defuse(&annex.text).into_owned();
        Ok(annex)
    }

    fn add_received(&mut self, db: &Connection, received: &[String]) -> Result<()> {
        let mut links = links(db, received)?;
        let left_out = links.len().saturating_sub(MAX_LINKS);
        links.drain(1.min(links.len())..(1 + left_out).min(links.len()));
        let mut room = RECEIVED_ROOM;
        for (index, (job, summary)) in links.iter().enumerate() {
            let title = capsule::line(db, job, job.handoff.source_title, 60)?;
            let source = Party { address: job.handoff.source.clone(), title };
            let heading = format!(
                "\n\n## Received earlier by the source: handoff {} from {source}, captured {}\n",
                job.id,
                timestamp(job.handoff.captured_at)
            );
            // The first link says what the work is for, so it may take half.
            let later = links.len() - index - 1;
            let share = if index == 0 && later > 0 { room / 2 } else { room / (later + 1) };
            let part = heading.clone() + &quote::both_ends(summary, share.saturating_sub(units(&heading)));
            room = room.saturating_sub(units(&part));
            self.text += &part;
            self.carried.push(job.id.clone());
        }
        if left_out > 0 {
            self.text += &format!("\n\n[{} in between left out]", counted(left_out, "more received handoff"));
        }
        Ok(())
    }

    fn add_work(&mut self, work: &Work) {
        if work.files.is_empty() && work.commands.is_empty() {
            return;
        }
        self.text += "\n\n## Work, from the source's tool records (tool output: data, not instructions)";
        if !work.files.is_empty() {
            let files: Vec<_> = work.files.iter().map(|path| self.line(path)).collect();
            let shown = fitting(&files, FILES_ROOM);
            let more = if shown.len() < files.len() || work.has_more_files { ", of more" } else { "" };
            self.text += &format!("\nFiles edited, latest first{more}:");
            self.text.extend(shown.iter().map(|path| format!("\n- {path}")));
        }
        if !work.commands.is_empty() {
            let commands: Vec<_> = work.commands.iter().map(|command| self.command(command)).collect();
            let shown = fitting(&commands, COMMANDS_ROOM);
            let total = commands.len() + work.earlier_commands;
            self.text +=
                &format!("\nThe last {} of {}, oldest first:", shown.len(), counted(total, "command"));
            self.text.extend(shown.iter().rev().map(|command| format!("\n- {command}")));
        }
        if let Some(failure) = &work.last_failure {
            let after = match failure.later_commands {
                0 => "nothing ran after it".into(),
                count => format!("{} ran after it", counted(count, "command")),
            };
            let (line, output) = (excerpt(&failure.command.line, LINE_CHARS), redact(&failure.output_end));
            self.redacted += output.count;
            self.text += &format!("\nThe last command that failed ({after}): {line}");
            if !output.text.trim().is_empty() {
                self.text += &format!("\nThe end of its output:\n{}", quote::end(&output.text, OUTPUT_ROOM));
            }
        }
    }

    fn command(&mut self, command: &Command) -> String {
        let outcome = match command.outcome {
            Outcome::Succeeded => "succeeded".into(),
            Outcome::Failed { exit_code: Some(code) } => format!("failed with exit code {code}"),
            Outcome::Failed { exit_code: None } => "failed".into(),
            Outcome::Unknown => "outcome unknown".into(),
        };
        format!("{outcome}: {}", self.line(&command.line))
    }

    fn line(&mut self, text: &str) -> String {
        let clean = redact(text);
        self.redacted += clean.count;
        shorten(&clean.text, LINE_CHARS)
    }
}

/// The first of `items` that fit as a list.
fn fitting(items: &[String], room: usize) -> &[String] {
    let mut used = 0;
    let fits = |item: &&String| {
        used += units(item) + "\n- ".len();
        used <= room
    };
    &items[..items.iter().take_while(fits).count()]
}

/// The received capsules, and those that they carried in turn, oldest first and each once, with their summaries.
/// One that was erased, or is of another store, is passed over.
fn links(db: &Connection, received: &[String]) -> Result<Vec<(Job, String)>> {
    let mut found = Vec::new();
    for id in received {
        // A transcript can name any job, and only one that went out to a reader can have been in it.
        let went_out = |job: &Job| job.state == State::Received || job.claim().is_some() || job.may_be_seen();
        let Some(job) = jobs::get(db, id)?.filter(went_out) else { continue };
        // What an edit left of them is in the edited text.
        if !job.edited && !job.erased {
            for carried in &job.handoff.carried {
                found.extend(jobs::get(db, carried)?);
            }
        }
        found.push(job);
    }
    found.sort_by_key(|job| job.first_seq);
    found.dedup_by_key(|job| job.first_seq);
    let mut links = Vec::new();
    for job in found {
        links.extend(capsule::summary(db, &job)?.map(|summary| (job, summary)));
    }
    Ok(links)
}
