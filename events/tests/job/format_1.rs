//! Format 1's stored events, read in today's shapes.

use serde_json::{Value, json};
use sideband_events::{Author, Claim, Event, Handoff, JobEvent, Proof, log::Row};

use crate::story::stored_handoff;

fn read(format: u32, name: &str, data: Value) -> Event {
    let event = json!({ "job": { "type": name, "data": data } });
    let body =
        format!(r#"{{"v":{format},"seq":1,"at":"2027-01-01T00:00:00Z","stream":"sb-1","event":{event}}}"#);
    Row { seq: 1, stream: "sb-1", body: body.as_bytes(), hash: &[] }.parse().unwrap().event
}

#[test]
fn a_claim_of_zeros_was_a_clients_word() {
    let record = |turn, position| Proof::Record { position, turn: Some(turn), conversation: None };
    for (turn, position, proof) in [(0, 0, Proof::Word), (2, 26, record(2, 26)), (1, 0, record(1, 0))] {
        assert_eq!(
            read(1, "CapsuleClaimed", json!({ "id": "a", "turn": turn, "position": position })),
            Event::Job(JobEvent::CapsuleClaimed(Claim { id: "a".into(), proof })),
        );
    }
}

#[test]
fn a_jobs_source_says_who_sent_it_and_whose_settings_it_follows() {
    for (source, author, route_from_dsh) in [
        ("session:source", Author::Person, true),
        ("agent:codex", Author::Model, true),
        ("file:0123", Author::Person, false),
    ] {
        let stored = stored_handoff(json!({ "source": source }));
        let as_stored: Handoff = serde_json::from_str(&stored.to_string()).unwrap();
        let queued = |handoff| Event::Job(JobEvent::JobQueued(Box::new(handoff)));
        assert_eq!(read(2, "JobQueued", stored.clone()), queued(as_stored.clone()));
        assert_eq!(read(1, "JobQueued", stored), queued(Handoff { author, route_from_dsh, ..as_stored }));
    }
}
