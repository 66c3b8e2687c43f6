//! Keeps other writers away from a file while it is replaced, and leaves nothing behind.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use crate::Error;

/// The holder of a lock folder keeps its time fresh, so an older one was left by a crash.
const STALE_AFTER: Duration = Duration::from_secs(10);
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);
const POLL: Duration = Duration::from_millis(5);

/// Two locks, released on drop.
///
/// The kernel's lock on the file's real folder orders Sideband's writers, whatever link they came
/// by. It also means that only one of them at a time clears a stale lock of the second kind: the
/// folder `FILE.lock` beside the path as given, which is how Claude Code guards its file.
pub(crate) struct Lock {
    marker: Option<PathBuf>,
    _folder: Option<File>,
}

impl Lock {
    pub(crate) fn take(path: &Path, real_folder: &Path, patience: Duration) -> Result<Self, Error> {
        let deadline = Instant::now() + patience;
        let wait = |lock: &Path| {
            thread::sleep(POLL);
            if Instant::now() < deadline { Ok(()) } else { Err(Error::Locked(lock.into())) }
        };

        // Windows and some network file systems cannot lock a folder. There the marker does it all.
        let folder = File::open(real_folder).ok();
        while let Some(Err(TryLockError::WouldBlock)) = folder.as_ref().map(File::try_lock) {
            wait(real_folder)?;
        }

        let mut marker = path.as_os_str().to_owned();
        marker.push(".lock");
        let marker = PathBuf::from(marker);
        loop {
            match fs::create_dir(&marker) {
                Ok(()) => return Ok(Self { marker: Some(marker), _folder: folder }),
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                Err(error) => return Err(Error::io("write", path)(error)),
            }
            match fs::symlink_metadata(&marker) {
                // A plain file of that name belongs to some other scheme, and may stay for good.
                Ok(found) if !found.is_dir() => return Ok(Self { marker: None, _folder: folder }),
                Ok(found) if is_stale(&found) && fs::remove_dir(&marker).is_ok() => {}
                _ => wait(&marker)?,
            }
        }
    }
}

fn is_stale(marker: &fs::Metadata) -> bool {
    marker.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > STALE_AFTER))
}

impl Drop for Lock {
    fn drop(&mut self) {
        if let Some(marker) = &self.marker {
            // One that cannot be removed goes stale.
            let _ = fs::remove_dir(marker);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lock_that_stays_held_is_named_and_left_in_place() {
        let folder = tempfile::tempdir().unwrap();
        let marker = folder.path().join("a.json.lock");
        fs::create_dir(&marker).unwrap();
        let refused = Lock::take(&folder.path().join("a.json"), folder.path(), Duration::ZERO);
        assert!(matches!(refused, Err(Error::Locked(named)) if named == marker));
        assert!(marker.exists());
    }
}
