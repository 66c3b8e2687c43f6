//! One history: several engines in a row on one store, the last of which lives to see things calm down.

use std::{
    cell::RefCell,
    rc::Rc,
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering::SeqCst},
    },
    time::Duration,
};

use sideband_actors::{Engine, Options, block_on, ports::Clock};
use sideband_events::{Connection, Record, Time, log};
use tokio::{task::spawn_local, time::sleep};

use crate::{
    calm::calm_down,
    disk::{Database, Folders},
    fuse::Fuse,
    hosts::Hosts,
    invariants,
    life::Life,
    people::People,
    world::{Promises, World},
};

pub struct Outcome {
    pub verdict: Result<(), String>,
    /// One line for each event.
    pub story: Vec<String>,
    /// The names of the events, and of what happened around them.
    pub happenings: Vec<&'static str>,
}

pub fn run(seed: u64, folders: &Arc<Folders>) -> Outcome {
    let world = Rc::new(RefCell::new(World::new(seed)));
    let ticks = AtomicI64::new(0);
    let clock: Clock = Arc::new(move || Time::from_timestamp_millis(ticks.fetch_add(1, SeqCst)).unwrap());
    let life = |steps| Life {
        world: world.clone(),
        folders: folders.clone(),
        fuse: Fuse::new(steps),
        stirred: Rc::default(),
    };

    let (mut database, mut backup) = (Database::new(), None);
    let crashes = world.borrow_mut().rng.usize(..4);
    for _ in 0..crashes {
        let steps = world.borrow_mut().rng.i64(1..500);
        with_engine(&database, life(steps), &clock, async |_| ());
        after_a_crash(&mut world.borrow_mut(), &mut database, &mut backup);
    }
    let calmed = with_engine(&database, life(i64::MAX), &clock, calm_down).expect("the last engine starts");

    let mut records = Vec::new();
    log::scan(&database.db, 0, |row| row.parse().map(|record| records.push(record))).unwrap();
    let world = world.borrow();
    let line = |record: &Record| {
        let Record { seq, at, stream, event, .. } = record;
        let details = serde_json::to_value(event).unwrap()["job"]["data"].to_string();
        // A text's handle is salted, and so differs from run to run.
        let is_repeatable = event.texts().is_empty() && event.name() != "JobQueued";
        let details = if is_repeatable && details != "null" { &details } else { "" };
        format!("{seq} {} {} {} {details}", at.timestamp_millis(), &stream[..9], event.name())
    };
    Outcome {
        verdict: match world.violations.first() {
            Some(violation) => Err(violation.clone()),
            None => calmed.and_then(|()| invariants::check(&database.db, &records, &world)),
        },
        story: records.iter().map(line).collect(),
        happenings: records
            .iter()
            .map(|record| record.event.name())
            .chain(world.happenings.clone())
            .collect(),
    }
}

fn after_a_crash(world: &mut World, database: &mut Database, backup: &mut Option<(Database, Promises)>) {
    world.happenings.push("engine crashes");
    for process in world.processes.values_mut() {
        process.link = None;
    }
    if let Some(process) = world.any_process().filter(|_| world.rng.u32(..3) == 0) {
        world.kill(process);
    }
    match backup.take_if(|_| world.rng.bool()) {
        Some((restored, promises)) => {
            *database = restored;
            world.go_back_to(promises);
        }
        None if backup.is_none() => *backup = Some((database.back_up(), world.promises.clone())),
        None => {}
    }
    if world.processes.is_empty() && world.rng.u32(..4) > 0 {
        world.start_process();
    }
}

/// Starts an engine, has people do things to it, and then runs `afterwards`. `None` if it died on the way.
fn with_engine<T>(
    database: &Database,
    life: Life,
    clock: &Clock,
    afterwards: impl AsyncFnOnce(People) -> T,
) -> Option<T> {
    let mut store = database.open_store();
    life.fuse.clone().guard(&mut store.db);
    let (uri, world) = (database.uri.clone(), life.world.clone());
    let options = Options {
        folder: life.folders.store(),
        open_reader: Arc::new(move || Ok(Connection::open(&uri)?)),
        summarizers: Rc::new(life.clone()),
        hosts: Vec::new(),
        clock: clock.clone(),
        is_running: Rc::new(move |process| world.borrow().processes.contains_key(&process)),
        has_threads: false,
    };
    let live = async {
        let engine = Engine::start(store, options).await.ok()?;
        let hosts = Hosts { life: life.clone(), engine: engine.clone() };
        let people = People { life: life.clone(), engine, hosts };
        do_deeds(&people).await;
        Some(afterwards(people).await)
    };
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    block_on(runtime, async {
        tokio::select! {
            biased;
            () = life.fuse.blown() => None,
            outcome = live => outcome,
        }
    })
}

async fn do_deeds(people: &People) {
    people.hosts.meet_engine().await;
    let unanswered = people.life.world().unanswered.clone();
    for request in unanswered.into_values() {
        spawn_local(people.clone().send(request));
    }
    let deeds = people.life.world().rng.usize(6..36);
    for _ in 0..deeds {
        let pause = people.life.world().rng.u64(..60);
        sleep(Duration::from_millis(pause)).await;
        spawn_local(people.clone().anything());
    }
}
