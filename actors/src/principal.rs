//! Who asks. Every request names one, and `authorize` says what each may do.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sideband_events::{Address, Author, HostKind};
use sideband_projections::{Participant, Viewer};
use ts_rs::TS;

use crate::project::Project;

/// `folder` is where it works, which gives its project.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Principal {
    /// The OS user, outside any conversation.
    Owner { folder: Option<PathBuf> },
    /// The person in a conversation, typing a command or using its page.
    Person { conversation: Address, folder: Option<PathBuf> },
    /// A conversation's model: its turn takes mail in, and it calls its host's own tools.
    Model { conversation: Address, folder: Option<PathBuf> },
    /// The model of an MCP client. `conversation` is the one that calls, where its host says so.
    Client { name: String, conversation: Option<Address>, folder: Option<PathBuf> },
}

impl Principal {
    pub fn author(&self) -> Author {
        match self {
            Self::Owner { .. } | Self::Person { .. } => Author::Person,
            Self::Model { .. } | Self::Client { .. } => Author::Model,
        }
    }

    pub fn conversation(&self) -> Option<&Address> {
        match self {
            Self::Owner { .. } => None,
            Self::Person { conversation, .. } | Self::Model { conversation, .. } => Some(conversation),
            Self::Client { conversation, .. } => conversation.as_ref(),
        }
    }

    pub(crate) fn own_session(&self) -> Option<&Address> {
        self.conversation().filter(|conversation| conversation.host() == Some(HostKind::Dsh))
    }

    /// The `agent:<name>` whose inbox it shares.
    pub fn agent(&self) -> Option<Address> {
        match self {
            Self::Client { name, .. } => Some(Address::Agent(name.clone())),
            _ => self.conversation()?.host()?.agent(),
        }
    }

    /// The host in which it means a bare id or title. For the terminal and for clients, that is DSH.
    pub fn own_host(&self) -> HostKind {
        match self {
            Self::Owner { .. } | Self::Client { .. } => None,
            Self::Person { conversation, .. } | Self::Model { conversation, .. } => conversation.host(),
        }
        .unwrap_or(HostKind::Dsh)
    }

    pub fn folder(&self) -> Option<&Path> {
        let (Self::Owner { folder }
        | Self::Person { folder, .. }
        | Self::Model { folder, .. }
        | Self::Client { folder, .. }) = self;
        folder.as_deref()
    }

    pub fn project(&self) -> Option<Project> {
        self.folder().map(Project::of)
    }

    /// It as a sender and a receiver. The owner has no address.
    pub fn participant(&self) -> Participant {
        let agent = self.agent();
        // Only a shared inbox is told apart by project, and finding that costs a walk up the folders.
        let project = agent.as_ref().and_then(|_| self.project()).map(|project| project.id());
        Participant { author: self.author(), conversation: self.conversation().cloned(), agent, project }
    }

    pub fn viewer(&self) -> Viewer {
        match self {
            Self::Owner { .. } => Viewer::Owner,
            _ => Viewer::Participant(self.participant()),
        }
    }
}
