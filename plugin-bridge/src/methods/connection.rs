//! Meeting the engine, and sending it away.

use std::sync::Arc;

use semver::{Version, VersionReq};
use serde::{Deserialize, Serialize};
use sideband_actors::{Result, ports::Environment};
use sideband_projections::{Refusal, words::shorten};
use ts_rs::TS;

use super::method::Serve;
use crate::{VERSION, caller::Caller, trace};

methods! {
    "hello": Hello => Welcome,
    "stop": Stop => (),
}

/// A client's first request. Its shape and its answer's never change, so that any two versions can meet.
#[derive(Serialize, Deserialize, TS)]
pub struct Hello {
    pub version: String,
    /// The client's variables: its keys, proxies and hosts' homes. They are kept in memory alone.
    #[ts(type = "Record<string, string | undefined>")]
    pub environment: Environment,
}

#[derive(Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Welcome {
    pub version: String,
    pub process: u32,
    /// It finishes its commits and exits, as it does for a newer client. Start another.
    pub is_leaving: bool,
}

impl Serve for Hello {
    async fn serve(self, caller: &Caller) -> Result<Welcome> {
        let own = Version::parse(VERSION).expect("Cargo has checked the version");
        let is_compatible = VersionReq::parse(&self.version).is_ok_and(|compatible| compatible.matches(&own));
        if Version::parse(&self.version).is_ok_and(|client| client > own) {
            caller.leave.cancel();
        } else if !is_compatible {
            return Err(Refusal::OlderThanEngine {
                client: shorten(&self.version, 40),
                engine: VERSION.into(),
            }
            .into());
        }
        trace::set_level(self.environment.get("SIDEBAND_LOG"));
        caller.environment.replace(Arc::new(self.environment));
        caller.homes.learn(&caller.environment());
        Ok(Welcome {
            version: VERSION.into(),
            process: std::process::id(),
            is_leaving: caller.leave.is_cancelled(),
        })
    }
}

/// Has the engine finish its commits and exit. Unfinished jobs go on in the next.
#[derive(Serialize, Deserialize, TS)]
pub struct Stop {}

impl Serve for Stop {
    async fn serve(self, caller: &Caller) -> Result<()> {
        caller.leave.cancel();
        Ok(())
    }
}
