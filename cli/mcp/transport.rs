//! MCP on the standard streams. Unlike rmcp's own transport, it answers every request that it cannot read,
//! reads no faster than its replies are taken, and knows what became of each reply.

use std::{io, sync::Arc};

use rmcp::{
    ErrorData, RoleServer,
    model::{
        ClientJsonRpcMessage, ClientNotification, GetExtensions, JsonRpcMessage, RequestId,
        ServerJsonRpcMessage,
    },
    transport::Transport,
};
use serde::{Deserialize, de::IgnoredAny};
use sideband_bridge::rpc::{Line, Lines, MAX_FRAME};
use sideband_text::json::mend_surrogates;
use tokio::{
    io::stdin,
    sync::{Semaphore, mpsc, watch},
};

use super::{output::Output, receipts::Receipts};

const MAX_REQUEST: usize = 16 << 20;
/// The requests that are being answered hold no more than this between them.
const MAX_HELD_BYTES: usize = 32 << 20;
/// What a small request counts for, since its reply may be larger.
const MIN_HELD_BYTES: usize = 128 << 10;

pub struct Stdio {
    receipts: Arc<Receipts>,
    closing: watch::Sender<bool>,
    incoming: mpsc::Receiver<ClientJsonRpcMessage>,
    output: Arc<Output>,
}

impl Stdio {
    /// `closing` is set at the end of the input, and setting it ends the input.
    pub fn open(receipts: Arc<Receipts>, closing: watch::Sender<bool>) -> Self {
        let (sender, incoming) = mpsc::channel(1);
        let output = Output::new();
        let (reading, mut stop) = (read(sender, output.clone()), closing.subscribe());
        tokio::spawn(async move {
            tokio::select! {
                outcome = reading => outcome.unwrap_or_else(|error| tracing::error!(%error, "MCP input ended")),
                _ = stop.wait_for(|is_closing| *is_closing) => {}
            }
        });
        Self { receipts, closing, incoming, output }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let writing = self.output.write(&message);
        let sending = match message {
            JsonRpcMessage::Response(response) => {
                tokio::spawn(self.receipts.clone().follow(response.id, writing, self.closing.subscribe()))
            }
            _ => tokio::spawn(writing),
        };
        async { sending.await? }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let message = self.incoming.recv().await;
        if message.is_none() {
            self.closing.send_replace(true);
        }
        // rmcp forgets a request once it has handed the reply over.
        if let Some(JsonRpcMessage::Notification(sent)) = &message
            && let ClientNotification::CancelledNotification(cancelled) = &sent.notification
            && let Some(request) = &cancelled.params.request_id
        {
            self.receipts.lose(request);
        }
        message
    }

    /// Each line was flushed as it was written.
    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

async fn read(messages: mpsc::Sender<ClientJsonRpcMessage>, output: Arc<Output>) -> io::Result<()> {
    let (mut input, room) = (Lines::new(stdin()), Arc::new(Semaphore::new(MAX_HELD_BYTES)));
    while let Some(line) = input.read().await? {
        // Its id is out of reach, so only the server's end can keep the caller from waiting for ever.
        let Line::Whole(line) = line else {
            return Err(io::Error::other(format!("a line is over {} MB", MAX_FRAME >> 20)));
        };
        output.has_room().await;
        match parse(&mend_surrogates(&String::from_utf8_lossy(&line))) {
            Ok(mut message) => {
                if let JsonRpcMessage::Request(sent) = &mut message {
                    let size = line.len().clamp(MIN_HELD_BYTES, MAX_REQUEST) as u32;
                    let held = room.clone().acquire_many_owned(size).await.map_err(io::Error::other)?;
                    // It goes to the request's handler, and is given back when that ends.
                    sent.request.extensions_mut().insert(Arc::new(held));
                }
                messages.send(message).await.map_err(io::Error::other)?;
            }
            Err(Some(complaint)) => output.write(&complaint).await?,
            Err(None) => {}
        }
    }
    Ok(())
}

/// The message, or the answer that it gets. A notification or a response gets none.
fn parse(line: &str) -> Result<ClientJsonRpcMessage, Option<Box<ServerJsonRpcMessage>>> {
    /// What can be read of a message at any size and depth.
    #[derive(Deserialize)]
    struct Head {
        id: Option<RequestId>,
        method: Option<IgnoredAny>,
    }
    let complaint = |error, id| Err(Some(Box::new(ServerJsonRpcMessage::error(error, id))));
    let why = match (line.len() <= MAX_REQUEST).then(|| serde_json::from_str(line)) {
        Some(Ok(message)) => return Ok(message),
        Some(Err(error)) if error.is_data() => "the request is not valid MCP".into(),
        Some(Err(error)) => format!("the request cannot be read: {error}"),
        None => format!("the request is over the limit of {} MB", MAX_REQUEST >> 20),
    };
    match serde_json::from_str(line) {
        Ok(Head { id: Some(id), method: Some(_) }) => {
            complaint(ErrorData::invalid_request(why, None), Some(id))
        }
        Ok(_) => Err(None),
        Err(_) => complaint(ErrorData::parse_error(why, None), None),
    }
}
