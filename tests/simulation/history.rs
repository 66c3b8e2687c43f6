//! One history: several engines in a row on one store, the last of which lives to see things calm down.

use std::{
    cell::RefCell,
    rc::Rc,
    sync::{
        Arc,
        atomic::{AtomicI64, AtomicU64, Ordering::SeqCst},
    },
    time::Duration,
};

use sideband_actors::{Config, Engine, Options, Settings, block_on};
use sideband_events::{Connection, Fault, Job, State, Store, Time, log};
use sideband_projections::{
    jobs::{self, Viewer},
    status::Action,
};
use sideband_relay::Installation;
use tokio::{task::spawn_local, time::sleep};

use crate::{
    fuse::Fuse,
    invariants,
    people::People,
    world::{Flaw, Life, World},
};

/// Longer than every back-off in the engine, end to end.
const LONG_ENOUGH: Duration = Duration::from_secs(120);

pub struct Outcome {
    pub verdict: Result<(), String>,
    /// One line for each event.
    pub story: Vec<String>,
    pub events: Vec<&'static str>,
    pub crashes: usize,
}

pub fn run(seed: u64, flaw: Option<Flaw>) -> Outcome {
    static STORES: AtomicU64 = AtomicU64::new(0);
    // An in-memory database lasts as long as one connection to it does.
    let uri = format!("file:/store{}?vfs=memdb", STORES.fetch_add(1, SeqCst));
    let db = Store::over(Connection::open(&uri).unwrap()).unwrap().db;
    let world = Rc::new(RefCell::new(World::new(seed, flaw)));
    let ticks = Arc::new(AtomicI64::new(0));
    let crashes = world.borrow_mut().rng.usize(..4);
    let mut verdict = Ok(());
    for is_last in (0..=crashes).map(|life| life == crashes) {
        let steps = if is_last { i64::MAX } else { world.borrow_mut().rng.i64(1..150) };
        let life = Life { world: world.clone(), fuse: Fuse::new(steps) };
        let mut store = Store::over(Connection::open(&uri).unwrap()).unwrap();
        life.fuse.clone().guard(&mut store.db);
        let runtime =
            tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
        verdict = block_on(runtime, async {
            tokio::select! {
                biased;
                () = life.fuse.blown() => Ok(()),
                verdict = live(store, life.clone(), ticks.clone(), is_last) => verdict,
            }
        });
        if !is_last && life.mishap(2) {
            life.world().kill_dsh();
        }
    }
    let (mut story, mut events) = (Vec::new(), Vec::new());
    let tell = |row: log::Row| {
        let record = row.parse()?;
        events.push(record.event.name());
        story.push(format!(
            "{} {} {} {}",
            record.seq,
            record.at.timestamp_millis(),
            &record.stream[..9],
            record.event.name()
        ));
        sideband_events::Result::<()>::Ok(())
    };
    log::scan(&db, 0, tell).unwrap();
    Outcome {
        verdict: verdict.and_then(|()| invariants::check(&db, &world.borrow())),
        story,
        events,
        crashes,
    }
}

async fn live(store: Store, life: Life, ticks: Arc<AtomicI64>, is_last: bool) -> Result<(), String> {
    life.world().sessions.values_mut().for_each(|session| session.has_mail = false);
    let settings =
        Settings { concurrency: life.world().rng.usize(1..4), max_input_chars: 1_000, ..Settings::default() };
    let options = Options {
        config: Config {
            settings,
            relay: Default::default(),
            installation: Installation::new("/dsh", "/sideband"),
        },
        host: Some(Rc::new(life.clone())),
        runs: None,
        model: Rc::new(life.clone()),
        clock: Arc::new(move || Time::from_timestamp_millis(ticks.fetch_add(1, SeqCst)).unwrap()),
        journal_thread: false,
    };
    // It fails only where the fuse blows in its first commit.
    let Ok(engine) = Engine::start(store, options).await else { return std::future::pending().await };
    let people = People { life: life.clone(), engine };

    let (sessions, unanswered): (Vec<_>, Vec<_>) = {
        let world = life.world();
        (world.sessions.keys().cloned().collect(), world.unanswered.values().cloned().collect())
    };
    sessions.into_iter().for_each(|id| drop(spawn_local(people.clone().carry_on(id))));
    unanswered.into_iter().for_each(|request| drop(spawn_local(people.clone().send(request))));
    spawn_local(people.clone().drive());
    let deeds = life.world().rng.usize(4..20);
    for _ in 0..deeds {
        spawn_local(people.clone().anything());
        let pause = life.world().rng.u64(..60);
        sleep(Duration::from_millis(pause)).await;
    }
    if is_last { calm_down(people).await } else { Ok(()) }
}

/// With no more faults, the engine must come to rest by itself, and a little help must finish every job.
async fn calm_down(people: People) -> Result<(), String> {
    people.life.world().is_calm = true;
    for _ in 0..5 {
        sleep(LONG_ENOUGH).await;
        let all = people
            .engine
            .read(|db| Ok(jobs::newest(db, &Viewer::Owner, usize::MAX, |_| true)?))
            .await
            .unwrap();
        let open: Vec<Job> =
            all.into_iter().filter(|job| !job.state.is_finished() || needs_retry(job)).collect();
        if open.is_empty() {
            break;
        }
        for job in open {
            match job.state {
                State::Failed => people.act(Action::Retry, job.id).await,
                State::Review => people.act(Action::Approve, job.id).await,
                _ if job.is_waiting() && !job.wants_wake() => {}
                _ => return Err(format!("the engine left {} unattended: {job:?}", job.id)),
            }
        }
        sleep(LONG_ENOUGH / 4).await;
        let sessions: Vec<_> = people.life.world().sessions.keys().cloned().collect();
        futures::future::join_all(sessions.into_iter().map(|id| people.clone().prompt(id))).await;
        people.read_inbox().await;
    }
    Ok(())
}

/// A job that its sender stopped stays as it is.
pub fn needs_retry(job: &Job) -> bool {
    job.state == State::Failed && job.failure.is_some_and(|it| it.fault != Fault::Stopped)
}
