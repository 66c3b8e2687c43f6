//! `sideband forget`.

use anyhow::{Result, ensure};
use sideband_actors::Forgotten;
use sideband_bridge::methods::audit::Forget;
use sideband_projections::words::counted;

use super::progress::Progress;
use crate::{
    output::Output,
    place::{Place, owner},
};

pub async fn run(place: &Place, output: Output, typed: &str) -> Result<()> {
    // This reader is closed before the erasure, which it would hold up.
    let id = super::stream::find(&place.read_log()?.db, typed)?;
    let client = place.engine().await?;
    let progress = Progress::waiting("Erasing");
    let forgotten = client.call(&Forget { principal: owner(), id }).await?;
    drop(progress);
    output.report(&forgotten, words)?;
    ensure!(
        forgotten.complete,
        "the text is still in the store's files, because another program is reading the store. \
         Once that ends, run `sideband forget` again"
    );
    Ok(())
}

fn words(forgotten: &Forgotten) -> String {
    let Forgotten { id, already, deleted, sharers, shared_with, complete } = forgotten;
    let mut lines = vec![match (complete, already) {
        (false, _) => format!("Forgetting {id} is not finished."),
        (true, true) => format!("{id} is already forgotten."),
        (true, false) => format!("Forgot {id}: {} erased.", counted(*deleted, "stored text")),
    }];
    if *already {
        lines.push(
            "Any text that it shared stays until the other jobs that hold it are forgotten too.".into(),
        );
    } else if *sharers > 0 {
        lines.push("Text that it shared stays in the store until these are forgotten too:".into());
        lines.extend(
            shared_with.iter().map(|other| format!("  {} holds {}", other.id, counted(other.texts, "text"))),
        );
        lines.extend(
            (*sharers > shared_with.len()).then(|| format!("  and {} more", sharers - shared_with.len())),
        );
    }
    lines.push(
        "The target's copy stays, as does the source conversation: Sideband erases only its own.".into(),
    );
    lines.join("\n")
}
