//! A scripted OpenAI-compatible server on loopback.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
};

use serde_json::{Value, json};

/// A request that the server got.
#[derive(Clone, Debug)]
pub struct Seen {
    /// Its place among all requests, from 0.
    pub index: usize,
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: Value,
    /// The client hung up on a [`Reply::Hang`].
    pub aborted: bool,
}

impl Seen {
    /// The user message.
    pub fn prompt(&self) -> &str {
        self.body["messages"][1]["content"].as_str().unwrap()
    }
}

pub enum Reply {
    /// A whole answer, which costs 100 input and 10 output tokens.
    Text(String),
    /// One delta, then this finish reason; with none, the stream is cut.
    Delta(Value, Option<&'static str>),
    /// A whole answer, for which the server counted this many input tokens.
    Counted(&'static str, usize),
    /// A status, further header lines and a body.
    Http(u16, &'static str, String),
    /// No answer, until the client hangs up.
    Hang,
}

impl Reply {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::Http(status, "", json!({ "error": { "message": message } }).to_string())
    }
}

pub struct Endpoint {
    pub url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Endpoint {
    pub fn start(script: impl Fn(&Seen) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let this =
            Self { url: format!("http://{}/v1", listener.local_addr().unwrap()), seen: Arc::default() };
        let (seen, script) = (this.seen.clone(), Arc::new(script));
        thread::spawn(move || {
            for stream in listener.incoming() {
                let (seen, script) = (seen.clone(), script.clone());
                thread::spawn(move || answer(stream?, &seen, &*script));
            }
        });
        this
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }

    /// `args`, and the flags that summarize here.
    pub fn with<'a>(&'a self, args: &[&'a str]) -> Vec<&'a str> {
        [args, &["--endpoint", &self.url, "--model", "scripted"]].concat()
    }
}

fn answer(
    mut stream: TcpStream,
    all: &Mutex<Vec<Seen>>,
    script: &dyn Fn(&Seen) -> Reply,
) -> std::io::Result<()> {
    let mut reader = BufReader::new(stream.try_clone()?);
    let mut head = String::new();
    while reader.read_line(&mut head)? > 2 {}
    let head = head.to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    let body = serde_json::from_slice(&body)?;
    let seen = {
        let mut all = all.lock().unwrap();
        let seen = Seen { index: all.len(), head, body, aborted: false };
        all.push(seen.clone());
        seen
    };
    let events = |delta: Value, finish: Option<&str>, tokens: usize| {
        let mut events = format!(": keep-alive\n\ndata: {}\n\n", json!({ "choices": [{ "delta": delta }] }));
        if let Some(finish) = finish {
            let end = json!({ "choices": [{ "delta": {}, "finish_reason": finish }] });
            let usage =
                json!({ "choices": [], "usage": { "prompt_tokens": tokens, "completion_tokens": 10 } });
            events += &format!("data: {end}\n\ndata: {usage}\n\ndata: [DONE]\n\n");
        }
        (200, "content-type: text/event-stream\r\n", events)
    };
    let (status, headers, body) = match script(&seen) {
        Reply::Text(text) => events(json!({ "content": text }), Some("stop"), 100),
        Reply::Counted(text, tokens) => events(json!({ "content": text }), Some("stop"), tokens),
        Reply::Delta(delta, finish) => events(delta, finish, 100),
        Reply::Http(status, headers, body) => (status, headers, body),
        Reply::Hang => {
            drop(reader.read(&mut [0]));
            all.lock().unwrap()[seen.index].aborted = true;
            return Ok(());
        }
    };
    stream.write_all(format!("HTTP/1.1 {status} X\r\nconnection: close\r\n{headers}\r\n{body}").as_bytes())
}
