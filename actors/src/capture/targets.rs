//! From an order's targets, as they were named, to addresses that the sender may send to.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use sideband_events::{Address, Delivery, HostKind, ProjectId, Waking};
use sideband_projections::{Party, Refusal, words::shorten};

use super::{
    names::Search,
    order::{Submission, Target},
};
use crate::{
    authorize::{Intent, authorize},
    directory::{self, Listed, clean_title, room_party},
    error::{Result, refuse},
    ports::HostError,
    project::Project,
    services::Services,
};

const UUID_CHARS: usize = 36;

pub(super) struct Resolved {
    pub party: Party,
    /// The project of a shared inbox.
    pub project: Option<ProjectId>,
    pub is_new: bool,
    /// The longest message that it accepts.
    pub limit: Option<usize>,
}

impl From<Party> for Resolved {
    fn from(party: Party) -> Self {
        Self { party, project: None, is_new: false, limit: None }
    }
}

/// Every target of the order, once each, or the first reason to refuse it.
pub(super) async fn resolve(services: &Services, submission: &Submission) -> Result<Vec<Resolved>> {
    let own_host = submission.principal.own_host();
    let mut listed = BTreeMap::new();
    for host in HostKind::ALL {
        listed.insert(host, conversations_for(services, submission, host).await?);
    }
    let other_end = Some(&submission.source.address);
    let conversation =
        |host, name| Search { host, listed: &listed[&host], other_end }.target(name).map(Listed::party);
    let (mut resolved, mut seen) = (Vec::new(), BTreeSet::new());
    for target in &submission.order.targets {
        let found: Resolved = match target {
            Target::Conversation(host, name) => conversation(*host, name)?.into(),
            Target::Named(name) => conversation(own_host, name)?.into(),
            Target::Room(id) => room(services, &submission.source.address, id).await?,
            Target::Agent { name, folder } => {
                shared_inbox(services, submission, name, folder.as_deref()).await?
            }
            Target::Fresh(host) => fresh(services, submission, *host).await?,
            Target::New => fresh(services, submission, own_host).await?,
            Target::Stdout => Party { address: Address::Stdout, title: None }.into(),
        };
        match (submission.order.delivery, found.party.address.waking()) {
            (Some(Delivery::Wakeup), Waking::Never) if found.party.address != Address::Stdout => {
                return refuse(Refusal::CannotWake { target: Party { title: None, ..found.party } });
            }
            (Some(Delivery::Quiet), Waking::Always) => return refuse(Refusal::AlwaysWakes),
            (Some(Delivery::Wakeup), _) | (None, Waking::Always) => {
                authorize(services, &submission.principal, Intent::Wake(&found.party)).await?;
            }
            _ => {}
        }
        if seen.insert((found.party.address.clone(), found.project.clone())) {
            resolved.push(found);
        }
    }
    Ok(resolved)
}

/// A host's conversations, among which the order's names are looked for. Whole ids need no list of them all.
async fn conversations_for(
    services: &Services,
    submission: &Submission,
    host: HostKind,
) -> Result<Vec<Listed>> {
    let Submission { principal, source, order, .. } = submission;
    let names = order.targets.iter().filter_map(|target| match target {
        Target::Conversation(kind, name) if *kind == host => Some(name.clone()),
        Target::Named(name) if principal.own_host() == host => Some(name.clone()),
        _ => None,
    });
    let names: Vec<String> = names.collect();
    if names.is_empty() {
        return Ok(Vec::new());
    }
    if names.iter().all(|name| name.len() >= UUID_CHARS) {
        let found = directory::conversations(services, principal, host, Some(names.clone())).await?;
        let is_open = |name: &String| {
            found.iter().any(|one| one.info.id == *name && one.objection(Some(&source.address)).is_none())
        };
        // A refusal lists candidates, and so needs them all.
        if names.iter().all(is_open) {
            return Ok(found);
        }
    }
    directory::conversations(services, principal, host, None).await
}

