//! `sideband forget`.

use anyhow::{Result, ensure};
use sideband_actors::erase::Forgotten;
use sideband_bridge::methods::audit::Forget;
use sideband_projections::capsule::counted;

use super::Progress;
use crate::{output::Output, place::Place};

pub async fn run(place: &Place, output: Output, typed: &str) -> Result<()> {
    // This reader is closed before the erasure, which it would hold up.
    let id = super::stream(&place.read()?.db, typed)?;
    let client = place.engine().await?;
    let progress = Progress::waiting("Erasing");
    let forgotten = client.call(&Forget { id }).await?;
    drop(progress);
    output.report(&forgotten, words)?;
    let then = match client.is_embedded {
        true => "run `sideband forget` again",
        false => "the engine finishes by itself; `sideband forget` confirms it",
    };
    ensure!(
        forgotten.complete,
        "the text is still in the store's files, because another program is reading the store. \
         Once that ends, {then}"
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
        lines.extend(shared_with.iter().map(|it| format!("  {} holds {}", it.id, counted(it.texts, "text"))));
        lines.extend(
            (*sharers > shared_with.len()).then(|| format!("  and {} more", sharers - shared_with.len())),
        );
    }
    lines.push(
        "The target's copy stays, as does the source conversation: Sideband erases only its own.".into(),
    );
    lines.join("\n")
}
