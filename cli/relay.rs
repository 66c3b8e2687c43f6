use anyhow::Result;
use clap::Subcommand;

use crate::{output::Output, place::Place};

#[derive(Subcommand)]
pub enum Command {}

impl Command {
    pub async fn run(self, _: &Place, _: Output) -> Result<()> {
        match self {}
    }
}
