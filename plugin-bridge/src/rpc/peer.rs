//! One end of a connection: it makes calls, and takes the other end's.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json, value::RawValue};
use tokio::{
    io::{AsyncRead, AsyncWrite, AsyncWriteExt},
    sync::{mpsc, oneshot},
};
use tokio_util::sync::CancellationToken;

use super::{
    error_answer::ErrorAnswer,
    lines::{Line, Lines, MAX_FRAME, to_line},
};

const CANCEL: &str = "$/cancel";

/// A request's parameters, with its name and the type of its answer.
pub trait Method: Serialize + DeserializeOwned + 'static {
    const NAME: &'static str;
    type Result: Serialize + DeserializeOwned + 'static;
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Answered(Box<ErrorAnswer>),
    #[error("the engine stopped before it answered; `sideband status` shows what it had done")]
    Closed,
    #[error("the answer could not be read: {0}")]
    Garbled(String),
    #[error("the request is over the limit of {} MB", MAX_FRAME >> 20)]
    TooLarge,
}

/// A request or, with no id, a notification from the other side.
pub struct Request {
    pub id: Option<Value>,
    pub method: String,
    params: Option<Box<RawValue>>,
}

impl Request {
    pub fn params<M: Method>(&self) -> Result<M, ErrorAnswer> {
        let params = self.params.as_deref().map_or("{}", RawValue::get);
        serde_json::from_str(params)
            .map_err(|error| ErrorAnswer::new(ErrorAnswer::PARAMS, format!("{}: {error}", M::NAME)))
    }

    pub fn unknown(&self) -> ErrorAnswer {
        ErrorAnswer::new(
            ErrorAnswer::NO_METHOD,
            format!("unknown method {:?}", sideband_text::frame::truncate(&self.method, 80)),
        )
    }
}

/// A result, serialized.
pub type Answer = Result<Box<RawValue>, ErrorAnswer>;

pub fn answer<T: Serialize>(result: &T) -> Answer {
    serde_json::value::to_raw_value(result).map_err(|error| ErrorAnswer::new(ErrorAnswer::INTERNAL, error))
}

#[derive(Deserialize)]
struct Incoming {
    id: Option<Value>,
    method: Option<String>,
    params: Option<Box<RawValue>>,
    result: Option<Box<RawValue>>,
    error: Option<ErrorAnswer>,
}

#[derive(Serialize)]
struct Call<'a, P> {
    jsonrpc: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<u64>,
    method: &'a str,
    params: P,
}

#[derive(Default)]
struct Calls {
    last_id: u64,
    waiting: HashMap<u64, oneshot::Sender<Answer>>,
    closed: CancellationToken,
}

/// The other side of a connection. The connection closes when the last clone is dropped.
#[derive(Clone)]
pub struct Peer {
    out: mpsc::UnboundedSender<Vec<u8>>,
    calls: Arc<Mutex<Calls>>,
}

/// A [`Peer`] that does not keep the connection open.
#[derive(Clone)]
pub struct WeakPeer {
    out: mpsc::WeakUnboundedSender<Vec<u8>>,
    calls: Arc<Mutex<Calls>>,
}

impl WeakPeer {
    pub fn respond(&self, id: Option<Value>, answer: Answer) {
        if let Some(out) = self.out.upgrade() {
            Peer { out, calls: self.calls.clone() }.respond(id, answer);
        }
    }
}

/// Starts a connection. The receiver ends when the other side hangs up.
pub fn connect(
    input: impl AsyncRead + Send + Unpin + 'static,
    output: impl AsyncWrite + Send + Unpin + 'static,
) -> (Peer, mpsc::Receiver<Request>) {
    let (out, outgoing) = mpsc::unbounded_channel();
    let (requests, incoming) = mpsc::channel(64);
    let peer = Peer { out, calls: Arc::default() };
    let reading = tokio::spawn(read_lines(input, peer.downgrade(), requests));
    tokio::spawn(async move {
        // A local socket closes only when both of its halves are dropped. After a failed write, what the other
        // side sent before it left is still to be read.
        if write_lines(output, outgoing).await.is_ok() {
            reading.abort();
        }
    });
    (peer, incoming)
}

fn lock(calls: &Mutex<Calls>) -> MutexGuard<'_, Calls> {
    calls.lock().unwrap_or_else(PoisonError::into_inner)
}

async fn write_lines(
    mut output: impl AsyncWrite + Unpin,
    mut outgoing: mpsc::UnboundedReceiver<Vec<u8>>,
) -> std::io::Result<()> {
    let mut batch = Vec::new();
    while outgoing.recv_many(&mut batch, 256).await > 0 {
        output.write_all(&batch.concat()).await?;
        batch.clear();
        output.flush().await?;
    }
    output.shutdown().await
}

