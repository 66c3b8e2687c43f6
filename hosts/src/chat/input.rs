//! From a path to text: standard input, pipes, archives and encodings.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use zip::{ZipArchive, result::ZipError};

use super::{
    error::{Error, MAX_BYTES},
    host_files,
};
use crate::{entry::Host, lines::Source};

const ZIP_START: &[u8] = b"PK\x03\x04";
const ZSTD_START: &[u8] = b"\x28\xB5\x2F\xFD";
/// Holds the first record of nearly every transcript. The others are recognized once they are in memory.
const HEAD_BYTES: u64 = 256 << 10;

pub enum Input {
    /// As its host wrote it. It is not held in memory, so it has no limit.
    Transcript(Host, Source),
    Text(String),
}

pub fn open(path: &Path) -> Result<Input, Error> {
    let source = if path == Path::new("-") {
        Source::in_memory(path, read_to_limit(io::stdin(), Vec::new())?)
    } else {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_file() {
            Source::new(path, metadata.len(), file)
        } else {
            Source::in_memory(path, read_to_limit(file, Vec::new())?)
        }
    };
    let head = source.part(0..source.length.min(HEAD_BYTES)).to_vec()?;
    if let Some(host) = head.split(|byte| *byte == b'\n').next().and_then(host_files::host_of) {
        return Ok(Input::Transcript(host, source));
    }
    let bytes = if head.starts_with(ZIP_START) {
        unzip(&source)?
    } else if source.length > MAX_BYTES {
        return Err(Error::TooLarge);
    } else if head.starts_with(ZSTD_START) {
        read_to_limit(zstd::Decoder::new(&source.to_vec()?[..])?, Vec::new())?
    } else {
        source.to_vec()?
    };
    decode(&bytes).map(Input::Text)
}

fn read_to_limit(input: impl Read, mut bytes: Vec<u8>) -> Result<Vec<u8>, Error> {
    input.take((MAX_BYTES + 1).saturating_sub(bytes.len() as u64)).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES { Err(Error::TooLarge) } else { Ok(bytes) }
}

/// The conversations in an export of DSH, ChatGPT or Claude, one file after another.
fn unzip(source: &Source) -> Result<Vec<u8>, Error> {
    let bad = |error: ZipError| Error::BadArchive { cause: error.to_string() };
    let mut file = source.lock();
    let mut archive = ZipArchive::new(&mut *file).map_err(bad)?;
    let mut bytes = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(bad)?;
        if holds_conversations(&String::from_utf8_lossy(entry.name_raw())) {
            bytes = read_to_limit(entry, bytes)?;
            bytes.push(b'\n');
        }
    }
    if bytes.is_empty() { Err(Error::NothingInArchive) } else { Ok(bytes) }
}

/// ChatGPT numbers the files of a large export, and DSH puts its format's version in the name. Subagents' logs
/// and attached files lie deeper.
fn holds_conversations(name: &str) -> bool {
    let name = name.split_once('/').map_or(name, |(_folder, name)| name);
    let is = |start, end| name.starts_with(start) && name.ends_with(end);
    !name.contains('/') && (is("conversations", ".json") || is("session", ".jsonl"))
}

fn decode(bytes: &[u8]) -> Result<String, Error> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let start = text.trim_start();
    let start = start[..start.floor_char_boundary(1024)].to_ascii_lowercase();
    if start.contains('\0') || start.starts_with("%pdf-") {
        return Err(Error::NotText);
    }
    if is_malformed {
        return Err(Error::NotUtf8 {
            line: text.split('\u{FFFD}').next().unwrap_or_default().matches('\n').count() + 1,
        });
    }
    // ChatGPT's export has one, with every conversation in a script.
    if start.starts_with("<!doctype html") || start.starts_with("<html") {
        return Err(Error::WebPage);
    }
    Ok(text.into_owned())
}
