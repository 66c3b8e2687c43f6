//! Starts an engine that outlives this process, and learns how that went.

use std::{
    io::{self, BufRead, BufReader},
    path::Path,
    process::{Command, Stdio},
    thread,
};

use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;

/// The one line that `sideband serve` prints.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Launched {
    /// It listens, or has found another engine that does.
    Listening,
    /// The store cannot be written, so it can only be read.
    ReadOnly(String),
    Failed(String),
}

/// The engine gets no variable, folder or open file of this process: what a request needs comes with it.
pub(crate) async fn launch(executable: &Path, store: &Path) -> io::Result<Launched> {
    sideband_platform::keep_open_files_from_children();
    let mut engine = Command::new(executable)
        .arg("serve")
        .arg("--store")
        .arg(store)
        .env_clear()
        .current_dir(store.ancestors().last().unwrap_or(store))
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let output = engine.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let (sender, launched) = oneshot::channel();
    thread::Builder::new().spawn(move || {
        let line = BufReader::new(output).lines().next().and_then(Result::ok).unwrap_or_default();
        let _ = sender.send(serde_json::from_str(&line));
        // A client that outlives the engine must collect it, or it stays in the process table.
        engine.wait()
    })?;
    let outcome = launched.await.map_err(io::Error::other)?;
    Ok(outcome.unwrap_or_else(|_| {
        Launched::Failed("the engine ended as it started; see sideband.log in the store".into())
    }))
}
