//! Everything that a principal could hand off to.

use std::{cmp::Reverse, collections::BTreeSet, path::Path};

use serde::{Deserialize, Serialize};
use sideband_events::{Address, Connection, HostKind, environment};
use sideband_projections::{Party, Refusal, words::excerpt};
use ts_rs::TS;

use crate::{
    authorize::Limits,
    error::{Error, Result, refuse},
    journal::{Request, Tx},
    ports::{ConversationInfo, RoomInfo},
    principal::Principal,
    services::Services,
};

const CLIENTS_KEY: &str = "agents";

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
}

/// A conversation that a host has listed.
pub(crate) struct Listed {
    pub address: Address,
    pub info: ConversationInfo,
}

/// Why a conversation takes no handoff.
pub(crate) enum Objection {
    IsSource,
    IsSubagent,
    IsArchived,
}

impl Listed {
    pub fn party(&self) -> Party {
        Party { address: self.address.clone(), title: self.info.title.as_deref().map(clean_title) }
    }

    pub fn objection(&self, source: Option<&Address>) -> Option<Objection> {
        if source == Some(&self.address) {
            Some(Objection::IsSource)
        } else if self.info.subagent {
            Some(Objection::IsSubagent)
        } else {
            self.info.archived.then_some(Objection::IsArchived)
        }
    }

    fn is_in(&self, folder: Option<&Path>) -> bool {
        folder.is_some() && self.info.cwd.as_deref().map(Path::new) == folder
    }
}

/// A title as it may be stored and shown.
pub(crate) fn clean_title(title: &str) -> String {
    excerpt(title, 200)
}

/// A host's conversations with these ids, or all, that `principal` may know of: those in its own workspace
/// first, then the most recent.
pub(crate) async fn conversations(
    services: &Services,
    principal: &Principal,
    host: HostKind,
    ids: Option<Vec<String>>,
) -> Result<Vec<Listed>> {
    let found = services.hosts.conversations(host, ids).await?;
    let limits = Limits::of(services, principal).await?;
    let mut listed: Vec<_> = found
        .into_iter()
        .filter(|info| limits.admits(Path::new(info.cwd.as_deref().unwrap_or_default())))
        .map(|info| Listed { address: Address::Conversation(host, info.id.clone()), info })
        .collect();
    listed.sort_by_key(|one| {
        let is_empty = one.info.blank && one.info.title.is_none();
        (!one.is_in(principal.folder()), is_empty, Reverse(one.info.updated_at))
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
            same_workspace: one.is_in(principal.folder()),
        }));
    }
    let other = |party, state| TargetInfo { party, state, workspace: None, same_workspace: false };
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
