//! Checks the chain, the texts and the projections, in one pass over the log and without writing to it.

mod problem;
mod tables;
mod texts;

use std::thread;

use serde::Serialize;
use sideband_events::{
    Connection, Error, FORMAT, Result, Store, erasure,
    log::{self, Hash, Head},
};

pub use self::problem::Problem;
use self::{problem::Stop, tables::Rebuild, texts::Texts};

/// What a check found. It stops at the first problem, so the counts and the head are of what came before.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub events: u64,
    /// The hash of the last sound event.
    pub head: String,
    pub texts: u64,
    pub erased_texts: u64,
    /// The event that has the hash which was asked about.
    pub earlier_head: Option<u64>,
    /// Erased text may still be in the store's files.
    pub erasure_unfinished: bool,
    pub problem: Option<Problem>,
}

/// Checks the store as `db` sees it, which must not change meanwhile: read it in a transaction.
///
/// `earlier` is a head hash from any earlier time, which must still be in the chain. `progress` gets each
/// event's number.
pub fn check(db: &Connection, earlier: Option<Hash>, progress: impl FnMut(u64)) -> Result<Report> {
    let (mut report, mut head) = (Report::default(), Head::default());
    let problem = match examine(db, earlier, progress, &mut head, &mut report) {
        Ok(()) => None,
        Err(Stop::Found(problem)) => Some(problem),
        Err(Stop::Failed(error)) => return Err(error),
    };
    Ok(Report { events: head.seq, head: hex::encode(head.hash), problem, ..report })
}

fn examine(
    db: &Connection,
    earlier: Option<Hash>,
    mut progress: impl FnMut(u64),
    head: &mut Head,
    report: &mut Report,
) -> Result<(), Stop> {
    report.erasure_unfinished = erasure::is_unfinished(db)?;
    report.earlier_head = (earlier == Some(head.hash)).then_some(0);
    let mut texts = Texts::new(db)?;
    let fresh = thread::scope(|scope| {
        let mut rebuild = Rebuild::start(scope, db)?;
        let scanned = log::scan(db, 0, |row| {
            let seq = head.seq + 1;
            progress(seq);
            let (record, next) = row.check(head).map_err(|why| Stop::at(seq, why))?;
            texts.check(&record)?;
            *head = next;
            report.earlier_head = report.earlier_head.or((earlier == Some(next.hash)).then_some(seq));
            rebuild.push(record)
        });
        // The rebuild is behind the scan, so what it finds comes first in the log.
        rebuild.finish().and_then(|fresh| scanned.map(|()| fresh))
    })?;
    (report.texts, report.erased_texts) = texts.counts();
    if earlier.is_some() && report.earlier_head.is_none() {
        let why = "no event has the hash given as --head: the log has lost its tail, was rewritten, or is another store's";
        return Err(Stop::at(None, why));
    }
    texts.check_strays()?;
    // An older format's projections are never read: the migration makes them anew.
    if Store::format(db)? < FORMAT {
        return Ok(());
    }
    tables::compare(db, &fresh)
}

/// What SQLite finds wrong with its own pages and indexes. It is slow, so give it a connection and a thread.
pub fn check_file(db: &Connection) -> Result<Option<Problem>> {
    // It looks up every row in every index, at random.
    db.execute_batch("PRAGMA cache_size = -16000")?;
    let verdict = db.query_row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0));
    let why = match verdict.map_err(Error::from) {
        Ok(verdict) if verdict == "ok" => return Ok(None),
        Ok(why) | Err(Error::Damaged(why)) => sideband_text::frame::one_line(&why),
        Err(error) => return Err(error),
    };
    Ok(Some(Problem { seq: None, text: format!("the database file is damaged: {why}") }))
}
