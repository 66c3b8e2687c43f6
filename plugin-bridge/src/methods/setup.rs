//! `sideband setup` and `sideband remove`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use sideband_actors::{Principal, Result};
use sideband_hosts::Host;
use sideband_projections::Refusal;
use sideband_relay::{FileChange, Step};
use ts_rs::TS;

use super::method::Serve;
use crate::{caller::Caller, setup::Site};

methods! {
    "setUp": SetUp => Vec<FileChange>,
}

/// Puts Sideband into Claude Code and Codex, or takes it out. The caller's variables say where their homes are.
#[derive(Serialize, Deserialize, TS)]
pub struct SetUp {
    pub principal: Principal,
    pub folder: PathBuf,
    #[ts(type = r#"Array<"claude-code" | "codex">"#)]
    pub hosts: Vec<Host>,
    /// The program to install. Absent for a removal, which with no `hosts` takes out everything.
    pub executable: Option<PathBuf>,
}

impl SetUp {
    pub fn steps(&self, site: &Site) -> Result<Vec<Step>, sideband_relay::Error> {
        match &self.executable {
            Some(executable) => site.install(&self.hosts, executable),
            None => site.uninstall(&self.hosts),
        }
    }
}

impl Serve for SetUp {
    async fn serve(self, caller: &Caller) -> Result<Vec<FileChange>> {
        let site = Site::new(caller.homes.store(), (*caller.environment()).clone(), self.folder.clone());
        let steps = self.steps(&site).map_err(|error| Refusal::SetupFailed { why: error.to_string() })?;
        caller.engine.setups.apply(&self.principal, steps, self.executable.is_none()).await
    }
}
