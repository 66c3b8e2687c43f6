//! A conversation's mailbox. Its claims, the looks at its record and its wakes happen one at a time, in order.

use std::{rc::Rc, time::Duration};

use sideband_events::Address;
use tokio::sync::oneshot;

use super::{
    arrival::fail_if_gone,
    claims::{self, ClaimRequest, Claimed},
    receipts, wakes,
};
use crate::{
    background::report,
    error::{Error, Result},
    mailboxes::{Mailboxes, Recipient},
    services::Services,
};

/// Pauses between looks at a record that gives no answer. After the last, the next turn looks again.
const LOOK_AGAIN_MS: [u64; 6] = [100, 500, 2_000, 5_000, 15_000, 60_000];
/// Pauses between tries at a wake. After the last, the capsules wait quietly.
const WAKE_AGAIN_MS: [u64; 4] = [100, 400, 1_500, 5_000];
/// The pause before waking a conversation again whose claim could not be stored.
const AFTER_A_FAILED_CLAIM: Duration = Duration::from_secs(10);

pub(super) struct Conversations(pub Rc<Services>);

pub(super) enum Errand {
    Claim(ClaimRequest, oneshot::Sender<Result<Claimed>>),
    CheckClaims { tries: usize },
    UpdateWake { tries: usize },
    CheckTarget,
}

impl Errand {
    pub const CHECK_CLAIMS: Self = Self::CheckClaims { tries: 0 };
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
                let claimed = claim(services, conversation, request).await;
                // The turn has used up its wake, and with no commit nothing else would ask for another.
                if claimed.as_ref().is_err_and(Error::may_pass) {
                    mailboxes.post_after(AFTER_A_FAILED_CLAIM, conversation.clone(), Errand::UPDATE_WAKE);
                }
                let _ = reply.send(claimed);
            }
            Errand::CheckClaims { tries } => {
                let is_understood = match receipts::check_claims(services, conversation).await {
                    Err(Error::Host(_)) => false,
                    outcome => outcome?,
                };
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
            Errand::CheckTarget => {
                fail_if_gone(services, conversation).await?;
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
                | (CheckTarget, CheckTarget)
        )
    }
}

async fn claim(services: &Services, conversation: &Address, request: ClaimRequest) -> Result<Claimed> {
    // A capsule that an earlier turn dropped belongs in this one. If that cannot be learnt, it stays claimed.
    report(receipts::check_claims(services, conversation).await.map(|_| ()));
    let doubtful = claims::doubtful(services, &request)?;
    // Without an answer they are not offered, and the rest are.
    let cleared = receipts::check_earlier(services, conversation, doubtful).await.unwrap_or_default();
    claims::grant(services, request, Some(cleared)).await
}
