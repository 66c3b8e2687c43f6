//! The binary as a black box: a scratch home, a scripted endpoint, and `serve` on a pipe.
#![allow(dead_code, unused_imports, reason = "each test binary uses a part of this")]

mod endpoint;
mod serve;

use std::{
    fs,
    path::PathBuf,
    process::{Command, Output, Stdio},
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tempfile::TempDir;

pub use self::{
    endpoint::{Endpoint, Reply, Seen},
    serve::Serve,
};

pub const BINARY: &str = env!("CARGO_BIN_EXE_sideband");

/// A DSH home that no DSH has seen.
pub struct Home(pub TempDir);

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{self:?}");
        self.stdout
    }

    /// Standard error of a run that failed with `code`.
    #[track_caller]
    pub fn fails(self, code: i32) -> String {
        assert_eq!(self.code, Some(code), "{self:?}");
        self.stderr
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }
}

impl Home {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn store(&self) -> PathBuf {
        self.0.path().join("sideband")
    }

    /// The binary with a clean environment, in this home.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command
            .args(args)
            .env_clear()
            .env("DSH_HOME", self.0.path())
            .current_dir(&self.0)
            .stdin(Stdio::null());
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.command(args).output().unwrap().into()
    }

    /// Writes a file in the home, which is also where commands run, and gives its name back.
    pub fn write<'a>(&self, name: &'a str, bytes: impl AsRef<[u8]>) -> &'a str {
        fs::write(self.0.path().join(name), bytes).unwrap();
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

    /// The newest job's status.
    pub fn latest(&self) -> Value {
        self.run(&["status", "--json"]).json()[0].take()
    }

    /// Whether any file of the store holds `text`.
    pub fn store_holds(&self, text: &str) -> bool {
        let files =
            fs::read_dir(self.store()).unwrap().map(|entry| entry.unwrap().path()).filter(|it| it.is_file());
        files.map(|path| fs::read(path).unwrap()).any(|bytes| String::from_utf8_lossy(&bytes).contains(text))
    }
}

/// The first job id in `text`.
#[track_caller]
pub fn job_id(text: &str) -> String {
    let start = text.find("sb-").unwrap_or_else(|| panic!("no job id in {text:?}"));
    text[start..start + 39].into()
}

/// What stands between a capsule's tags.
#[track_caller]
pub fn body(capsule: &str) -> &str {
    capsule.split_once("<sideband_capsule>\n").unwrap().1.rsplit_once("\n</sideband_capsule>").unwrap().0
}

/// Waits for `probe` to give a value. The limit only ends a test that hangs.
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = probe() {
            return value;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
