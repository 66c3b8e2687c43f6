//! Deliver: puts capsules into inboxes, keeps hosts told of them, and sees each claim to its outcome.
//!
//! The actor only sorts its messages into mailboxes: one for each job that is arriving, one for each
//! conversation, and one for each Room.

mod arrival;
mod claims;
mod conversation;
mod receipts;
mod rooms;
mod wakes;

use std::rc::Rc;

use actix::{Actor, Addr, Context, Handler, Message, ResponseFuture};
use sideband_events::{Address, Effect, Job};
use tokio::sync::oneshot;

pub use self::claims::{Capsule, ClaimRequest, Claimed};
use self::{
    arrival::Arrivals,
    conversation::{Conversations, Errand},
    rooms::{Rooms, Serve},
};
pub(crate) use self::{
    claims::{EndClaim, NO_READER},
    receipts::offer_rewound,
    wakes::drop_wakes,
};
use crate::{error::Result, journal::InboxChange, mailboxes::Mailboxes, ports::Mail, services::Services};

pub(crate) struct Deliver {
    services: Rc<Services>,
    arrivals: Rc<Mailboxes<Arrivals>>,
    conversations: Rc<Mailboxes<Conversations>>,
    rooms: Rc<Mailboxes<Rooms>>,
}

/// A job needs this effect, and its host is attached.
#[derive(Message)]
#[rtype("()")]
pub(crate) struct Perform(pub Effect, pub Job);

/// A conversation's record may now say more about the capsules that went to it.
#[derive(Message)]
#[rtype("()")]
pub(crate) struct RecordChanged(pub Address);

/// A conversation with mail may have been archived or deleted.
#[derive(Message)]
#[rtype("()")]
pub(crate) struct CheckTarget(pub Address);

/// Looks now what became of the capsules that a conversation has claimed.
#[derive(Message)]
#[rtype("Result<()>")]
pub(crate) struct CheckClaims(pub Address);

/// Looks whether a waiting capsule is in its target's record already.
#[derive(Message)]
#[rtype("Result<()>")]
pub(crate) struct CheckEarlier(pub Job);

impl Deliver {
    pub fn start(services: Rc<Services>) -> Addr<Self> {
        let background = &services.background;
        let conversations = Mailboxes::new(Conversations(services.clone()), background.clone());
        let to_check = conversations.clone();
        let check_target = Box::new(move |target| to_check.post(target, Errand::CHECK_TARGET));
        Actor::start(Self {
            arrivals: Mailboxes::new(
                Arrivals { services: services.clone(), check_target },
                background.clone(),
            ),
            conversations,
            rooms: Mailboxes::new(Rooms::new(services.clone()), background.clone()),
            services,
        })
    }
}

impl Actor for Deliver {
    type Context = Context<Self>;
}

impl Handler<Perform> for Deliver {
    type Result = ();

    fn handle(&mut self, Perform(effect, job): Perform, _: &mut Context<Self>) {
        match (effect, job.claim()) {
            (Effect::Deliver, _) => self.arrivals.post(job.id, ()),
            (Effect::ServeRoom, _) => self.rooms.post(job.handoff.target.clone(), Serve::new(job.id)),
            (Effect::CheckRecord, _) => self.conversations.post(job.reader().clone(), Errand::CHECK_CLAIMS),
            // The reader's connection ended with the engine that granted the claim.
            (Effect::AwaitWord, Some(claim)) if job.last_seq <= self.services.started_after => {
                let (journal, end) =
                    (self.services.journal.clone(), EndClaim { claim: claim.id.clone(), received: false });
                self.services.background.spawn(&job.id, async move { journal.write_retrying(end).await });
            }
            // One turn takes all of an inbox's capsules, so a wake is asked for when the inbox changes.
            (Effect::Wake | Effect::AwaitWord | Effect::Summarize, _) => {}
        }
    }
}

impl Handler<InboxChange> for Deliver {
    type Result = ();

    fn handle(&mut self, change: InboxChange, _: &mut Context<Self>) {
        let Some((kind, id)) = change.conversation.conversation() else { return };
        let Ok(hosts) = self.services.hosts.all(kind) else { return };
        for host in hosts {
            host.records.set_mail(Mail { conversation: id.into(), waiting: change.flags.has_mail });
        }
        if change.concerns_wake {
            self.conversations.post(change.conversation, Errand::UPDATE_WAKE);
        }
    }
}

impl Handler<ClaimRequest> for Deliver {
    type Result = ResponseFuture<Result<Claimed>>;

    fn handle(&mut self, request: ClaimRequest, _: &mut Context<Self>) -> Self::Result {
        let Some(conversation) = request.recording_conversation().cloned() else {
            let services = self.services.clone();
            return Box::pin(async move { claims::grant(&services, request, None).await });
        };
        let (reply, claimed) = oneshot::channel();
        self.conversations.post(conversation, Errand::Claim(request, reply));
        Box::pin(async { claimed.await? })
    }
}

impl Handler<RecordChanged> for Deliver {
    type Result = ();

    fn handle(&mut self, RecordChanged(conversation): RecordChanged, _: &mut Context<Self>) {
        for (room, job) in self.rooms.recipient.take_watchers(&conversation) {
            self.rooms.post(room, Serve::new(job));
        }
        self.conversations.post(conversation, Errand::CHECK_CLAIMS);
    }
}

impl Handler<CheckTarget> for Deliver {
    type Result = ();

    fn handle(&mut self, CheckTarget(conversation): CheckTarget, _: &mut Context<Self>) {
        self.conversations.post(conversation, Errand::CHECK_TARGET);
    }
}

impl Handler<CheckClaims> for Deliver {
    type Result = ResponseFuture<Result<()>>;

    /// It needs no place in the mailbox: a finding names its claim, and so cannot end a later one.
    fn handle(&mut self, CheckClaims(conversation): CheckClaims, _: &mut Context<Self>) -> Self::Result {
        let services = self.services.clone();
        Box::pin(async move { receipts::check_claims(&services, &conversation, |_| ()).await })
    }
}

impl Handler<CheckEarlier> for Deliver {
    type Result = ResponseFuture<Result<()>>;

    fn handle(&mut self, CheckEarlier(job): CheckEarlier, _: &mut Context<Self>) -> Self::Result {
        let services = self.services.clone();
        Box::pin(async move {
            let target = job.handoff.target.clone();
            receipts::check_earlier(&services, &target, vec![job]).await.map(|_| ())
        })
    }
}
