//! Delivery to a Room: member by member, with an intent before each and an outcome after.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
    time::Duration,
};

use sideband_events::{Command, Job, Member, MemberOutcome, State};
use sideband_projections::{capsule, jobs};
use tokio::sync::Mutex;

use super::fail;
use crate::{
    Error, Result,
    capture::{self, clean_title},
    error::refuse,
    journal::Tx,
    ports::{HostError, MemberMessage, RoomInfo, Sought, Trace, TraceQuery},
    shared::{Shared, detail, patiently, spawn_for},
};

/// The Room plugin's words for "busy with someone else's operation", which passes.
const BUSY: &str = "in progress";

pub(super) struct Rooms {
    shared: Rc<Shared>,
    /// A Room takes one operation at a time.
    turns: RefCell<BTreeMap<String, Rc<Mutex<()>>>>,
    /// By member Session: the Rooms and jobs that wait for its log.
    waiting: RefCell<BTreeMap<String, BTreeSet<(String, String)>>>,
}

impl Rooms {
    pub fn new(shared: Rc<Shared>) -> Self {
        Self { shared, turns: RefCell::default(), waiting: RefCell::default() }
    }

    /// Takes a job as far as it can go now.
    pub fn advance(self: &Rc<Self>, room: &str, id: &str) {
        let turn = self.turns.borrow_mut().entry(room.into()).or_default().clone();
        let (this, room, job) = (self.clone(), room.to_owned(), id.to_owned());
        spawn_for(id, async move {
            let _turn = turn.lock().await;
            this.serve(&room, &job).await
        });
    }

    pub fn look_again(self: &Rc<Self>, session: &str) {
        let jobs = self.waiting.borrow_mut().remove(session);
        jobs.into_iter().flatten().for_each(|(room, job)| self.advance(&room, &job));
    }

    async fn serve(&self, room: &str, id: &str) -> Result<()> {
        // `Sending` shows here only after a crash, and is settled by looking, never by sending again.
        self.observe(room, id).await?;
        let job = self.job(id).await?;
        if job.state == State::Delivering && !job.cancel_requested {
            let job = match self.find(&job, room).await {
                Ok(found) => self.list_members(id, found).await?,
                Err(why) => return fail(&self.shared, id, &why).await,
            };
            for member in job.members.iter().filter(|it| it.outcome == MemberOutcome::Waiting) {
                match self.change(id, member, MemberOutcome::Sending).await {
                    Err(Error::Refused(_)) => break,
                    intent => intent?,
                };
                self.send(room, &job, member).await?;
            }
            self.observe(room, id).await?;
        }
        self.shared.journal.execute(id, Command::ConcludeRoom).await.map(drop)
    }

    async fn job(&self, id: &str) -> Result<Job> {
        let id = id.to_owned();
        self.shared
            .journal
            .read(move |db| jobs::get(db, &id)?.map_or_else(|| refuse("no such job"), Ok))
            .await
    }

    /// The Room, if the sender still leads it. The Room plugin may load after Sideband, so this is patient.
    async fn find(&self, job: &Job, room: &str) -> Result<RoomInfo> {
        let list = async || {
            capture::rooms(&self.shared, &job.handoff.source)
                .await
                .map_err(|why| HostError::Refused(why.to_string()))
        };
        let rooms = patiently(list).await.map_err(|why| Error::Refused(why.to_string()))?;
        match rooms.into_iter().find(|it| it.id == room) {
            None => refuse("the Room is closed, or the sender no longer leads it"),
            Some(found) if found.members.is_empty() => refuse("the Room has no members"),
            Some(found) => Ok(found),
        }
    }

    /// Records who is to get it: everyone who has it already, and the Room's present members.
    async fn list_members(&self, id: &str, room: RoomInfo) -> Result<Job> {
        let id = id.to_owned();
        let record = move |tx: &mut Tx| {
            let mut members = tx.job(&id)?.map(|job| job.members.clone()).unwrap_or_default();
            members.retain(|it| it.outcome != MemberOutcome::Waiting);
            for it in room.members {
                if !members.iter().any(|known| known.id == it.id) {
                    let name = tx.text(&clean_title(&it.name))?;
                    members.push(Member {
                        id: it.id,
                        name,
                        session: it.session,
                        outcome: MemberOutcome::Waiting,
                    });
                }
            }
            tx.execute(&id, Command::ListMembers(members)).cloned()
        };
        self.shared.journal.insist(record).await
    }

