//! Brings a store that an earlier version left up to this one.

use sideband_events::{Connection, Event, FORMAT, JobEvent, Result, Store, Time, log, texts::Staging};

use crate::{
    capsule, holds, jobs,
    projector::{Projector, is_current, rebuild},
};

/// Does nothing to a store that is up to date. All else is one transaction: a crash leaves the store as it was.
pub fn upgrade(store: &mut Store, now: Time) -> Result<()> {
    let is_old = Store::format(&store.db)? < FORMAT;
    if !is_old && is_current(&store.db)? {
        return Ok(());
    }
    store.in_bulk(|db| {
        rebuild(db)?;
        holds::reset(db)?;
        if is_old {
            seal_capsules(db, now)?;
            Store::mark_migrated(db)?;
        }
        Ok(())
    })
}

/// Format 1 rendered each capsule anew. The seals go at the end of the log, so every earlier hash stands.
fn seal_capsules(db: &Connection, now: Time) -> Result<()> {
    let (mut head, mut projector, mut after) = (log::head(db)?, Projector::default(), 0);
    loop {
        let page = jobs::page(db, after)?;
        let Some(last) = page.last() else { return Ok(()) };
        after = last.first_seq;
        for job in &page {
            let mut staging = Staging::default();
            let Some(seal) = capsule::seal(db, &mut staging, job)? else { continue };
            staging.store(db)?;
            let record = log::append(db, &mut head, now, &job.id, Event::Job(JobEvent::CapsuleSealed(seal)))?;
            projector.apply(db, &record)?;
        }
        projector.flush(db)?;
    }
}
