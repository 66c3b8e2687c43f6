//! Deliver: puts capsules into inboxes, keeps DSH told of them, and sees each claim to its outcome.

mod claims;
mod rooms;

use std::rc::Rc;

use actix::{Actor, Addr, Context, Handler, Message, ResponseFuture};
use sideband_events::{Address, Command, Delivery, Failure, Fault, Job, State, texts};
use sideband_projections::inbox;

pub use self::claims::{Capsule, ClaimRequest};
pub(crate) use self::claims::{close, drop_wakes};
use self::rooms::Rooms;
use crate::{
    Error, Result,
    journal::{Committed, InboxChange, Tx},
    ports::{Host, Mail, NewSession, Wake},
    reach,
    shared::{Shared, detail, patiently, spawn_for},
};

pub(crate) struct Deliver {
    shared: Rc<Shared>,
    rooms: Rc<Rooms>,
}

/// A Session's log may now say more about the capsules that went to it.
#[derive(Message)]
#[rtype("()")]
pub(crate) struct Settle(pub String);

impl Deliver {
    pub fn start(shared: Rc<Shared>) -> Addr<Self> {
        Actor::start(Self { rooms: Rc::new(Rooms::new(shared.clone())), shared })
    }

    fn advance(&self, job: &Job) {
        let (shared, job) = (self.shared.clone(), job.clone());
        let id = job.id.clone();
        match (&job.handoff.target, job.state, job.claim.clone()) {
            (Address::Session(_) | Address::Room(_), ..) if shared.host.is_none() => {}
            (Address::Room(room), State::Delivering | State::Delivered, _) => self.rooms.advance(room, &id),
            (_, State::Delivering, _) => drop(spawn_for(&id, to_inbox(shared, job))),
            // A claim shows here only at start-up: an intent with no outcome.
            (Address::Session(session), _, Some(_)) => claims::settle_in_background(shared, session.clone()),
            (reader, _, Some(claim)) => {
                let reader = reader.clone();
                spawn_for(&id, async move { close(&shared, reader, claim.id, false).await });
            }
            _ => {}
        }
    }
}

impl Actor for Deliver {
    type Context = Context<Self>;
}

impl Handler<Committed> for Deliver {
    type Result = ();

    fn handle(&mut self, Committed(changes): Committed, _: &mut Context<Self>) {
        if let Some(host) = &self.shared.host {
            for InboxChange { session, flags, concerns_wake } in &changes.inboxes {
                host.set_mail(Mail { session: session.clone(), waiting: flags.has_mail });
                if *concerns_wake {
                    let wake = Wake { session: session.clone(), wanted: flags.wants_wake };
                    spawn_for(session, set_wake(self.shared.clone(), wake));
                }
            }
        }
        changes.entered.iter().for_each(|job| self.advance(job));
    }
}

impl Handler<ClaimRequest> for Deliver {
    type Result = ResponseFuture<Result<Vec<Capsule>>>;

    fn handle(&mut self, request: ClaimRequest, _: &mut Context<Self>) -> Self::Result {
        Box::pin(claims::claim(self.shared.clone(), request))
    }
}

impl Handler<Settle> for Deliver {
    type Result = ();

    fn handle(&mut self, Settle(session): Settle, _: &mut Context<Self>) {
        self.rooms.look_again(&session);
        claims::settle_in_background(self.shared.clone(), session);
    }
}

/// Makes sure that the target is there, then records the capsule as in its inbox.
async fn to_inbox(shared: Rc<Shared>, job: Job) -> Result<()> {
    let mut wake = job.handoff.delivery == Delivery::Wakeup;
    if let Address::Session(session) = &job.handoff.target {
        if let Err(why) = prepare(&shared, shared.host()?, &job, session).await {
            return fail(&shared, &job.id, &why).await;
        }
        // The Session may have been given more access since a client's job was admitted.
        if wake && matches!(job.handoff.source, Address::Agent(_)) {
            wake = reach::may_wake(&shared, session).await.unwrap_or(false);
        }
    }
    shared.journal.execute(&job.id, Command::Deliver { wake }).await.map(drop)
}

async fn prepare(shared: &Shared, host: &dyn Host, job: &Job, session: &str) -> Result<()> {
    if let (true, Address::Session(source), Some(title)) =
        (job.handoff.creates_target, &job.handoff.source, job.handoff.target_title)
    {
        let title = shared.journal.read(move |db| Ok(texts::require(db, title)?)).await?;
        let new = NewSession { id: session.into(), title, like: source.clone() };
        return Ok(patiently(async || host.create_session(new.clone()).await).await?);
    }
    match patiently(async || host.sessions(Some(vec![session.into()])).await).await?.first() {
        None => Err(Error::Refused("the Session no longer exists".into())),
        Some(found) if found.archived => Err(Error::Refused("the Session has been archived".into())),
        Some(_) => Ok(()),
    }
}

async fn fail(shared: &Shared, id: &str, why: &Error) -> Result<()> {
    tracing::warn!("the target cannot be reached");
    let (id, why) = (id.to_owned(), detail(why));
    let record = move |tx: &mut Tx| {
        let failure = Failure { fault: Fault::Target, detail: Some(tx.text(&why)?) };
        tx.execute(&id, Command::FailDelivery(failure)).map(drop)
    };
    shared.journal.insist(record).await
}

/// Schedules or withdraws a Session's turn.
async fn set_wake(shared: Rc<Shared>, wake: Wake) -> Result<()> {
    let session = wake.session.clone();
    if shared.host()?.set_wake(wake).await.is_ok() { Ok(()) } else { renew_wake(&shared, session).await }
}

/// Tells DSH, from what is true now, whether a Session is owed a turn. Where DSH cannot start one, the
/// capsules wait quietly.
async fn renew_wake(shared: &Shared, session: String) -> Result<()> {
    let host = shared.host()?;
    let tell = async || {
        let target = Address::Session(session.clone());
        let flags = shared.journal.read(move |db| Ok(inbox::flags(db, &target)?)).await;
        host.set_wake(Wake { session: session.clone(), wanted: flags.is_ok_and(|it| it.wants_wake) }).await
    };
    if patiently(tell).await.is_err() {
        drop_wakes(shared, session).await?;
    }
    Ok(())
}
