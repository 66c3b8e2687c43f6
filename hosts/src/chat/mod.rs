//! Reads one conversation from a file that a person chose, in whichever format it is.

mod choice;
mod conversations;
mod document;
mod error;
mod exports;
mod host_files;
mod input;
mod logs;
mod message;

use std::path::Path;

use sideband_events::snapshot::{Message, Role};

pub use self::error::{Candidate, Error, Problem};
use self::{document::Document, input::Input};
use crate::{entry::Host, lines::Source, own_words, transcript::Transcript};

pub struct Chat {
    /// Which of several conversations was chosen: its id, else its number. The file alone does not name it.
    pub conversation: Option<String>,
    pub contents: Contents,
}

pub enum Contents {
    /// Claude Code's or Codex's, of which nothing has been read yet.
    Transcript(Transcript),
    /// The visible messages, oldest first.
    Messages(Vec<Message>),
}

impl Chat {
    /// The visible messages, oldest first. There is at least one.
    pub fn into_messages(self) -> Result<Vec<Message>, Error> {
        let messages = match self.contents {
            Contents::Messages(messages) => messages,
            Contents::Transcript(transcript) => host_files::messages(&transcript)?,
        };
        if messages.is_empty() { Err(Error::Empty) } else { Ok(messages) }
    }
}

/// Reads the file at `path`, or standard input for `-`. `choice` is a conversation's id, title or number.
pub fn read(path: &Path, choice: Option<&str>) -> Result<Chat, Error> {
    let text = match input::open(path)? {
        Input::Transcript(host, source) => return from_transcripts(host, &source, choice),
        Input::Text(text) => text,
    };
    if !document::is_json(path, &text) {
        // A capsule is a model's account, and must not gain the user's authority by being sent again.
        let role = if own_words::capsule_jobs(&text).next().is_some() { Role::Assistant } else { Role::User };
        let text = text.trim().replace("\r\n", "\n");
        let messages = Vec::from_iter((!text.is_empty()).then_some(Message { role, text }));
        let (_, conversation) = choice::choose(&[Default::default()], choice, |_| Some(messages.clone()))?;
        return Ok(Chat { conversation, contents: Contents::Messages(messages) });
    }
    let document = Document::new(&text);
    let values = document.values(|first| {
        logs::is_appended_to(first) || host_files::host_of(first.get().as_bytes()).is_some()
    })?;
    if let Some((host, source)) = host_files::reformatted(path, &values) {
        return from_transcripts(host, &source, choice);
    }
    let (labels, bodies): (Vec<_>, Vec<_>) = conversations::find(&document, &values)?.into_iter().unzip();
    let (index, conversation) =
        choice::choose(&labels, choice, |index| bodies[index].messages(&document).ok())?;
    Ok(Chat { conversation, contents: Contents::Messages(bodies[index].messages(&document)?) })
}

fn from_transcripts(host: Host, source: &Source, choice: Option<&str>) -> Result<Chat, Error> {
    let (labels, parts): (Vec<_>, Vec<_>) = host_files::split(host, source)?.into_iter().unzip();
    let open = |index: usize| Transcript::new(host, Source::clone(&parts[index]));
    let (index, conversation) =
        choice::choose(&labels, choice, |index| host_files::messages(&open(index).ok()?).ok())?;
    Ok(Chat { conversation, contents: Contents::Transcript(open(index)?) })
}
