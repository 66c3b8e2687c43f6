//! A scratch home, and the engines that commands start in it.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use serde_json::{Value, json};
use sideband_events::Store;
use tempfile::TempDir;

use super::{
    client::Client,
    process::{Ran, Running, signal},
    waiting::eventually,
};

pub const BINARY: &str = env!("CARGO_BIN_EXE_sideband");

/// The user's home and DSH's, which no DSH has seen. The engine of every store in it ends with it.
pub struct Home(pub TempDir);

impl Home {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn store(&self) -> PathBuf {
        self.path().join("sideband")
    }

    /// Any program with a clean environment, in this home.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().env("HOME", self.path()).env("DSH_HOME", self.path());
        command.current_dir(self.path()).stdin(Stdio::null());
        command
    }

    /// The binary with a clean environment, in this home.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(args);
        command
    }

    #[track_caller]
    pub fn run(&self, args: &[&str]) -> Ran {
        self.spawn(args).finish()
    }

    pub fn spawn(&self, args: &[&str]) -> Running {
        Running::start(&mut self.command(args))
    }

    /// Leaves a `send --to` to the engine, and gives its job's id.
    #[track_caller]
    pub fn queue(&self, args: &[&str]) -> String {
        self.spawn(args).queued_job()
    }

    /// Writes a file in the home, which is also where commands run, and gives its name back.
    pub fn write<'a>(&self, name: &'a str, bytes: impl AsRef<[u8]>) -> &'a str {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
        name
    }

    /// Writes JSON Lines in which the user and the assistant take turns.
    pub fn chat<'a>(&self, name: &'a str, texts: &[impl AsRef<str>]) -> &'a str {
        let line = |(index, text): (usize, &_)| {
            let role = ["user", "assistant"][index % 2];
            format!("{}\n", json!({ "role": role, "content": AsRef::<str>::as_ref(text) }))
        };
        self.write(name, texts.iter().enumerate().map(line).collect::<String>())
    }

    /// Writes the store's `config.toml`.
    pub fn configure(&self, toml: impl AsRef<[u8]>) {
        self.write("sideband/config.toml", toml);
    }

    /// The newest job's status.
    #[track_caller]
    pub fn latest(&self) -> Value {
        self.run(&["status", "--json"]).json()[0].take()
    }

    /// Waits for a job to be in this state, and gives its status.
    #[track_caller]
    pub fn reaches(&self, job: &str, state: &str) -> Value {
        eventually(&format!("{job} to be {state}"), || {
            Some(self.run(&["status", job, "--json"]).json()).filter(|status| status["state"] == state)
        })
    }

    /// Whether any file of the store holds `text`.
    pub fn store_holds(&self, text: &str) -> bool {
        // The socket cannot be read, and SQLite's side files come and go.
        let mut files =
            fs::read_dir(self.store()).unwrap().filter_map(|entry| fs::read(entry.ok()?.path()).ok());
        files.any(|bytes| String::from_utf8_lossy(&bytes).contains(text))
    }

    /// A connection to the engine, which is started if none runs.
    #[track_caller]
    pub fn connect(&self) -> Client {
        eventually("an engine", || {
            Client::greet(&self.store()).or_else(|| {
                self.run(&["start"]).ok();
                Client::greet(&self.store())
            })
        })
    }

    /// Has the engine finish and exit, so that the store's files stand still.
    #[track_caller]
    pub fn stop_engine(&self) {
        self.run(&["stop"]).ok();
    }

    /// Ends the engine as a crash would.
    pub fn kill_engine(&self) {
        kill_engine_of(&self.store());
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        kill_engines_under(self.path());
    }
}

fn kill_engines_under(folder: &Path) {
    kill_engine_of(folder);
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            kill_engines_under(&entry.path());
        }
    }
}

/// One that holds the lock and does not answer is starting, or leaving.
fn kill_engine_of(store: &Path) {
    eventually("the engine to end", || {
        if !Store::is_locked(store) {
            return Some(());
        }
        signal(Client::greet(store)?.process, "KILL");
        None
    });
}
