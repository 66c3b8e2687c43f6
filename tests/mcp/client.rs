//! An MCP client that starts the server as hosts do.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{ChildStdin, Command, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
    time::Duration,
};

use serde_json::{Value, json};

use crate::common::{Home, Running, eventually};

/// It only ends a test that hangs.
const LIMIT: Duration = Duration::from_secs(120);

/// A folder in the home, by its real path.
pub fn folder(home: &Home, name: &str) -> PathBuf {
    fs::create_dir_all(home.path().join(name)).unwrap();
    home.path().join(name).canonicalize().unwrap()
}

pub fn server(home: &Home, name: &str, folder: &Path) -> Command {
    let mut command = home.command(&["mcp"]);
    command.env("SIDEBAND_HOST", name).current_dir(folder).stdin(Stdio::piped());
    command
}

pub fn greeting(capabilities: Value) -> Value {
    let client = json!({ "name": "test", "version": "1" });
    json!({ "protocolVersion": "2025-06-18", "capabilities": capabilities, "clientInfo": client })
}

pub fn request(id: u64, method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })
}

/// Has Cursor in `project` send each text as written to Codex there, and gives the jobs once they wait.
pub fn mail(home: &Home, project: &Path, texts: &[impl AsRef<str>]) -> Vec<String> {
    let mut sender = Mcp::start(home, "cursor", project);
    let jobs = texts.iter().map(|text| sender.deliver("agent:codex", text.as_ref())).collect();
    sender.close();
    jobs
}

pub struct Mcp {
    process: Running,
    input: ChildStdin,
    frames: Receiver<Value>,
    last_id: u64,
    /// What it answers to `roots/list`.
    pub roots: Value,
}

impl Mcp {
    pub fn start(home: &Home, name: &str, folder: &Path) -> Self {
        Self::spawn(server(home, name, folder)).greet(json!({}))
    }

    pub fn spawn(mut command: Command) -> Self {
        let mut process = Running::start(&mut command);
        let (input, output) = (process.child().stdin.take().unwrap(), process.child().stdout.take().unwrap());
        let (sender, frames) = mpsc::channel();
        thread::spawn(move || {
            let mut lines = BufReader::new(output).lines().map_while(Result::ok);
            lines.try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()))
        });
        Self { process, input, frames, last_id: 0, roots: Value::Null }
    }

    pub fn greet(mut self, capabilities: Value) -> Self {
        self.ask("initialize", greeting(capabilities));
        self.write(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        self
    }

    fn write(&mut self, message: Value) {
        self.input.write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    pub fn send(&mut self, method: &str, params: Value) {
        self.last_id += 1;
        self.write(request(self.last_id, method, params));
    }

    pub fn cancel_last(&mut self) {
        let params = json!({ "requestId": self.last_id });
        self.write(json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": params }));
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params);
        loop {
            let mut frame = self.frames.recv_timeout(LIMIT).unwrap();
            if frame["method"] == "roots/list" {
                self.write(json!({ "jsonrpc": "2.0", "id": frame["id"], "result": { "roots": self.roots } }));
            } else if frame["id"] == self.last_id {
                assert!(frame["error"].is_null(), "{frame}");
                return frame["result"].take();
            }
        }
    }

    /// The `structuredContent`, which is all that Codex and Claude Code show their model. A failure has `error`.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({ "name": tool, "arguments": arguments }))["structuredContent"].take()
    }

    #[track_caller]
    pub fn read(&mut self) -> Value {
        let read = self.call("read_inbox", json!({}));
        assert!(read["error"].is_null(), "{read}");
        read
    }

    /// The jobs that one `read_inbox` gives.
    #[track_caller]
    pub fn read_jobs(&mut self) -> Vec<String> {
        let read = self.read();
        read["capsules"].as_array().unwrap().iter().map(|one| one["job"].as_str().unwrap().into()).collect()
    }

    #[track_caller]
    pub fn deliver(&mut self, target: &str, notes: &str) -> String {
        let sent = self.call("send_handoff", json!({ "targets": [target], "notes": notes }));
        let job = sent["jobs"][0]["id"].as_str().unwrap_or_else(|| panic!("{sent}")).to_owned();
        eventually("the delivery", || {
            (self.call("handoff_status", json!({ "job": job }))["state"] == "delivered").then_some(())
        });
        job
    }

    #[track_caller]
    pub fn close(self) {
        drop(self.input);
        self.process.finish().ok();
    }
}
