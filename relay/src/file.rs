//! Reads a configuration file, and replaces it whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;
use ts_rs::TS;

use crate::error::{Error, MAX_FILE_BYTES};
use crate::lock::{Lock, PATIENCE};

const MAX_LINKS: usize = 40;
/// How often to start over when a program that takes no lock writes at the same moment.
const MAX_ATTEMPTS: usize = 5;

/// The change of one file, without its contents.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct FileChange {
    pub path: PathBuf,
    /// The SHA-256 of the old bytes in hex, or none if there was no file.
    pub before: Option<String>,
    /// The SHA-256 of the new bytes in hex.
    pub after: String,
}

impl FileChange {
    fn new(path: &Path, before: Option<&str>, after: &str) -> Self {
        Self { path: path.into(), before: before.map(hash), after: hash(after) }
    }
}

fn hash(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

/// The file's text, or none if it does not exist.
pub(crate) fn read(path: &Path) -> Result<Option<String>, Error> {
    let size = match fs::metadata(path) {
        Ok(found) if found.is_dir() => {
            return Err(Error::unusable(path, "it is a folder; name a file in it"));
        }
        Ok(found) if !found.is_file() => return Err(Error::unusable(path, "it is not a regular file")),
        Ok(found) if found.len() > MAX_FILE_BYTES => return Err(Error::TooLarge(path.into())),
        Ok(found) => found.len(),
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(Error::io("read", path)(error)),
    };
    let mut bytes = Vec::with_capacity(size as usize);
    File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)).map_err(Error::io("read", path))?;
    String::from_utf8(bytes).map(Some).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        Error::syntax(path, valid, "the text is not UTF-8; save the file as UTF-8")
    })
}

/// A file's text as it was read, and the text that should replace it.
pub(crate) struct Draft {
    path: PathBuf,
    before: Option<String>,
    after: String,
}

impl Draft {
    /// Reads `path` and applies `edit`, to which a missing file is an empty one.
    pub(crate) fn new(path: &Path, edit: impl FnOnce(&str) -> Result<String, Error>) -> Result<Self, Error> {
        let before = read(path)?;
        let after = edit(before.as_deref().unwrap_or_default())?;
        Ok(Self { path: path.into(), before, after })
    }

    pub(crate) fn text(&self) -> &str {
        &self.after
    }

    pub(crate) fn change(&self) -> Option<FileChange> {
        let changes = self.before.as_deref().unwrap_or_default() != self.after;
        changes.then(|| FileChange::new(&self.path, self.before.as_deref(), &self.after))
    }

    /// Replaces the file under its lock. If it has changed since it was read, `edit` is applied anew.
    ///
    /// A crash leaves the old file or the new one, and the next write clears what else it left.
    pub(crate) fn commit(
        mut self,
        edit: impl Fn(&str) -> Result<String, Error>,
    ) -> Result<Option<FileChange>, Error> {
        let mut change = self.change();
        if change.is_none() {
            return Ok(None);
        }
        let path = self.path.clone();
        let real = follow_links(&path);
        let folder = real.parent().unwrap_or(&real);
        fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
        let _lock = Lock::take(&path, folder, PATIENCE)?;
        for _ in 0..MAX_ATTEMPTS {
            let staged = stage(&real, folder, &self.after).map_err(Error::io("write", &path))?;
            if read(&path)? == self.before {
                staged.persist(&real).map_err(|failed| Error::io("write", &path)(failed.error))?;
                // The file has changed by now, so this is no failure where folders cannot be synced.
                let _ = File::open(folder).and_then(|folder| folder.sync_all());
                return Ok(change);
            }
            self = Self::new(&path, &edit)?;
            change = self.change();
            if change.is_none() {
                return Ok(None);
            }
        }
        Err(Error::unusable(&path, "another program keeps changing it; try again"))
    }
}

/// The file that a write to `path` would reach, through every link on the way.
pub fn real_file(path: &Path) -> PathBuf {
    let end = follow_links(path);
    let real = |above: &Path| Some(above.canonicalize().ok()?.join(end.strip_prefix(above).ok()?));
    end.ancestors().skip(1).find_map(real).unwrap_or(end)
}

/// Where a chain of links ends, even if nothing is there yet. Reading has already refused a loop.
fn follow_links(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MAX_LINKS + 1).last().unwrap_or_default()
}

/// Writes `text` beside `real`, with the mode and owner of `real`; a new file is private.
fn stage(real: &Path, folder: &Path, text: &str) -> io::Result<NamedTempFile> {
    // The lock makes one fixed name safe, and so a crash's leftover is found again.
    let mut name = real.file_name().unwrap_or_default().to_owned();
    name.push(".sideband-tmp");
    let _ = fs::remove_file(folder.join(&name));
    let mut staged = tempfile::Builder::new().prefix(&name).rand_bytes(0).tempfile_in(folder)?;
    staged.as_file_mut().write_all(text.as_bytes())?;

    // Opened for writing, because a rename would get past a file that is meant to be read-only.
    match File::options().write(true).open(real).and_then(|old| old.metadata()) {
        Ok(old) => {
            sideband_platform::copy_owner(&old, staged.as_file())?;
            staged.as_file().set_permissions(old.permissions())?;
        }
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        Err(error) => return Err(error),
    }
    staged.as_file().sync_all()?;
    Ok(staged)
}
