//! From the name that someone typed to exactly one target. A wrong target is a leak, so nothing is guessed.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use sideband_events::{Address, Delivery};
use sideband_projections::{
    capsule::{excerpt, shorten},
    status::Party,
};
use ts_rs::TS;

use super::{
    Order, derived_id,
    directory::{self, clean_title, objection, party},
};
use crate::{Result, error::refuse, ports::SessionInfo, reach, shared::Shared};

const MIN_PREFIX: usize = 6;
const UUID_CHARS: usize = 36;
const MAX_CANDIDATES: usize = 8;

/// A target, as named.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", content = "name", rename_all = "camelCase")]
pub enum Target {
    /// A Session, by its id or a prefix of it.
    Session(String),
    /// A Session, by its whole title, its id or a prefix of that.
    Named(String),
    Room(String),
    Agent(String),
    /// A fresh Session in the sender's workspace.
    New,
    Stdout,
}

pub(super) struct Resolved {
    pub party: Party,
    pub is_new: bool,
    /// The longest message that it accepts.
    pub limit: Option<usize>,
}

impl From<Party> for Resolved {
    fn from(party: Party) -> Self {
        Self { party, is_new: false, limit: None }
    }
}

/// Every target of the order, once each, or the first reason to refuse it.
pub(super) async fn resolve(
    shared: &Shared,
    sender: &Address,
    order: &Order,
    request: &str,
) -> Result<Vec<Resolved>> {
    let sessions = sessions_for(shared, sender, &order.targets).await?;
    let mut resolved = Vec::new();
    let mut seen = BTreeSet::new();
    for target in &order.targets {
        let found = match target {
            Target::Session(name) => session(&sessions, sender, name, false)?.into(),
            Target::Named(name) => session(&sessions, sender, name, true)?.into(),
            Target::Room(name) => room(shared, sender, name, order.delivery).await?,
            Target::Agent(name) => agent(shared, sender, name).await?.into(),
            Target::New => new_session(&sessions, sender, request)?,
            Target::Stdout => Party { address: Address::Stdout, title: None }.into(),
        };
        if order.delivery == Some(Delivery::Wakeup) {
            check_wakeup(shared, sender, &found.party).await?;
        }
        if seen.insert(found.party.address.clone()) {
            resolved.push(found);
        }
    }
    Ok(resolved)
}

/// Whole ids need no list of every Session.
async fn sessions_for(shared: &Shared, sender: &Address, targets: &[Target]) -> Result<Vec<SessionInfo>> {
    let names = targets.iter().filter_map(|target| match (target, sender) {
        (Target::Session(name) | Target::Named(name), _) | (Target::New, Address::Session(name)) => {
            Some(name.clone())
        }
        _ => None,
    });
    let names: Vec<String> = names.collect();
    if names.is_empty() {
        return Ok(Vec::new());
    }
    if names.iter().all(|name| name.len() >= UUID_CHARS) {
        let found = directory::sessions(shared, sender, Some(names.clone())).await?;
        // A refusal lists candidates, and so needs them all.
        let is_open =
            |name: &String| found.iter().any(|it| it.id == *name && objection(it, sender).is_none());
        if names.iter().all(is_open) {
            return Ok(found);
        }
    }
    directory::sessions(shared, sender, None).await
}

