//! Finds a job, a run or a setup by the start of its id.

use anyhow::{Result, bail};
use sideband_events::{Connection, log};
use sideband_projections::words::shorten;

/// The one stream whose id starts with `typed`. It asks the log, so it needs no projection.
pub fn find(db: &Connection, typed: &str) -> Result<String> {
    let lower = typed.trim().to_lowercase();
    let mut found = Vec::new();
    for kind in ["sb-", "run-", "setup-"] {
        let rest = lower.strip_prefix(kind).unwrap_or(&lower);
        if !rest.is_empty() {
            found.extend(log::streams(db, &format!("{kind}{rest}"), 5)?);
        }
    }
    let typed = shorten(typed, 80);
    match <[String; 1]>::try_from(found) {
        Ok([id]) => Ok(id),
        Err(none) if none.is_empty() => bail!("no job matches \"{typed}\"; `log` lists them"),
        Err(ids) => bail!("\"{typed}\" matches several jobs; type more of the id:\n{}", ids.join("\n")),
    }
}
