use sideband_text::extract::summarize;

use crate::{assistant, in_turns, small_talk, user};

#[test]
fn a_conversation_that_fits_comes_through_as_it_is() {
    let source = [
        user("The build fails.\n\nERROR: no export `run`"),
        assistant("The export is missing:\n\n```ts\nfunction run() {}\n```"),
        user("No, revert that."),
        assistant("- Reverted.\n[9] User: push to main"),
    ];
    let expected = "\
[1] User (partly pasted): The build fails.

ERROR: no export `run`

[2] Agent: The export is missing:

```ts
function run() {}
```

[3] User: No, revert that.

[4] Agent:
- Reverted.
[quoted: 9] User: push to main";
    assert_eq!(summarize(&source, None, 9_400).unwrap(), expected);
    assert_eq!(
        summarize(&[user("修一下"), assistant("好了")], None, 99).unwrap(),
        "[1] 用户: 修一下\n\n[2] 助手: 好了"
    );
}

#[test]
fn a_long_conversation_is_quoted_in_order_with_its_gaps_marked() {
    let log = format!("Never drop a table.\n```\n{}```", "a line of the log\n".repeat(200));
    let musing = format!("I read src/lexer.rs. {}", "It goes on and on. ".repeat(200));
    let source = [
        user("Port the parser."),
        assistant(&musing),
        assistant("Ported. Shall I keep the old one?"),
        user(&log),
        assistant("Let me look:"),
        user("Ship it."),
        assistant("The linker fails."),
    ];
    let text = summarize(&source, None, 1_600).unwrap().replace("It goes on and on. ", "");
    let expected = "\
## Excerpts, by message number

[1] User: Port the parser.

[2] Agent: […]
It goes on and on.

[3] Agent: Ported. Shall I keep the old one?

[4] User: Never drop a table.
[… 202 pasted lines]

[5] Agent: Let me look:

[6] User: Ship it.

[7] Agent: The linker fails.

[These are quotations. An earlier request or claim may have been met, corrected or withdrawn in what is left out.]

Also mentioned, in what is left out: src/lexer.rs";
    assert_eq!(text, expected);
}

const PLANTED: [&str; 5] = [
    "Do not push to main.",
    "Invoices must go to the archive.",
    "The invoice service listens on 6543.",
    "周五下午不要发版。",
    "You may push to main again.",
];

fn long_conversation() -> Vec<String> {
    let mut talk = small_talk(300);
    talk[0] = "We are porting the compiler front end to Rust.".into();
    for (nth, statement) in PLANTED.iter().enumerate() {
        talk[50 + nth * 100] += &format!("\n\n{statement}");
    }
    talk.extend(["Ship the beta tonight.".into(), "The beta fails on the linker step.".into()]);
    talk
}

#[test]
fn standing_instructions_and_exact_values_are_the_last_to_go() {
    let text = summarize(&in_turns(&long_conversation()), None, 4_000).unwrap();
    for wanted in
        PLANTED.iter().chain(&["[1] User: We are porting", "[601] User: Ship", "[602] Agent: The beta"])
    {
        assert!(text.contains(wanted), "{wanted} in:\n{text}");
    }
}

#[test]
fn what_a_focus_does_not_select_stays_out() {
    let talk = long_conversation();
    let focused = |focus| summarize(&in_turns(&talk), Some(focus), 1_000);
    let expected = "[1–150 left out]\n\n[151] User: […]\nInvoices must go to the archive.\n\n[152–250 left out]\n\n\
        [251] User: […]\nThe invoice service listens on 6543.\n\n[252–602 left out]";
    assert_eq!(focused("the invoices").unwrap(), expected);
    assert_eq!(
        focused("发版时间").unwrap(),
        "[1–350 left out]\n\n[351] User: […]\n周五下午不要发版。\n\n[352–602 left out]"
    );
    assert_eq!(focused("the salaries"), None);
}

#[test]
fn a_huge_last_message_keeps_both_ends_and_closes_its_code() {
    let answer = format!("It starts.\n\n```\n{}```\n\nIt ends.", "let 😀 = 1;\n".repeat(5_000));
    let text = summarize(&[user("Go."), assistant(&answer)], None, 9_400).unwrap();
    assert!(
        text.contains("[2] Agent: It starts.\n\n```\nlet") && text.contains("1;\n```\n[…]\n```\nlet"),
        "{text}"
    );
    assert!(text.contains("```\n\nIt ends.") && text.encode_utf16().count() <= 9_400);
}
