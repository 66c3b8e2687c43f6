//! Dispatch: asks each job what it needs next, and tells the actor whose work that is.
//!
//! A commit and a resumption take the same path, so recovery has none of its own.

use std::rc::Rc;

use actix::{Actor, Addr, Context, Handler, Message};
use sideband_events::{Effect, Job, needed_host, next};
use sideband_projections::{inbox, jobs};

use crate::{
    deliver::{Deliver, Perform},
    error::Result,
    journal::{Committed, InboxChange},
    services::Services,
    summarize::{Abort, Start, Summarize},
};

pub(crate) struct Dispatch {
    pub services: Rc<Services>,
    pub summarize: Addr<Summarize>,
    pub deliver: Addr<Deliver>,
}

/// Takes up every job that needs anything: at start-up, and whenever a host has come or gone.
#[derive(Message)]
#[rtype("Result<()>")]
pub(crate) struct Resume;

impl Actor for Dispatch {
    type Context = Context<Self>;
}

impl Dispatch {
    fn dispatch(&self, job: Job, is_resumed: bool) {
        let effect = next(&job);
        if effect != Some(Effect::Summarize) {
            self.summarize.do_send(Abort { job: job.id.clone(), seq: job.last_seq });
        }
        let is_host_absent = needed_host(&job).is_some_and(|host| !self.services.hosts.has(host));
        match effect {
            None => {}
            Some(_) if is_host_absent => {}
            Some(Effect::Summarize) => self.summarize.do_send(Start { job, is_resumed }),
            Some(effect) => self.deliver.do_send(Perform(effect, job)),
        }
    }
}

impl Handler<Committed> for Dispatch {
    type Result = ();

    fn handle(&mut self, committed: Committed, _: &mut Context<Self>) {
        for change in committed.inboxes {
            self.deliver.do_send(change);
        }
        for job in committed.jobs {
            self.dispatch(job, false);
        }
    }
}

impl Handler<Resume> for Dispatch {
    type Result = Result<()>;

    /// It reads without yielding, so a commit that it misses is announced after it, and never before.
    fn handle(&mut self, _: Resume, _: &mut Context<Self>) -> Result<()> {
        let reader = &self.services.reader;
        for conversation in reader.look_up(inbox::targets)? {
            let flags = reader.look_up(|db| inbox::flags(db, &conversation))?;
            self.deliver.do_send(InboxChange { conversation, flags, concerns_wake: flags.wants_wake });
        }
        for job in reader.look_up(jobs::under_way)? {
            self.dispatch(job, true);
        }
        Ok(())
    }
}
