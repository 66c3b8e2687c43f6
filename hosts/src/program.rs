//! The hosts' own command lines, run for a client: with its variables, and as no part of its conversation.

use std::{
    collections::BTreeMap,
    io::{self, BufRead, BufReader, Read, Write},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

use serde_json::{Value, json};
use sideband_platform::Tether;
use tokio::{
    sync::{mpsc as async_mpsc, oneshot},
    time::timeout,
};

use crate::entry::Host;

/// What a host sets for the commands of one conversation. A child that had them would pass for part of it.
const CONVERSATION_VARIABLES: [&str; 12] = [
    "CLAUDECODE",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_MESSAGING_SOCKET",
    "CLAUDE_CODE_MESSAGING_TOKEN",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_SSE_PORT",
    "CLAUDE_ENV_FILE",
    "CLAUDE_PID",
    "CLAUDE_PROJECT_DIR",
    "CODEX_SESSION_ID",
    "CODEX_THREAD_ID",
];
/// Starts the name of the folder that holds what a host needs to summarize, and the empty one that it runs in.
pub const SUMMARY_FOLDER_PREFIX: &str = "sideband-summary.";
/// For a question that needs no model.
const PATIENCE: Duration = Duration::from_secs(30);
/// How long a program that has answered gets to clear up after itself.
const GRACE: Duration = Duration::from_secs(3);

#[derive(Debug, thiserror::Error)]
pub enum ProgramError {
    #[error("`{0}` is not on PATH")]
    NotFound(&'static str),
    #[error("`{0}` cannot be started: {1}")]
    Start(String, io::Error),
    #[error("`{0}` did not answer in time")]
    Silent(String),
    #[error("`{0}` failed: {1}")]
    Failed(String, String),
}

/// The first file called `name` in the folders of `environment`'s PATH.
pub fn on_path(name: &str, environment: &BTreeMap<String, String>) -> Option<PathBuf> {
    let folders = std::env::split_paths(environment.get("PATH")?).filter(|folder| folder.is_absolute());
    folders.map(|folder| folder.join(name)).find(|path| path.is_file())
}

pub(crate) fn is_summary_folder(folder: &Path) -> bool {
    let above = folder.parent().and_then(Path::file_name);
    above.is_some_and(|name| name.to_string_lossy().starts_with(SUMMARY_FOLDER_PREFIX))
}

/// `claude` or `codex`, as a client with these variables would run it.
#[derive(Clone, Copy)]
pub struct Program<'a> {
    pub host: Host,
    pub environment: &'a BTreeMap<String, String>,
    pub folder: &'a Path,
}

impl Program<'_> {
    pub fn name(host: Host) -> &'static str {
        match host {
            Host::ClaudeCode => "claude",
            Host::Codex => "codex",
        }
    }

    pub fn command(&self) -> Result<Command, ProgramError> {
        let name = Self::name(self.host);
        let mut command = Command::new(on_path(name, self.environment).ok_or(ProgramError::NotFound(name))?);
        let kept =
            self.environment.iter().filter(|(name, _)| !CONVERSATION_VARIABLES.contains(&name.as_str()));
        command.env_clear().envs(kept).env("PWD", self.folder).current_dir(self.folder);
        Ok(command)
    }

    /// What it prints for `arguments`.
    pub async fn output(&self, arguments: &[&str]) -> Result<String, ProgramError> {
        output(self.command()?.args(arguments), String::new()).await
    }

    /// The result of one method of a private `codex app-server`, which sees every layer of Codex's settings.
    pub async fn ask_app_server(&self, method: &str, params: Value) -> Result<Value, ProgramError> {
        let mut server = Running::start(self.command()?.arg("app-server"))?;
        let greeting = json!({ "clientInfo": { "name": "sideband", "version": env!("CARGO_PKG_VERSION") } });
        let exchange = async {
            server.call("initialize", greeting).await?;
            server.call(method, params).await
        };
        let result =
            timeout(PATIENCE, exchange).await.map_err(|_| ProgramError::Silent(server.name.clone()))?;
        server.finish().await;
        result
    }
}

