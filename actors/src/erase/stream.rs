//! Erases the text of one job or run.

use sideband_events::{Command, Conflict, RunCommand, RunConflict, erasure, texts::IdRanges};
use sideband_projections::{Refusal, holds};

use crate::{
    error::{Result, refuse},
    journal::Tx,
};

/// One commit erases about this many texts, so that other writes never wait long.
pub(super) const TEXTS_PER_COMMIT: usize = 256;
/// An erasure that deletes nothing still costs about as much as this many texts.
pub(super) const TEXTS_PER_EVENT: usize = 4;

/// Records the erasure, deletes the texts that nothing else holds, and gives their number; `None` if the
/// stream was erased before. `holds` is up to date before and after.
pub(super) fn erase(tx: &mut Tx, id: &str) -> Result<Option<usize>> {
    let texts: IdRanges = holds::alone(tx.db()?, id)?.ids().collect();
    match tx.attempt(id, Command::Erase(texts.clone()))? {
        Ok(_) => {}
        Err(Conflict::Erased) => return Ok(None),
        Err(Conflict::Unknown) => match tx.attempt_run(id, RunCommand::Erase(texts.clone()))? {
            Ok(()) => {}
            Err(RunConflict::Erased) => return Ok(None),
            Err(RunConflict::Unknown) => return refuse(Refusal::NothingToForget { id: id.into() }),
            Err(conflict) => return refuse(Refusal::ForgetUnfinishedRun { run: id.into(), conflict }),
        },
        Err(conflict) => return refuse(Refusal::ForgetUnfinishedJob { job: id.into(), conflict }),
    }
    let db = tx.db()?;
    holds::advance(db)?;
    erasure::delete(db, &texts)?;
    Ok(Some(texts.ids().count()))
}
