//! Scopes, bounds and redacts a conversation, newest message first.

use sideband_events::{
    Coverage, Scope,
    snapshot::{Message, Role},
};
use sideband_redact::redact;
use sideband_text::reasoning;

use crate::{
    background::compute,
    error::Result,
    ports::{Conversation, Span, VisibleMessage},
};

/// A message that must be cut is read with this much more, so that a secret across the cut is still seen whole.
const CUT_MARGIN: usize = 16_000;

/// Messages to read at a time, past the default count, in search of the user's latest request.
const REACH_STEP: usize = 32;

/// Which messages to take.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    pub scope: Scope,
    /// The sender gave no scope, so a count is stretched until it holds a message of the user's.
    pub is_default: bool,
    pub max_chars: usize,
}

#[derive(Default)]
pub(super) struct Snapshot {
    /// Oldest first.
    pub messages: Vec<Message>,
    pub coverage: Coverage,
    pub redacted: u32,
    /// The messages read so far, with those that held only reasoning.
    pub read: usize,
    /// The conversation has messages before the default scope.
    pub has_earlier: bool,
}

/// The scope's newest messages, up to `max_chars`. `after` is the key of the message that `--new` starts after.
pub(super) async fn take(
    conversation: &dyn Conversation,
    wanted: Wanted,
    after: Option<String>,
) -> Result<Snapshot> {
    let max_chars = wanted.max_chars + CUT_MARGIN;
    let span = |skip, limit| Span { skip, limit, until: after.clone(), max_chars };
    let mut snapshot = Snapshot::default();
    loop {
        let limit = match wanted.left(&snapshot) {
            Some(0) if wanted.is_default && !snapshot.has_request() => Some(REACH_STEP),
            // One more than is wanted shows whether the default leaves any out.
            left => left.map(|left| left + usize::from(wanted.is_default)),
        };
        let page = conversation.read(span(snapshot.read, limit)).await?;
        let is_at_limit = wanted.is_default && limit == Some(page.messages.len());
        let is_last = page.messages.is_empty() || (page.done && !is_at_limit);
        let bytes = page.messages.iter().map(|message| message.text.len()).sum();
        let all_fit;
        (all_fit, snapshot) =
            compute(bytes, move || (snapshot.extend(page.messages, wanted), snapshot)).await?;
        if !all_fit {
            snapshot.coverage.omitted =
                conversation.count(span(snapshot.read, wanted.left(&snapshot))).await?;
        }
        if is_last || !all_fit || snapshot.has_earlier {
            break;
        }
    }
    snapshot.messages.reverse();
    snapshot.coverage.messages = snapshot.messages.len();
    snapshot.coverage.after = after;
    Ok(snapshot)
}

impl Wanted {
    /// How many more messages the scope's count takes.
    fn left(self, snapshot: &Snapshot) -> Option<usize> {
        match self.scope {
            Scope::Last(count) => Some((count as usize).saturating_sub(snapshot.read)),
            Scope::All | Scope::New | Scope::Note => None,
        }
    }
}

impl Snapshot {
    pub fn of_note(text: &str) -> Self {
        let clean = redact(text.trim());
        let coverage = Coverage { messages: 1, chars: clean.text.chars().count(), ..Coverage::default() };
        let messages = vec![Message { role: Role::User, text: clean.text.into_owned() }];
        Self { messages, coverage, redacted: clean.count, ..Self::default() }
    }

    fn has_request(&self) -> bool {
        self.messages.iter().any(|message| message.role == Role::User)
    }

    /// Adds older messages until the scope is full. False if one had no room.
    fn extend(&mut self, messages: Vec<VisibleMessage>, wanted: Wanted) -> bool {
        for message in messages {
            if wanted.is_default && wanted.left(self) == Some(0) && self.has_request() {
                self.has_earlier = true;
                break;
            }
            if !self.push(message, wanted.max_chars) {
                return false;
            }
        }
        true
    }

    /// Adds the next older message, and says whether there is room to go on. One that does not fit is left
    /// out, unless that would leave most of the limit unused: then its end is kept.
    fn push(&mut self, message: VisibleMessage, max_chars: usize) -> bool {
        let said = match message.role {
            Role::Assistant => reasoning::strip(&message.text),
            Role::User => message.text.as_str().into(),
        };
        if said.is_empty() {
            self.read += 1;
            self.coverage.through = self.coverage.through.take().or(message.key);
            return true;
        }
        let clean = redact(&said);
        let chars = clean.text.chars().count();
        let excess = (self.coverage.chars + chars).saturating_sub(max_chars);
        let cut = if message.cut > 0 { excess.max(CUT_MARGIN.min(chars.saturating_sub(1))) } else { excess };
        if cut > 0 && self.coverage.chars > max_chars / 2 {
            return false;
        }
        let start = clean.text.char_indices().nth(cut).map_or(0, |(offset, _)| offset);
        self.messages.push(Message { role: message.role, text: clean.text[start..].into() });
        self.read += 1;
        self.redacted += clean.count;
        self.coverage.chars += chars - cut;
        self.coverage.cut_chars += message.cut + cut;
        self.coverage.partial |= message.key.is_none();
        self.coverage.through = self.coverage.through.take().or(message.key);
        cut == 0
    }
}