    async fn change(&self, id: &str, member: &Member, outcome: MemberOutcome) -> Result<Job> {
        self.shared.journal.execute(id, Command::ChangeMember { member: member.id.clone(), outcome }).await
    }

    /// Sends to one member whose intent is recorded, and records the outcome.
    async fn send(&self, room: &str, job: &Job, member: &Member) -> Result<()> {
        // A retry follows an unknown outcome, so it looks first, and skips a member that has the capsule.
        let earlier = match &member.session {
            Some(session) if job.exposed => self.trace(room, &job.id, session).await,
            _ => Some(Trace::Absent),
        };
        let outcome = match earlier {
            Some(Trace::Absent) => match self.ask_room(room, job, member).await {
                // A member that is no Session has no log to look at: the Room's word is all there is.
                Ok(()) if member.session.is_none() => MemberOutcome::Received,
                Ok(()) => MemberOutcome::Sent,
                Err(Error::Host(HostError::Silent(_))) => MemberOutcome::Unknown,
                // The Room can also fail after the member has it, as when it cannot save its own history.
                Err(why) => match self.trace_member(room, &job.id, member).await {
                    Some(Trace::Present | Trace::Pending) => MemberOutcome::Sent,
                    _ => return self.refused(&job.id, member, &why).await,
                },
            },
            Some(Trace::Present | Trace::Pending) => MemberOutcome::Sent,
            None => MemberOutcome::Unknown,
        };
        self.change(&job.id, member, outcome).await.map(drop)
    }

    async fn ask_room(&self, room: &str, job: &Job, member: &Member) -> Result<()> {
        let sideband_events::Address::Session(leader) = job.handoff.source.clone() else {
            return refuse("no leader");
        };
        let rendered = job.clone();
        let text = self.shared.journal.read(move |db| Ok(capsule::require(db, &rendered)?)).await?;
        let message = MemberMessage { leader, room: room.into(), member: member.id.clone(), text };
        let host = self.shared.host()?;
        for pause_ms in [50, 200, 1_000, 3_000] {
            match host.send_to_member(message.clone()).await {
                Err(HostError::Refused(why)) if why.contains(BUSY) => {
                    tokio::time::sleep(Duration::from_millis(pause_ms)).await
                }
                done => return Ok(done?),
            }
        }
        Ok(host.send_to_member(message).await?)
    }

    async fn refused(&self, id: &str, member: &Member, why: &Error) -> Result<()> {
        let why = if let Error::Host(words) = why { detail(words) } else { detail(why) };
        let (id, member) = (id.to_owned(), member.id.clone());
        let record = move |tx: &mut Tx| {
            let outcome = MemberOutcome::Refused { detail: tx.text(&why)? };
            tx.execute(&id, Command::ChangeMember { member, outcome }).map(drop)
        };
        self.shared.journal.insist(record).await
    }

    /// Brings every member whose outcome is open up to what its log says.
    async fn observe(&self, room: &str, id: &str) -> Result<()> {
        for member in self.job(id).await?.members {
            let outcome = match member.outcome {
                was @ (MemberOutcome::Sending | MemberOutcome::Sent) => {
                    match self.trace_member(room, id, &member).await {
                        Some(Trace::Present) => MemberOutcome::Received,
                        Some(Trace::Pending) => MemberOutcome::Sent,
                        None if was == MemberOutcome::Sent => continue,
                        Some(Trace::Absent) | None => MemberOutcome::Unknown,
                    }
                }
                _ => continue,
            };
            if outcome != member.outcome {
                self.change(id, &member, outcome).await?;
            }
        }
        Ok(())
    }

    async fn trace_member(&self, room: &str, id: &str, member: &Member) -> Option<Trace> {
        self.trace(room, id, member.session.as_ref()?).await
    }

    /// `None` if the log cannot be read. Until the answer is final, the Session's next change looks again.
    async fn trace(&self, room: &str, id: &str, session: &str) -> Option<Trace> {
        let watch = (room.to_owned(), id.to_owned());
        self.waiting.borrow_mut().entry(session.into()).or_default().insert(watch.clone());
        let host = self.shared.host().ok()?;
        let query = TraceQuery { session: session.into(), sought: Sought::Relayed, jobs: vec![id.into()] };
        let trace = patiently(async || host.trace(query.clone()).await).await.ok()?.pop()?;
        if trace != Trace::Pending {
            self.waiting.borrow_mut().entry(session.into()).or_default().remove(&watch);
        }
        Some(trace)
    }
}
