//! Reads the events of format 1 in today's shapes. Their stored bytes never change.

use serde_json::{Value, json};

use crate::{
    address::Address,
    event::JobEvent,
    handoff::Author,
    record::{Event, Record},
};

/// How a stored body of format 1 begins.
pub(crate) const PREFIX: &str = r#"{"v":1,"#;

pub(crate) fn parse(body: &str) -> serde_json::Result<Record> {
    let mut record: Record = if body.contains(r#""type":"CapsuleClaimed""#) {
        serde_json::from_value(with_proof(serde_json::from_str(body)?))?
    } else {
        serde_json::from_str(body)?
    };
    if let Event::Job(JobEvent::JobQueued(handoff)) = &mut record.event {
        // The only models that could send were MCP clients', and only a chat file's job had a route of its own.
        if matches!(handoff.source, Address::Agent(_)) {
            handoff.author = Author::Model;
        }
        handoff.route_from_dsh = !matches!(handoff.source, Address::File(_));
    }
    Ok(record)
}

/// A claim was `{id, turn, position}`, with zeros for a reader that was not a Session.
fn with_proof(mut record: Value) -> Value {
    if let Some(Value::Object(claim)) = record.pointer_mut("/event/job/data") {
        let (turn, position) = (claim.remove("turn"), claim.remove("position"));
        let has_record = turn != Some(json!(0)) || position != Some(json!(0));
        let proof = if has_record {
            json!({ "record": { "turn": turn, "position": position } })
        } else {
            json!("word")
        };
        claim.insert("proof".into(), proof);
    }
    record
}
