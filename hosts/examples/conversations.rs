//! Prints what Sideband finds in a host's home, as JSON Lines: `conversations claude-code|codex HOME`.

use std::{env, error::Error};

use serde_json::json;
use sideband_hosts::Home;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, host, path] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: conversations claude-code|codex HOME".into());
    };
    let home = Home::new(serde_json::from_value(json!(host))?, path);
    for conversation in home.list()? {
        println!("{}", json!(conversation));
    }
    for live in home.live()? {
        println!("{}", json!(live));
    }
    Ok(())
}
