//! Everything that differs between operating systems. No other crate names one.

mod socket;
#[cfg(unix)]
#[path = "unix.rs"]
mod system;
#[cfg(unix)]
mod tether;

pub use socket::{Listener, Stream, connect};
pub use system::{
    FileId, become_program, copy_owner, create_private_file, detach_from_terminal, is_output_unread,
    is_running, keep_open_files_from_children, kill_group, make_folder_private, socket_address, spawn_group,
    survive_file_size_limit, termination,
};
pub use tether::Tether;
