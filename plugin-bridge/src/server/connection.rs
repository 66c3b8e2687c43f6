//! Answers one client's requests, side by side, until it hangs up.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use sideband_events::Identity;
use tokio::{
    sync::{mpsc::Receiver, watch},
    task::{AbortHandle, spawn_local},
};

use crate::{
    caller::Caller,
    methods::{self, Hello},
    rpc::{self, ErrorAnswer, Method, Request},
};

pub(super) async fn attend(caller: Rc<Caller>, mut requests: Receiver<Request>, identity: Identity) {
    // The requests that only wait, by id. Any other runs to its end, whatever becomes of its caller.
    let waits: Rc<RefCell<HashMap<u64, AbortHandle>>> = Rc::default();
    // Each request's task holds a receiver.
    let at_work = watch::Sender::new(());
    let mut has_greeted = false;
    while let Some(request) = requests.recv().await {
        if identity.check().is_err() {
            // Left unanswered, the request goes to the next engine, which has the store that is there now.
            caller.leave.cancel();
            continue;
        }
        if let Some(id) = rpc::cancelled_id(&request) {
            if let Some(wait) = waits.borrow_mut().remove(&id) {
                wait.abort();
            }
            continue;
        }
        has_greeted |= request.method == Hello::NAME;
        let call = match methods::find(&request.method) {
            None => Err(request.unknown()),
            Some(_) if !has_greeted => {
                Err(ErrorAnswer::new(ErrorAnswer::PARAMS, "the first request must be hello"))
            }
            Some(method) => (method.prepare)(caller.clone(), &request),
        };
        let call = match call {
            Ok(call) => call,
            Err(answer) => {
                caller.peer.respond(request.id, Err(answer));
                continue;
            }
        };
        let wait_id = request.id.as_ref().and_then(|id| id.as_u64()).filter(|_| call.only_waits);
        let (peer, own_waits, working) = (caller.peer.clone(), waits.clone(), at_work.subscribe());
        let task = spawn_local(async move {
            let answer = call.answer.await;
            if let Some(id) = wait_id {
                own_waits.borrow_mut().remove(&id);
            }
            peer.respond(request.id, answer);
            drop(working);
        });
        waits.borrow_mut().extend(wait_id.map(|id| (id, task.abort_handle())));
    }
    for wait in waits.take().into_values() {
        wait.abort();
    }
    // At once, since other work may be asking this host, and would go on asking.
    caller.detach().await;
    at_work.closed().await;
    if let Err(error) = caller.release().await {
        tracing::warn!(%error, "what a client left could not be put back; the next engine does that");
    }
}
