//! When a model call may start: within `concurrency`, its route's pace, and any pause that the route asked for.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::Rc,
    time::Duration,
};

use sideband_events::Route;
use sideband_models::Pace;
use tokio::{
    sync::{Mutex, Notify, Semaphore, SemaphorePermit},
    time::{Instant, sleep_until},
};

use crate::error::{Error, Result};

pub(super) struct Slots {
    all: Rc<Semaphore>,
    routes: RefCell<BTreeMap<Route, Rc<RouteLoad>>>,
}

#[derive(Default)]
struct RouteLoad {
    /// Held by the call that is next, so that calls start in the order in which they came.
    queue: Mutex<()>,
    in_flight: Cell<usize>,
    call_ended: Notify,
    pace: RefCell<Pace>,
    paused_until: Cell<Option<Instant>>,
}

/// The right to have one call in flight.
pub(super) struct Slot<'a> {
    _permit: SemaphorePermit<'a>,
    load: Rc<RouteLoad>,
    started: Instant,
    answers_at_start: usize,
    in_flight_at_start: usize,
}

impl Slots {
    pub fn new(all: Rc<Semaphore>) -> Self {
        Self { all, routes: RefCell::default() }
    }

    /// No place among all calls is held while the route is paused or full, so other routes go on.
    pub async fn take(&self, route: &Route) -> Result<Slot<'_>> {
        let load = self.routes.borrow_mut().entry(route.clone()).or_default().clone();
        let _next = load.queue.lock().await;
        loop {
            let permit = self.all.acquire().await.map_err(|_| Error::Stopped)?;
            let has_room = load.pace.borrow().has_room(load.in_flight.get());
            if let Some(until) = load.paused_until.get().filter(|until| *until > Instant::now()) {
                drop(permit);
                sleep_until(until).await;
            } else if has_room {
                load.in_flight.set(load.in_flight.get() + 1);
                return Ok(Slot {
                    _permit: permit,
                    started: Instant::now(),
                    answers_at_start: load.pace.borrow().answers(),
                    in_flight_at_start: load.in_flight.get(),
                    load: load.clone(),
                });
            } else {
                drop(permit);
                load.call_ended.notified().await;
            }
        }
    }
}

impl Slot<'_> {
    pub fn answered(&self, time_limit: Duration) {
        self.load.pace.borrow_mut().answered(self.answers_at_start, self.started.elapsed(), time_limit);
    }

    pub fn timed_out(&self) {
        self.load.pace.borrow_mut().timed_out(self.in_flight_at_start);
    }

    /// Holds back every call on the route.
    pub fn pause_route(&self, pause: Duration) {
        self.load.paused_until.set(self.load.paused_until.get().max(Some(Instant::now() + pause)));
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        self.load.in_flight.set(self.load.in_flight.get() - 1);
        self.load.call_ended.notify_one();
    }
}
