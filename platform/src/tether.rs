//! Child processes that cannot outlive this one, on Linux and macOS.

use std::{
    io::Result,
    os::unix::process::CommandExt,
    process::{Child, Command, Stdio},
};

use rustix::process::{Pid, Signal, kill_process_group};

/// A process group that is killed when this is dropped, or when this process dies in any way.
///
/// Its leader is a shell that waits for the end of a pipe, which the kernel closes even after a SIGKILL.
pub struct Tether {
    watcher: Child,
}

impl Tether {
    /// Starts `command` in a new group. What it starts in turn is in that group too.
    pub fn spawn(command: &mut Command) -> Result<(Self, Child)> {
        let watcher = Command::new("/bin/sh")
            .args(["-c", "read line; kill -s KILL 0"])
            .env_clear()
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let tether = Self { watcher };
        let child = command.process_group(tether.group().as_raw_pid()).spawn()?;
        Ok((tether, child))
    }

    fn group(&self) -> Pid {
        Pid::from_child(&self.watcher)
    }
}

impl Drop for Tether {
    fn drop(&mut self) {
        // The watcher has not been collected yet, so the id is still this group's.
        let _ = kill_process_group(self.group(), Signal::KILL);
        let _ = self.watcher.wait();
    }
}
