//! A chat file as the source of a handoff.

use std::{ffi::OsString, path::Path};

use anyhow::{Result, anyhow};
use sha2::{Digest, Sha256};
use sideband_actors::Source;
use sideband_events::{Address, snapshot::Message};
use sideband_hosts::chat;

/// The file's messages and, if it holds several conversations, the chosen one's name.
pub fn read(file: &Path, choice: Option<&str>) -> Result<(Vec<Message>, Option<String>)> {
    let read = chat::read(file, choice).and_then(|mut chat| {
        let conversation = chat.conversation.take();
        Ok((chat.into_messages()?, conversation))
    });
    let name = if file == Path::new("-") { "standard input".into() } else { file.display().to_string() };
    read.map_err(|error| match error {
        chat::Error::Transcript(error) => error.into(),
        _ if error.needs_choice() => {
            anyhow!("{name}: {error}\nChoose one by its id, title or number, as in --conversation '#1'")
        }
        _ => anyhow!("{name}: {error}"),
    })
}

pub fn source(file: &Path, conversation: Option<String>) -> Source {
    let mut path = file.canonicalize().unwrap_or_else(|_| file.into()).into_os_string();
    // Each conversation of a file is a source of its own, with its own mark for `--new`.
    path.extend(conversation.map(|name| OsString::from(format!("\0{name}"))));
    let digest = hex::encode(&Sha256::digest(path.as_encoded_bytes())[..6]);
    let name = file.file_name().filter(|name| *name != "-").map(|name| name.to_string_lossy().into_owned());
    let (address, title) = if name.is_some() { (digest, name) } else { ("stdin".into(), None) };
    Source { address: Address::File(address), title, folder: None, route: None }
}
