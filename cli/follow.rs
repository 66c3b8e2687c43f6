//! Sees a job through: waits for the engine, and prints a capsule that was sent to standard output.

use anyhow::{Result, bail, ensure};
use sideband_actors::{Act, ClaimRequest};
use sideband_bridge::{
    client::Client,
    methods::{AwaitJob, EndClaim, ShowJob},
    rpc,
};
use sideband_events::{Address, Claim, Error, Fault, Proof, State};
use sideband_projections::{Action, Viewer, jobs, status::Status};

use crate::{
    output::{self, Output},
    place::{self, Place, owner},
};

/// Engines that may end under one wait, as one does at an upgrade.
const MAX_ENGINES: usize = 3;

/// Waits for the engine to take a job as far as it can. A job that fails or is cancelled is an error.
///
/// The job is the engine's, so it goes on if this command is interrupted.
pub async fn see_through(place: &Place, client: &mut Client, id: &str) -> Result<Status> {
    let wait = AwaitJob { principal: owner(), job: id.into() };
    let mut outcome = client.call(&wait).await;
    for _ in 1..MAX_ENGINES {
        if matches!(outcome, Err(rpc::Error::Closed)) {
            ensure!(is_stored(place, id).await?, "{id} is not in the store any more: {}", Error::Replaced);
            *client = place.engine().await?;
            outcome = client.call(&wait).await;
            if outcome.as_ref().is_ok_and(lacked_this_command) {
                client.call(&Act::new(owner(), Action::Retry, Some(id.into()))).await?;
                outcome = client.call(&wait).await;
            }
        }
    }
    let status = outcome?;
    ensure!(!matches!(status.state, State::Failed | State::Cancelled), "{status}");
    if status.state != State::Review && status.state.is_pending() {
        output::note(format_args!("{id} goes on when DSH runs: start `dsh web`"));
    }
    Ok(status)
}

async fn is_stored(place: &Place, id: &str) -> Result<bool> {
    let Some(store) = place::if_stored(place.read().await)? else { return Ok(false) };
    Ok(jobs::resolve(&store.db, &Viewer::Owner, id)?.is_ok())
}

/// A new engine takes a job up before it hears from this command, which has the key, the proxy and the output.
fn lacked_this_command(status: &Status) -> bool {
    match status.fault.filter(|_| status.state == State::Failed) {
        Some(Fault::Auth | Fault::Transport) => true,
        Some(Fault::Target) => status.target.address == Address::Stdout,
        _ => false,
    }
}

/// Reads the job as any reader does: a claim, then the receipt once the capsule is written.
pub async fn print_capsule(place: &Place, mut client: Client, id: &str, output: Output) -> Result<()> {
    tokio::select! {
        outcome = see_through(place, &mut client, id) => outcome?,
        _ = tokio::signal::ctrl_c() => {
            client.call(&Act::new(owner(), Action::Cancel, Some(id.into()))).await?;
            bail!("interrupted; {id} is cancelled");
        }
    };
    let claim = Claim { id: uuid::Uuid::new_v4().to_string(), proof: Proof::Word };
    let request = ClaimRequest { principal: owner(), claim: claim.clone(), job: Some(id.into()) };
    let capsule = client.call(&request).await?.capsules.pop();
    let mut shown = client.call(&ShowJob { principal: owner(), job: id.into() }).await?;
    let Some(capsule) = capsule else { bail!("{}", shown.status) };
    shown.status.actions.clear();
    let printed = output.report(&shown, |_| capsule.text);
    client.call(&EndClaim { claim: claim.id, received: printed.is_ok() }).await?;
    printed
}
