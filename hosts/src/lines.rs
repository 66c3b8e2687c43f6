//! Lines of a file that its host may still be appending to, read from either end.

use std::{
    fs::File,
    io::{self, Cursor, Read, Seek, SeekFrom},
    ops::Range,
    path::Path,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use crate::{
    error::{Error, Result},
    folders::has_extension,
};

const CHUNK: usize = 16 << 10;
/// A record can hold pasted images. None has been seen near this size.
const MAX_LINE: usize = 256 << 20;

/// Far above any conversation, and far below what a small hostile archive can unpack to.
const MAX_UNPACKED: u64 = 4 << 30;

pub trait Bytes: Read + Seek + Send {}
impl<T: Read + Seek + Send> Bytes for T {}

/// The first `length` bytes of a file. It stays readable if the host moves or deletes the file.
#[derive(Clone)]
pub struct Source {
    pub path: Arc<Path>,
    pub length: u64,
    /// Where this source starts in the file, if the file holds several conversations.
    start: u64,
    bytes: Arc<Mutex<dyn Bytes>>,
}

impl Source {
    /// A `.zst` file cannot be read backwards, so it is unpacked into a private file that has no name.
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            let mut file = File::open(path)?;
            if has_extension(path, "zst") {
                let mut unpacked = tempfile::tempfile()?;
                if io::copy(&mut zstd::Decoder::new(file)?.take(MAX_UNPACKED), &mut unpacked)? == MAX_UNPACKED
                {
                    return Err(io::ErrorKind::FileTooLarge.into());
                }
                file = unpacked;
            }
            Ok(Self::new(path, file.metadata()?.len(), file))
        };
        open().map_err(Error::io(path))
    }

    pub fn new(path: &Path, length: u64, bytes: impl Bytes + 'static) -> Self {
        Self { path: path.into(), length, start: 0, bytes: Arc::new(Mutex::new(bytes)) }
    }

    pub fn in_memory(path: &Path, bytes: Vec<u8>) -> Self {
        Self::new(path, bytes.len() as u64, Cursor::new(bytes))
    }

    pub fn part(&self, range: Range<u64>) -> Self {
        Self { start: self.start + range.start, length: range.end - range.start, ..self.clone() }
    }

    /// All of it, for a source that is known to be small.
    pub fn to_vec(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.read(0, self.length as usize, &mut bytes)?;
        Ok(bytes)
    }

    /// The whole file, for a library that seeks in it.
    pub fn lock(&self) -> MutexGuard<'_, dyn Bytes + 'static> {
        self.bytes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn cut_at(self, length: u64) -> Result<Self> {
        if length > self.length {
            return Err(Error::Shrunk {
                path: self.path.to_path_buf(),
                expected: length,
                found: self.length,
            });
        }
        Ok(Self { length, ..self })
    }

    /// Appends `count` bytes from `offset` to `buffer`.
    fn read(&self, offset: u64, count: usize, buffer: &mut Vec<u8>) -> Result<()> {
        let mut bytes = self.lock();
        let filled = buffer.len();
        buffer.resize(filled + count, 0);
        let outcome: io::Result<()> = bytes
            .seek(SeekFrom::Start(self.start + offset))
            .and_then(|_| bytes.read_exact(&mut buffer[filled..]));
        outcome.map_err(Error::io(&self.path))
    }

    /// How much more to read for a line of which `held` bytes are known. Doubling keeps a long line linear.
    fn next_chunk(&self, held: usize, available: u64, offset: u64) -> Result<usize> {
        if held > MAX_LINE {
            return Err(Error::RecordTooLarge { path: self.path.to_path_buf(), offset, limit: MAX_LINE });
        }
        Ok(available.min(held.max(CHUNK) as u64) as usize)
    }
}

/// A line that is not blank.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub offset: u64,
    pub bytes: &'a [u8],
}

impl<'a> Line<'a> {
    fn new(offset: u64, bytes: &'a [u8]) -> Self {
        Self { offset, bytes: bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes) }
    }
}

/// Lines from the last to the first.
pub struct Backward {
    pub source: Source,
    buffer: Vec<u8>,
    /// Where `buffer` starts in the file.
    start: u64,
    /// Everything before this is unread.
    position: u64,
}

impl Backward {
    pub fn new(source: Source) -> Self {
        Self { buffer: Vec::new(), start: source.length, position: source.length, source }
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    /// The next line will be the one that ends at `position`.
    pub fn seek(&mut self, position: u64) {
        if !(self.start..=self.start + self.buffer.len() as u64).contains(&position) {
            self.buffer.clear();
            self.start = position;
        }
        self.position = position;
    }

    pub fn next(&mut self) -> Result<Option<Line<'_>>> {
        while self.position > 0 {
            let end = (self.position - self.start) as usize;
            // The last byte is the line's own break.
            let begin = match memchr::memrchr(b'\n', &self.buffer[..end.saturating_sub(1)]) {
                Some(newline) => newline + 1,
                None if self.start == 0 => 0,
                None => {
                    let count = self.source.next_chunk(end, self.start, self.position)?;
                    let mut buffer = Vec::with_capacity(count + end);
                    self.source.read(self.start - count as u64, count, &mut buffer)?;
                    buffer.extend_from_slice(&self.buffer[..end]);
                    (self.buffer, self.start) = (buffer, self.start - count as u64);
                    continue;
                }
            };
            self.position = self.start + begin as u64;
            if !self.buffer[begin..end].trim_ascii().is_empty() {
                return Ok(Some(Line::new(self.position, &self.buffer[begin..end])));
            }
        }
        Ok(None)
    }
}

/// Lines from the first to the last.
pub struct Forward<'a> {
    source: &'a Source,
    buffer: Vec<u8>,
    /// Where `buffer` starts in the file.
    start: u64,
    /// How much of `buffer` has been returned.
    used: usize,
}

impl<'a> Forward<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, buffer: Vec::new(), start: 0, used: 0 }
    }

    pub fn next(&mut self) -> Result<Option<Line<'_>>> {
        loop {
            let (begin, read_to) = (self.used, self.start + self.buffer.len() as u64);
            self.used = match memchr::memchr(b'\n', &self.buffer[begin..]) {
                Some(newline) => begin + newline + 1,
                None if read_to < self.source.length => {
                    self.buffer.drain(..begin);
                    (self.start, self.used) = (self.start + begin as u64, 0);
                    let count =
                        self.source.next_chunk(self.buffer.len(), self.source.length - read_to, read_to)?;
                    self.source.read(read_to, count, &mut self.buffer)?;
                    continue;
                }
                None if begin == self.buffer.len() => return Ok(None),
                None => self.buffer.len(),
            };
            if !self.buffer[begin..self.used].trim_ascii().is_empty() {
                return Ok(Some(Line::new(self.start + begin as u64, &self.buffer[begin..self.used])));
            }
        }
    }
}
