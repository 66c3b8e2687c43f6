//! The facts: event types, the pure state machines and the SQLite log.

mod address;
mod decide;
mod effect;
pub mod environment;
pub mod erasure;
mod error;
mod event;
mod format_1;
mod handoff;
mod job;
pub mod log;
pub mod receipt;
mod record;
mod run;
mod run_event;
mod setup;
pub mod snapshot;
mod store;
pub mod texts;
mod time;

pub use address::{Address, Budget, HostKind, Waking};
pub use decide::{Command, Conflict, decide};
pub use effect::{Effect, needed_host, next};
pub use error::{DATABASE, Error, FORMAT, Result};
pub use event::{
    Claim, Exchange, Failure, Fault, JobEvent, Member, MemberOutcome, Proof, Seal, Summary, Usage,
};
pub use handoff::{Author, Coverage, Delivery, Handoff, ProjectId, Route, Scope};
pub use job::{Handover, Job, Spend, State, evolve};
pub use record::{Event, Record};
pub use run::{Run, RunCommand, RunConflict, RunState};
pub use run_event::{Ask, AskKind, Assignment, Ending, RunEnd, RunEvent};
pub use rusqlite::{self, Connection};
pub use setup::{ConfigChange, SetupEvent};
pub use store::{Identity, Store};
pub use texts::TextRef;
pub use time::Time;
