//! Codex holds a lock on `thread-writer-locks/<id>.lock` for each thread that it has open.

use std::{
    fs::{File, TryLockError},
    io::ErrorKind,
    path::Path,
    thread,
    time::Duration,
};

use super::{list, record::Record};
use crate::{
    conversation::{Activity, Live},
    error::Result,
    folders::{children, has_extension},
    lines::{Backward, Source},
};

const COORDINATION_TRIES: usize = 50;
const COORDINATION_PAUSE: Duration = Duration::from_millis(2);

pub fn all(home: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<Live>> {
    let folder = home.join("thread-writer-locks");
    let mut live = Vec::new();
    for path in children(&folder)?.into_iter().filter(|path| has_extension(path, "lock")) {
        let id =
            path.file_stem().and_then(|id| id.to_str()).filter(|id| !id.starts_with('.') && is_wanted(id));
        let Some(id) = id else { continue };
        let is_held = is_held(&folder, &path);
        if is_held == Some(false) {
            continue;
        }
        let conversation = list::find(home, id)?;
        let activity = match (&conversation, is_held) {
            (_, None) => Activity::Unknown,
            (None, _) => Activity::Idle,
            (Some(conversation), _) => last_turn(&conversation.path).unwrap_or(Activity::Unknown),
        };
        live.push(Live {
            id: id.into(),
            activity,
            folder: conversation.and_then(|conversation| conversation.folder),
        });
    }
    Ok(live)
}

/// The file outlives a kill, so only trying the lock tells. `None` if that cannot be done.
///
/// Codex refuses to open a thread whose lock it finds taken, even for an instant. But it only tries while it holds
/// the coordination lock, for which it waits, so a try under that lock cannot be seen.
fn is_held(folder: &Path, lock: &Path) -> Option<bool> {
    let coordination = File::open(folder.join(".coordination.lock")).ok();
    if let Some(coordination) = &coordination {
        (0..COORDINATION_TRIES).find(|_| {
            coordination.try_lock_shared().inspect_err(|_| thread::sleep(COORDINATION_PAUSE)).is_ok()
        })?;
    }
    let file = match File::open(lock) {
        Ok(file) => file,
        Err(error) => return (error.kind() == ErrorKind::NotFound).then_some(false),
    };
    match file.try_lock_shared() {
        // Closing would not release it if another thread has just forked.
        Ok(()) => file.unlock().ok().map(|()| false),
        Err(TryLockError::WouldBlock) => Some(true),
        Err(TryLockError::Error(_)) => None,
    }
}

fn last_turn(rollout: &Path) -> Result<Activity> {
    let mut lines = Backward::new(Source::open(rollout)?);
    while let Some(line) = lines.next()? {
        if let Some(record) = Record::parse(line, rollout)?
            && let Some(event) = record.event()?
        {
            match &*event.r#type {
                "task_started" | "turn_started" => return Ok(Activity::Busy),
                "task_complete" | "turn_complete" | "turn_aborted" => break,
                _ => {}
            }
        }
    }
    Ok(Activity::Idle)
}