/// What a command that succeeds prints, given `input`.
pub async fn output(command: &mut Command, input: String) -> Result<String, ProgramError> {
    let mut running = Running::start(command)?;
    running.give_all(input);
    let read = async {
        let mut text = String::new();
        while let Some(line) = running.lines.recv().await {
            text += &(line + "\n");
        }
        running.exit().await.map(|()| text)
    };
    timeout(PATIENCE, read).await.map_err(|_| ProgramError::Silent(running.name.clone()))?
}

/// A process that is killed, with all that it started, when this is dropped or this process dies.
pub struct Running {
    name: String,
    input: Option<mpsc::Sender<String>>,
    lines: async_mpsc::Receiver<String>,
    /// Why it failed, if it did.
    exit: Option<oneshot::Receiver<Option<String>>>,
    _tether: Tether,
}

impl Running {
    pub fn start(command: &mut Command) -> Result<Self, ProgramError> {
        let name = Path::new(command.get_program()).file_name().unwrap_or_default().display().to_string();
        Self::spawn(name.clone(), command).map_err(|error| ProgramError::Start(name, error))
    }

    fn spawn(name: String, command: &mut Command) -> io::Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (tether, mut child) = Tether::spawn(command)?;
        let (Some(mut stdin), Some(stdout), Some(mut stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let (input, texts) = mpsc::channel::<String>();
        let (line_sender, lines) = async_mpsc::channel(16);
        let (exit_sender, exit) = oneshot::channel();
        // Each thread ends with its pipe.
        thread::Builder::new()
            .spawn(move || texts.iter().try_for_each(|text| stdin.write_all(text.as_bytes())))?;
        thread::Builder::new().spawn(move || {
            BufReader::new(stdout)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| line_sender.blocking_send(line))
        })?;
        thread::Builder::new().spawn(move || {
            let mut complaints = Vec::new();
            let _ = stderr.read_to_end(&mut complaints);
            let failure = match child.wait() {
                Ok(status) if status.success() => None,
                Ok(status) => {
                    Some(cause(&String::from_utf8_lossy(&complaints)).unwrap_or(status.to_string()))
                }
                Err(error) => Some(error.to_string()),
            };
            exit_sender.send(failure)
        })?;
        Ok(Self { name, input: Some(input), lines, exit: Some(exit), _tether: tether })
    }

    /// Writes `text` to its input, and ends that.
    pub fn give_all(&mut self, text: String) {
        if let Some(input) = self.input.take() {
            // If it has stopped reading, its exit says why.
            let _ = input.send(text);
        }
    }

    /// The next line of its output that is JSON.
    pub async fn next_event(&mut self) -> Option<Value> {
        loop {
            if let Ok(event) = serde_json::from_str(&self.lines.recv().await?) {
                return Some(event);
            }
        }
    }

    /// Why its output ended before the answer.
    pub async fn failure(&mut self) -> ProgramError {
        let silent = ProgramError::Failed(self.name.clone(), "it gave no answer".into());
        self.exit().await.err().unwrap_or(silent)
    }

    /// Lets it end by itself, if it is quick about it.
    pub async fn finish(mut self) {
        self.input = None;
        let _ = timeout(GRACE, async {
            while self.lines.recv().await.is_some() {}
            self.exit().await
        })
        .await;
    }

    async fn exit(&mut self) -> Result<(), ProgramError> {
        let Some(exit) = self.exit.take() else { return Ok(()) };
        match exit.await {
            Ok(Some(why)) => Err(ProgramError::Failed(self.name.clone(), why)),
            Ok(None) | Err(_) => Ok(()),
        }
    }

    async fn call(&mut self, method: &str, params: Value) -> Result<Value, ProgramError> {
        if let Some(input) = &self.input {
            let _ = input.send(format!("{}\n", json!({ "id": method, "method": method, "params": params })));
        }
        while let Some(mut message) = self.next_event().await {
            if message["id"] == method {
                return match message["error"]["message"].as_str() {
                    Some(why) => Err(ProgramError::Failed(self.name.clone(), why.into())),
                    None => Ok(message["result"].take()),
                };
            }
        }
        Err(self.failure().await)
    }
}

/// The line of an error output that most likely names the cause. Warnings come before it, and usage after.
fn cause(complaints: &str) -> Option<String> {
    let lines = || complaints.lines().map(str::trim).filter(|line| !line.is_empty());
    let line = lines().find(|line| line.to_lowercase().starts_with("error")).or(lines().next_back())?;
    Some(line.chars().take(400).collect())
}
