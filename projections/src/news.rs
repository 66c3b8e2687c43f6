//! What a conversation of Claude Code or Codex is told at a prompt. Its hook reads this, and needs no engine.

use sideband_events::{Address, Connection, Fault, Job, Result, State, environment};

use crate::{inbox, jobs::select, viewer::Participant};

/// How many of a conversation's latest jobs are looked at, so that a prompt never pays for a long history.
const RECENT: usize = 32;

/// Each list has the oldest first.
#[derive(Default)]
pub struct News {
    /// The capsules that a prompt could take.
    pub waiting: Vec<Job>,
    /// Those that an earlier prompt took, with no receipt so far.
    pub claimed: Vec<Job>,
    /// The jobs for it that have no capsule yet.
    pub on_their_way: Vec<Job>,
    /// Those that it ordered, and that wait for approval.
    pub in_review: Vec<Job>,
    /// The jobs from it or for it that have failed since [`mark_told`].
    pub failed: Vec<Job>,
}

impl News {
    pub fn read(db: &Connection, reader: &Participant) -> Result<Self> {
        let Some(conversation) = &reader.conversation else { return Ok(Self::default()) };
        let mut news = Self {
            waiting: inbox::oldest(db, reader, RECENT)?,
            claimed: inbox::claimed(db)?,
            ..Self::default()
        };
        news.waiting.retain(|job| !job.handoff.is_for_anyone());
        news.claimed.retain(|job| job.reader() == conversation);

        let sql = "SELECT job, first_seq FROM jobs WHERE source = ?1
                   UNION ALL SELECT job, first_seq FROM jobs WHERE target = ?1 ORDER BY 2 DESC LIMIT ?2";
        for job in select(db, sql, (conversation.to_string(), RECENT))?.into_iter().rev() {
            let (is_target, is_sender) = (job.addressee() == conversation, is_sender(&job, conversation));
            match job.state {
                State::Queued | State::Summarizing | State::Delivering
                    if is_target && !job.handoff.preview =>
                {
                    news.on_their_way.push(job);
                }
                State::Review if is_sender => news.in_review.push(job),
                State::Failed if (is_target || is_sender) && !was_taken_back(&job) => news.failed.push(job),
                _ => {}
            }
        }
        if !news.failed.is_empty() {
            let told: u64 = environment::get(db, &told_key(conversation))?.unwrap_or_default();
            news.failed.retain(|job| job.last_seq > told && !job.erased);
        }
        Ok(news)
    }
}

/// Whether the person in `conversation` waits for the job's outcome, as far as that can be told.
pub fn is_sender(job: &Job, conversation: &Address) -> bool {
    let handoff = &job.handoff;
    handoff.ordered_in.as_ref().unwrap_or(&handoff.source) == conversation
        && handoff.target != Address::Stdout
}

fn was_taken_back(job: &Job) -> bool {
    job.failure.is_some_and(|failure| failure.fault == Fault::Stopped)
}

/// The latest capsules that the conversation has received, and that could be given to it again.
pub fn received(db: &Connection, reader: &Participant) -> Result<Vec<Job>> {
    let mut jobs = Vec::new();
    for address in reader.addresses() {
        let sql = "SELECT job FROM jobs WHERE target = ? ORDER BY first_seq DESC LIMIT ?";
        jobs.extend(select(db, sql, (address.to_string(), RECENT))?);
    }
    jobs.retain(|job| {
        job.state == State::Received && !job.erased && Some(job.receiver()) == reader.conversation.as_ref()
    });
    Ok(jobs)
}

/// Notes that the conversation has been told of every failure up to this event.
pub fn mark_told(db: &Connection, conversation: &Address, seq: u64) -> Result<()> {
    environment::set(db, &told_key(conversation), &seq)
}

fn told_key(conversation: &Address) -> String {
    format!("told {conversation}")
}
