//! What the hooks of Claude Code and Codex ask.

use std::{path::PathBuf, time::Duration};

use serde::{Deserialize, Serialize};
use sideband_actors::{ClaimRequest, Claimed, Engine, Principal, Result};
use sideband_events::{Address, Claim, Proof};
use sideband_projections::{Refusal, inbox};
use tokio::{task::spawn_local, time::sleep};
use ts_rs::TS;

use super::method::Serve;
pub use crate::agents::witness::{Witness, is_of_turn};
use crate::{agents::witness::claim_id, caller::Caller, rpc::log_if_internal};

methods! {
    "prompt": Prompt => Claimed,
    "turnEnded": TurnEnded => (),
    "told": Told => (),
    "checkClaims": CheckClaims => (),
}

/// Pauses between looks at a transcript that is about to be written. They end before an idle engine leaves.
const LOOK_AFTER_MS: [u64; 4] = [100, 300, 700, 1_500];

/// Settles what became of earlier capsules, and claims those that go with this prompt.
#[derive(Serialize, Deserialize, TS)]
pub struct Prompt {
    pub conversation: Address,
    pub folder: Option<PathBuf>,
    /// Codex's id of the turn.
    pub turn: Option<String>,
    /// The job that a start line names.
    pub job: Option<String>,
    pub witness: Witness,
}

impl Serve for Prompt {
    async fn serve(self, caller: &Caller) -> Result<Claimed> {
        let Self { conversation, folder, turn, job, witness } = self;
        let (kind, id) = conversation.conversation().ok_or(Refusal::WrongProof)?;
        let (engine, homes) = (&caller.engine, &caller.homes);
        // What keeps a transcript from being read now will be reported by the look at it.
        let position = homes.end_of(kind, id).await.unwrap_or_default();
        let claim = Claim {
            id: claim_id(turn.as_deref(), matches!(homes.open_in(kind, id).await, Ok(Some(_)))),
            proof: Proof::Record { position, turn: None, conversation: None },
        };
        let principal = Principal::Model { conversation: conversation.clone(), folder };
        let gone = witness.gone.clone();
        let take = async {
            // The other capsules do not depend on it.
            let _ = engine.offer_rewound(&conversation, gone).await.inspect_err(log_if_internal);
            engine.claim(ClaimRequest { principal, claim, job }).await
        };
        let claimed = homes.witnesses.during(id, witness, take).await?;
        look_soon(engine, conversation);
        Ok(claimed)
    }
}

/// A transcript is about to show what became of its claims.
#[derive(Serialize, Deserialize, TS)]
pub struct TurnEnded {
    pub conversation: Address,
}

impl Serve for TurnEnded {
    async fn serve(self, caller: &Caller) -> Result<()> {
        caller.engine.record_changed(self.conversation.clone());
        look_soon(&caller.engine, self.conversation);
        Ok(())
    }
}

fn look_soon(engine: &Engine, conversation: Address) {
    let engine = engine.clone();
    spawn_local(async move {
        for pause_ms in LOOK_AFTER_MS {
            sleep(Duration::from_millis(pause_ms)).await;
            engine.record_changed(conversation.clone());
        }
    });
}

/// The conversation's user is being told of every failure up to this event.
#[derive(Serialize, Deserialize, TS)]
pub struct Told {
    pub conversation: Address,
    pub seq: u64,
}

impl Serve for Told {
    async fn serve(self, caller: &Caller) -> Result<()> {
        caller.engine.mark_told(self.conversation, self.seq).await
    }
}

/// Looks now at each transcript that has a claim open, since none of them reports its own changes.
#[derive(Serialize, Deserialize, TS)]
pub struct CheckClaims {}

impl Serve for CheckClaims {
    async fn serve(self, caller: &Caller) -> Result<()> {
        for conversation in caller.engine.read(|db| Ok(inbox::awaited_transcripts(db)?)).await? {
            caller.engine.check_claims(conversation).await?;
        }
        Ok(())
    }
}
