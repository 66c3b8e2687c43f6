//! Composes a capsule's body, from a model's answer or from the messages alone, within its size limits.

use std::sync::Arc;

use sideband_events::{Fault, Route, snapshot};
use sideband_text::{
    compose::{self, Body},
    extract,
    frame::units,
    prompt,
};

/// The most UTF-16 units of a built-in capsule, header included. Claude Code takes no more from a hook.
pub(super) const BUILT_IN_CAPSULE: usize = 10_000;

/// What a body is made from.
pub(super) struct Request {
    pub messages: Arc<[snapshot::Message]>,
    pub focus: Option<String>,
    /// The summary that this one follows, which a model has seen.
    pub earlier: Option<String>,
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
    pub fn compose(&self) -> Result<Body, Fault> {
        let (source, focus) = (borrowed(&self.messages), self.focus.as_deref());
        let room = self.target_limit.map(|limit| limit.saturating_sub(self.header));
        match (&self.answer, &source[..]) {
            (Some(answer), _) if focus.is_some() && prompt::found_nothing(answer) => Err(Fault::NoMatch),
            (Some(answer), _) => {
                // A name from the earlier summary is no invention, and nothing in it is the user's typing.
                let role = sideband_text::Role::Assistant;
                let earlier = self.earlier.as_deref().map(|text| sideband_text::Message { role, text });
                let source: Vec<_> = earlier.into_iter().chain(source.iter().copied()).collect();
                let body =
                    fit(self.max_chars, room, |max_chars| compose::body(answer, &source, focus, max_chars));
                if body.text.is_empty() {
                    return Err(Fault::Empty);
                }
                Ok(body)
            }
            (None, [notes]) if self.route == Route::Verbatim => {
                Ok(fit(self.max_chars, room, |max_chars| compose::verbatim(notes.text, max_chars)))
            }
            (None, _) => {
                let own_room = BUILT_IN_CAPSULE.saturating_sub(self.header);
                let room = own_room.min(self.max_chars).min(room.unwrap_or(usize::MAX));
                let text = extract::summarize(&source, focus, room).ok_or(Fault::NoMatch)?;
                Ok(Body { text, redacted: 0, unverified: 0 })
            }
        }
    }
}

pub(crate) fn borrowed(messages: &[snapshot::Message]) -> Vec<sideband_text::Message<'_>> {
    let role = |role| match role {
        snapshot::Role::User => sideband_text::Role::User,
        snapshot::Role::Assistant => sideband_text::Role::Assistant,
    };
    messages.iter().map(|it| sideband_text::Message { role: role(it.role), text: &it.text }).collect()
}

/// A body of at most `max_chars` characters that also fits `room`, which counts an emoji twice.
fn fit(max_chars: usize, room: Option<usize>, compose: impl Fn(usize) -> Body) -> Body {
    let Some(room) = room else { return compose(max_chars) };
    let mut limit = max_chars.min(room);
    loop {
        let body = compose(limit);
        match units(&body.text).saturating_sub(room) {
            excess if excess == 0 || limit <= room / 2 => return body,
            excess => limit = limit.saturating_sub(excess.max(limit / 16)).max(room / 2),
        }
    }
}
