//! The test itself on the engine's socket.

use std::{
    io::{BufRead, BufReader, Write},
    os::unix::net::UnixStream,
    path::Path,
};

use serde_json::{Value, json};
use sideband_bridge::VERSION;

use super::waiting::LIMIT;

/// A connection. While it is open, the engine is not idle.
pub struct Client {
    socket: BufReader<UnixStream>,
    last_id: u64,
    /// The engine's process id, once it has answered `hello`.
    pub process: u32,
}

impl Client {
    /// A connection on which nothing has been said; `None` if no engine listens.
    pub fn open(store: &Path) -> Option<Self> {
        let socket = UnixStream::connect(sideband_platform::socket_address(store).ok()?).ok()?;
        socket.set_read_timeout(Some(LIMIT)).unwrap();
        Some(Self { socket: BufReader::new(socket), last_id: 0, process: 0 })
    }

    /// A connection that has said `hello`; `None` if no engine answers.
    pub fn greet(store: &Path) -> Option<Self> {
        let mut client = Self::open(store)?;
        client.process = client.hello(VERSION).ok()?["process"].as_u64()?.try_into().ok()?;
        Some(client)
    }

    pub fn hello(&mut self, version: &str) -> Result<Value, String> {
        self.call("hello", json!({ "version": version, "environment": {} }))
    }

    /// An engine that has gone is for the next read to notice.
    pub fn write(&mut self, bytes: &[u8]) {
        let _ = self.socket.get_mut().write_all(bytes);
    }

    /// The next frame; `None` once the engine has hung up.
    pub fn read(&mut self) -> Option<Value> {
        let mut line = String::new();
        (self.socket.read_line(&mut line).ok()? > 0).then(|| serde_json::from_str(&line).unwrap())
    }

    /// The result, or the error's message. What the engine asks meanwhile goes unanswered.
    pub fn call(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.last_id += 1;
        let id = self.last_id;
        let request = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
        self.write(format!("{request}\n").as_bytes());
        loop {
            let mut frame = self.read().ok_or("the engine hung up")?;
            if frame["id"] == id && frame["method"].is_null() {
                return match frame["error"]["message"].as_str() {
                    Some(message) => Err(message.into()),
                    None => Ok(frame["result"].take()),
                };
            }
        }
    }

    /// Gives these settings of row `sideband`, as the DSH in `home` would.
    pub fn configure_dsh(&mut self, home: &Path, settings: Value) -> Result<Value, String> {
        let installation = json!({ "dshHome": home, "binary": "/sideband" });
        self.call("configure", json!({ "settings": settings, "installation": installation }))
    }

    /// Takes in what waits for the MCP client `name` that works in `folder`, and gives the capsules.
    #[track_caller]
    pub fn read_inbox(&mut self, name: &str, folder: &Path) -> Vec<String> {
        let claim = uuid::Uuid::new_v4().to_string();
        let principal = json!({ "kind": "client", "name": name, "folder": folder });
        let request = json!({ "principal": principal, "claim": { "id": claim, "proof": "word" } });
        let claimed = self.call("claim", request).unwrap();
        self.call("endClaim", json!({ "claim": claim, "received": true })).unwrap();
        let capsules = claimed["capsules"].as_array().unwrap();
        capsules.iter().map(|capsule| capsule["text"].as_str().unwrap().into()).collect()
    }
}
