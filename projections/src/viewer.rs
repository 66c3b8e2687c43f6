//! Who sees which job, and what each may do to it.

use serde::{Deserialize, Serialize};
use sideband_events::{Address, Author, Command, Job, ProjectId, State, decide};
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Viewer {
    /// The OS user, at the command line, who sees everything.
    Owner,
    /// It sees the jobs that it sent, and those that have reached it.
    Participant(Participant),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Participant {
    pub author: Author,
    pub conversation: Option<Address>,
    /// The `agent:<name>` whose inbox it shares with the others of that name in its project.
    pub agent: Option<Address>,
    pub project: Option<ProjectId>,
}

impl Participant {
    pub fn addresses(&self) -> impl Iterator<Item = &Address> {
        self.conversation.iter().chain(&self.agent)
    }

    /// Whether one end of a job, which is in `project` if in any, is this participant.
    fn is_at(&self, address: &Address, project: Option<&ProjectId>) -> bool {
        let is_in_project = project.is_none_or(|project| self.project.as_ref() == Some(project));
        self.conversation.as_ref() == Some(address) || (self.agent.as_ref() == Some(address) && is_in_project)
    }

    fn sent(&self, job: &Job) -> bool {
        let handoff = &job.handoff;
        // What a person sends is hidden from the conversation's model, the focus included.
        let is_hidden = self.author == Author::Model && handoff.author == Author::Person;
        let has_ordered = handoff.ordered_in.is_some() && handoff.ordered_in == self.conversation;
        (has_ordered || self.is_at(&handoff.source, handoff.source_project.as_ref())) && !is_hidden
    }

    /// Whether the job is addressed to this participant. Nobody gets their own mail to a shared inbox.
    pub fn is_target_of(&self, job: &Job) -> bool {
        let handoff = &job.handoff;
        self.is_at(job.addressee(), handoff.target_project.as_ref())
            && self.conversation.as_ref() != Some(&handoff.source)
    }

    /// Whether it may claim this job by its id: it is the target, or can be the fresh conversation that is.
    pub fn may_ask_for(&self, job: &Job) -> bool {
        let host = self.conversation.as_ref().and_then(Address::host);
        let is_fresh = matches!(job.addressee(), Address::Fresh(wanted) if host == Some(*wanted));
        self.is_target_of(job) || (is_fresh && self.conversation.as_ref() != Some(&job.handoff.source))
    }

    fn receives(&self, job: &Job) -> bool {
        let went_to_another = job.taken_by.is_some() && job.taken_by != self.conversation;
        let has_reached = match self.author {
            // A cancel must be able to say that no model has read a word of it.
            Author::Model => job.state == State::Received && !went_to_another,
            // A cancel that won leaves the receiver nothing to look at.
            Author::Person => job.arrived && !matches!(job.state, State::Cancelled | State::Failed),
        };
        has_reached && self.is_target_of(job)
    }
}

impl Viewer {
    pub fn sent(&self, job: &Job) -> bool {
        match self {
            Self::Owner => true,
            Self::Participant(participant) => participant.sent(job),
        }
    }

    pub fn receives(&self, job: &Job) -> bool {
        match self {
            Self::Owner => true,
            Self::Participant(participant) => participant.receives(job),
        }
    }

    pub fn sees(&self, job: &Job) -> bool {
        self.sent(job) || self.receives(job)
    }

    fn is_model(&self) -> bool {
        matches!(self, Self::Participant(Participant { author: Author::Model, .. }))
    }
}

/// What a viewer can do to a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    Cancel,
    Retry,
    Approve,
    Dismiss,
    /// Start the receiver's turn now.
    Wake,
}

impl Action {
    pub(crate) const ALL: [Self; 5] = [Self::Cancel, Self::Retry, Self::Approve, Self::Dismiss, Self::Wake];

    pub fn verb(self) -> &'static str {
        match self {
            Self::Cancel => "cancel",
            Self::Retry => "retry",
            Self::Approve => "approve",
            Self::Dismiss => "dismiss",
            Self::Wake => "run",
        }
    }

    /// Whether the action is this viewer's to take. A model can only take back what it sent.
    pub fn belongs_to(self, viewer: &Viewer, job: &Job) -> bool {
        match self {
            Self::Cancel => viewer.sent(job),
            Self::Retry | Self::Approve => viewer.sent(job) && !viewer.is_model(),
            Self::Dismiss | Self::Wake => viewer.receives(job) && !viewer.is_model(),
        }
    }

    pub fn command(self, job: &Job) -> Command {
        match self {
            Self::Cancel => Command::Cancel,
            Self::Retry => Command::Retry(job.route.clone()),
            Self::Approve => Command::Approve,
            Self::Dismiss => Command::Dismiss,
            Self::Wake => Command::Wake,
        }
    }

    /// Whether `viewer` could take the action now.
    pub fn fits(self, viewer: &Viewer, job: &Job) -> bool {
        self.belongs_to(viewer, job) && decide(Some(job), self.command(job)).is_ok()
    }
}
