//! What people and models wrote: stored once, outside the chain, so that it can be erased.

use std::{
    collections::{BTreeMap, HashMap},
    fmt,
    ops::RangeInclusive,
    str::FromStr,
};

use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_bytes::ByteArray;
use sha2::{Digest, Sha256};

use crate::error::{Error, Result};

/// A SHA-256 digest.
pub type Hash = [u8; 32];
type Salt = [u8; 16];

/// An event's handle on a text, written as `id:digest`. Without the salt, the digest says nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextRef {
    pub id: u64,
    pub digest: Hash,
}

impl TextRef {
    fn new(id: u64, salt: &[u8], fingerprint: &[u8]) -> Self {
        Self { id, digest: Sha256::new().chain_update(salt).chain_update(fingerprint).finalize().into() }
    }
}

impl fmt::Display for TextRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.id, hex::const_encode::<32, false>(&self.digest).as_str())
    }
}

impl FromStr for TextRef {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parsed = text.split_once(':').and_then(|(id, hex)| {
            let mut digest = Hash::default();
            hex::decode_to_slice(hex, &mut digest).ok()?;
            Some(Self { id: id.parse().ok()?, digest })
        });
        parsed.ok_or("not a text reference")
    }
}

impl Serialize for TextRef {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => serializer.serialize_str(&self.to_string()),
            false => (self.id, ByteArray::new(self.digest)).serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for TextRef {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            return <&str>::deserialize(deserializer)?.parse().map_err(de::Error::custom);
        }
        let (id, digest): (u64, ByteArray<32>) = Deserialize::deserialize(deserializer)?;
        Ok(Self { id, digest: digest.into_array() })
    }
}

/// Text ids in order, as runs of `[first, last]`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct IdRanges(pub Vec<(u64, u64)>);

impl IdRanges {
    pub fn ids(&self) -> impl Iterator<Item = u64> + '_ {
        self.0.iter().flat_map(|&(first, last)| first..=last)
    }
}

impl FromIterator<u64> for IdRanges {
    fn from_iter<I: IntoIterator<Item = u64>>(ids: I) -> Self {
        let mut runs: Vec<(u64, u64)> = Vec::new();
        for id in ids {
            match runs.last_mut() {
                Some((_, last)) if *last + 1 == id => *last = id,
                _ => runs.push((id, id)),
            }
        }
        Self(runs)
    }
}

/// A set of text ids, at one bit each: for each block of 64 ids, a mask.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct IdSet(pub BTreeMap<u64, u64>);

impl IdSet {
    pub fn contains(&self, id: u64) -> bool {
        self.0.get(&(id / 64)).is_some_and(|mask| mask >> (id % 64) & 1 == 1)
    }

    /// In rising order.
    pub fn ids(&self) -> impl Iterator<Item = u64> + '_ {
        self.0.iter().flat_map(|(block, mask)| {
            (0..64).filter(move |bit| mask >> bit & 1 == 1).map(move |bit| block * 64 + bit)
        })
    }
}

impl Extend<u64> for IdSet {
    fn extend<I: IntoIterator<Item = u64>>(&mut self, ids: I) {
        ids.into_iter().for_each(|id| *self.0.entry(id / 64).or_default() |= 1 << (id % 64));
    }
}

/// A text as the database holds it.
pub struct Row<'a> {
    pub id: u64,
    fingerprint: &'a [u8],
    pub salt: &'a [u8],
    pub body: &'a [u8],
}

impl Row<'_> {
    pub fn handle(&self) -> TextRef {
        TextRef::new(self.id, self.salt, self.fingerprint)
    }

    /// Whether the body is the one that the handle speaks for.
    pub fn is_intact(&self) -> bool {
        Sha256::digest(self.body)[..] == *self.fingerprint
    }
}

