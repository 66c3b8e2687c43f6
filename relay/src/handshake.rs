//! Just enough of an MCP client to start a server, greet it and call its `doctor` tool.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

const PROTOCOL_VERSION: &str = "2025-06-18";
/// Read of each output stream, at most.
const MAX_OUTPUT_BYTES: u64 = 4 << 20;
const MAX_COMPLAINT_CHARS: usize = 500;
/// How long a server may take to exit once its input has ended.
const GRACE: Duration = Duration::from_secs(2);

/// Why there is no report.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("could not be started: {0}")]
    Spawn(io::Error),
    #[error("did not answer `{0}` in time")]
    TimedOut(&'static str),
    #[error("ended before it answered: {0}")]
    Ended(String),
    #[error("wrote something other than MCP to its output")]
    Garbled,
    #[error("refused `{0}`: {1}")]
    Refused(&'static str, String),
}

/// Gives the `structuredContent` of the server's `doctor` tool. The server has ended on return.
pub(crate) fn ask_doctor(command: Command, patience: Duration) -> Result<Value, Failure> {
    let mut server = Server::start(command, patience).map_err(Failure::Spawn)?;
    let client = json!({ "name": "sideband-doctor", "version": env!("CARGO_PKG_VERSION") });
    let greeting = json!({ "protocolVersion": PROTOCOL_VERSION, "capabilities": {}, "clientInfo": client });
    server.request(1, "initialize", greeting)?;
    server.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
    server.request(2, "tools/list", json!({}))?;
    let result = server.request(3, "tools/call", json!({ "name": "doctor", "arguments": {} }))?;
    Ok(result["structuredContent"].clone())
}

struct Server {
    child: Child,
    output: Receiver<String>,
    complaints: Receiver<String>,
    deadline: Instant,
}

impl Server {
    fn start(mut command: Command, patience: Duration) -> io::Result<Self> {
        // A group of its own, so that a launcher can be ended together with what it launched.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (output, complaints) = (lines(child.stdout.take()), lines(child.stderr.take()));
        Ok(Self { child, output, complaints, deadline: Instant::now() + patience })
    }

    fn send(&mut self, message: Value) {
        if let Some(input) = &mut self.child.stdin {
            // If the server has ended, its output says so, and why.
            let _ = input.write_all(format!("{message}\n").as_bytes());
        }
    }

    fn request(&mut self, id: u32, method: &'static str, params: Value) -> Result<Value, Failure> {
        self.send(json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));
        loop {
            let line = match self.output.recv_timeout(self.deadline.saturating_duration_since(Instant::now()))
            {
                Ok(line) => line,
                Err(RecvTimeoutError::Timeout) => return Err(Failure::TimedOut(method)),
                Err(RecvTimeoutError::Disconnected) => return Err(Failure::Ended(self.complaint())),
            };
            let message: Value = serde_json::from_str(&line).map_err(|_| Failure::Garbled)?;
            if message["id"] == id && message.get("method").is_none() {
                let refusal = || Failure::Refused(method, message["error"]["message"].to_string());
                return message.get("result").cloned().ok_or_else(refusal);
            }
        }
    }

    /// The line of the error output that most likely names the cause. Node puts it above a stack trace.
    fn complaint(&self) -> String {
        let until = Instant::now() + GRACE;
        let next = || self.complaints.recv_timeout(until.saturating_duration_since(Instant::now())).ok();
        let lines: Vec<_> = std::iter::from_fn(next).collect();
        let names_error = |line: &&String| line.split(' ').next().is_some_and(|word| word.contains("Error"));
        match lines.iter().find(names_error).or(lines.last()) {
            Some(line) => line.trim().chars().filter(|c| !c.is_control()).take(MAX_COMPLAINT_CHARS).collect(),
            None => "it gave no reason".into(),
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let until = Instant::now() + GRACE;
        while matches!(self.child.try_wait(), Ok(None)) {
            if Instant::now() >= until {
                #[cfg(unix)]
                {
                    use rustix::process::{Pid, Signal, kill_process_group};
                    let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
                }
                let _ = self.child.kill().and_then(|()| self.child.wait());
                return;
            }
            thread::sleep(Duration::from_millis(5));
        }
    }
}

/// The stream's lines that are not blank, read on a thread that ends with the stream.
fn lines(stream: Option<impl Read + Send + 'static>) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    if let Some(stream) = stream {
        thread::spawn(move || {
            (BufReader::new(stream.take(MAX_OUTPUT_BYTES)).split(b'\n').map_while(Result::ok))
                .filter(|line| !line.trim_ascii().is_empty())
                .try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
        });
    }
    receiver
}
