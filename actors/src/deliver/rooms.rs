//! Delivery to a Room: member by member, with an intent before each and an outcome after.
//!
//! A Room takes one operation at a time, so each has a mailbox of the jobs to take further.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
    time::Duration,
};

use sideband_events::{
    Address, Command, HostKind, Job, Member, MemberOutcome, State,
    receipt::{Presence, presence},
};
use sideband_projections::{Refusal, capsule};

use super::receipts::LOOK_AGAIN_MS;
use crate::{
    background::{detail, patiently},
    directory::{self, clean_title},
    error::{Error, Result},
    journal::{FailDelivery, Request, Tx},
    mailboxes::{Mailboxes, Recipient},
    ports::{HostError, MemberInfo, MemberMessage, RecordQuery, Sought},
    services::Services,
};

/// The Room plugin's words for "busy with someone else's operation", which passes.
const BUSY: &str = "in progress";

pub(super) struct Rooms {
    services: Rc<Services>,
    /// By member: the Rooms and jobs that wait for its log.
    watchers: RefCell<BTreeMap<Address, BTreeSet<(Address, String)>>>,
}

/// A job to take further.
pub(super) struct Serve {
    job: String,
    /// Looks in a row at which a member's log gave no answer.
    tries: usize,
}

impl Serve {
    pub fn new(job: String) -> Self {
        Self { job, tries: 0 }
    }
}

impl Recipient for Rooms {
    type Key = Address;
    type Message = Serve;

    /// Takes a job as far as it can go now.
    async fn handle(mailboxes: &Rc<Mailboxes<Self>>, room: &Address, serve: Serve) -> Result<()> {
        let Serve { job: id, tries } = serve;
        let (rooms, services) = (&mailboxes.recipient, &mailboxes.recipient.services);
        // `Sending` shows here only after a crash, and is settled by looking, never by sending again.
        let mut is_understood = rooms.observe(&id).await?;
        let job = services.job(&id)?;
        if job.state == State::Delivering && !job.cancel_requested {
            let job = match rooms.present_members(&job).await? {
                Ok(members) => services.journal.write_retrying(ListMembers { job: job.id, members }).await?,
                Err(why) => {
                    return services.journal.write_retrying(FailDelivery { jobs: vec![id], why }).await;
                }
            };
            for member in job.members().iter().filter(|member| member.outcome == MemberOutcome::Waiting) {
                match rooms.change(&job, member, MemberOutcome::Sending).await {
                    // A cancel has come.
                    Err(Error::Refused(_)) => break,
                    intent => intent?,
                }
                rooms.send(&job, member).await?;
            }
            is_understood = rooms.observe(&id).await?;
        }
        if let (false, Some(pause_ms)) = (is_understood, LOOK_AGAIN_MS.get(tries)) {
            let again = Serve { job: id.clone(), tries: tries + 1 };
            mailboxes.post_after(Duration::from_millis(*pause_ms), room.clone(), again);
        }
        services.journal.execute(&id, Command::ConcludeRoom).await.map(|_| ())
    }

    fn covers(queued: &Serve, new: &Serve) -> bool {
        queued.job == new.job
    }
}

impl Rooms {
    pub fn new(services: Rc<Services>) -> Self {
        Self { services, watchers: RefCell::default() }
    }

    /// The Rooms and jobs that were waiting for this member's log.
    pub fn take_watchers(&self, member: &Address) -> BTreeSet<(Address, String)> {
        self.watchers.borrow_mut().remove(member).unwrap_or_default()
    }

    /// The members, if the sender still leads the Room, or else why nothing can be sent.
    async fn present_members(&self, job: &Job) -> Result<Result<Vec<MemberInfo>, String>> {
        let list = async || {
            // A process that is about to attach again may have the leader or a member open.
            self.services.hosts.require_complete(HostKind::Dsh)?;
            match directory::rooms(&self.services, &job.handoff.source).await {
                // The Room plugin may load after Sideband, so a refusal too is tried again.
                Err(Error::Refused(refusal)) => Err(Error::Host(HostError::Refused(refusal.to_string()))),
                outcome => outcome,
            }
        };
        let rooms = match patiently(list).await {
            Err(Error::Host(why)) => return Ok(Err(detail(&why))),
            outcome => outcome?,
        };
        Ok(match rooms.into_iter().find(|room| Address::Room(room.id.clone()) == job.handoff.target) {
            None => Err("the Room is closed, or the sender no longer leads it".into()),
            Some(room) if room.members.is_empty() => Err("the Room has no members".into()),
            Some(room) => Ok(room.members),
        })
    }

    async fn change(&self, job: &Job, member: &Member, outcome: MemberOutcome) -> Result<()> {
        let command = Command::ChangeMember { member: member.id.clone(), outcome };
        self.services.journal.execute(&job.id, command).await.map(|_| ())
    }

