//! Claude Code and Codex as hosts. They are read from their files, so they are there whether or not they run.

mod directory;
mod homes;
mod records;
mod transcript;
mod waker;
pub(crate) mod witness;

use std::rc::Rc;

use sideband_actors::ports::Host;
use sideband_events::HostKind;

pub(crate) use self::homes::Homes;
use self::{directory::Conversations, records::Transcripts, waker::WakeLine};

pub(crate) fn hosts(homes: &Rc<Homes>) -> Vec<Host> {
    let host = |kind| Host {
        kind,
        process: None,
        directory: Rc::new(Conversations { kind, homes: homes.clone() }),
        records: Rc::new(Transcripts { kind, homes: homes.clone() }),
        waker: Some(Rc::new(WakeLine { kind, homes: homes.clone() })),
        creator: None,
        models: None,
        rooms: None,
        tasks: None,
    };
    vec![host(HostKind::ClaudeCode), host(HostKind::Codex)]
}
