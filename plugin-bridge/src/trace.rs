//! Where the engine's trace goes, since it has no terminal: to a file in the store, and to each attached DSH.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use tracing::Level;

use crate::{host_methods::TraceLine, rpc::Peer};

const FILE: &str = "sideband.log";
/// A file that has grown past this is begun afresh.
const MAX_BYTES: u64 = 4 << 20;

struct Sinks {
    level: Level,
    file: Option<PathBuf>,
    hosts: Vec<Peer>,
}

static SINKS: Mutex<Sinks> = Mutex::new(Sinks { level: Level::WARN, file: None, hosts: Vec::new() });

fn sinks() -> MutexGuard<'static, Sinks> {
    SINKS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The most detailed level that is traced.
pub fn level() -> Level {
    sinks().level
}

/// `wanted` is a client's `SIDEBAND_LOG`. The level lasts until another client sets one, or the engine leaves.
pub(crate) fn set_level(wanted: Option<&String>) {
    if let Some(level) = wanted.and_then(|wanted| wanted.parse().ok()) {
        sinks().level = level;
    }
}

pub(crate) fn write_to(store: &Path) {
    sinks().file = Some(store.join(FILE));
}

pub(crate) fn send_to(host: Peer) {
    let mut sinks = sinks();
    sinks.hosts.retain(|earlier| !earlier.is_closed());
    sinks.hosts.push(host);
}

/// Takes one whole line with each write.
pub struct Writer;

impl Write for Writer {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let sinks = sinks();
        for host in &sinks.hosts {
            host.notify(&TraceLine { line: String::from_utf8_lossy(line).trim_end().into() });
        }
        if let Some(path) = &sinks.file {
            if fs::metadata(path).is_ok_and(|file| file.len() > MAX_BYTES) {
                fs::remove_file(path)?;
            }
            sideband_platform::create_private_file(path)?.write_all(line)?;
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
