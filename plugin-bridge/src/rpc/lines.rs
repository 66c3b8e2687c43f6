//! One JSON message to a line, as both the engine's socket and MCP's standard streams carry them.

use std::io;

use serde::Serialize;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};

/// The longest line, in bytes.
pub const MAX_FRAME: usize = 64 << 20;

pub enum Line {
    Whole(Vec<u8>),
    /// It is over [`MAX_FRAME`]. The next read passes over the rest of it.
    TooLong,
}

pub struct Lines<R> {
    input: BufReader<R>,
    is_in_long_line: bool,
}

impl<R: AsyncRead + Unpin> Lines<R> {
    pub fn new(input: R) -> Self {
        Self { input: BufReader::with_capacity(64 * 1024, input), is_in_long_line: false }
    }

    /// The next line that is not blank; `None` at the end of the input.
    pub async fn read(&mut self) -> io::Result<Option<Line>> {
        loop {
            let mut line = Vec::new();
            if (&mut self.input).take(MAX_FRAME as u64 + 1).read_until(b'\n', &mut line).await? == 0 {
                return Ok(None);
            }
            let is_rest = self.is_in_long_line;
            self.is_in_long_line = !line.ends_with(b"\n");
            if is_rest {
                continue;
            }
            if line.len() > MAX_FRAME {
                return Ok(Some(Line::TooLong));
            }
            if !line.trim_ascii().is_empty() {
                return Ok(Some(Line::Whole(line)));
            }
        }
    }
}

pub fn to_line(message: &impl Serialize) -> serde_json::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}
