//! Composes a capsule's body, from a model's answer or from the messages alone, within its size limits.

use std::sync::Arc;

use sideband_events::{Fault, Route, snapshot};
use sideband_text::{compose, extract, prompt};

/// What a body is made from.
pub(super) struct Request {
    pub messages: Arc<[snapshot::Message]>,
    pub focus: Option<String>,
    pub route: Route,
    /// The model's final answer, on a route that calls one.
    pub answer: Option<String>,
    pub max_chars: usize,
    /// The most UTF-16 units that the header and the frame take.
    pub header: usize,
    /// The most UTF-16 units that the target takes, header included.
    pub target_limit: Option<usize>,
}

impl Request {
    pub fn compose(&self) -> Result<compose::Body, Fault> {
        let (source, focus) = (borrowed(&self.messages), self.focus.as_deref());
        if focus.is_some() && self.answer.as_deref().is_some_and(prompt::found_nothing) {
            return Err(Fault::NoMatch);
        }
        let room = self.target_limit.map(|limit| limit.saturating_sub(self.header));
        Ok(fit(self.max_chars, room, |max_chars| match (&self.answer, &source[..]) {
            (Some(answer), _) => compose::body(answer, &[], &source, focus, max_chars),
            (None, [notes]) if self.route == Route::Verbatim => compose::verbatim(notes.text, max_chars),
            (None, _) => compose::Body {
                text: extract::summarize(&source, focus, max_chars),
                redacted: 0,
                unverified: 0,
            },
        }))
    }
}

pub(super) fn borrowed(messages: &[snapshot::Message]) -> Vec<sideband_text::Message<'_>> {
    let role = |role| match role {
        snapshot::Role::User => sideband_text::Role::User,
        snapshot::Role::Assistant => sideband_text::Role::Assistant,
    };
    messages.iter().map(|it| sideband_text::Message { role: role(it.role), text: &it.text }).collect()
}

/// A body of at most `max_chars` characters that also fits `room`, which counts an emoji twice.
fn fit(max_chars: usize, room: Option<usize>, compose: impl Fn(usize) -> compose::Body) -> compose::Body {
    let Some(room) = room else { return compose(max_chars) };
    let mut limit = max_chars.min(room);
    loop {
        let body = compose(limit);
        match body.text.encode_utf16().count().saturating_sub(room) {
            excess if excess == 0 || limit <= room / 2 => return body,
            excess => limit = limit.saturating_sub(excess.max(limit / 16)).max(room / 2),
        }
    }
}
