//! One end of a handoff, as people read it.

use std::fmt;

use serde::{Deserialize, Serialize};
use sideband_events::Address;
use sideband_text::frame::one_line;
use ts_rs::TS;

use crate::words::shorten;

/// An address, with its title at the time. The title of `agent:<name>` is its project's folder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Party {
    pub address: Address,
    pub title: Option<String>,
}

impl fmt::Display for Party {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let address = one_line(&self.address.to_string());
        match &self.title {
            Some(title) => write!(f, "{address} \"{}\"", shorten(title, 80)),
            None => f.write_str(&address),
        }
    }
}
