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

#[derive(Default)]
pub(super) struct Snapshot {
    /// Oldest first.
    pub messages: Vec<Message>,
    pub coverage: Coverage,
    pub redacted: u32,
    /// The messages read so far, with those that held only reasoning.
    read: usize,
}

/// The scope's newest messages, up to `max_chars`. `after` is the key of the message that `--new` starts after.
pub(super) async fn take(
    conversation: &dyn Conversation,
    scope: Scope,
    after: Option<String>,
    max_chars: usize,
) -> Result<Snapshot> {
    let rest = |skip: usize| Span {
        skip,
        limit: if let Scope::Last(count) = scope {
            Some((count as usize).saturating_sub(skip))
        } else {
            None
        },
        until: after.clone(),
        max_chars: max_chars + CUT_MARGIN,
    };
    let mut snapshot = Snapshot::default();
    loop {
        let page = conversation.read(rest(snapshot.read)).await?;
        let done = page.done || page.messages.is_empty();
        let bytes = page.messages.iter().map(|message| message.text.len()).sum();
        let all_fit;
        (all_fit, snapshot) = compute(bytes, move || {
            (page.messages.into_iter().all(|it| snapshot.push(it, max_chars)), snapshot)
        })
        .await?;
        if !all_fit {
            snapshot.coverage.omitted = conversation.count(rest(snapshot.read)).await?;
        }
        if done || !all_fit {
            break;
        }
    }
    snapshot.messages.reverse();
    snapshot.coverage.messages = snapshot.messages.len();
    snapshot.coverage.after = after;
    Ok(snapshot)
}

impl Snapshot {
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
