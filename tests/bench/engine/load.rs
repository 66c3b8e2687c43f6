//! Runs jobs through the real actors and a real store, with a DSH and a model that answer at once.

use std::{path::Path, rc::Rc, sync::Arc, time::Duration};

use async_trait::async_trait;
use futures::{StreamExt, stream};
use sideband_actors::{
    ClaimRequest, Config, Engine, Options, Order, Sender, Settings, Submission, Target, block_on,
    ports::{
        Completion, Conversation, Host, HostResult, Mail, MemberMessage, Model, ModelName, ModelRequest,
        NewSession, Page, RoomInfo, SessionInfo, Span, Trace, TraceQuery, VisibleMessage, Wake,
    },
};
use sideband_events::{Address, Claim, Route, Store, log, snapshot::Role};
use sideband_relay::{Installation, Permission};

pub const TARGETS: usize = 20;
const SENDERS_AT_ONCE: usize = 256;

pub fn target_id(number: usize) -> String {
    format!("session-{number:036}")
}

struct Instant;

#[async_trait(?Send)]
impl Host for Instant {
    async fn sessions(&self, ids: Option<Vec<String>>) -> HostResult<Vec<SessionInfo>> {
        Ok(ids.into_iter().flatten().map(|id| SessionInfo { id, ..SessionInfo::default() }).collect())
    }

    fn set_mail(&self, _: Mail) {}

    async fn trace(&self, query: TraceQuery) -> HostResult<Vec<Trace>> {
        Ok(vec![Trace::Present; query.jobs.len()])
    }

    async fn create_session(&self, _: NewSession) -> HostResult<()> {
        unreachable!()
    }

    async fn set_wake(&self, _: Wake) -> HostResult<()> {
        unreachable!()
    }

    async fn rooms(&self, _: String) -> HostResult<Option<Vec<RoomInfo>>> {
        unreachable!()
    }

    async fn send_to_member(&self, _: MemberMessage) -> HostResult<()> {
        unreachable!()
    }

    async fn workspaces(&self) -> HostResult<Vec<String>> {
        unreachable!()
    }

    async fn permission(&self, _: String) -> HostResult<Option<Permission>> {
        unreachable!()
    }

    async fn default_route(&self) -> HostResult<Option<ModelName>> {
        unreachable!()
    }
}

#[async_trait(?Send)]
impl Model for Instant {
    async fn complete(&self, _: &Route, request: ModelRequest) -> Completion {
        let number: String = request.user.chars().filter(char::is_ascii_digit).collect();
        Completion { text: format!("## Done\n- Ticket {number} is fixed."), ..Completion::default() }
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
pub fn run(folder: &Path, count: usize, unread: usize) -> (u64, Duration) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    block_on(runtime, async {
        let options = Options {
            config: Config {
                settings: Settings::default(),
                relay: Default::default(),
                installation: Installation::new("/dsh", "/sideband"),
            },
            host: Some(Rc::new(Instant)),
            runs: None,
            model: Rc::new(Instant),
            clock: sideband_actors::ports::system_clock(),
            journal_thread: true,
        };
        let engine = Engine::start(Store::open(folder).unwrap(), options).await.unwrap();
        let start = std::time::Instant::now();
        for first in (0..count).step_by(5_000) {
            send(&engine, first..count.min(first + 5_000)).await;
            stream::iter(0..TARGETS).for_each_concurrent(None, |target| read_inbox(&engine, target)).await;
        }
        send(&engine, count..count + unread).await;
        (engine.read(|db| Ok(log::head(db)?.seq)).await.unwrap(), start.elapsed())
    })
}

async fn at_rest(engine: &Engine) {
    let is_busy = "SELECT 1 FROM jobs WHERE phase IN ('working', 'claimed') AND phase IS NOT NULL";
    engine.until(|db| Ok((!db.prepare_cached(is_busy)?.exists([])?).then_some(()))).await.unwrap();
}

async fn send(engine: &Engine, numbers: std::ops::Range<usize>) {
    let one = async |number: usize| {
        let route = Some(Route::Host { provider: "p".into(), model: "m".into() });
        let submission = Submission {
            request: number.to_string(),
            sender: Sender {
                address: Address::Session("source".into()),
                title: Some("Tickets".into()),
                route,
            },
            order: Order { targets: vec![Target::Session(target_id(number % TARGETS))], ..Order::default() },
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
        let claim = Claim { id: uuid::Uuid::new_v4().to_string(), turn, position: 0 };
        let request = ClaimRequest { reader: Address::Session(target_id(target)), claim, job: None };
        if engine.claim(request).await.unwrap().is_empty() {
            return;
        }
    }
}
