//! What a principal may do. A person may do anything with their own jobs; a model has limits.

use std::path::{Path, PathBuf};

use sideband_events::{Address, Author, HostKind, Job, Proof};
use sideband_projections::{Action, Party, Refusal};
use sideband_relay::Permission;

use crate::{
    error::{Error, Result, refuse},
    principal::Principal,
    project::Project,
    services::Services,
    settings::AgentSends,
};

const MAX_CLIENT_NAME: usize = 64;

/// What a principal wants to do.
pub(crate) enum Intent<'a> {
    /// List targets, or look at the jobs that it sees.
    Look,
    /// Erase, rebuild, change settings or write a host's configuration.
    Administer,
    SendFrom(&'a Address),
    /// Name a conversation other than its own as a source.
    Pull,
    /// Send to the shared inbox of the project in this folder.
    SendToProject(&'a Path),
    Wake(&'a Party),
    Act(Action, &'a Job),
    Claim(&'a Proof),
    /// Have DSH work in this folder.
    Run {
        workspace: &'a Path,
        permission: Permission,
    },
    /// Prompt the Session of an earlier run again.
    Prompt(&'a str),
}

pub(crate) async fn authorize(services: &Services, principal: &Principal, intent: Intent<'_>) -> Result<()> {
    if let Principal::Client { name, .. } = principal
        && !is_plain_word(name)
    {
        return refuse(Refusal::InvalidClientName { max: MAX_CLIENT_NAME });
    }
    let is_person = principal.author() == Author::Person;
    let max = services.configuration.relay().max_permission;
    let session = principal.own_session();
    let refusal = match intent {
        Intent::Administer | Intent::Pull if !is_person => Refusal::OnlyAPerson,
        Intent::SendFrom(source) if !is_source(principal, source) => {
            Refusal::NotTheSource { source: source.clone() }
        }
        Intent::SendFrom(_) if agent_sends(services, principal) == AgentSends::Off => Refusal::AgentSendsOff,
        Intent::SendToProject(folder) if !Limits::of(services, principal).await?.admits(folder) => {
            Refusal::ProjectOutOfReach
        }
        Intent::Wake(target) if !is_person && !may_model_wake(services, session, &target.address).await? => {
            match session {
                Some(_) => Refusal::WakeAboveOwnPermission { target: target.clone() },
                None => Refusal::WakeAbovePermission { target: target.clone(), max: max.to_string() },
            }
        }
        Intent::Act(action, job) if !action.belongs_to(&principal.viewer(), job) => match action {
            Action::Dismiss | Action::Wake if is_person => {
                Refusal::OnlyTheReceiver { action, job: job.id.clone() }
            }
            _ if is_person || action == Action::Cancel => {
                Refusal::OnlyTheSender { action, job: job.id.clone() }
            }
            _ => Refusal::OnlyAPerson,
        },
        Intent::Claim(proof) if !can_prove(principal, proof) => Refusal::WrongProof,
        Intent::Run { .. } | Intent::Prompt(_) if !matches!(principal, Principal::Client { .. }) => {
            Refusal::OnlyAClient
        }
        Intent::Run { permission, .. } if permission > max => {
            Refusal::PermissionAboveMax { permission: permission.to_string(), max: max.to_string() }
        }
        Intent::Run { workspace, .. } => return check_workspace(&roots(services).await?, workspace),
        Intent::Prompt(session) if !may_model_wake(services, None, &Address::session(session)).await? => {
            Refusal::PromptAbovePermission { session: session.into(), max: max.to_string() }
        }
        _ => return Ok(()),
    };
    refuse(refusal)
}

/// A client's name becomes an address and a header's value.
fn is_plain_word(name: &str) -> bool {
    let is_plain =
        |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit() || "._-".contains(letter);
    name.starts_with(char::is_alphanumeric) && name.len() <= MAX_CLIENT_NAME && name.chars().all(is_plain)
}

fn is_source(principal: &Principal, source: &Address) -> bool {
    principal.author() == Author::Person
        || principal.conversation() == Some(source)
        || principal.agent().as_ref() == Some(source)
}

/// A conversation's turn cannot vouch for itself, and nothing else has a record to look in.
fn can_prove(principal: &Principal, proof: &Proof) -> bool {
    match proof {
        Proof::Record { .. } => matches!(principal, Principal::Model { .. }),
        Proof::Word => matches!(principal, Principal::Owner { .. } | Principal::Client { .. }),
    }
}

/// The setting is for the tools that Sideband gives DSH's model. Other hosts ask the user about a tool themselves.
pub(crate) fn agent_sends(services: &Services, principal: &Principal) -> AgentSends {
    match principal {
        Principal::Model { .. } => services.configuration.dsh_settings().agent_sends,
        _ => AgentSends::Allow,
    }
}

/// Whether a model may start a turn in `target`: up to the permission of its own Session, or for a client up to
/// `maxPermission`. An unknown preset could grant anything, so it may not.
pub(crate) async fn may_model_wake(
    services: &Services,
    session: Option<&Address>,
    target: &Address,
) -> Result<bool> {
    let ceiling = match session {
        Some(session) => permission(services, session).await?,
        None => Some(services.configuration.relay().max_permission),
    };
    Ok(permission(services, target).await?.zip(ceiling).is_some_and(|(needed, ceiling)| needed <= ceiling))
}

async fn permission(services: &Services, conversation: &Address) -> Result<Option<Permission>> {
    let Some((kind, id)) = conversation.conversation() else { return Ok(None) };
    Ok(services.hosts.nearest(kind, id).await?.directory.permission(id.into()).await?)
}

/// The real paths of the folders that models may work in: those configured, else DSH's workspaces.
pub(crate) async fn roots(services: &Services) -> Result<Vec<PathBuf>> {
    let mut roots = services.configuration.roots();
    if roots.is_empty() {
        match services.hosts.any(HostKind::Dsh) {
            Ok(dsh) => roots.extend(dsh.directory.workspaces().await?.into_iter().map(PathBuf::from)),
            Err(Error::HostAbsent(_)) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(roots.iter().filter_map(|root| root.canonicalize().ok()).collect())
}

/// By real path, so that a link or `..` leads nowhere else.
fn is_under(roots: &[PathBuf], folder: &Path) -> bool {
    folder.is_absolute()
        && folder.canonicalize().is_ok_and(|real| roots.iter().any(|root| real.starts_with(root)))
}

/// The refusal does not tell whether a folder that is out of reach exists.
fn check_workspace(roots: &[PathBuf], folder: &Path) -> Result<()> {
    if is_under(roots, folder) && folder.is_dir() {
        return Ok(());
    }
    let roots: Vec<_> = roots.iter().map(|root| root.to_string_lossy()).collect();
    refuse(if roots.is_empty() {
        Refusal::NoRoots
    } else {
        Refusal::WorkspaceOutOfReach { roots: roots.join(", ") }
    })
}

/// The folders whose conversations a principal may know of, and send to.
pub(crate) enum Limits {
    None,
    Within { roots: Vec<PathBuf>, own: Option<Project> },
}

impl Limits {
    pub async fn of(services: &Services, principal: &Principal) -> Result<Self> {
        if principal.author() == Author::Person {
            return Ok(Self::None);
        }
        // Roots that the user has named are the whole of it, wherever the client was started.
        let own = principal.project().filter(|_| services.configuration.roots().is_empty());
        Ok(Self::Within { roots: roots(services).await?, own })
    }

    pub fn admits(&self, folder: &Path) -> bool {
        match self {
            Self::None => true,
            Self::Within { roots, own } => {
                is_under(roots, folder) || own.as_ref().is_some_and(|own| Project::of(folder) == *own)
            }
        }
    }
}