/// Shows `each` the stored texts with these ids, in order and in flat memory.
pub fn scan<E: From<Error>>(
    db: &Connection,
    ids: RangeInclusive<u64>,
    mut each: impl FnMut(Row) -> Result<(), E>,
) -> Result<(), E> {
    fn columns<'a>(row: &'a rusqlite::Row) -> rusqlite::Result<Row<'a>> {
        let bytes = |column: usize| rusqlite::Result::<_>::Ok(row.get_ref(column)?.as_bytes()?);
        Ok(Row { id: row.get(0)?, fingerprint: bytes(1)?, salt: bytes(2)?, body: bytes(3)? })
    }
    let mut statement =
        db.prepare_cached("SELECT * FROM texts WHERE id BETWEEN ? AND ? ORDER BY id").map_err(Error::from)?;
    let bounds = [ids.start(), ids.end()].map(|id| i64::try_from(*id).unwrap_or(i64::MAX));
    let mut rows = statement.query(bounds).map_err(Error::from)?;
    while let Some(row) = rows.next().map_err(Error::from)? {
        each(columns(row).map_err(Error::from)?)?;
    }
    Ok(())
}

/// The handle of the text with this id, without reading its body; `None` once erased.
pub fn handle(db: &Connection, id: u64) -> Result<Option<TextRef>> {
    let found =
        db.prepare_cached("SELECT salt, fingerprint FROM texts WHERE id = ?")?.query_row([id], |row| {
            Ok(TextRef::new(id, row.get_ref(0)?.as_bytes()?, row.get_ref(1)?.as_bytes()?))
        });
    Ok(found.optional()?)
}

/// The highest id that a text ever had.
pub fn last_id(db: &Connection) -> Result<u64> {
    Ok(db
        .prepare_cached("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'texts'")?
        .query_row([], |row| row.get(0))?)
}

fn fingerprint(text: &str) -> Hash {
    Sha256::digest(text).into()
}

fn find_by(db: &Connection, fingerprint: &Hash) -> Result<Option<TextRef>> {
    let found = db
        .prepare_cached("SELECT id, salt FROM texts WHERE fingerprint = ?")?
        .query_row([fingerprint], |row| Ok(TextRef::new(row.get(0)?, &row.get::<_, Salt>(1)?, fingerprint)));
    Ok(found.optional()?)
}

/// The handle of `text`, if it is stored.
pub fn find(db: &Connection, text: &str) -> Result<Option<TextRef>> {
    find_by(db, &fingerprint(text))
}

/// The text with this id and the handle that its stored bytes give; `None` once erased.
pub fn load(db: &Connection, id: u64) -> Result<Option<(TextRef, String)>> {
    let row: Option<(Salt, String)> = db
        .prepare_cached("SELECT salt, body FROM texts WHERE id = ?")?
        .query_row([id], |row| row.try_into())
        .optional()?;
    Ok(row.map(|(salt, body)| (TextRef::new(id, &salt, &fingerprint(&body)), body)))
}

/// The text behind a handle, checked against its digest; `None` once erased.
pub fn get(db: &Connection, text: TextRef) -> Result<Option<String>> {
    match load(db, text.id)? {
        Some((found, _)) if found != text => {
            Err(Error::Damaged(format!("text {} does not match its digest", text.id)))
        }
        found => Ok(found.map(|(_, body)| body)),
    }
}

/// A text that a job which is not erased must still have.
pub fn require(db: &Connection, text: TextRef) -> Result<String> {
    get(db, text)?.ok_or_else(|| Error::Damaged(format!("text {} is missing", text.id)))
}

/// New texts that wait for the event which refers to them, so that a refused command stores nothing.
#[derive(Default)]
pub struct Staging {
    rows: Vec<(u64, Hash, Salt, String)>,
    handles: HashMap<Hash, TextRef>,
}

impl Staging {
    /// The handle that `text` has, or will have after [`Self::store`].
    pub fn add(&mut self, db: &Connection, text: &str) -> Result<TextRef> {
        let fingerprint = fingerprint(text);
        if let Some(handle) = self.handles.get(&fingerprint) {
            return Ok(*handle);
        }
        if let Some(handle) = find_by(db, &fingerprint)? {
            return Ok(handle);
        }
        let last = self.rows.last().map_or_else(|| last_id(db), |(id, ..)| Ok(*id))?;
        let salt = uuid::Uuid::new_v4().into_bytes();
        let handle = TextRef::new(last + 1, &salt, &fingerprint);
        self.rows.push((handle.id, fingerprint, salt, text.into()));
        self.handles.insert(fingerprint, handle);
        Ok(handle)
    }

    /// Writes the staged texts, inside the caller's transaction.
    pub fn store(self, db: &Connection) -> Result<()> {
        for row in self.rows {
            db.prepare_cached("INSERT INTO texts VALUES (?, ?, ?, ?)")?.execute(row)?;
        }
        Ok(())
    }
}
