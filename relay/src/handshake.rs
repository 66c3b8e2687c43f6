//! Starts a server, greets it with rmcp's client, and calls its `doctor` tool.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, ClientConfig, ClientJsonRpcMessage, Implementation, ProtocolVersion,
    ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use rmcp::{RoleClient, ServiceExt};
use serde_json::Value;
use tokio::sync::mpsc::{self, UnboundedReceiver};
use tokio::time::{sleep, timeout};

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
pub(crate) fn ask_doctor(mut command: Command, patience: Duration) -> Result<Value, Failure> {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().build().map_err(Failure::Spawn)?;
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    // So that a launcher can be ended together with what it launched.
    let mut server = sideband_platform::spawn_group(&mut command).map_err(Failure::Spawn)?;
    let (output, complaints) = (lines(server.stdout.take()), lines(server.stderr.take()));
    let seen = Arc::new(Seen::default());
    let pipes = Pipes { input: server.stdin.take(), output, seen: seen.clone() };

    runtime.block_on(async {
        let mut method = "initialize";
        let outcome = match timeout(patience, converse(pipes, &mut method)).await {
            Ok(Ok(report)) => Ok(report),
            Err(_) => Err(Failure::TimedOut(method)),
            Ok(Err(_)) if seen.garbage.load(Ordering::Relaxed) => Err(Failure::Garbled),
            Ok(Err(_)) if seen.end.load(Ordering::Relaxed) => {
                Err(Failure::Ended(complaint(complaints).await))
            }
            Ok(Err(error)) => Err(Failure::Refused(method, error.to_string())),
        };
        end(server).await;
        outcome
    })
}

/// Keeps `method` at the request that is open.
async fn converse(pipes: Pipes, method: &mut &'static str) -> Result<Value, Box<dyn std::error::Error>> {
    let name = Implementation::new("sideband-doctor", env!("CARGO_PKG_VERSION"));
    let config = ClientConfig::new(Default::default(), name);
    let client = config.with_protocol_version(ProtocolVersion::V_2025_06_18).serve(pipes).await?;
    *method = "tools/list";
    client.list_tools(None).await?;
    *method = "tools/call";
    let result = client.call_tool(CallToolRequestParams::new("doctor")).await?;
    Ok(result.structured_content.unwrap_or_default())
}

/// rmcp's own transport passes over a line that is not MCP, which not every host does.
struct Pipes {
    input: Option<ChildStdin>,
    output: UnboundedReceiver<String>,
    seen: Arc<Seen>,
}

/// What stopped the reading of the server's output.
#[derive(Default)]
struct Seen {
    garbage: AtomicBool,
    end: AtomicBool,
}

impl Transport<RoleClient> for Pipes {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        if let Some(input) = &mut self.input {
            // The few requests fit the pipe. If the server has ended, its output says so, and why.
            let _ = writeln!(input, "{}", serde_json::json!(message));
        }
        std::future::ready(Ok(()))
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        let Some(line) = self.output.recv().await else {
            self.seen.end.store(true, Ordering::Relaxed);
            return None;
        };
        let message = serde_json::from_str(&line).ok();
        self.seen.garbage.store(message.is_none(), Ordering::Relaxed);
        message
    }

    async fn close(&mut self) -> io::Result<()> {
        self.input = None;
        Ok(())
    }
}

/// The line of the error output that most likely names the cause. Node puts it above a stack trace.
async fn complaint(mut complaints: UnboundedReceiver<String>) -> String {
    let mut lines = Vec::new();
    let _ = timeout(GRACE, async { while complaints.recv_many(&mut lines, 64).await > 0 {} }).await;
    let names_error = |line: &&String| line.split(' ').next().is_some_and(|word| word.contains("Error"));
    match lines.iter().find(names_error).or(lines.last()) {
        Some(line) => line.trim().chars().filter(|c| !c.is_control()).take(MAX_COMPLAINT_CHARS).collect(),
        None => "it gave no reason".into(),
    }
}

/// The client has been dropped, which ends the server's input.
async fn end(mut server: Child) {
    let exit = async {
        while matches!(server.try_wait(), Ok(None)) {
            sleep(Duration::from_millis(5)).await;
        }
    };
    if timeout(GRACE, exit).await.is_err() {
        sideband_platform::kill_group(&server);
        let _ = server.wait();
    }
}

/// The stream's lines that are not blank, read on a thread that ends with the stream.
fn lines(stream: Option<impl Read + Send + 'static>) -> UnboundedReceiver<String> {
    let (sender, receiver) = mpsc::unbounded_channel();
    if let Some(stream) = stream {
        thread::spawn(move || {
            (BufReader::new(stream.take(MAX_OUTPUT_BYTES)).split(b'\n').map_while(Result::ok))
                .filter(|line| !line.trim_ascii().is_empty())
                .try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
        });
    }
    receiver
}