async fn read_lines(input: impl AsyncRead + Unpin, peer: WeakPeer, requests: mpsc::Sender<Request>) {
    let (mut input, calls) = (Lines::new(input), peer.calls.clone());
    let complain =
        |message: String| peer.respond(Some(Value::Null), Err(ErrorAnswer::new(ErrorAnswer::PARSE, message)));
    while let Ok(Some(line)) = input.read().await {
        let Line::Whole(line) = line else {
            complain(format!("the frame is over the limit of {} MB", MAX_FRAME >> 20));
            continue;
        };
        match serde_json::from_slice(&line) {
            Ok(Incoming { method: Some(method), id, params, .. }) => {
                let _ = requests.send(Request { id, method, params }).await;
            }
            Ok(Incoming { id: Some(id), result, error, .. }) => {
                if let Some(waiter) = id.as_u64().and_then(|id| lock(&calls).waiting.remove(&id)) {
                    let _ = waiter.send(error.map_or_else(|| Ok(result.unwrap_or_default()), Err));
                }
            }
            // A complaint about one of our frames. To answer it could go on for ever.
            Ok(Incoming { error: Some(_), .. }) => {}
            Ok(_) => complain("the frame has neither a method nor an id".into()),
            Err(error) => complain(format!("the frame is not JSON-RPC: {error}")),
        }
    }
    let mut calls = lock(&calls);
    calls.closed.cancel();
    calls.waiting.clear();
}

/// Tells the other side when a call is abandoned.
struct Outstanding<'a>(&'a Peer, u64);

impl Drop for Outstanding<'_> {
    fn drop(&mut self) {
        let Self(peer, id) = self;
        if lock(&peer.calls).waiting.remove(id).is_some() {
            let _ =
                peer.send(&Call { jsonrpc: "2.0", id: None, method: CANCEL, params: json!({ "id": id }) });
        }
    }
}

impl Peer {
    pub fn downgrade(&self) -> WeakPeer {
        WeakPeer { out: self.out.downgrade(), calls: self.calls.clone() }
    }

    fn send(&self, frame: &impl Serialize) -> Result<(), Error> {
        let line = to_line(frame).map_err(|error| Error::Garbled(error.to_string()))?;
        if line.len() > MAX_FRAME {
            return Err(Error::TooLarge);
        }
        self.out.send(line).map_err(|_| Error::Closed)
    }

    /// Dropping the future cancels the request.
    pub async fn call<M: Method>(&self, params: &M) -> Result<M::Result, Error> {
        let (sender, answer) = oneshot::channel();
        let id = {
            let mut calls = lock(&self.calls);
            if calls.closed.is_cancelled() {
                return Err(Error::Closed);
            }
            calls.last_id += 1;
            let id = calls.last_id;
            calls.waiting.insert(id, sender);
            id
        };
        let _outstanding = Outstanding(self, id);
        self.send(&Call { jsonrpc: "2.0", id: Some(id), method: M::NAME, params })?;
        let result =
            answer.await.map_err(|_| Error::Closed)?.map_err(|answer| Error::Answered(Box::new(answer)))?;
        serde_json::from_str(result.get()).map_err(|error| Error::Garbled(format!("{}: {error}", M::NAME)))
    }

    pub fn notify<M: Method>(&self, params: &M) {
        let _ = self.send(&Call { jsonrpc: "2.0", id: None, method: M::NAME, params });
    }

    /// Answers a request. A notification has no id, and gets nothing.
    pub fn respond(&self, id: Option<Value>, answer: Answer) {
        #[derive(Serialize)]
        #[serde(rename_all = "lowercase")]
        enum Outcome {
            Result(Box<RawValue>),
            Error(ErrorAnswer),
        }
        #[derive(Serialize)]
        struct Response<'a> {
            jsonrpc: &'static str,
            id: &'a Value,
            #[serde(flatten)]
            outcome: Outcome,
        }
        let Some(id) = &id else { return };
        let send = |outcome| self.send(&Response { jsonrpc: "2.0", id, outcome });
        if let Err(Error::TooLarge) = send(answer.map_or_else(Outcome::Error, Outcome::Result)) {
            let _ = send(Outcome::Error(ErrorAnswer::new(
                ErrorAnswer::INTERNAL,
                "the answer is too large for one frame",
            )));
        }
    }

    pub fn is_closed(&self) -> bool {
        lock(&self.calls).closed.is_cancelled()
    }

    /// Waits until the other side hangs up.
    pub async fn closed(&self) {
        let closed = lock(&self.calls).closed.clone();
        closed.cancelled().await;
    }
}

/// The id of the request that `request` cancels, if it is a cancellation.
pub fn cancelled_id(request: &Request) -> Option<u64> {
    let params = request.params.as_ref().filter(|_| request.method == CANCEL)?;
    serde_json::from_str::<Value>(params.get()).ok()?["id"].as_u64()
}
