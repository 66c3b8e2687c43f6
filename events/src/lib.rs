//! The facts: event types, the pure state machines and the SQLite log.

mod address;
mod decide;
pub mod erasure;
mod event;
mod handoff;
mod job;
pub mod log;
mod run;
mod setup;
pub mod snapshot;
mod store;
pub mod texts;

pub use address::Address;
pub use decide::{Command, Refusal, decide};
pub use event::{
    Claim, Event, Exchange, Failure, Fault, JobEvent, Member, MemberOutcome, Record, Summary, Usage,
};
pub use handoff::{Coverage, Delivery, Handoff, Route, Scope};
pub use job::{Job, Spend, State, evolve};
pub use run::{Ask, AskKind, Assignment, Ending, Run, RunCommand, RunEnd, RunEvent, RunRefusal, RunState};
pub use rusqlite::{self, Connection};
pub use setup::{ConfigChange, SetupEvent};
pub use store::{DATABASE, Error, FORMAT, Result, Store};
pub use texts::TextRef;

/// An instant, kept to the millisecond.
pub type Time = chrono::DateTime<chrono::Utc>;
