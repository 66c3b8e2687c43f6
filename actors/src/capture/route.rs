//! Chooses what writes a job's summary.

use sideband_events::{Address, HostKind, Route};
use sideband_projections::Refusal;
use sideband_text::compose;

use super::{order::Submission, snapshot::Snapshot};
use crate::{background::compute, error::Result, services::Services, settings::Settings};

/// The order's route, else the settings', else the source's own. The flag says that DSH's settings chose it.
pub(super) async fn choose(
    services: &Services,
    submission: &Submission,
    settings: &Settings,
    snapshot: &Snapshot,
) -> Result<(Route, bool)> {
    let Submission { source, order, environment, .. } = submission;
    if order.note.is_some() {
        return Ok((Route::Verbatim, false));
    }
    let mut asked = order.route.clone();
    if asked == Some(Route::Verbatim) && !can_go_as_written(submission, settings, snapshot).await? {
        asked = None;
    }
    if asked.is_none() && source.address.host() == Some(HostKind::Dsh) {
        return Ok((dsh_route(services, source.route.clone()).await?, true));
    }
    if let Some(route) = asked.or_else(|| settings.route()).or(source.route.clone()) {
        services.admit_route(&route, environment)?;
        return Ok((route, false));
    }
    // A client has no model to lend. It borrows DSH's, and without DSH must still be able to send.
    if matches!(source.address, Address::Agent(_)) && services.hosts.has(HostKind::Dsh) {
        return Ok((dsh_route(services, None).await?, true));
    }
    Ok((Route::BuiltIn, false))
}

/// Notes need no summary if they fit whole, and no focus asks for a selection.
async fn can_go_as_written(
    submission: &Submission,
    settings: &Settings,
    snapshot: &Snapshot,
) -> Result<bool> {
    let has_focus = submission.order.focus.as_ref().is_some_and(|focus| !focus.trim().is_empty());
    let [notes] = &snapshot.messages[..] else { return Ok(false) };
    if has_focus || snapshot.coverage.cut_chars > 0 || snapshot.coverage.chars > settings.max_summary_chars {
        return Ok(false);
    }
    // Defusing can lengthen a text.
    let text = notes.text.clone();
    let body = compute(text.len(), move || compose::verbatim(&text, usize::MAX)).await?;
    Ok(body.text.chars().count() <= settings.max_summary_chars)
}

async fn dsh_route(services: &Services, source_route: Option<Route>) -> Result<Route> {
    if let Some(route) = services.configuration.dsh_settings().route().or(source_route) {
        return Ok(route);
    }
    let default = match &services.hosts.any(HostKind::Dsh)?.models {
        Some(models) => models.default_model().await?,
        None => None,
    };
    Ok(default.ok_or(Refusal::NoModel)?.into())
}
