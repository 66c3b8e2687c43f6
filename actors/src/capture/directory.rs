//! Everything that a sender could hand off to.

use std::{cmp::Reverse, collections::BTreeSet, path::Path};

use serde::{Deserialize, Serialize};
use sideband_events::{Address, Store};
use sideband_projections::{capsule::excerpt, status::Party};
use ts_rs::TS;

use crate::{
    Result,
    error::refuse,
    ports::{RoomInfo, SessionInfo},
    reach::Roots,
    shared::Shared,
};

const AGENTS_KEY: &str = "agents";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum TargetState {
    Running,
    Idle,
    NotLoaded,
    /// A Session that has had no turn.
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

/// A title as it may be stored and shown.
pub(crate) fn clean_title(title: &str) -> String {
    excerpt(title, 200)
}

pub(super) fn party(session: &SessionInfo) -> Party {
    Party { address: Address::Session(session.id.clone()), title: session.title.as_deref().map(clean_title) }
}

/// Why a Session takes no handoff from `sender`, if it takes none.
pub(super) fn objection(session: &SessionInfo, sender: &Address) -> Option<&'static str> {
    match sender {
        Address::Session(id) if *id == session.id => Some("is this Session itself"),
        _ if session.subagent => Some("is a subagent"),
        _ if session.archived => Some("is archived"),
        _ => None,
    }
}

/// The Sessions with these ids, or all, that `sender` may know of: its own workspace first, then the most recent.
pub(super) async fn sessions(
    shared: &Shared,
    sender: &Address,
    ids: Option<Vec<String>>,
) -> Result<Vec<SessionInfo>> {
    let mut sessions = shared.host()?.sessions(ids).await?;
    if matches!(sender, Address::Agent(_)) {
        let roots = Roots::of(shared).await?;
        sessions.retain(|it| it.cwd.as_ref().is_some_and(|cwd| roots.admit(Path::new(cwd)).is_some()));
    }
    let home = workspace_of(&sessions, sender);
    sessions.sort_by_key(|it| (it.cwd != home, it.blank && it.title.is_none(), Reverse(it.updated_at)));
    Ok(sessions)
}

fn workspace_of(sessions: &[SessionInfo], sender: &Address) -> Option<String> {
    sessions.iter().find(|it| matches!(sender, Address::Session(id) if *id == it.id))?.cwd.clone()
}

/// The open Rooms that `sender` leads, or why it can send to none.
pub(crate) async fn rooms(shared: &Shared, sender: &Address) -> Result<Vec<RoomInfo>> {
    if !shared.config().settings.allow_room_targets {
        return refuse("Room targets are turned off (allowRoomTargets)");
    }
    let Address::Session(leader) = sender else {
        return refuse("only the Session that leads a Room can send to it");
    };
    match shared.host()?.rooms(leader.clone()).await? {
        Some(rooms) => Ok(rooms),
        None => {
            refuse("Room targets need the Agent Team Room plugin (dsh-agent-team-room), which is not loaded")
        }
    }
}

/// The hosts that relay sets up, and every other client that has made a call.
pub(super) async fn agents(shared: &Shared) -> Result<BTreeSet<String>> {
    let met: Option<BTreeSet<String>> = shared.journal.read(|db| Ok(Store::recall(db, AGENTS_KEY)?)).await?;
    Ok(sideband_relay::Host::ALL.iter().map(ToString::to_string).chain(met.unwrap_or_default()).collect())
}

/// Notes that a client exists, so that `agent:<name>` becomes a target.
pub(crate) async fn meet(shared: &Shared, name: String) -> Result<()> {
    let remember = move |tx: &mut crate::journal::Tx| {
        let db = tx.db()?;
        let mut met: BTreeSet<String> = Store::recall(db, AGENTS_KEY)?.unwrap_or_default();
        met.insert(name);
        Ok(Store::remember(db, AGENTS_KEY, &met)?)
    };
    shared.journal.write(remember).await
}

/// Sessions, then Rooms, then MCP clients.
pub(crate) async fn list(shared: &Shared, sender: &Address) -> Result<Vec<TargetInfo>> {
    let sessions = sessions(shared, sender, None).await?;
    let home = workspace_of(&sessions, sender);
    let sessions = sessions.iter().filter(|it| objection(it, sender).is_none()).map(|it| {
        let state = match it {
            SessionInfo { running: true, .. } => TargetState::Running,
            SessionInfo { blank: true, .. } => TargetState::Blank,
            SessionInfo { loaded: true, .. } => TargetState::Idle,
            _ => TargetState::NotLoaded,
        };
        TargetInfo {
            party: party(it),
            state,
            workspace: it.cwd.clone(),
            same_workspace: home.is_some() && it.cwd == home,
        }
    });
    let other = |address, title, state| TargetInfo {
        party: Party { address, title },
        state,
        workspace: None,
        same_workspace: false,
    };
    let rooms = rooms(shared, sender).await.unwrap_or_default().into_iter();
    let rooms = rooms.map(|it| other(Address::Room(it.id), Some(clean_title(&it.name)), TargetState::Room));
    let agents = agents(shared).await?.into_iter().map(Address::Agent).filter(|it| it != sender);
    Ok(sessions.chain(rooms).chain(agents.map(|it| other(it, None, TargetState::Client))).collect())
}