    /// Sends to one member whose intent is recorded, and records the outcome.
    async fn send(&self, job: &Job, member: &Member) -> Result<()> {
        // After an unknown outcome or a restored backup, the member may have the capsule already.
        let may_have_it = member.session.is_some() && (job.exposed || self.services.is_inherited(job));
        let earlier = if may_have_it { self.look(job, member).await? } else { Presence::Absent };
        let outcome = match earlier {
            Presence::Present | Presence::Pending => MemberOutcome::Sent,
            Presence::Unknown => MemberOutcome::Unknown,
            Presence::Absent => match self.ask_room(job, member).await {
                // A member that is no Session has no log to look at: the Room's word is all there is.
                Ok(()) if member.session.is_none() => MemberOutcome::Received,
                Ok(()) => MemberOutcome::Sent,
                Err(Error::Host(HostError::Silent(_))) => MemberOutcome::Unknown,
                // The Room can also fail after the member has it, as when it cannot save its own history.
                Err(Error::Host(why)) => match self.look(job, member).await? {
                    Presence::Present | Presence::Pending => MemberOutcome::Sent,
                    Presence::Unknown if member.session.is_some() => MemberOutcome::Unknown,
                    Presence::Absent | Presence::Unknown => {
                        let refusal = MemberRefused {
                            job: job.id.clone(),
                            member: member.id.clone(),
                            why: detail(&why),
                        };
                        return self.services.journal.write_retrying(refusal).await;
                    }
                },
                Err(error) => return Err(error),
            },
        };
        self.change(job, member, outcome).await
    }

    async fn ask_room(&self, job: &Job, member: &Member) -> Result<()> {
        let (Some((host, leader)), Address::Room(room)) =
            (job.handoff.source.conversation(), &job.handoff.target)
        else {
            return Err(Error::Internal(format!("job {} has no Room, or no leader", job.id)));
        };
        let hosts = &self.services.hosts;
        let cannot_load = |conversation| {
            Error::from(HostError::Refused(Refusal::HolderUnknown { conversation, host }.to_string()))
        };
        let holder = hosts.holder(host, leader).await?;
        let Some((holder, rooms)) = holder.as_ref().and_then(|holder| Some((holder, holder.rooms.as_ref()?)))
        else {
            return Err(cannot_load(job.handoff.source.clone()));
        };
        // The Room loads the member in the leader's process.
        if let Some(session) = &member.session
            && hosts.is_open_elsewhere(holder, session).await?
        {
            return Err(cannot_load(Address::session(session)));
        }
        let text = self.services.reader.look_up(|db| capsule::require(db, job))?;
        let message =
            MemberMessage { leader: leader.into(), room: room.clone(), member: member.id.clone(), text };
        for pause_ms in [50, 200, 1_000, 3_000] {
            match rooms.send_to_member(message.clone()).await {
                Err(HostError::Refused(why)) if why.contains(BUSY) => {
                    tokio::time::sleep(Duration::from_millis(pause_ms)).await
                }
                done => return Ok(done?),
            }
        }
        Ok(rooms.send_to_member(message).await?)
    }

    /// Brings every member whose outcome is open up to what its log says. False if one's log gave no answer.
    async fn observe(&self, id: &str) -> Result<bool> {
        let job = self.services.job(id)?;
        let mut is_understood = true;
        for member in job.members() {
            if !matches!(member.outcome, MemberOutcome::Sending | MemberOutcome::Sent) {
                continue;
            }
            let outcome = match self.look(&job, member).await? {
                Presence::Present => MemberOutcome::Received,
                Presence::Pending => MemberOutcome::Sent,
                Presence::Unknown if member.outcome == MemberOutcome::Sent => {
                    is_understood = false;
                    continue;
                }
                Presence::Absent | Presence::Unknown => MemberOutcome::Unknown,
            };
            if outcome != member.outcome {
                self.change(&job, member, outcome).await?;
            }
        }
        Ok(is_understood)
    }

    /// Until the answer is final, the member's next change looks again.
    async fn look(&self, job: &Job, member: &Member) -> Result<Presence> {
        let Some(session) = &member.session else { return Ok(Presence::Unknown) };
        // The process that cannot be asked would count as "pending", which here means that it was sent.
        self.services.hosts.require_complete(HostKind::Dsh)?;
        let (address, watcher) = (Address::session(session), (job.handoff.target.clone(), job.id.clone()));
        self.watchers.borrow_mut().entry(address.clone()).or_default().insert(watcher.clone());
        let query = RecordQuery {
            conversation: session.clone(),
            sought: Sought::Relayed,
            jobs: vec![job.id.clone()],
        };
        let found = match patiently(async || self.services.hosts.look(HostKind::Dsh, &query).await).await {
            Err(Error::Host(_)) => Presence::Unknown,
            looks => presence(&job.id, &looks?),
        };
        if matches!(found, Presence::Present | Presence::Absent) {
            self.watchers.borrow_mut().entry(address).or_default().remove(&watcher);
        }
        Ok(found)
    }
}

/// Records who is to get it: everyone who has it already, and the Room's present members.
struct ListMembers {
    job: String,
    members: Vec<MemberInfo>,
}

impl Request for ListMembers {
    type Answer = Job;

    fn apply(&self, tx: &mut Tx) -> Result<Job> {
        let mut members = tx.job(&self.job)?.map(|job| job.members().to_vec()).unwrap_or_default();
        members.retain(|member| member.outcome != MemberOutcome::Waiting);
        for MemberInfo { id, name, session } in &self.members {
            if !members.iter().any(|known| known.id == *id) {
                let name = tx.text(&clean_title(name))?;
                members.push(Member {
                    id: id.clone(),
                    name,
                    session: session.clone(),
                    outcome: MemberOutcome::Waiting,
                });
            }
        }
        tx.execute(&self.job, Command::ListMembers(members)).cloned()
    }
}

struct MemberRefused {
    job: String,
    member: String,
    why: String,
}

impl Request for MemberRefused {
    type Answer = ();

    fn apply(&self, tx: &mut Tx) -> Result<()> {
        let outcome = MemberOutcome::Refused { detail: tx.text(&self.why)? };
        tx.execute(&self.job, Command::ChangeMember { member: self.member.clone(), outcome }).map(|_| ())
    }
}
