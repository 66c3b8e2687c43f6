//! The handoffs that senders ask for.

use std::rc::Rc;

use sideband_actors::{Order, Principal, Source, Target};
use sideband_events::{Address, Delivery, HostKind, Route};

use crate::{
    adapters::dsh_model,
    disk::PROJECTS,
    life::Life,
    style::TargetKind,
    world::{AGENT, CODEX, ROOM, Request, SOURCE, TARGETS},
};

const CLIENT: &str = "claude-code";

#[derive(Clone, Copy, PartialEq)]
enum Sender {
    /// The person in a Session.
    Person,
    /// An MCP client that names no conversation, in this project.
    Client(usize),
    /// A conversation of Codex, through MCP. It shares the inbox that it sends to.
    Codex(&'static str, usize),
}

pub fn any(life: &Life) -> Rc<Request> {
    let mut rng = life.world().rng.fork();
    let style = life.world().style.clone();
    let sender = match rng.u32(..8) {
        0 | 1 => Sender::Client(rng.usize(..PROJECTS)),
        2 => rng.choice(CODEX).map(|(id, project)| Sender::Codex(id, project)).unwrap(),
        _ => Sender::Person,
    };
    let named_project = (rng.u32(..3) == 0).then(|| rng.usize(..PROJECTS));
    let agent =
        Target::Agent { name: AGENT.into(), folder: named_project.map(|named| life.folders.project(named)) };
    let target_count = rng.usize(1..3);
    let target = |_| match rng.choice(&style.targets).unwrap() {
        TargetKind::Room if sender == Sender::Person => Target::Room(ROOM.into()),
        TargetKind::NewSession if sender == Sender::Person => Target::New,
        TargetKind::SharedInbox => agent.clone(),
        _ => Target::Conversation(HostKind::Dsh, rng.choice(TARGETS).unwrap().into()),
    };
    let targets: Vec<_> = (0..target_count).map(target).collect();
    let endpoint = Route::Endpoint { url: "http://127.0.0.1".into(), model: "model".into(), key_env: None };
    let order = Order {
        delivery: (rng.u32(..10) < style.wakeups && !targets.contains(&agent)).then_some(Delivery::Wakeup),
        preview: rng.u32(..8) == 0,
        route: match sender {
            Sender::Person => None,
            _ => rng.choice([None, Some(Route::Verbatim), Some(endpoint)]).unwrap(),
        },
        targets,
        ..Order::default()
    };
    // The first needs two parts and a merge. There are few, so that jobs share their calls.
    let messages = match rng.usize(..4) {
        0 => ["a", "b"].map(|letter| letter.repeat(600)).into(),
        other => vec![format!("Chat {other}.")],
    };
    request(life, sender, order, messages, named_project)
}

/// More quiet mail than one turn takes in, and behind it a wakeup.
pub fn backlog(life: &Life) -> [Rc<Request>; 3] {
    [(4_790, Delivery::Quiet), (4_790, Delivery::Quiet), (1, Delivery::Wakeup)].map(|(words, delivery)| {
        let order = Order {
            targets: vec![Target::Conversation(HostKind::Dsh, TARGETS[0].into())],
            delivery: Some(delivery),
            route: Some(Route::Verbatim),
            ..Order::default()
        };
        request(life, Sender::Client(0), order, vec!["note ".repeat(words)], None)
    })
}

fn request(
    life: &Life,
    sender: Sender,
    order: Order,
    messages: Vec<String>,
    named_project: Option<usize>,
) -> Rc<Request> {
    let (address, project) = match sender {
        Sender::Person => (Address::session(SOURCE), 0),
        Sender::Client(project) => (Address::Agent(CLIENT.into()), project),
        Sender::Codex(id, project) => (Address::Conversation(HostKind::Codex, id.into()), project),
    };
    let world = &mut *life.world();
    let (id, folder) = (world.fresh_id(), Some(life.folders.project(project)));
    let source = Source {
        address: address.clone(),
        title: Some(format!("request {id} only")),
        folder: folder.clone(),
        route: (sender == Sender::Person).then(|| dsh_model().into()),
    };
    let principal = match sender {
        Sender::Person => source.person(),
        Sender::Client(_) => Principal::Client { name: CLIENT.into(), conversation: None, folder },
        Sender::Codex(..) => Principal::Client { name: AGENT.into(), conversation: Some(address), folder },
    };
    world.wakeup_was_asked |= order.delivery == Some(Delivery::Wakeup);
    let inbox_project = named_project.unwrap_or(project);
    let request = Rc::new(Request { id, principal, source, order, messages, inbox_project });
    world.requests.push(request.clone());
    request
}
