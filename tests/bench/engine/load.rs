//! Runs jobs through the real actors and a real store, with a DSH and a model that answer at once.

use std::{fs, path::Path, rc::Rc, sync::Arc, time::Duration};

use async_trait::async_trait;
use futures::{StreamExt, stream};
use sideband_actors::{
    ClaimRequest, Engine, Options, Order, Principal, Source, Submission, Target, block_on,
    ports::{
        Completion, Conversation, ConversationInfo, Directory, Environment, Host, HostResult, Mail,
        ModelName, ModelRequest, Models, Opened, Page, RecordQuery, Records, Span, Summarizers,
        VisibleMessage, system_clock,
    },
};
use sideband_events::{
    Address, Claim, DATABASE, HostKind, Proof, Route, Store, log, receipt::Evidence, snapshot::Role,
};
use sideband_relay::Permission;

pub const TARGETS: usize = 20;
const SENDERS_AT_ONCE: usize = 256;

pub fn target_id(number: usize) -> String {
    format!("session-{number:036}")
}

struct Instant;

#[async_trait(?Send)]
impl Directory for Instant {
    async fn conversations(&self, ids: Option<Vec<String>>) -> HostResult<Vec<ConversationInfo>> {
        let open = |id| ConversationInfo { id, loaded: true, ..ConversationInfo::default() };
        Ok(ids.into_iter().flatten().map(open).collect())
    }

    async fn workspaces(&self) -> HostResult<Vec<String>> {
        Ok(Vec::new())
    }

    async fn permission(&self, _: String) -> HostResult<Option<Permission>> {
        Ok(None)
    }

    async fn open(&self, _: String) -> HostResult<Opened> {
        unreachable!("each order comes with its conversation")
    }
}

#[async_trait(?Send)]
impl Records for Instant {
    fn set_mail(&self, _: Mail) {}

    async fn look(&self, query: RecordQuery) -> HostResult<Evidence> {
        Ok(Evidence { logged: query.jobs, ..Evidence::default() })
    }
}

#[async_trait(?Send)]
impl Summarizers for Instant {
    fn admit(&self, _: &Route, _: &Environment) -> Result<(), String> {
        Ok(())
    }

    async fn complete(&self, _: &Route, _: ModelRequest) -> Completion {
        unreachable!("every job uses the host's model")
    }
}

#[async_trait(?Send)]
impl Models for Instant {
    async fn default_model(&self) -> HostResult<Option<ModelName>> {
        Ok(None)
    }

    async fn complete(&self, _: ModelName, request: ModelRequest) -> HostResult<Completion> {
        let number: String = request.user.chars().filter(char::is_ascii_digit).collect();
        Ok(Completion { text: format!("## Done\n- Ticket {number} is fixed."), ..Completion::default() })
    }
}

/// Every job has text of its own, so nothing is reused.
struct Ticket(usize);

#[async_trait(?Send)]
impl Conversation for Ticket {
    async fn read(&self, _: Span) -> HostResult<Page> {
        let text = format!("Ticket {} is fixed, and its tests pass.", self.0);
        Ok(Page {
            messages: vec![VisibleMessage { key: Some("m".into()), role: Role::Assistant, text, cut: 0 }],
            done: true,
        })
    }

    async fn count(&self, _: Span) -> HostResult<usize> {
        unreachable!()
    }
}

/// Takes `count` jobs to their receipts, then leaves `unread` more in their inboxes. Gives the events and the time.
pub fn run(store: &Path, count: usize, unread: usize) -> (u64, Duration) {
    // The writer's thread keeps its lock for a while, so `store` gets a copy.
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let outcome = block_on(runtime, async {
        let to_read = folder.to_owned();
        let options = Options {
            folder: folder.into(),
            open_reader: Arc::new(move || Ok(Store::read_only(&to_read)?.db)),
            summarizers: Rc::new(Instant),
            hosts: Vec::new(),
            clock: system_clock(),
            is_running: Rc::new(|_| false),
            has_threads: true,
        };
        let engine = Engine::start(Store::open(folder).unwrap(), options).await.unwrap();
        let dsh = Host {
            kind: HostKind::Dsh,
            process: None,
            directory: Rc::new(Instant),
            records: Rc::new(Instant),
            models: Some(Rc::new(Instant)),
            waker: None,
            creator: None,
            rooms: None,
            tasks: None,
        };
        let _attachment = engine.attach(dsh).await;
        let start = std::time::Instant::now();
        for first in (0..count).step_by(5_000) {
            send(&engine, first..count.min(first + 5_000)).await;
            stream::iter(0..TARGETS).for_each_concurrent(None, |target| read_inbox(&engine, target)).await;
        }
        send(&engine, count..count + unread).await;
        let outcome = (engine.read(|db| Ok(log::head(db)?.seq)).await.unwrap(), start.elapsed());
        engine.close().await.unwrap();
        outcome
    });
    fs::create_dir_all(store).unwrap();
    fs::copy(folder.join(DATABASE), store.join(DATABASE)).unwrap();
    outcome
}

async fn at_rest(engine: &Engine) {
    let is_busy = "SELECT 1 FROM jobs WHERE phase IN ('working', 'claimed') AND phase IS NOT NULL";
    engine.until(|db| Ok((!db.prepare_cached(is_busy)?.exists([])?).then_some(()))).await.unwrap();
}

async fn send(engine: &Engine, numbers: std::ops::Range<usize>) {
    let one = async |number: usize| {
        let route = Some(Route::Host { provider: "p".into(), model: "m".into() });
        let source = Source {
            address: Address::session("source"),
            title: Some("Tickets".into()),
            folder: None,
            route,
        };
        let submission = Submission {
            request: number.to_string(),
            principal: source.person(),
            environment: Arc::default(),
            source,
            order: Order {
                targets: vec![Target::Conversation(HostKind::Dsh, target_id(number % TARGETS))],
                ..Order::default()
            },
            boundary: 0,
            conversation: Arc::new(Ticket(number)),
        };
        engine.send(submission).await.unwrap();
    };
    stream::iter(numbers).for_each_concurrent(SENDERS_AT_ONCE, one).await;
    at_rest(engine).await;
}

async fn read_inbox(engine: &Engine, target: usize) {
    for turn in 1.. {
        let proof = Proof::Record { position: 0, turn: Some(turn), conversation: None };
        let claim = Claim { id: uuid::Uuid::new_v4().to_string(), proof };
        let principal = Principal::Model { conversation: Address::session(target_id(target)), folder: None };
        if engine.claim(ClaimRequest { principal, claim, job: None }).await.unwrap().capsules.is_empty() {
            return;
        }
    }
}
