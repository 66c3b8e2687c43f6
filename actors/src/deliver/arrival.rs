//! A job's arrival in an inbox: makes sure that the target is there, then records the capsule as waiting.

use std::rc::Rc;

use sideband_events::{Address, Author, Command, Delivery, Effect, Job, next, texts};
use sideband_projections::{Refusal, capsule, inbox};

use crate::{
    authorize::may_model_wake,
    background::{detail, patiently},
    error::{Error, Result},
    journal::FailDelivery,
    mailboxes::{Mailboxes, Recipient},
    ports::NewConversation,
    services::Services,
};

/// One mailbox for each job, so that a host which attaches meanwhile never has its target created twice.
pub(super) struct Arrivals {
    pub services: Rc<Services>,
    /// Has the mail of a conversation failed, if that is archived or gone.
    pub check_target: Box<dyn Fn(Address)>,
}

impl Recipient for Arrivals {
    type Key = String;
    type Message = ();

    async fn handle(mailboxes: &Rc<Mailboxes<Self>>, id: &String, (): ()) -> Result<()> {
        let Self { services, check_target } = &mailboxes.recipient;
        let job = services.job(id)?;
        if next(&job) != Some(Effect::Deliver) {
            return Ok(());
        }
        let changes_before = services.hosts.directory_changes();
        let obstacle = match patiently(async || prepare(services, &job).await).await {
            Err(error @ (Error::Host(_) | Error::Refused(_))) => Some(detail(&error)),
            outcome => outcome?.map(String::from),
        };
        if let Some(why) = obstacle {
            tracing::warn!("the target cannot be reached");
            return services.journal.write_retrying(FailDelivery { jobs: vec![job.id], why }).await;
        }
        let mut wake = job.handoff.delivery == Delivery::Wakeup;
        // The target may have been given more access since a model's job was admitted.
        if wake && job.handoff.author == Author::Model {
            let session = Some(&job.handoff.source).filter(|_| job.handoff.is_from_dsh());
            wake = match may_model_wake(services, session, &job.handoff.target).await {
                Err(Error::Host(_)) => false,
                outcome => outcome?,
            };
        }
        if wake {
            // In doubt the wake stands, and is asked about again when it is due.
            wake = can_be_woken(services, &job.handoff.target).await.unwrap_or(true);
        }
        services.journal.execute(id, Command::Deliver { wake }).await?;
        // The check that followed such a change did not find this capsule in the inbox yet.
        if services.hosts.directory_changes() != changes_before {
            check_target(job.handoff.target.clone());
        }
        Ok(())
    }

    fn covers((): &(), (): &()) -> bool {
        true
    }
}

/// Creates the target if the job is to, and otherwise gives the reason why it takes no capsule, if there is one.
async fn prepare(services: &Services, job: &Job) -> Result<Option<&'static str>> {
    let handoff = &job.handoff;
    if !handoff.target.can_take(&services.reader.look_up(|db| capsule::require(db, job))?) {
        return Ok(Some("the capsule is longer than it can take whole; send a shorter one"));
    }
    let (true, Some((kind, id)), Some(title)) =
        (handoff.creates_target, handoff.target.conversation(), handoff.target_title)
    else {
        return obstacle(services, &handoff.target).await;
    };
    let like = handoff.source.conversation().filter(|(host, _)| *host == kind).map(|(_, id)| id);
    let holder = match like {
        Some(like) => services.hosts.holder(kind, like).await?,
        // An earlier try may have made it already.
        None => Some(services.hosts.nearest(kind, id).await?),
    };
    let Some(host) = holder else {
        // The process that has the source open may be about to attach again.
        services.hosts.require_complete(kind)?;
        return Err(Refusal::HolderUnknown { conversation: handoff.source.clone(), host: kind }.into());
    };
    let Some(creator) = &host.creator else { return Ok(Some("its host cannot create a conversation")) };
    let title = services.reader.look_up(|db| texts::require(db, title))?;
    let folder =
        services.reader.look_up(|db| handoff.folder.map_or(Ok(None), |folder| texts::get(db, folder)))?;
    creator.create(NewConversation { id: id.into(), title, like: like.map(Into::into), folder }).await?;
    Ok(None)
}

async fn obstacle(services: &Services, target: &Address) -> Result<Option<&'static str>> {
    let Some((kind, id)) = target.conversation() else { return Ok(None) };
    let was_complete = services.hosts.is_complete(kind);
    match services.hosts.conversations(kind, Some(vec![id.into()])).await?.first() {
        // One that has had no turn is only in the memory of its process.
        None if !was_complete => Err(Error::HostAbsent(kind)),
        None => Ok(Some("the conversation no longer exists")),
        Some(found) => Ok(found.archived.then_some("the conversation has been archived")),
    }
}

/// False for a closed conversation whose host would keep the wake, and take a turn whenever it is next opened.
pub(super) async fn can_be_woken(services: &Services, target: &Address) -> Result<bool> {
    let Some((kind, id)) = target.conversation() else { return Ok(true) };
    if services.hosts.any(kind)?.waker.as_ref().is_none_or(|waker| waker.is_repeatable()) {
        return Ok(true);
    }
    Ok(services.hosts.conversations(kind, Some(vec![id.into()])).await?.iter().any(|found| found.loaded))
}

/// Fails the mail of a conversation that is archived or gone, which no turn would ever take. True if it is.
pub(super) async fn fail_if_gone(services: &Services, conversation: &Address) -> Result<bool> {
    let Some(why) = obstacle(services, conversation).await? else { return Ok(false) };
    let jobs = services.reader.look_up(|db| inbox::all(db, conversation))?;
    let jobs = jobs.into_iter().map(|job| job.id).collect();
    services.journal.write_retrying(FailDelivery { jobs, why: why.into() }).await?;
    Ok(true)
}
