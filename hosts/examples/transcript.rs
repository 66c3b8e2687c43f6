//! Prints what Sideband reads in a transcript, as JSON Lines, oldest first: `transcript claude-code|codex PATH`.
//! The folder, the model and the work go to standard error.

use std::{env, error::Error, path::Path};

use serde_json::json;
use sideband_hosts::{Transcript, work::Reach};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, host, path] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: transcript claude-code|codex PATH".into());
    };
    let transcript = Transcript::open(serde_json::from_value(json!(host))?, Path::new(path))?;
    for message in transcript.messages().collect::<Result<Vec<_>, _>>()?.iter().rev() {
        println!("{}", json!({ "key": message.key, "role": message.role, "content": message.text }));
    }
    let (model, work) = (transcript.model()?, transcript.work(Reach::All)?);
    eprintln!("{}", json!({ "folder": transcript.folder(), "model": model, "work": work }));
    Ok(())
}
