//! Finds a record's parent when it is not the record before it.

use std::hash::{DefaultHasher, Hasher};

use memchr::memmem::Finder;

use super::record::Record;
use crate::{error::Result, lines::Backward};

/// What lies between a record and its parent.
pub enum Gap {
    /// Other forks of the same turn, such as the results of parallel tools.
    SameTurn,
    /// Turns that the user went back over. The parent ends at this position.
    Rewound(u64),
    /// The parent is not in the file.
    Hole,
}

const FILTER_BITS: usize = 1 << 23;
/// After this many searches that ended at their floor, one whole pass is cheaper than more of them.
const MAX_SHORT_SEARCHES: usize = 16;

/// Proving a hole takes a pass over the whole file. That pass fills a Bloom filter of fixed size, so that the
/// next hole takes none.
#[derive(Default)]
pub struct Parents {
    filter: Vec<u8>,
    is_filter_complete: bool,
    short_searches: usize,
}

impl Parents {
    /// Looks back from the reader's position, no further than `floor`, and leaves the reader anywhere.
    pub fn gap_before(&mut self, lines: &mut Backward, parent: &str, floor: u64) -> Result<Gap> {
        let (byte, mask) = filter_bit(parent.as_bytes());
        if self.is_filter_complete && self.filter[byte] & mask == 0 {
            return Ok(Gap::Hole);
        }
        if self.filter.is_empty() {
            self.filter = vec![0; FILTER_BITS / 8];
        }
        let path = lines.source.path.clone();
        let key = Finder::new("\"uuid\"");
        let mut has_turn = false;
        loop {
            let end = lines.position();
            let Some(line) = lines.next()? else {
                self.is_filter_complete = true;
                return Ok(Gap::Hole);
            };
            let mut names_parent = false;
            for at in key.find_iter(line.bytes) {
                let uuid = line.bytes[at + key.needle().len()..]
                    .split(|byte| *byte == b'"')
                    .nth(1)
                    .unwrap_or_default();
                let (byte, mask) = filter_bit(uuid);
                self.filter[byte] |= mask;
                names_parent |= uuid == parent.as_bytes();
            }
            if (names_parent || !has_turn)
                && let Some(record) = Record::parse(line, &path)?
            {
                if record.uuid.as_deref() == Some(parent) {
                    return Ok(if has_turn { Gap::Rewound(end) } else { Gap::SameTurn });
                }
                has_turn |= record.starts_turn();
            }
            if line.offset < floor && self.short_searches < MAX_SHORT_SEARCHES {
                self.short_searches += 1;
                return Ok(Gap::Hole);
            }
        }
    }
}

fn filter_bit(uuid: &[u8]) -> (usize, u8) {
    let mut hasher = DefaultHasher::new();
    hasher.write(uuid);
    let bit = hasher.finish() as usize % FILTER_BITS;
    (bit / 8, 1 << (bit % 8))
}
