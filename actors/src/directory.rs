//! Everything that a principal could hand off to.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap},
    path::Path,
};

use serde::{Deserialize, Serialize};
use sideband_events::{Address, Author, Connection, HostKind, Time, environment};
use sideband_projections::{Candidate, Party, Refusal, words::excerpt};
use ts_rs::TS;

use crate::{
    authorize::Limits,
    error::{Error, Result, refuse},
    journal::{Request, Tx},
    ports::{ConversationInfo, RoomInfo},
    principal::Principal,
    project::Project,
    services::Services,
};

const CLIENTS_KEY: &str = "agents";
const FIRST_PROMPT_BYTES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum TargetState {
    Running,
    Idle,
    NotLoaded,
    /// A conversation that has had no turn.
    Blank,
    Room,
    Client,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TargetInfo {
    #[serde(flatten)]
    pub party: Party,
    pub state: TargetState,
    pub workspace: Option<String>,
    pub same_workspace: bool,
    pub last_active: Option<Time>,
    /// How it begins. Only a person is told.
    pub first_prompt: Option<String>,
}

/// A conversation that a host has listed.
pub(crate) struct Listed {
    pub address: Address,
    pub info: ConversationInfo,
    /// It works in the project of whoever asked.
    pub is_near: bool,
}

/// Why a conversation takes no handoff.
pub(crate) enum Objection {
    Source,
    Subagent,
    Archived,
}

impl Listed {
    pub fn party(&self) -> Party {
        Party { address: self.address.clone(), title: self.info.title.as_deref().map(clean_title) }
    }

    pub fn objection(&self, source: Option<&Address>) -> Option<Objection> {
        if source == Some(&self.address) {
            Some(Objection::Source)
        } else if self.info.subagent {
            Some(Objection::Subagent)
        } else {
            self.info.archived.then_some(Objection::Archived)
        }
    }

    pub fn candidate(&self) -> Candidate {
        Candidate {
            party: self.party(),
            folder: self.info.cwd.clone(),
            last_active: self.last_active(),
            first_prompt: self.first_prompt(),
        }
    }

    pub fn last_active(&self) -> Option<Time> {
        Time::from_timestamp_millis(self.info.updated_at.cast_signed()).filter(|_| self.info.updated_at > 0)
    }

    fn first_prompt(&self) -> Option<String> {
        let start = sideband_hosts::cut::start(self.info.first_prompt.as_ref()?, FIRST_PROMPT_BYTES);
        Some(excerpt(&start, FIRST_PROMPT_BYTES))
    }
}

/// A title as it may be stored and shown.
pub(crate) fn clean_title(title: &str) -> String {
    excerpt(title, 200)
}

/// A host's conversations with these ids, or all, that `principal` may know of: those in its own project
/// first, then the most recent.
pub(crate) async fn conversations(
    services: &Services,
    principal: &Principal,
    host: HostKind,
    ids: Option<Vec<String>>,
) -> Result<Vec<Listed>> {
    let found = services.hosts.conversations(host, ids).await?;
    let limits = Limits::of(services, principal).await?;
    let own = principal.project();
    // Many conversations share a folder, and finding its project takes a walk up the tree.
    let mut by_folder: HashMap<String, (bool, bool)> = HashMap::new();
    let mut listed = Vec::new();
    for mut info in found {
        let (is_admitted, is_near) =
            *by_folder.entry(info.cwd.clone().unwrap_or_default()).or_insert_with_key(|folder| {
                let is_near = !folder.is_empty() && own == Some(Project::of(Path::new(folder)));
                (limits.admits(Path::new(folder)), is_near)
            });
        if principal.author() == Author::Model {
            info.first_prompt = None;
        }
        if is_admitted {
            listed.push(Listed { address: Address::Conversation(host, info.id.clone()), info, is_near });
        }
    }
    listed.sort_by_key(|one| {
        let is_empty = one.info.blank && one.info.title.is_none();
        (!one.is_near, is_empty, Reverse(one.info.updated_at))
    });
    Ok(listed)
}

/// The open Rooms that `source` leads, or why it can send to none.
pub(crate) async fn rooms(services: &Services, source: &Address) -> Result<Vec<RoomInfo>> {
    if !services.configuration.dsh_settings().allow_room_targets {
        return refuse(Refusal::RoomsOff);
    }
    let Some((host @ HostKind::Dsh, leader)) = source.conversation() else {
        return refuse(Refusal::RoomNeedsLeader);
    };
    // Asking for its Rooms loads the leader.
    let Some(holder) = services.hosts.holder(host, leader).await? else {
        return refuse(Refusal::HolderUnknown { conversation: source.clone(), host });
    };
    let rooms = match &holder.rooms {
        Some(rooms) => rooms.led_by(leader.into()).await?,
        None => None,
    };
    Ok(rooms.ok_or(Refusal::NoRoomPlugin)?)
}

pub(crate) fn room_party(room: &RoomInfo) -> Party {
    Party { address: Address::Room(room.id.clone()), title: Some(clean_title(&room.name)) }
}

/// The hosts that relay sets up, and every other client that has made a call.
pub(crate) fn agents(db: &Connection) -> Result<BTreeSet<Address>> {
    let usual = sideband_relay::Host::ALL.iter().map(ToString::to_string);
    Ok(usual.chain(known_clients(db)?).map(Address::Agent).collect())
}

fn known_clients(db: &Connection) -> Result<BTreeSet<String>> {
    Ok(environment::get(db, CLIENTS_KEY)?.unwrap_or_default())
}

/// Notes that a client of this name exists, so that `agent:<name>` becomes a target.
pub(crate) struct RegisterClient(pub String);

impl Request for RegisterClient {
    type Answer = ();

    fn apply(&self, tx: &mut Tx) -> Result<()> {
        let db = tx.db()?;
        let mut names = known_clients(db)?;
        names.insert(self.0.clone());
        Ok(environment::set(db, CLIENTS_KEY, &names)?)
    }
}

/// The conversations of every host that is attached, then Rooms, then shared inboxes.
pub(crate) async fn list(services: &Services, principal: &Principal) -> Result<Vec<TargetInfo>> {
    let mut targets = Vec::new();
    for host in HostKind::ALL {
        let listed = match conversations(services, principal, host, None).await {
            Err(Error::HostAbsent(_)) => continue,
            listed => listed?,
        };
        let open = listed.iter().filter(|one| one.objection(principal.conversation()).is_none());
        targets.extend(open.map(|one| TargetInfo {
            party: one.party(),
            state: state_of(&one.info),
            workspace: one.info.cwd.clone(),
            same_workspace: one.is_near,
            last_active: one.last_active(),
            first_prompt: one.first_prompt(),
        }));
    }
    let other = |party, state| TargetInfo {
        party,
        state,
        workspace: None,
        same_workspace: false,
        last_active: None,
        first_prompt: None,
    };
    if let Principal::Person { conversation, .. } = principal {
        let rooms = rooms(services, conversation).await.unwrap_or_default();
        targets.extend(rooms.iter().map(|room| other(room_party(room), TargetState::Room)));
    }
    // A client that names no conversation cannot be told from the others of its name.
    let itself = principal.agent().filter(|_| principal.conversation().is_none());
    let agents =
        services.reader.look_up(agents)?.into_iter().filter(|address| Some(address) != itself.as_ref());
    targets.extend(agents.map(|address| other(Party { address, title: None }, TargetState::Client)));
    Ok(targets)
}

fn state_of(conversation: &ConversationInfo) -> TargetState {
    match conversation {
        ConversationInfo { running: true, .. } => TargetState::Running,
        ConversationInfo { blank: true, .. } => TargetState::Blank,
        ConversationInfo { loaded: true, .. } => TargetState::Idle,
        _ => TargetState::NotLoaded,
    }
}
