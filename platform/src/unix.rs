//! Linux and macOS.

use std::{
    fs::{self, File, Metadata, Permissions},
    io::{Result, stdout},
    os::unix::{
        fs::{FileTypeExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown, symlink},
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::{Child, Command},
    sync::{Arc, Once},
};

use rustix::process::{Pid, Signal};
use tempfile::TempDir;
use tokio::signal::unix::{SignalKind, signal};

const SOCKET: &str = "sideband.sock";
/// A socket's address holds 104 bytes on macOS and 108 on Linux.
const MAX_ADDRESS: usize = 100;

/// Tells a file from another that has taken its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileId(u64, u64);

impl FileId {
    /// It does not open the file: closing a database drops this process's SQLite locks on it.
    pub fn of(path: &Path) -> Option<Self> {
        fs::symlink_metadata(path).ok().map(|file| Self(file.dev(), file.ino()))
    }
}

/// Opens a file for writing. A new one is its owner's alone.
pub fn create_private_file(path: &Path) -> Result<File> {
    File::options().mode(0o600).create(true).append(true).open(path)
}

pub fn make_folder_private(folder: &Path) -> Result<()> {
    let mode = fs::metadata(folder)?.mode();
    if mode & 0o077 == 0 {
        return Ok(());
    }
    fs::set_permissions(folder, Permissions::from_mode(mode & 0o700))
}

/// Gives `file` the owner and the group of the file that it is to replace.
pub fn copy_owner(old: &Metadata, file: &File) -> Result<()> {
    let new = file.metadata()?;
    if (new.uid(), new.gid()) == (old.uid(), old.gid()) {
        return Ok(());
    }
    fchown(file, Some(old.uid()), Some(old.gid()))
}

/// Whether the standard output is a pipe that holds bytes which nobody has read. Of a socket it cannot tell.
pub fn is_output_unread() -> bool {
    let is_pipe = fs::metadata("/dev/stdout").is_ok_and(|output| output.file_type().is_fifo());
    is_pipe && rustix::io::ioctl_fionread(stdout()).is_ok_and(|bytes| bytes > 0)
}

/// Makes a write past the file-size limit an error. Left alone, the signal ends the process without a word.
pub fn survive_file_size_limit() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
    });
}

/// Keeps Ctrl-C, and the closing of the terminal that started this process, from ending it.
pub fn detach_from_terminal() {
    // It fails only for the leader of a process group: an engine that someone runs by hand, to watch it.
    let _ = rustix::process::setsid();
}

/// A child would otherwise hold the pipes and locks that a shell gave this process, for as long as it lives.
pub fn keep_open_files_from_children() {
    close_fds::set_fds_cloexec_threadsafe(3, &[]);
}

pub fn is_running(process: u32) -> bool {
    let process = i32::try_from(process).ok().and_then(Pid::from_raw);
    process.is_some_and(|process| rustix::process::test_kill_process(process).is_ok())
}

/// Starts a process that [`kill_group`] can end together with all that it starts.
pub fn spawn_group(command: &mut Command) -> Result<Child> {
    command.process_group(0).spawn()
}

pub fn kill_group(leader: &Child) {
    // It fails only if they have all ended.
    let _ = rustix::process::kill_process_group(Pid::from_child(leader), Signal::KILL);
}

/// Ends when the process is asked to stop. It listens from this call on, awaited or not.
pub fn termination() -> Result<impl Future<Output = ()>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// Where to connect. In a store whose path is too long for an address, a link names the socket.
pub fn socket_address(store: &Path) -> Result<PathBuf> {
    let path = store.canonicalize()?.join(SOCKET);
    if fits_an_address(&path) { Ok(path) } else { fs::read_link(path) }
}

fn fits_an_address(path: &Path) -> bool {
    path.as_os_str().len() <= MAX_ADDRESS
}

/// A socket's name in the store, which goes when this is dropped.
pub(crate) struct Published {
    path: PathBuf,
    id: Option<FileId>,
    _private_folder: Option<TempDir>,
}

impl Published {
    /// A link counts only while it leads somewhere: the system clears old files out of /tmp.
    pub fn is_there(&self) -> bool {
        FileId::of(&self.path) == self.id && self.path.exists()
    }
}

impl Drop for Published {
    fn drop(&mut self) {
        // If the store was replaced under this engine, the name is another engine's by now.
        if FileId::of(&self.path) == self.id {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// Binds in a private folder and then moves the name into the store, so that it is never open to others.
pub(crate) fn publish_socket<T>(
    store: &Path,
    bind: impl FnOnce(&Path) -> Result<T>,
) -> Result<(T, Published)> {
    let private_folder_in = |parent: &Path| {
        tempfile::Builder::new()
            .prefix("sideband.")
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(parent)
    };
    let store = store.canonicalize()?;
    let path = store.join(SOCKET);
    let staging = private_folder_in(&store)?;
    let staged = staging.path().join("s");
    // Not TMPDIR, which can be long too.
    let elsewhere = if fits_an_address(&staged) { None } else { Some(private_folder_in("/tmp".as_ref())?) };
    let address = elsewhere.as_ref().map_or(staged.clone(), |folder| folder.path().join(SOCKET));

    let listener = bind(&address)?;
    fs::set_permissions(&address, Permissions::from_mode(0o600))?;
    if elsewhere.is_some() {
        symlink(&address, &staged)?;
    }
    fs::rename(&staged, &path)?;
    Ok((listener, Published { id: FileId::of(&path), path, _private_folder: elsewhere }))
}

/// Hands this process and its terminal over to `command`. It returns only if that cannot be started.
pub fn become_program(mut command: std::process::Command) -> std::io::Error {
    std::os::unix::process::CommandExt::exec(&mut command)
}
