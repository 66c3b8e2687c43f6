//! The engine's local socket, in the store's folder.

use std::{
    fs,
    io::Result,
    os::{
        fd::AsFd,
        unix::fs::{PermissionsExt, symlink},
    },
    path::{Path, PathBuf},
};

use tempfile::TempDir;
use tokio::net::{UnixListener, UnixStream};

const SOCKET: &str = "sideband.sock";
/// A socket's address holds 104 bytes on macOS and 108 on Linux.
const MAX_ADDRESS: usize = 100;

/// A path to `file` that fits a socket's address. For a long one it goes through a link, which lasts as long
/// as the guard.
fn address(folder: &Path, file: &str) -> Result<(PathBuf, Option<TempDir>)> {
    let direct = folder.join(file);
    if direct.as_os_str().len() <= MAX_ADDRESS {
        return Ok((direct, None));
    }
    // Not TMPDIR, which can be long too.
    let guard = tempfile::Builder::new()
        .prefix("sideband-")
        .permissions(fs::Permissions::from_mode(0o700))
        .tempdir_in("/tmp")?;
    let link = guard.path().join("store");
    symlink(std::path::absolute(folder)?, &link)?;
    Ok((link.join(file), Some(guard)))
}

/// Listens, for the owner only. The caller holds the store's lock, so a socket that is there is a dead one.
pub(crate) fn listen(folder: &Path) -> Result<UnixListener> {
    // It is bound in a private folder and then moved, so that it is never open to others.
    let private = tempfile::Builder::new()
        .prefix("sideband.")
        .permissions(fs::Permissions::from_mode(0o700))
        .tempdir_in(folder)?;
    let (path, _guard) = address(private.path(), SOCKET)?;
    let listener = UnixListener::bind(&path)?;
    fs::set_permissions(&path, fs::Permissions::from_mode(0o600))?;
    fs::rename(&path, folder.join(SOCKET))?;
    Ok(listener)
}

pub(crate) fn remove(folder: &Path) {
    drop(fs::remove_file(folder.join(SOCKET)));
}

pub(crate) async fn connect(folder: &Path) -> Result<UnixStream> {
    let (path, _guard) = address(folder, SOCKET)?;
    UnixStream::connect(path).await
}

/// A standard stream as the socket that it is. It fails, and changes nothing, if it is none.
pub(crate) fn adopt(stream: impl AsFd) -> Result<UnixStream> {
    let socket = std::os::unix::net::UnixStream::from(stream.as_fd().try_clone_to_owned()?);
    socket.local_addr()?;
    socket.set_nonblocking(true)?;
    UnixStream::from_std(socket)
}
