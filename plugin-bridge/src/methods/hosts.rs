//! What DSH tells the engine: that it is here, its settings, and what has changed.

use serde::{Deserialize, Serialize};
use sideband_actors::{Config, Result, Settings};
use sideband_events::{Address, HostKind};
use sideband_relay::Installation;
use ts_rs::TS;

use super::method::Serve;
use crate::{caller::Caller, dsh, trace};

methods! {
    "attach": Attach => (),
    "configure": Configure => (),
    "recordChanged": RecordChanged => (),
    "conversationsChanged": ConversationsChanged => (),
    "wakeDropped": WakeDropped => (),
    "runChanged": RunChanged => (),
}

/// Makes this connection a DSH host until it hangs up. It is answered once every inbox has been announced.
#[derive(Serialize, Deserialize, TS)]
pub struct Attach {
    /// DSH's process id.
    pub process: u32,
    #[serde(flatten)]
    pub config: Configure,
}

impl Serve for Attach {
    async fn serve(self, caller: &Caller) -> Result<()> {
        self.config.serve(caller).await?;
        caller.detach().await;
        trace::send_to(caller.peer.clone());
        let attachment = caller.engine.attach(dsh::host(caller.peer.clone(), self.process)).await;
        caller.attachment.replace(Some(attachment));
        Ok(())
    }
}

/// DSH's settings. With several DSH processes on one store, the latest to give them is followed.
#[derive(Serialize, Deserialize, TS)]
pub struct Configure {
    pub settings: Settings,
    /// Absent without row `relay`.
    pub relay: Option<sideband_relay::Settings>,
    pub installation: Installation,
}

impl Serve for Configure {
    async fn serve(self, caller: &Caller) -> Result<()> {
        let Self { settings, relay, installation } = self;
        let config = Config { settings, relay: relay.unwrap_or_default(), installation };
        caller.engine.configure_dsh(config, &caller.environment()).await
    }
}

/// A `look` at this conversation may have a new answer.
#[derive(Serialize, Deserialize, TS)]
pub struct RecordChanged {
    pub conversation: Address,
}

impl Serve for RecordChanged {
    async fn serve(self, caller: &Caller) -> Result<()> {
        caller.engine.record_changed(self.conversation);
        Ok(())
    }
}

/// Some conversations may have been archived or deleted.
#[derive(Serialize, Deserialize, TS)]
pub struct ConversationsChanged {
    pub host: HostKind,
}

impl Serve for ConversationsChanged {
    async fn serve(self, caller: &Caller) -> Result<()> {
        caller.engine.conversations_changed(self.host)
    }
}

/// The user stopped the conversation, or removed its placeholder.
#[derive(Serialize, Deserialize, TS)]
pub struct WakeDropped {
    pub conversation: Address,
}

impl Serve for WakeDropped {
    async fn serve(self, caller: &Caller) -> Result<()> {
        caller.engine.drop_wakes(&self.conversation).await
    }
}

/// A look at this Session's run may have a new answer.
#[derive(Serialize, Deserialize, TS)]
pub struct RunChanged {
    pub session: String,
}

impl Serve for RunChanged {
    async fn serve(self, caller: &Caller) -> Result<()> {
        caller.engine.runs.changed(self.session);
        Ok(())
    }
}
