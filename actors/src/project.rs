//! A project: a git repository with its worktrees, else one folder.

use std::{
    fs,
    path::{Path, PathBuf},
};

use sha2::{Digest, Sha256};
use sideband_events::ProjectId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Project {
    /// The real path of the repository's main folder, or of the one folder.
    pub root: PathBuf,
}

impl Project {
    /// It reads a few small files and never runs git, since a repository's configuration can name programs.
    pub fn of(folder: &Path) -> Self {
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.into());
        Self { root: folder.ancestors().find_map(repository_at).unwrap_or(folder) }
    }

    pub fn id(&self) -> ProjectId {
        ProjectId(hex::encode(&Sha256::digest(self.root.as_os_str().as_encoded_bytes())[..12]))
    }
}

fn repository_at(folder: &Path) -> Option<PathBuf> {
    let marker = folder.join(".git");
    if marker.is_file() {
        // A submodule is no worktree, and so is a repository of its own.
        return Some(repository_of_worktree(&marker).unwrap_or_else(|| folder.into()));
    }
    marker.is_dir().then(|| folder.into())
}

/// A `.git` file can name any repository, so it counts only if that repository names it in turn.
fn repository_of_worktree(marker: &Path) -> Option<PathBuf> {
    let entry = path_in(marker, "gitdir:")?;
    let common = path_in(&entry.join("commondir"), "")?;
    if path_in(&entry.join("gitdir"), "")? != marker || !entry.starts_with(&common) {
        return None;
    }
    // A bare repository has no main folder.
    Some(main_folder(&common).unwrap_or(common))
}

fn main_folder(repository: &Path) -> Option<PathBuf> {
    if repository.ends_with(".git") {
        return Some(repository.parent()?.into());
    }
    // A submodule's repository lies in its superproject, and names its folder, which must name it in turn.
    let folder = path_in(&repository.join("config"), "worktree =")?;
    (path_in(&folder.join(".git"), "gitdir:")? == repository).then_some(folder)
}

/// The real path that follows `label` on a line of `file`.
fn path_in(file: &Path, label: &str) -> Option<PathBuf> {
    let text = fs::read_to_string(file).ok()?;
    let path = text.lines().find_map(|line| line.trim().strip_prefix(label))?;
    file.parent()?.join(path.trim()).canonicalize().ok()
}
