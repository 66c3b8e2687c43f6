//! A Session's mailbox. A look must never overtake a prompt, or it would find the prompt lost.

use std::rc::Rc;

use sideband_projections::{Refusal, runs};
use tokio::sync::oneshot;

use super::{
    outcome::{self, prompt_id},
    prompts::{Steer, Task},
};
use crate::{
    background::detail,
    error::{Result, refuse},
    mailboxes::{Mailboxes, Recipient},
    ports::{BeginRun, RunPrompt},
    services::Services,
};

pub(super) struct Sessions(pub Rc<Services>);

pub(super) enum Errand {
    Begin(Box<Task>, oneshot::Sender<Result<()>>),
    Steer(Steer, oneshot::Sender<Result<()>>),
    Look,
}

impl Recipient for Sessions {
    type Key = String;
    type Message = Errand;

    async fn handle(mailboxes: &Rc<Mailboxes<Self>>, session: &String, errand: Errand) -> Result<()> {
        let services = &mailboxes.recipient.0;
        let _ = match errand {
            Errand::Begin(task, reply) => reply.send(begin(services, *task).await),
            Errand::Steer(request, reply) => reply.send(steer(services, session, request).await),
            Errand::Look => return outcome::update(services, session, None).await,
        };
        Ok(())
    }

    fn covers(queued: &Errand, new: &Errand) -> bool {
        matches!((queued, new), (Errand::Look, Errand::Look))
    }
}

async fn begin(services: &Services, task: Task) -> Result<()> {
    let Task { run, session, intent, text, title, permission, host } = task;
    let workspace = intent.workspace.clone();
    services.journal.write(intent).await?;
    let prompt = RunPrompt { session: session.clone(), id: prompt_id(&run, 0), text };
    let error = host.begin(BeginRun { prompt, permission, workspace, title }).await.err();
    outcome::update(services, &session, error).await
}

async fn steer(services: &Services, session: &str, Steer { intent, text, host }: Steer) -> Result<()> {
    // The turn may be over, and a steer would then open another.
    outcome::update(services, session, None).await?;
    let run = intent.run.clone();
    let earlier = services.journal.write(intent).await?;
    let error =
        host.steer(RunPrompt { session: session.into(), id: prompt_id(&run, earlier + 1), text }).await.err();
    outcome::update(services, session, None).await?;
    match services.reader.look_up(|db| runs::get(db, &run))?.and_then(|run| run.steers[earlier]) {
        Some(true) => Ok(()),
        Some(false) => refuse(Refusal::SteerLost {
            detail: error.map(|error| format!(": {}", detail(&error))).unwrap_or_default(),
        }),
        None => refuse(Refusal::SteerUndecided),
    }
}
