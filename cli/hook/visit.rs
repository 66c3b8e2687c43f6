//! One call of a hook. It reads the store, and asks the engine only if there is something to record.

use anyhow::Result;
use sideband_actors::Principal;
use sideband_bridge::{
    methods::hooks::{Prompt, Told, TurnEnded, Witness, is_of_turn},
    rpc::Method,
};
use sideband_events::{Address, Connection, Delivery, Handover, Job, Store};
use sideband_hosts::{Host, Transcript};
use sideband_projections::{
    Participant, is_current,
    news::{self, News},
};

use super::{
    input::Input,
    notices,
    reply::{Notice, Reply},
};
use crate::place::{Place, if_stored};

pub struct Visit {
    place: Place,
    host: Host,
    input: Input,
    conversation: Address,
}

impl Visit {
    pub fn new(place: Place, host: Host, input: Input) -> Self {
        let conversation = Address::Conversation(host.into(), input.session_id.clone());
        Self { place, host, input, conversation }
    }

    /// `in_case` is given what to say if the engine does not answer.
    pub fn prompt(&self, in_case: &dyn Fn(Reply)) -> Result<Reply> {
        let Some((store, reader, news)) = self.read()? else { return Ok(Reply::default()) };
        let coming = news.on_their_way.iter().map(|job| notices::on_its_way(&store.db, job));
        let mut reply = Reply { notices: coming.collect::<Result<_>>()?, ..Reply::default() };
        let failures = self.failures(&store.db, &news)?;
        let witness = self.witness(&store.db, &reader, &news)?;
        // An open read would keep the engine from erasing text.
        drop(store);

        let job = self.input.started_job();
        reply.has_mail =
            job.is_some() || !(news.waiting.is_empty() && news.claimed.is_empty() && witness.gone.is_empty());
        if reply.has_mail {
            let excuse = job.map(notices::not_started).or(news.waiting.first().map(|_| notices::no_answer()));
            in_case(Reply { notices: excuse.into_iter().collect(), ..Reply::default() });
            let claimed = self.ask(Prompt {
                conversation: self.conversation.clone(),
                folder: self.input.cwd.clone(),
                turn: self.input.turn_id.clone(),
                job: job.map(Into::into),
                witness,
            })?;
            reply.notices.extend(notices::joined(&claimed));
            reply.notices.extend(job.filter(|_| claimed.capsules.is_empty()).map(notices::not_started));
            reply.capsules = claimed.capsules.into_iter().map(|capsule| capsule.text).collect();
        }
        reply.notices.extend(self.once(failures, &news));
        Ok(reply)
    }

    pub fn stop(&self) -> Result<Reply> {
        let has_claims = self.read()?.is_some_and(|(_, _, news)| !news.claimed.is_empty());
        if has_claims {
            self.ask(TurnEnded { conversation: self.conversation.clone() })?;
        }
        Ok(Reply::default())
    }

    pub fn poll(&self) -> Result<Reply> {
        let Some((store, _, news)) = self.read()? else { return Ok(Reply::default()) };
        let mut reply = Reply::default();
        // A capsule that came back has had its notice, and its turn.
        for job in
            news.waiting.iter().filter(|job| matches!(job.handover, Handover::Inbox { releases: 0, .. }))
        {
            match job.delivery {
                Delivery::Wakeup if job.woken => {
                    reply.wakes.push(format!("wake {} {}", job.id, job.last_seq))
                }
                Delivery::Wakeup => {}
                Delivery::Quiet => reply.notices.push(notices::waiting(&store.db, job, &self.conversation)?),
            }
        }
        for job in &news.in_review {
            reply.notices.push(notices::in_review(&store.db, job)?);
        }
        let failures = self.failures(&store.db, &news)?;
        drop(store);
        reply.notices.extend(self.once(failures, &news));
        Ok(reply)
    }

    /// `None` where there is no store yet.
    fn read(&self) -> Result<Option<(Store, Participant, News)>> {
        let Some(mut store) = if_stored(self.place.read_log())? else { return Ok(None) };
        if !is_current(&store.db)? {
            drop(store);
            store = block_on(self.place.read())?;
        }
        let model =
            Principal::Model { conversation: self.conversation.clone(), folder: self.input.cwd.clone() };
        let reader = model.participant();
        let news = News::read(&store.db, &reader)?;
        Ok(Some((store, reader, news)))
    }

    /// What this prompt shows about the earlier ones.
    fn witness(&self, db: &Connection, reader: &Participant, news: &News) -> Result<Witness> {
        let claims = news.claimed.iter().filter_map(Job::claim).map(|claim| claim.id.clone());
        let received =
            || Result::<Vec<_>>::Ok(news::received(db, reader)?.into_iter().map(|job| job.id).collect());
        let mut witness = Witness::default();
        match (self.host, &self.input.context) {
            (Host::ClaudeCode, None) => {}
            (Host::ClaudeCode, Some(context)) => {
                witness.held = Some(context.held.clone());
                if context.is_settled {
                    witness.ended_claims = claims.collect();
                }
                if !context.gone.is_empty() {
                    witness.gone = received()?.into_iter().filter(|job| context.gone.contains(job)).collect();
                }
            }
            (Host::Codex, _) => {
                let turn = self.input.turn_id.as_deref();
                witness.ended_claims = claims.filter(|claim| !is_of_turn(claim, turn)).collect();
                if self.input.transcript_path.as_deref().is_some_and(Transcript::is_just_rewound) {
                    witness.gone = received()?;
                }
            }
        }
        Ok(witness)
    }

    fn failures(&self, db: &Connection, news: &News) -> Result<Vec<Notice>> {
        news.failed.iter().map(|job| notices::failed(db, job, &self.conversation)).collect()
    }

    /// Gives the notices of failures, once the store knows that they have been given.
    fn once(&self, failures: Vec<Notice>, news: &News) -> Vec<Notice> {
        let Some(seq) = news.failed.iter().map(|job| job.last_seq).max() else { return Vec::new() };
        let told = self.ask(Told { conversation: self.conversation.clone(), seq });
        told.map(|()| failures).unwrap_or_default()
    }

    fn ask<M: Method>(&self, request: M) -> Result<M::Result> {
        block_on(async { Ok(self.place.engine().await?.call(&request).await?) })
    }
}

/// A runtime is made only here, so that a prompt with no mail pays for none.
fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work)
}
