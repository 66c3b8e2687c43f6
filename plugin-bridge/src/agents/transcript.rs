//! A transcript, as a conversation that the engine reads from its end, page by page.

use std::sync::{Arc, Mutex, PoisonError};

use async_trait::async_trait;
use sideband_actors::ports::{Conversation, HostResult, Page, Span, VisibleMessage, Work};
use sideband_hosts::{Message, Messages, Result, Transcript, work::Reach};

use super::homes::off_thread;

const PAGE_BYTES: usize = 512 * 1024;

pub(super) struct FrozenTranscript(Arc<Mutex<Reader>>);

impl FrozenTranscript {
    pub fn new(transcript: Transcript) -> Self {
        let messages = transcript.messages();
        Self(Arc::new(Mutex::new(Reader { transcript, messages, passed: 0, until: None, is_done: false })))
    }

    async fn with<T: Send + 'static>(
        &self,
        read: impl FnOnce(&mut Reader) -> Result<T> + Send + 'static,
    ) -> HostResult<T> {
        let reader = self.0.clone();
        off_thread(move || read(&mut reader.lock().unwrap_or_else(PoisonError::into_inner))).await
    }
}

#[async_trait(?Send)]
impl Conversation for FrozenTranscript {
    async fn read(&self, span: Span) -> HostResult<Page> {
        self.with(move |reader| {
            reader.seek(&span)?;
            let (mut messages, mut bytes) = (Vec::new(), 0);
            while bytes < PAGE_BYTES {
                let Some(Message { key, role, text }) = reader.next_in(&span)? else {
                    return Ok(Page { messages, done: true });
                };
                let message = VisibleMessage::new(key, role, &text, span.max_chars);
                bytes += message.text.len() + size_of::<VisibleMessage>();
                messages.push(message);
            }
            Ok(Page { messages, done: false })
        })
        .await
    }

    async fn count(&self, span: Span) -> HostResult<usize> {
        self.with(move |reader| {
            reader.seek(&span)?;
            while reader.next_in(&span)?.is_some() {}
            Ok(reader.passed.saturating_sub(span.skip))
        })
        .await
    }

    async fn work(&self, span: Span) -> HostResult<Work> {
        self.with(move |reader| {
            reader.transcript.work(match (&span.until, span.limit) {
                (Some(key), _) => Reach::After(key),
                (None, Some(count)) => Reach::Last(count),
                (None, None) => Reach::All,
            })
        })
        .await
    }
}

/// It keeps its place, so that one page goes on where the last ended, and no message stays in memory.
struct Reader {
    transcript: Transcript,
    messages: Messages,
    passed: usize,
    until: Option<String>,
    is_done: bool,
}

impl Reader {
    fn seek(&mut self, span: &Span) -> Result<()> {
        if self.passed > span.skip || self.until != span.until {
            (self.messages, self.passed) = (self.transcript.messages(), 0);
            (self.until, self.is_done) = (span.until.clone(), false);
        }
        while self.passed < span.skip && self.next()?.is_some() {}
        Ok(())
    }

    fn next_in(&mut self, span: &Span) -> Result<Option<Message>> {
        let is_full = span.limit.is_some_and(|limit| self.passed >= span.skip + limit);
        if is_full { Ok(None) } else { self.next() }
    }

    fn next(&mut self) -> Result<Option<Message>> {
        if self.is_done {
            return Ok(None);
        }
        let message =
            self.messages.next().transpose()?.filter(|message| Some(&message.key) != self.until.as_ref());
        self.is_done = message.is_none();
        self.passed += usize::from(message.is_some());
        Ok(message)
    }
}
