//! What a prompt knows of its conversation that the transcript does not show.

use std::{cell::RefCell, rc::Rc};

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use uuid::Uuid;

/// Starts the id of a claim whose conversation was not in its host's register of open ones.
const UNREGISTERED: &str = "unregistered-";

#[derive(Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Witness {
    /// The claims of earlier prompts that the host has finished with, one way or the other.
    pub ended_claims: Vec<String>,
    /// The jobs whose capsules are in the model's context, where the host says so.
    pub held: Option<Vec<String>>,
    /// Received jobs whose capsules a rewind may have taken out of it.
    pub gone: Vec<String>,
}

/// The witnesses of the prompts that are being served, each with its conversation's id.
#[derive(Default)]
pub(crate) struct Witnesses(RefCell<Vec<(String, Rc<Witness>)>>);

impl Witnesses {
    /// Has looks at the conversation's record hear `witness`, for as long as `work` takes.
    pub async fn during<T>(&self, id: &str, witness: Witness, work: impl Future<Output = T>) -> T {
        let witness = Rc::new(witness);
        self.0.borrow_mut().push((id.into(), witness.clone()));
        let outcome = work.await;
        self.0.borrow_mut().retain(|(_, other)| !Rc::ptr_eq(other, &witness));
        outcome
    }

    pub fn of(&self, id: &str) -> Option<Rc<Witness>> {
        self.0.borrow().iter().rfind(|(other, _)| other == id).map(|(_, witness)| witness.clone())
    }
}

/// A claim outlives the engine, so its id holds what a later look must know about its prompt.
pub(crate) fn claim_id(turn: Option<&str>, is_registered: bool) -> String {
    let mark = if is_registered { "" } else { UNREGISTERED };
    let id = format!("{mark}{}", Uuid::new_v4());
    turn.map_or(id.clone(), |turn| format!("{id}/{turn}"))
}

/// Whether the claim was made in this turn of Codex, which may not have written its record yet.
pub fn is_of_turn(claim: &str, turn: Option<&str>) -> bool {
    claim.split_once('/').map(|(_, turn)| turn) == turn
}

/// Whether the claim's prompt has ended once its conversation is no longer registered as open.
pub(super) fn ends_with_process(claim: &str) -> bool {
    !claim.starts_with(UNREGISTERED)
}