/// Titles compare without regard to letter case or to the spacing between words.
fn folded(title: &str) -> String {
    title.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

fn bare(id: &str) -> String {
    let id = id.to_lowercase();
    id.strip_prefix("session-").unwrap_or(&id).into()
}

fn session(sessions: &[SessionInfo], sender: &Address, name: &str, by_title: bool) -> Result<Party> {
    let (prefix, title) = (bare(name), folded(name));
    let is_open = |it: &&SessionInfo| objection(it, sender).is_none();
    let has_title = |it: &&SessionInfo| it.title.as_deref().is_some_and(|own| folded(own) == title);
    let mut found: Vec<_> = sessions.iter().filter(|it| bare(&it.id) == prefix).collect();
    if found.is_empty() {
        // A title names what the user can send to. An archived Session or the sender may share it.
        let titled = sessions.iter().filter(|it| by_title && has_title(it));
        let any_open = titled.clone().any(|it| is_open(&it));
        found.extend(titled.filter(|it| !any_open || is_open(it)));
        let prefixed = sessions
            .iter()
            .filter(|it| prefix.chars().count() >= MIN_PREFIX && bare(&it.id).starts_with(&prefix));
        found.extend(prefixed.filter(|it| !(by_title && has_title(it))));
    }
    let typed = quoted(name);
    let problem = match found[..] {
        [one] => match objection(one, sender) {
            None => return Ok(party(one)),
            Some(why) => format!("{} {why}, so it takes no handoff", party(one)),
        },
        [_, _, ..] => {
            let matching = candidates(found.iter().map(|it| party(it)));
            return refuse(format!(
                "{typed} is ambiguous: it names {} Sessions; use an id{matching}",
                found.len()
            ));
        }
        [] if sessions.iter().any(|it| has_title(&it)) => {
            format!("{typed} is a title: put it in quotes, or after @")
        }
        [] if !prefix.is_empty() && sessions.iter().any(|it| bare(&it.id).starts_with(&prefix)) => {
            format!("{typed} is too short: an id prefix needs {MIN_PREFIX} characters")
        }
        [] if by_title => format!("unknown target {typed}: no Session has that whole title, or that id"),
        [] => format!(
            "unknown target {typed}: no Session has that id; a title needs quotes, and a focus needs --focus"
        ),
    };
    let mut open: Vec<_> = sessions.iter().filter(is_open).collect();
    open.sort_by_cached_key(|it| {
        !(bare(&it.id).starts_with(&prefix)
            || it.title.as_deref().is_some_and(|own| folded(own).contains(&title)))
    });
    refuse(format!("{problem}{}", candidates(open.into_iter().map(party))))
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", excerpt(name, 80))
}

fn candidates(parties: impl Iterator<Item = Party>) -> String {
    let lines: String = parties.take(MAX_CANDIDATES).map(|party| format!("\n  {party}")).collect();
    if lines.is_empty() { lines } else { format!("\nCandidates:{lines}") }
}

fn new_session(sessions: &[SessionInfo], sender: &Address, request: &str) -> Result<Resolved> {
    let Address::Session(source) = sender else {
        return refuse(
            "`new` takes its workspace from the sending Session, and there is none; name a Session",
        );
    };
    let source = sessions.iter().find(|it| it.id == *source).and_then(|it| it.title.as_deref());
    let title =
        source.map_or("Handoff".into(), |title| shorten(&format!("Handoff: {}", clean_title(title)), 80));
    let address = Address::Session(format!("session-{}", derived_id([request, "new"])));
    Ok(Resolved { party: Party { address, title: Some(title) }, is_new: true, limit: None })
}

async fn room(shared: &Shared, sender: &Address, id: &str, delivery: Option<Delivery>) -> Result<Resolved> {
    let rooms = directory::rooms(shared, sender).await?;
    let party = |room: &crate::ports::RoomInfo| Party {
        address: Address::Room(room.id.clone()),
        title: Some(clean_title(&room.name)),
    };
    let Some(room) = rooms.iter().find(|room| room.id.eq_ignore_ascii_case(id)) else {
        let owned = candidates(rooms.iter().map(party));
        return refuse(format!(
            "unknown Room {}: this Session leads no open Room with that id{owned}",
            quoted(id)
        ));
    };
    if delivery == Some(Delivery::Quiet) {
        return refuse(
            "a Room always wakes its members, so it takes no quiet delivery; leave out --delivery quiet",
        );
    }
    if room.members.is_empty() {
        return refuse(format!("{} has no members", party(room)));
    }
    Ok(Resolved { party: party(room), is_new: false, limit: Some(room.max_chars) })
}

async fn agent(shared: &Shared, sender: &Address, name: &str) -> Result<Party> {
    let known = directory::agents(shared).await?.into_iter().map(Address::Agent).filter(|it| it != sender);
    let known: Vec<_> = known.map(|address| Party { address, title: None }).collect();
    let wanted = Address::Agent(name.to_lowercase());
    match known.iter().find(|it| it.address == wanted) {
        Some(party) => Ok(party.clone()),
        None if wanted == *sender => {
            refuse(format!("{sender} is this client itself, so it takes no handoff"))
        }
        None => refuse(format!(
            "unknown client {}: no MCP client has connected under that name{}",
            quoted(name),
            candidates(known.into_iter())
        )),
    }
}

async fn check_wakeup(shared: &Shared, sender: &Address, target: &Party) -> Result<()> {
    match (&target.address, sender) {
        (Address::Agent(_), _) => {
            refuse(format!("{target} cannot be woken: it reads its inbox itself; send it quiet"))
        }
        (Address::Session(id), Address::Agent(_)) if !reach::may_wake(shared, id).await? => {
            let max = shared.config().relay.max_permission;
            refuse(format!(
                "{target} has more access than maxPermission ({max}), so a client cannot wake it; send it quiet"
            ))
        }
        _ => Ok(()),
    }
}