async fn fresh(services: &Services, submission: &Submission, host: HostKind) -> Result<Resolved> {
    let source = &submission.source;
    // What a client sends has no conversation behind it that a new one could be like.
    if source.address.conversation().is_none()
        || (source.folder.is_none() && source.address.host() != Some(host))
    {
        return refuse(Refusal::NewNeedsFolder);
    }
    let directory = services.hosts.any(host)?.directory.clone();
    // The folder may have been deleted since, and the host is asked in one that is there.
    let folder = source.folder.iter().flat_map(|folder| folder.ancestors()).find(|folder| folder.is_dir());
    match directory.can_start(&submission.environment, folder.unwrap_or("/".as_ref())).await {
        Err(HostError::Refused(why)) => return refuse(Refusal::CannotStart { host, why }),
        outcome => outcome?,
    }
    // The others cannot be asked to make one. The user starts it, with a line that names the job.
    if host != HostKind::Dsh {
        return Ok(Party { address: Address::Fresh(host), title: None }.into());
    }
    let title = match &submission.source.title {
        Some(title) => shorten(&format!("Handoff: {}", clean_title(title)), 80),
        None => "Handoff".into(),
    };
    let address = Address::session(format!("session-{}", submission.derived_id("new")));
    Ok(Resolved { is_new: true, ..Party { address, title: Some(title) }.into() })
}

async fn room(services: &Services, source: &Address, id: &str) -> Result<Resolved> {
    let rooms = directory::rooms(services, source).await?;
    let Some(room) = rooms.iter().find(|room| room.id.eq_ignore_ascii_case(id)) else {
        return refuse(Refusal::UnknownRoom {
            typed: id.into(),
            candidates: rooms.iter().map(room_party).collect(),
        });
    };
    if room.members.is_empty() {
        return refuse(Refusal::NoMembers { target: room_party(room) });
    }
    Ok(Resolved { limit: Some(room.max_chars), ..room_party(room).into() })
}

async fn shared_inbox(
    services: &Services,
    submission: &Submission,
    name: &str,
    folder: Option<&Path>,
) -> Result<Resolved> {
    let source = &submission.source;
    let address = Address::Agent(name.to_lowercase());
    let known = services.reader.look_up(directory::agents)?;
    if !known.contains(&address) {
        let others = known.into_iter().filter(|other| *other != source.address);
        let candidates = others.map(|address| Party { address, title: None }).collect();
        return refuse(Refusal::UnknownClient { typed: name.into(), candidates });
    }
    let own = source.folder.as_deref().map(Project::of);
    let project = match folder {
        Some(folder) => {
            let folder = absolute(submission, folder);
            authorize(services, &submission.principal, Intent::SendToProject(&folder)).await?;
            if !folder.is_absolute() || !folder.is_dir() {
                return refuse(Refusal::NoSuchFolder { folder });
            }
            Some(Project::of(&folder))
        }
        // Mail with no project goes to any client, which only a chat file's may.
        None if own.is_none() && !matches!(source.address, Address::File(_)) => {
            return refuse(Refusal::ProjectNeeded { target: address });
        }
        None => own.clone(),
    };
    if address == source.address && project == own {
        return refuse(Refusal::TargetIsClient { target: address });
    }
    let title = project.as_ref().map(|project| clean_title(&project.root.to_string_lossy()));
    Ok(Resolved { project: project.map(|project| project.id()), ..Party { address, title }.into() })
}

/// No shell expands what follows an `@`, so a tilde and a relative path arrive as they were typed.
fn absolute(submission: &Submission, folder: &Path) -> PathBuf {
    let home = ["HOME", "USERPROFILE"].into_iter().find_map(|name| submission.environment.get(name));
    match (folder.strip_prefix("~"), home) {
        (Ok(rest), Some(home)) => Path::new(home).join(rest),
        _ => submission.principal.folder().unwrap_or(Path::new("")).join(folder),
    }
}
