//! A conversation that is already in memory: a chat file, or what an MCP client sent.

use async_trait::async_trait;
use sha2::{Digest, Sha256};
use sideband_actors::ports::{Conversation, HostResult, Page, Span, VisibleMessage};
use sideband_events::snapshot::Message;

const PAGE_BYTES: usize = 256 * 1024;

pub struct InMemory {
    /// Oldest first.
    messages: Vec<Message>,
    /// For each message, a few bits of it and of all before it: enough to notice another conversation under
    /// the same name, and too few to recover erased text from.
    checksums: Vec<[u8; 3]>,
}

impl InMemory {
    /// Blank messages are left out.
    pub fn new(mut messages: Vec<Message>) -> Self {
        messages.retain(|message| !message.text.trim().is_empty());
        let mut so_far = Sha256::new();
        let checksum = |Message { role, text }: &Message| {
            so_far.update(format!("{role} {}\n", text.len()));
            so_far.update(text);
            let digest = so_far.clone().finalize();
            [digest[0], digest[1], digest[2]]
        };
        Self { checksums: messages.iter().map(checksum).collect(), messages }
    }

    /// The number of messages, which stands for the log position of a source that has no log.
    pub fn boundary(&self) -> u64 {
        self.messages.len() as u64
    }

    fn key(&self, index: usize) -> String {
        format!("{index}:{}", hex::encode(self.checksums[index]))
    }

    /// The span's indices, newest first.
    fn indices(&self, span: &Span) -> impl ExactSizeIterator<Item = usize> {
        let after_mark = span.until.as_ref().and_then(|key| {
            let index: usize = key.split_once(':')?.0.parse().ok()?;
            (index < self.messages.len() && self.key(index) == *key).then_some(index + 1)
        });
        (after_mark.unwrap_or(0)..self.messages.len())
            .rev()
            .skip(span.skip)
            .take(span.limit.unwrap_or(usize::MAX))
    }

    pub(crate) fn page(&self, span: &Span) -> Page {
        let (mut messages, mut bytes) = (Vec::new(), 0);
        let mut indices = self.indices(span);
        while bytes < PAGE_BYTES
            && let Some(index) = indices.next()
        {
            let Message { role, text } = &self.messages[index];
            let message = VisibleMessage::new(self.key(index), *role, text, span.max_chars);
            bytes += message.text.len() + size_of::<VisibleMessage>();
            messages.push(message);
        }
        Page { messages, done: indices.len() == 0 }
    }

    pub(crate) fn length(&self, span: &Span) -> usize {
        self.indices(span).len()
    }
}

#[async_trait(?Send)]
impl Conversation for InMemory {
    async fn read(&self, span: Span) -> HostResult<Page> {
        Ok(self.page(&span))
    }

    async fn count(&self, span: Span) -> HostResult<usize> {
        Ok(self.length(&span))
    }
}
