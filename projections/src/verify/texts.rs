//! Every text is what its events say, and is gone exactly where an erasure says so.

use std::collections::{HashMap, HashSet};

use sideband_events::{
    Connection, Record, Result, TextRef, erasure,
    snapshot::Manifest,
    texts::{self, IdSet},
};

use super::problem::Stop;

/// Snapshots to remember as checked, since several targets share one.
const REMEMBERED: usize = 1024;
/// Texts get their ids in the order of the log, so they are read beside it, this far ahead.
const READ_AHEAD: u64 = 512;
/// Handles kept at hand. Most events refer to recent texts.
const RECENT: u64 = 16_384;

pub(super) struct Texts<'a> {
    db: &'a Connection,
    last_id: u64,
    /// The texts below this id have been read.
    unread: u64,
    recent: HashMap<u64, TextRef>,
    stored: IdSet,
    /// Texts whose body is not the one that their row speaks for.
    changed: IdSet,
    referred_to: IdSet,
    /// What the whole log says is erased. It is read when the first text turns out to be missing.
    erased: Option<IdSet>,
    /// The last stream that was found to have an erasure.
    excused: String,
    sound_snapshots: HashSet<String>,
}

impl<'a> Texts<'a> {
    pub fn new(db: &'a Connection) -> Result<Self> {
        let (recent, stored, changed, referred_to, excused, sound_snapshots) = Default::default();
        let last_id = texts::last_id(db)?;
        Ok(Self {
            db,
            last_id,
            unread: 0,
            recent,
            stored,
            changed,
            referred_to,
            erased: None,
            excused,
            sound_snapshots,
        })
    }

    /// Reads on to the text with this id. Each body is read once, however many events refer to it.
    fn read_to(&mut self, id: u64) -> Result<()> {
        if id < self.unread {
            return Ok(());
        }
        let last = id.saturating_add(READ_AHEAD);
        let ids = std::mem::replace(&mut self.unread, last.saturating_add(1))..=last;
        texts::scan(self.db, ids, |row| {
            self.stored.extend([row.id]);
            self.changed.extend((!row.is_intact()).then_some(row.id));
            self.recent.insert(row.id % RECENT, row.handle());
            Ok(())
        })
    }

    pub fn check(&mut self, record: &Record) -> Result<(), Stop> {
        let bad = |why: String| Err(Stop::at(record.seq, why));
        for text in record.event.texts() {
            if self.handle(record, text.id)?.is_some_and(|found| found != text) {
                return bad(format!("its text {} does not match its digest", text.id));
            }
        }
        if let Some(manifest) = Manifest::of(self.db, &record.event)?
            && !self.sound_snapshots.contains(&manifest.digest)
        {
            let handles = manifest.messages.ids().map(|id| self.handle(record, id));
            let handles: Vec<_> = handles.collect::<Result<_, _>>()?;
            if !handles.into_iter().collect::<Option<Vec<_>>>().is_some_and(|all| manifest.covers(&all)) {
                return bad("the messages of its snapshot do not match their digest".into());
            }
            if self.sound_snapshots.len() == REMEMBERED {
                self.sound_snapshots.clear();
            }
            self.sound_snapshots.insert(manifest.digest);
        }
        let Some(erased) = erasure::of(&record.event) else { return Ok(()) };
        self.read_to(erased.0.iter().map(|(_, last)| *last).max().unwrap_or_default())?;
        match erased.ids().find(|id| *id > self.last_id || self.stored.contains(*id)) {
            Some(id) => bad(format!("it erased text {id}, which is still stored or never was")),
            None => self.erased().map(drop),
        }
    }

    /// The handle that a stored text gives; `None` for one that is rightly gone.
    fn handle(&mut self, record: &Record, id: u64) -> Result<Option<TextRef>, Stop> {
        let bad = |why: &str| Err(Stop::at(record.seq, format!("its text {id} {why}")));
        self.read_to(id)?;
        if self.changed.contains(id) {
            return bad("does not match its digest");
        }
        if self.stored.contains(id) {
            self.referred_to.extend([id]);
            let recent = self.recent.get(&(id % RECENT)).filter(|it| it.id == id);
            return Ok(recent.map_or_else(|| texts::handle(self.db, id), |it| Ok(Some(*it)))?);
        }
        if !self.erased()?.contains(id) {
            return bad("is missing, and no erasure accounts for it");
        }
        if self.excused != record.stream && !erasure::is_recorded(self.db, &record.stream)? {
            return bad("was erased while this event still held it");
        }
        self.excused.clone_from(&record.stream);
        Ok(None)
    }

    fn erased(&mut self) -> Result<&IdSet, Stop> {
        if self.erased.is_none() {
            // These events are not yet checked, so their ranges could be of any length.
            let (mut erased, last) = (IdSet::default(), self.last_id);
            erasure::scan(self.db, |texts| erased.extend(texts.ids().take_while(|id| *id <= last)))?;
            self.erased = Some(erased);
        }
        Ok(self.erased.get_or_insert_default())
    }

    /// After the last event: no text is stored that `forget` could not reach.
    pub fn check_strays(&mut self) -> Result<(), Stop> {
        self.read_to(u64::MAX)?;
        let Some(id) = self.stored.ids().find(|id| !self.referred_to.contains(*id)) else { return Ok(()) };
        Err(Stop::at(None, format!("text {id} belongs to no event: the log may have lost its tail")))
    }

    /// How many texts are stored, and how many erased.
    pub fn counts(&self) -> (u64, u64) {
        (self.stored.ids().count() as u64, self.erased.iter().flat_map(IdSet::ids).count() as u64)
    }
}
