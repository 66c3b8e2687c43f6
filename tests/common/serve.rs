//! `sideband serve`, with the test at the other end of its pipe.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Command, Stdio},
};

use serde_json::{Value, json};

use super::{BINARY, Home};

/// A running engine. It is killed when this is dropped.
pub struct Serve {
    pub child: Child,
    output: BufReader<ChildStdout>,
    last_id: u64,
}

impl Serve {
    /// An engine that has been initialized with these settings of row `sideband`.
    pub fn start(home: &Home, settings: Value) -> Self {
        let mut serve = Self::spawn(home.command(&["serve"]));
        serve.initialize(home, settings).unwrap();
        serve
    }

    pub fn spawn(mut command: Command) -> Self {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        Self { output: BufReader::new(child.stdout.take().unwrap()), child, last_id: 0 }
    }

    pub fn initialize(&mut self, home: &Home, settings: Value) -> Result<Value, String> {
        let installation = json!({ "dshHome": home.0.path(), "binary": BINARY });
        self.call("initialize", json!({ "settings": settings, "installation": installation }))
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.child.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    /// The next frame; `None` once the engine has exited.
    pub fn read(&mut self) -> Option<Value> {
        let mut line = String::new();
        (self.output.read_line(&mut line).unwrap() > 0).then(|| serde_json::from_str(&line).unwrap())
    }

    /// The result, or the error's message. What the engine asks meanwhile goes unanswered.
    pub fn call(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.last_id += 1;
        let id = self.last_id;
        self.write(
            format!("{}\n", json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }))
                .as_bytes(),
        );
        loop {
            let mut frame = self.read().ok_or("the engine exited")?;
            if frame["id"] == id && frame["method"].is_null() {
                return frame["error"]["message"]
                    .as_str()
                    .map(String::from)
                    .map_or(Ok(frame["result"].take()), Err);
            }
        }
    }
}

impl Drop for Serve {
    fn drop(&mut self) {
        drop(self.child.kill());
        drop(self.child.wait());
    }
}
