//! A run's state machine, over every short sequence of commands.

use sideband_events::{
    Address, Ask, AskKind, Assignment, Ending, Event, Record, Run, RunCommand, RunEnd, RunEvent, RunState,
    TextRef, Time, texts::IdRanges,
};

const TEXT: TextRef = TextRef { id: 1, digest: [0; 32] };

fn commands() -> Vec<RunCommand> {
    let assignment = Assignment {
        client: Address::Agent("codex".into()),
        session: "session-1".into(),
        creates_session: true,
        workspace: TEXT,
        permission: "read-only".into(),
        task: TEXT,
    };
    let end = |ending| RunCommand::End(RunEnd { ending, answer: Some(TEXT), detail: None, unread_steers: 0 });
    vec![
        RunCommand::Request(Box::new(assignment)),
        RunCommand::Start,
        RunCommand::Steer(TEXT),
        RunCommand::SettleSteer { accepted: true },
        RunCommand::SetAsk(Some(Ask { kind: AskKind::Approval, subject: TEXT })),
        RunCommand::SetAsk(None),
        RunCommand::Cancel,
        end(Ending::Completed),
        end(Ending::Stopped),
        end(Ending::NeverStarted),
        RunCommand::Erase(IdRanges::default()),
    ]
}

/// What must hold of `event`, given the events before it.
fn check(history: &[RunEvent], event: &RunEvent) {
    use RunEvent::*;
    let count = |is: fn(&RunEvent) -> bool| history.iter().filter(|it| is(it)).count();
    let open_steers =
        count(|it| matches!(it, SteerRequested { .. })) - count(|it| matches!(it, SteerSettled { .. }));
    let holds = match event {
        RunRequested(_) => history.is_empty(),
        TextErased { .. } => matches!(history.last(), Some(RunEnded(_))),
        _ if count(|it| matches!(it, RunEnded(_))) > 0 => false,
        RunStarted | RunCancelRequested => !history.contains(event),
        SteerRequested { .. } => {
            history.contains(&RunStarted) && !history.contains(&RunCancelRequested) && open_steers == 0
        }
        SteerSettled { .. } => open_steers == 1,
        PersonAsked(_) | AskClosed => history.last() != Some(event),
        RunEnded(_) => true,
    };
    assert!(holds, "{event:?} after {history:?}");
}

fn explore(run: Option<&Run>, history: &mut Vec<RunEvent>, states: &mut Vec<RunState>) {
    let decided = commands().into_iter().filter_map(|command| Run::decide(run, command).ok());
    for event in decided.flatten() {
        check(history, &event);
        let seq = history.len() as u64 + 1;
        let record = Record {
            v: 1,
            seq,
            at: Time::UNIX_EPOCH,
            stream: "run-1".into(),
            event: Event::Run(event.clone()),
        };
        assert_eq!(serde_json::from_str::<Record>(&serde_json::to_string(&record).unwrap()).unwrap(), record);
        let next = Run::evolve(run.cloned(), &record, &event).unwrap();
        states.extend((!states.contains(&next.state())).then_some(next.state()));
        history.push(event);
        if history.len() < 7 {
            explore(Some(&next), history, states);
        }
        history.pop();
    }
}

#[test]
fn a_run_is_prompted_once_ends_once_and_then_takes_only_an_erasure() {
    let mut states = Vec::new();
    explore(None, &mut Vec::new(), &mut states);
    assert_eq!(states.len(), 6, "{states:?}");
}
