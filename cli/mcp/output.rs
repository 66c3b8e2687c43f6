//! The standard output, and how far the host has got with reading it.

use std::{io, sync::Arc, time::Duration};

use rmcp::model::ServerJsonRpcMessage;
use sideband_bridge::rpc::to_line;
use tokio::{
    io::{AsyncWriteExt, Stdout, stdout},
    sync::{Mutex, watch},
    time::sleep,
};

/// No further request is read while more than this waits to be written.
const MAX_UNWRITTEN_BYTES: usize = 1 << 20;
const MAX_POLL: Duration = Duration::from_millis(200);

pub struct Output {
    stream: Mutex<Stdout>,
    unwritten_bytes: watch::Sender<usize>,
}

impl Output {
    pub fn new() -> Arc<Self> {
        Arc::new(Self { stream: stdout().into(), unwritten_bytes: watch::Sender::new(0) })
    }

    /// The line is written whole, awaited or not.
    pub fn write(
        self: &Arc<Self>,
        message: &ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + use<> {
        let writing = to_line(message).map(|line| {
            self.unwritten_bytes.send_modify(|bytes| *bytes += line.len());
            let output = self.clone();
            tokio::spawn(async move {
                let written = output.write_line(&line).await;
                output.unwritten_bytes.send_modify(|bytes| *bytes -= line.len());
                written
            })
        });
        async { writing?.await? }
    }

    async fn write_line(&self, line: &[u8]) -> io::Result<()> {
        let mut stream = self.stream.lock().await;
        stream.write_all(line).await?;
        stream.flush().await
    }

    pub async fn has_room(&self) {
        let _ = self.unwritten_bytes.subscribe().wait_for(|bytes| *bytes <= MAX_UNWRITTEN_BYTES).await;
    }
}

/// Waits until the host has taken all that was written. A pipe holds a reply whether or not anyone reads it.
pub async fn taken() {
    let mut pause = Duration::from_millis(1);
    while sideband_platform::is_output_unread() {
        sleep(pause).await;
        pause = MAX_POLL.min(pause * 2);
    }
}
