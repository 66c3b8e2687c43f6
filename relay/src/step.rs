//! What `sideband setup` and `sideband remove` do to one file: planned first, then done whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::file::Draft;
use crate::{Error, FileChange, WriteError};

type TextEdit = Box<dyn Fn(&str) -> Result<String, Error> + Send>;

pub struct Step {
    pub path: PathBuf,
    /// What the file gets or loses, for the user.
    pub subject: String,
    action: Action,
}

enum Action {
    /// A file that this leaves empty is deleted.
    Edit(TextEdit),
    CopyFrom(PathBuf),
    /// The folders above it go too once they are empty, up to this one, which stays.
    DeleteUnder(PathBuf),
}

impl Step {
    pub(crate) fn edit(
        path: PathBuf,
        subject: String,
        edit: impl Fn(&str) -> Result<String, Error> + Send + 'static,
    ) -> Self {
        Self { path, subject, action: Action::Edit(Box::new(edit)) }
    }

    /// Whatever runs the old file goes on with it, and no one ever finds half a program.
    pub fn copy(path: PathBuf, subject: String, from: PathBuf) -> Self {
        Self { path, subject, action: Action::CopyFrom(from) }
    }

    /// Deletes the file, and the folders between it and `under` that this leaves empty.
    pub fn delete(path: PathBuf, subject: String, under: PathBuf) -> Self {
        Self { path, subject, action: Action::DeleteUnder(under) }
    }

    /// What this step would change, if anything. It fails where doing it would refuse.
    pub fn plan(&self) -> Result<Option<FileChange>, Error> {
        let after = match &self.action {
            Action::Edit(edit) => return Ok(Draft::new(&self.path, edit)?.change()),
            Action::CopyFrom(from) => {
                Some(hash_of(from)?.ok_or_else(|| Error::io("read", from)(ErrorKind::NotFound.into()))?)
            }
            // A link is deleted as it is, wherever it leads.
            Action::DeleteUnder(_) if self.path.is_symlink() => {
                return Ok(Some(FileChange {
                    path: self.path.clone(),
                    before: Some(empty_hash()),
                    after: empty_hash(),
                }));
            }
            Action::DeleteUnder(_) => None,
        };
        let before = hash_of(&self.path)?;
        Ok((before != after).then(|| FileChange {
            path: self.path.clone(),
            before,
            after: after.unwrap_or_else(empty_hash),
        }))
    }

    /// What `steps` would change. Nothing is written unless this succeeds.
    pub fn plan_all(steps: &[Self]) -> Result<Vec<FileChange>, Error> {
        steps.iter().filter_map(|step| step.plan().transpose()).collect()
    }

    /// Does `steps` in order, and stops at the first that fails.
    pub fn commit_all(steps: &[Self]) -> Result<Vec<FileChange>, WriteError> {
        let mut changes = Vec::new();
        for step in steps {
            match step.commit() {
                Ok(change) => changes.extend(change),
                Err(cause) => return Err(WriteError { cause, changes }),
            }
        }
        Ok(changes)
    }

    fn commit(&self) -> Result<Option<FileChange>, Error> {
        let path = &self.path;
        let Some(change) = self.plan()? else { return Ok(None) };
        match &self.action {
            Action::Edit(edit) => {
                let change = Draft::new(path, edit)?.commit(edit)?;
                if fs::symlink_metadata(path).is_ok_and(|file| file.is_file() && file.len() == 0) {
                    fs::remove_file(path).map_err(Error::io("delete", path))?;
                }
                return Ok(change);
            }
            Action::CopyFrom(from) => copy(from, path).map_err(Error::io("write", path))?,
            Action::DeleteUnder(under) => {
                fs::remove_file(path).map_err(Error::io("delete", path))?;
                // It stops at the first folder that holds something else.
                let _ = path
                    .ancestors()
                    .skip(1)
                    .take_while(|folder| folder != under)
                    .try_for_each(fs::remove_dir);
            }
        }
        Ok(Some(change))
    }
}

impl FileChange {
    /// Whether the file is left with nothing in it, and so is deleted.
    pub fn is_deletion(&self) -> bool {
        self.after == empty_hash()
    }
}

/// The file's hash, as a [`FileChange`] gives it, or none if it cannot be read. A missing file is an empty one.
pub fn file_hash(path: &Path) -> Option<String> {
    Some(hash_of(path).ok()?.unwrap_or_else(empty_hash))
}

fn empty_hash() -> String {
    hex::encode(Sha256::digest(""))
}

fn hash_of(path: &Path) -> Result<Option<String>, Error> {
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Ok(found) if !found.is_file() => Err(Error::unusable(path, "it is not a regular file")),
        _ => Ok(Some(hex::encode(Sha256::digest(fs::read(path).map_err(Error::io("read", path))?)))),
    }
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let folder = to.parent().unwrap_or(to);
    fs::create_dir_all(folder)?;
    // One engine writes here at a time, so a fixed name is safe, and a crash's leftover is found again.
    let staged = to.with_extension("sideband-tmp");
    let _ = fs::remove_file(&staged);
    fs::copy(from, &staged)?;
    File::open(&staged)?.sync_all()?;
    fs::rename(&staged, to)
}
