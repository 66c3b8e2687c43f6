//! What looks at a record prove.

use sideband_events::receipt::{Evidence, Presence, Presence::*, presence};

const JOB: &str = "sb-1";

/// A look that found these facts, and other jobs' capsules.
fn look(facts: &[&str]) -> Evidence {
    let jobs = |fact| ["sb-10"].into_iter().chain(facts.contains(&fact).then_some(JOB)).map(String::from);
    Evidence {
        logged: jobs("logged").collect(),
        queued: jobs("queued").collect(),
        busy: facts.contains(&"busy"),
        attempt_ended: facts.contains(&"ended"),
        unreadable: facts.contains(&"unreadable").then(|| "why".into()),
    }
}

#[test]
fn one_look_says_absent_only_of_a_record_that_it_understood_and_an_attempt_that_is_over() {
    let cases: [(&[&str], Presence); 10] = [
        (&[], Absent),
        (&["busy", "ended"], Absent),
        (&["unreadable"], Unknown),
        (&["unreadable", "busy", "ended"], Unknown),
        (&["busy"], Pending),
        (&["busy", "unreadable"], Pending),
        (&["queued", "ended"], Pending),
        (&["logged"], Present),
        (&["logged", "unreadable"], Present),
        (&["logged", "queued", "busy"], Present),
    ];
    for (facts, expected) in cases {
        assert_eq!(presence(JOB, &[look(facts)]), expected, "{facts:?}");
    }
}

#[test]
fn of_several_processes_the_one_that_knows_most_decides() {
    let weakest_first = [
        (look(&[]), Absent),
        (look(&["unreadable"]), Unknown),
        (look(&["busy"]), Pending),
        (look(&["logged"]), Present),
    ];
    for (index, (stronger, expected)) in weakest_first.iter().enumerate() {
        for (weaker, _) in &weakest_first[..=index] {
            assert_eq!(presence(JOB, &[weaker.clone(), stronger.clone()]), *expected);
            assert_eq!(presence(JOB, &[stronger.clone(), weaker.clone()]), *expected);
        }
    }
}

#[test]
fn no_look_proves_nothing() {
    assert_eq!(presence(JOB, &[]), Unknown);
}
