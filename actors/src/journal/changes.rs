//! What Journal announces after a commit.

use actix::Message;
use sideband_events::{Address, Job};
use sideband_projections::inbox::Flags;

#[derive(Default, Message)]
#[rtype("()")]
pub(crate) struct Committed {
    /// Each job whose next effect has changed, as it stood then, in order.
    pub jobs: Vec<Job>,
    pub inboxes: Vec<InboxChange>,
}

#[derive(Message)]
#[rtype("()")]
pub(crate) struct InboxChange {
    pub conversation: Address,
    pub flags: Flags,
    /// A capsule that is, or was, owed a turn took part.
    pub concerns_wake: bool,
}
