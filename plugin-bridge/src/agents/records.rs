//! Looks for capsules in a transcript.

use async_trait::async_trait;
use sideband_actors::ports::{HostError, HostResult, Mail, RecordQuery, Records};
use sideband_events::receipt::Evidence;

pub(super) struct Transcripts;

#[async_trait(?Send)]
impl Records for Transcripts {
    /// A hook asks the store itself.
    fn set_mail(&self, _: Mail) {}

    async fn look(&self, _: RecordQuery) -> HostResult<Evidence> {
        Err(HostError::Refused("its transcript is not looked at".into()))
    }
}
