//! A conversation's mailbox. Its claims, the looks at its record and its wakes happen one at a time, in order.

use std::{rc::Rc, time::Duration};

use sideband_events::{Address, receipt::Presence};
use tokio::sync::oneshot;

use super::{
    arrival::fail_if_gone,
    claims::{self, ClaimRequest, Claimed},
    receipts::{self, LOOK_AGAIN_MS},
    wakes,
};
use crate::{
    background::report,
    error::{Error, Result},
    mailboxes::{Mailboxes, Recipient},
    services::Services,
};

/// Pauses between tries at a wake. After the last, the capsules wait quietly.
const WAKE_AGAIN_MS: [u64; 4] = [100, 400, 1_500, 5_000];
/// The pause before waking a conversation again whose claim could not be checked or stored.
const AFTER_A_FAILED_CLAIM: Duration = Duration::from_secs(10);

pub(super) struct Conversations(pub Rc<Services>);

pub(super) enum Errand {
    Claim(ClaimRequest, oneshot::Sender<Result<Claimed>>),
    CheckClaims { tries: usize },
    UpdateWake { tries: usize },
    CheckTarget { tries: usize },
}

impl Errand {
    pub const CHECK_CLAIMS: Self = Self::CheckClaims { tries: 0 };
    pub const CHECK_TARGET: Self = Self::CheckTarget { tries: 0 };
    pub const UPDATE_WAKE: Self = Self::UpdateWake { tries: 0 };
}

impl Recipient for Conversations {
    type Key = Address;
    type Message = Errand;

    async fn handle(mailboxes: &Rc<Mailboxes<Self>>, conversation: &Address, errand: Errand) -> Result<()> {
        let services = &mailboxes.recipient.0;
        let later = |pause_ms: u64, errand| {
            mailboxes.post_after(Duration::from_millis(pause_ms), conversation.clone(), errand);
        };
        match errand {
            Errand::Claim(request, reply) => {
                let _ = reply.send(claim(mailboxes, conversation, request).await);
            }
            Errand::CheckClaims { tries } => {
                let is_understood = check_claims(mailboxes, conversation).await?;
                if let (false, Some(pause_ms)) = (is_understood, LOOK_AGAIN_MS.get(tries)) {
                    later(*pause_ms, Errand::CheckClaims { tries: tries + 1 });
                }
            }
            Errand::UpdateWake { tries } => {
                match (wakes::update(services, conversation).await, WAKE_AGAIN_MS.get(tries)) {
                    (Err(Error::Host(_)), Some(pause_ms)) => {
                        later(*pause_ms, Errand::UpdateWake { tries: tries + 1 })
                    }
                    (Err(Error::Host(_)), None) => wakes::drop_wakes(services, conversation).await?,
                    (outcome, _) => outcome?,
                }
            }
            Errand::CheckTarget { tries } => {
                match (fail_if_gone(services, conversation).await, LOOK_AGAIN_MS.get(tries)) {
                    (Err(Error::Host(_)), Some(pause_ms)) => {
                        later(*pause_ms, Errand::CheckTarget { tries: tries + 1 })
                    }
                    (outcome, _) => outcome.map(|_| ())?,
                }
            }
        }
        Ok(())
    }

    fn covers(queued: &Errand, new: &Errand) -> bool {
        use Errand::*;
        matches!(
            (queued, new),
            (CheckClaims { .. }, CheckClaims { .. })
                | (UpdateWake { .. }, UpdateWake { .. })
                | (CheckTarget { .. }, CheckTarget { .. })
        )
    }
}

/// Brings the conversation's claims up to what its record says. False if that gave no answer for one of them.
async fn check_claims(mailboxes: &Rc<Mailboxes<Conversations>>, conversation: &Address) -> Result<bool> {
    let mut is_understood = true;
    let found = |presence| match presence {
        Presence::Unknown => is_understood = false,
        // The capsule goes back into an inbox that may have been archived while it was out.
        Presence::Absent => mailboxes.post(conversation.clone(), Errand::CHECK_TARGET),
        Presence::Pending | Presence::Present => {}
    };
    match receipts::check_claims(&mailboxes.recipient.0, conversation, found).await {
        Err(Error::Host(_)) => Ok(false),
        outcome => outcome.map(|()| is_understood),
    }
}

async fn claim(
    mailboxes: &Rc<Mailboxes<Conversations>>,
    conversation: &Address,
    request: ClaimRequest,
) -> Result<Claimed> {
    let services = &mailboxes.recipient.0;
    // A capsule that an earlier turn dropped belongs in this one. If that cannot be learnt, it stays claimed.
    report(check_claims(mailboxes, conversation).await.map(|_| ()));
    let doubtful = claims::doubtful(services, &request)?;
    let cleared = receipts::check_earlier(services, conversation, doubtful).await;
    let was_answered = cleared.is_ok();
    // Without an answer they are not offered, and the rest are.
    let claimed = claims::grant(services, request, Some(cleared.unwrap_or_default())).await;

    // The turn has used up its wake. No commit speaks of a capsule that it left, so nothing else asks for another.
    if !was_answered || claimed.as_ref().is_err_and(Error::may_pass) {
        mailboxes.post_after(AFTER_A_FAILED_CLAIM, conversation.clone(), Errand::UPDATE_WAKE);
    } else if claimed.as_ref().is_ok_and(|claimed| claimed.left > 0) {
        mailboxes.post(conversation.clone(), Errand::UPDATE_WAKE);
    }
    claimed
}
