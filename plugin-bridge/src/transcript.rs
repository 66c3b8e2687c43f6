//! A conversation that is already in memory: a chat file, or what an MCP client sent.

use sha2::{Digest, Sha256};
use sideband_actors::ports::{Page, Span, VisibleMessage};
use sideband_events::snapshot::Message;

const PAGE_BYTES: usize = 256 * 1024;

/// Messages, oldest first.
pub struct Transcript(Vec<Message>);

impl Transcript {
    /// Blank messages are left out.
    pub fn new(mut messages: Vec<Message>) -> Self {
        messages.retain(|message| !message.text.trim().is_empty());
        Self(messages)
    }

    /// The number of messages, which stands for the log position of a source that has no log.
    pub fn boundary(&self) -> u64 {
        self.0.len() as u64
    }

    /// A message's place and a few bits of its text: enough to notice that a file was rewritten, and too
    /// few to confirm a guess at erased text.
    fn key(&self, index: usize) -> String {
        format!("{index}:{}", hex::encode(&Sha256::digest(&self.0[index].text)[..2]))
    }

    /// The span's indices, newest first.
    fn indices(&self, span: &Span) -> impl ExactSizeIterator<Item = usize> {
        let mark = span.until.as_ref().and_then(|key| {
            let index: usize = key.split_once(':')?.0.parse().ok()?;
            (index < self.0.len() && self.key(index) == *key).then_some(index + 1)
        });
        (mark.unwrap_or(0)..self.0.len()).rev().skip(span.skip).take(span.limit.unwrap_or(usize::MAX))
    }

    pub(crate) fn page(&self, span: &Span) -> Page {
        let (mut messages, mut bytes) = (Vec::new(), 0);
        let mut indices = self.indices(span);
        while bytes < PAGE_BYTES
            && let Some(index) = indices.next()
        {
            let Message { role, text } = &self.0[index];
            let start = text.char_indices().nth_back(span.max_chars).map_or(0, |(at, it)| at + it.len_utf8());
            let (cut, kept) = text.split_at(start);
            bytes += kept.len() + size_of::<VisibleMessage>();
            messages.push(VisibleMessage {
                key: Some(self.key(index)),
                role: *role,
                text: kept.into(),
                cut: cut.chars().count(),
            });
        }
        Page { messages, done: indices.len() == 0 }
    }

    pub(crate) fn count(&self, span: &Span) -> usize {
        self.indices(span).len()
    }
}
