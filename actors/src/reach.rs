//! How far an MCP client reaches: which folders, and which Sessions it may wake.

use std::path::{Path, PathBuf};

use crate::{Result, error::refuse, shared::Shared};

/// The real paths of the folders that clients may work in.
pub(crate) struct Roots(pub Vec<PathBuf>);

impl Roots {
    /// `allowedWorkspaceRoots` or, when that is empty, the workspaces that are registered in DSH.
    pub async fn of(shared: &Shared) -> Result<Self> {
        let config = shared.config();
        let mut roots = sideband_relay::workspace_roots(&config.relay, &config.installation);
        if roots.is_empty() {
            roots = shared.host()?.workspaces().await?.into_iter().map(PathBuf::from).collect();
        }
        Ok(Self(roots.iter().filter_map(|root| root.canonicalize().ok()).collect()))
    }

    /// The real path of `folder`, if that is under a root.
    pub fn admit(&self, folder: &Path) -> Option<PathBuf> {
        let real = folder.is_absolute().then(|| folder.canonicalize().ok())??;
        self.0.iter().any(|root| real.starts_with(root)).then_some(real)
    }

    /// [`Self::admit`] for a folder to work in. The refusal does not tell whether one out of reach exists.
    pub fn workspace(&self, folder: &Path) -> Result<PathBuf> {
        if let Some(real) = self.admit(folder).filter(|real| real.is_dir()) {
            return Ok(real);
        }
        let roots: Vec<_> = self.0.iter().map(|root| root.to_string_lossy()).collect();
        let allowed = match &roots[..] {
            [] => "there is none yet".into(),
            roots => format!("those are {}", roots.join(", ")),
        };
        refuse(format!(
            "workspace must be the absolute path of a folder under an allowed root, and {allowed}. The user can \
             set allowedWorkspaceRoots or, while that is empty, add a workspace in DSH"
        ))
    }
}

/// Whether a client may start a turn in this Session. A custom preset could grant anything, so it may not.
pub(crate) async fn may_wake(shared: &Shared, session: &str) -> Result<bool> {
    let permission = shared.host()?.permission(session.into()).await?;
    Ok(permission.is_some_and(|it| it <= shared.config().relay.max_permission))
}
