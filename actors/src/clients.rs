//! What is particular to an MCP client's handoff: its name, its scope, and notes that need no summary.

use sideband_events::{Address, Route, Scope};
use sideband_text::compose;

use crate::{
    Result, Submission,
    error::refuse,
    ports::Span,
    shared::{Shared, compute},
};

const MAX_NAME: usize = 64;

/// A client's name becomes an address and a header value, so it is one plain word.
pub(crate) fn check_name(name: &str) -> Result<()> {
    let is_plain = |it: char| it.is_ascii_lowercase() || it.is_ascii_digit() || "._-".contains(it);
    if name.starts_with(char::is_alphanumeric) && name.len() <= MAX_NAME && name.chars().all(is_plain) {
        return Ok(());
    }
    refuse(format!(
        "the client's name must be 1 to {MAX_NAME} lower-case letters, digits, `.`, `_` or `-`, and start with a \
         letter or a digit; set SIDEBAND_HOST to such a name"
    ))
}

pub(crate) fn address(name: &str) -> Result<Address> {
    check_name(name).map(|()| Address::Agent(name.into()))
}

/// A client chose the messages that it gave, so all of them count. Its notes go as they are only if they
/// fit whole and no focus asks for a selection; else they are summarized.
pub(crate) async fn vet(shared: &Shared, submission: &mut Submission) -> Result<()> {
    let Submission { sender, order, conversation, .. } = submission;
    let Address::Agent(name) = &sender.address else { return Ok(()) };
    check_name(name)?;
    order.scope.get_or_insert(Scope::All);
    if order.route != Some(Route::Verbatim) {
        return Ok(());
    }
    let max_chars = shared.config().settings.max_summary_chars;
    let mut page = conversation.read(Span { skip: 0, limit: Some(2), until: None, max_chars }).await?;
    let has_focus = order.focus.as_ref().is_some_and(|focus| !focus.trim().is_empty());
    let fits = match page.messages.pop() {
        Some(notes) if page.done && page.messages.is_empty() && notes.cut == 0 && !has_focus => {
            // Redacting and defusing can lengthen a text.
            let body = compute(notes.text.len(), move || compose::verbatim(&notes.text, usize::MAX)).await?;
            body.text.chars().count() <= max_chars
        }
        _ => false,
    };
    if !fits {
        order.route = None;
    }
    Ok(())
}
