//! MCP on the standard streams. Unlike rmcp's own transport, it answers every request that it cannot read,
//! and it knows when a reply has been written.

use std::{
    collections::HashMap,
    io,
    sync::{Arc, Mutex, PoisonError},
};

use rmcp::{
    ErrorData, RoleServer,
    model::{ClientJsonRpcMessage, JsonRpcMessage, RequestId, ServerJsonRpcMessage},
    service::RequestContext,
    transport::Transport,
};
use serde::{Deserialize, de::IgnoredAny};
use sideband_bridge::{client::Client, methods::EndClaim};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Stdout, stdin, stdout},
    sync::{mpsc, watch},
};

const MAX_REQUEST: usize = 16 << 20;
/// Up to here a line is read, to find the id to refuse. Past it the server ends, which the caller notices too.
const MAX_LINE: usize = 64 << 20;

/// A claim on capsules. Dropped before it is signed, it puts them back in the inbox.
pub struct Receipt(Option<(Client, EndClaim)>);

impl Receipt {
    pub fn new(engine: Client, claim: String) -> Self {
        Self(Some((engine, EndClaim { claim, received: false })))
    }

    /// If the engine has gone, the capsules come again after its restart.
    async fn sign(mut self) {
        if let Some((engine, unsigned)) = self.0.take() {
            drop(engine.call(&EndClaim { received: true, ..unsigned }).await);
        }
    }
}

impl Drop for Receipt {
    fn drop(&mut self) {
        if let Some((engine, unsigned)) = self.0.take() {
            tokio::spawn(async move { drop(engine.call(&unsigned).await) });
        }
    }
}

/// The receipts that wait for their replies to be written.
#[derive(Default)]
pub struct Receipts(Mutex<HashMap<RequestId, Receipt>>);

impl Receipts {
    pub fn after_reply(self: &Arc<Self>, request: &RequestContext<RoleServer>, receipt: Receipt) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(request.id.clone(), receipt);
        // The token fires in the same step that hands the reply over, or when the client cancels the request.
        let (receipts, id, over) = (self.clone(), request.id.clone(), request.ct.clone());
        tokio::spawn(async move {
            over.cancelled().await;
            drop(receipts.take(&id));
        });
    }

    fn take(&self, id: &RequestId) -> Option<Receipt> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).remove(id)
    }
}

type Output = Arc<tokio::sync::Mutex<Stdout>>;

pub struct Stdio {
    pub receipts: Arc<Receipts>,
    pub closing: watch::Sender<bool>,
    incoming: mpsc::Receiver<ClientJsonRpcMessage>,
    output: Output,
}

impl Stdio {
    /// Hosts end a server with a signal as readily as by closing its input, so both mean the same.
    pub fn open() -> io::Result<Self> {
        let (sender, incoming) = mpsc::channel(1);
        let output = Output::new(stdout().into());
        let termination = sideband_platform::termination()?;
        let reading = read(sender, output.clone());
        tokio::spawn(async move {
            tokio::select! {
                outcome = reading => outcome.unwrap_or_else(|error| tracing::error!(%error, "MCP input ended")),
                () = termination => {}
            }
        });
        Ok(Self { receipts: Arc::default(), closing: watch::Sender::new(false), incoming, output })
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let receipt = match &message {
            JsonRpcMessage::Response(response) => self.receipts.take(&response.id),
            _ => None,
        };
        let output = self.output.clone();
        // A task of its own, so that a line is written whole even if rmcp stops waiting for it.
        let sending = tokio::spawn(async move {
            write(&output, &message).await?;
            if let Some(receipt) = receipt {
                receipt.sign().await;
            }
            Ok(())
        });
        async { sending.await? }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let message = self.incoming.recv().await;
        self.closing.send_replace(message.is_none());
        message
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.lock().await.flush().await
    }
}

async fn write(output: &Output, message: &ServerJsonRpcMessage) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    let mut output = output.lock().await;
    output.write_all(&line).await?;
    output.flush().await
}

async fn read(messages: mpsc::Sender<ClientJsonRpcMessage>, output: Output) -> io::Result<()> {
    let mut input = BufReader::with_capacity(64 * 1024, stdin());
    loop {
        let mut line = Vec::new();
        match (&mut input).take(MAX_LINE as u64).read_until(b'\n', &mut line).await? {
            0 => return Ok(()),
            MAX_LINE => return Err(io::Error::other(format!("a line is over {} MB", MAX_LINE >> 20))),
            _ if line.trim_ascii().is_empty() => continue,
            _ => {}
        }
        mend_surrogates(&mut line);
        match parse(&line) {
            Ok(message) => messages.send(message).await.map_err(io::Error::other)?,
            Err(Some(complaint)) => write(&output, &complaint).await?,
            Err(None) => {}
        }
    }
}

/// The message, or the answer that it gets. A notification or a response gets none.
fn parse(line: &[u8]) -> Result<ClientJsonRpcMessage, Option<Box<ServerJsonRpcMessage>>> {
    /// What can be read of a message at any size and depth.
    #[derive(Deserialize)]
    struct Head {
        id: Option<RequestId>,
        method: Option<IgnoredAny>,
    }
    let complaint = |error, id| Err(Some(Box::new(ServerJsonRpcMessage::error(error, id))));
    let why = match (line.len() <= MAX_REQUEST).then(|| serde_json::from_slice(line)) {
        Some(Ok(message)) => return Ok(message),
        Some(Err(error)) if error.is_data() => "the request is not valid MCP".into(),
        Some(Err(error)) => format!("the request cannot be read: {error}"),
        None => format!("the request is over the limit of {} MB", MAX_REQUEST >> 20),
    };
    match serde_json::from_slice(line) {
        Ok(Head { id: Some(id), method: Some(_) }) => {
            complaint(ErrorData::invalid_request(why, None), Some(id))
        }
        Ok(_) => Err(None),
        Err(_) => complaint(ErrorData::parse_error(why, None), None),
    }
}

/// Turns half an emoji, as JavaScript leaves it when it cuts a string, into a replacement character.
fn mend_surrogates(json: &mut [u8]) {
    let unit = |json: &[u8], at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(br"\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut at = 0;
    while let Some(offset) = json.get(at..).and_then(|rest| rest.iter().position(|it| *it == b'\\')) {
        at += offset;
        at += match (unit(json, at), unit(json, at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 12,
            (Some(0xD800..=0xDFFF), _) => {
                json[at..at + 6].copy_from_slice(br"\uFFFD");
                6
            }
            _ => 2,
        };
    }
}
