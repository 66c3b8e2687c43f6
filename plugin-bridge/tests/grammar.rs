//! `/sideband`, as people type it.

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use sideband_actors::{Order, Target, With};
use sideband_bridge::grammar::{Command, line_of, parse, target};
use sideband_events::{Delivery, HostKind, Route, Scope};
use sideband_projections::Action;

#[track_caller]
fn order(line: &str) -> Order {
    match parse(line) {
        Ok(Command::Send(order)) => order,
        other => panic!("{line}: {other:?}"),
    }
}

fn session(name: &str) -> Target {
    Target::Conversation(HostKind::Dsh, name.into())
}

fn agent(name: &str, folder: Option<&str>) -> Target {
    Target::Agent { name: name.into(), folder: folder.map(Into::into) }
}

#[test]
fn the_focus_arrives_as_typed() {
    for (typed, focus) in [
        ("“release risks”", "release risks"),
        ("「发布 风险」", "发布 风险"),
        ("'Bob's plan'", "Bob's plan"),
        ("Bob's and Amy's plan", "Bob's and Amy's plan"),
        ("'tis the season", "'tis the season"),
        (r#""C:\Users\me\new\api.ts""#, r"C:\Users\me\new\api.ts"),
        (r#""C:\repo\""#, r"C:\repo\"),
        (r#""\\server\share\\""#, r"\\server\share\\"),
        (r#""say \"hi\" twice""#, r#"say "hi" twice"#),
        (r#""say \"hi\"""#, r#"say "hi""#),
        (r#""use \"x\" --force""#, r#"use "x" --force"#),
        (r#""say "hi" twice""#, r#"say "hi" twice"#),
        (r#""say "hi", ok""#, r#"say "hi", ok"#),
        ("“他说“你好”了”", "他说“你好”了"),
        ("「发布」的风险", "「发布」的风险"),
        (r#""--force flag""#, "--force flag"),
        (r#""about --all and --last 3""#, "about --all and --last 3"),
        ("\"one\n  two\"", "one\n  two"),
        ("one,\n  two  ｔｈｒｅｅ", "one,\n  two  ｔｈｒｅｅ"),
        ("the plan — really —now, ls -la, a 5\" nail", "the plan — really —now, ls -la, a 5\" nail"),
        ("mail @bob about session:7", "mail @bob about session:7"),
    ] {
        for (tail, scope) in
            [("", None), (" --last 5", Some(Scope::Last(5))), ("\u{3000}—all ", Some(Scope::All))]
        {
            for flag in ["--focus ", "--focus=", "—FOCUS  "] {
                let line = format!("send new {flag}{typed}{tail}");
                let order = order(&line);
                assert_eq!((order.focus.as_deref(), order.scope), (Some(focus), scope), "{line}");
            }
        }
    }
}

#[test]
fn syntax_is_forgiven() {
    let clean = order("send session:abc123 --last 5 --delivery wakeup --no-model --preview");
    assert_eq!(
        clean,
        Order {
            targets: vec![session("abc123")],
            scope: Some(Scope::Last(5)),
            focus: None,
            delivery: Some(Delivery::Wakeup),
            preview: true,
            route: Some(Route::BuiltIn),
            ..Order::default()
        }
    );
    for line in [
        "SEND session：ABC123 --last ５ --WAKEUP －－no－model —preview",
        "\u{FEFF} Session: abc123\n--last=5 –delivery=Wakeup --nomodel -preview --last 5",
        "--last = 5 --delivery \"wake-up\" --to dsh:abc123 ——no_model --preview",
        "ｓｅｎｄ\u{A0}ｓｅｓｓｉｏｎ：abc123， --last：5 --wakeup --no-model --preview",
    ] {
        assert_eq!(order(line), clean, "{line}");
    }
    assert_eq!(order("new --full").scope, Some(Scope::All));
    for line in ["", "help", "--help", "-h", "？", "send new --HELP", "status --help"] {
        assert_eq!(parse(line), Ok(Command::Help), "{line}");
    }
}

#[test]
fn targets_come_in_every_form() {
    let named = |title: &str| Target::Named(title.into());
    assert_eq!(
        order(r#"@DB migration, @Bob's plan room:R1, agent：Codex "New" NEW session:“a b” abc123 --focus "x" @「发布」"#).targets,
        [
            named("DB migration"),
            named("Bob's plan"),
            Target::Room("r1".into()),
            agent("codex", None),
            named("New"),
            Target::New,
            session("a b"),
            named("abc123"),
            named("发布"),
        ]
    );
    let whole = ["DB migration", "@DB migration", " session:abc ", "agent:Cursor", "new"].map(target);
    assert_eq!(
        whole,
        [named("DB migration"), named("DB migration"), session("abc"), agent("cursor", None), Target::New]
    );
}

#[test]
fn the_folder_of_an_agent_arrives_as_typed() {
    for (typed, folder) in [
        ("agent:Codex@../Shop", "../Shop"),
        ("agent：codex＠~/code/商店", "~/code/商店"),
        ("agent:codex@/code/@scope/pkg", "/code/@scope/pkg"),
        ("agent:codex@\"/My Code/shop\"", "/My Code/shop"),
    ] {
        assert_eq!(order(&format!("{typed} --all")).targets, [agent("codex", Some(folder))], "{typed}");
    }
    assert_eq!(target("agent:codex@/My Code/shop"), agent("codex", Some("/My Code/shop")));
}

#[test]
fn a_conversation_is_named_with_its_host() {
    let claude = |name: &str| Target::Conversation(HostKind::ClaudeCode, name.into());
    assert_eq!(
        order("claude:ＡＢＣ123 Claude-Code：“Fix it” codex:Billing").targets,
        [claude("abc123"), claude("Fix it"), Target::Conversation(HostKind::Codex, "Billing".into())]
    );
}

#[test]
fn with_takes_a_list_and_leaves_the_next_target() {
    let both = With { work: true, originals: true, received: false };
    for line in
        ["new --with work,originals", "--with=Work， originals new", "--with work --with originals, new"]
    {
        let Order { with, targets, .. } = order(line);
        assert_eq!((with, targets), (both, vec![Target::New]), "{line}");
    }
    assert_eq!(order("new --focus how it deals -with errors --with all").with, With::ALL);
}

#[test]
fn nothing_in_a_note_is_syntax() {
    let text = "use --all, not \"--last 3\" @bob\n  session:7";
    let note = order(&format!("note session:abc123, \"a b\" --wakeup {text}"));
    assert_eq!(note.targets, [session("abc123"), Target::Named("a b".into())]);
    assert_eq!((note.note.as_deref(), note.delivery), (Some(text), Some(Delivery::Wakeup)));
    assert_eq!(order("note abc123 --force is needed").note.as_deref(), Some("--force is needed"));
}

#[test]
fn pull_continue_and_recall_have_their_own_words() {
    let Ok(Command::Pull { source, order }) = parse("pull session:abc123 --focus which one?") else {
        panic!()
    };
    assert_eq!((source, order.scope), (session("abc123"), Some(Scope::All)));
    let to_claude = Command::Continue { host: Some(HostKind::ClaudeCode), summarize: true };
    assert_eq!(parse("continue Claude Code —summarize"), Ok(to_claude));
    let recall = |query: Option<&str>, message| {
        Ok(Command::Recall { job: "sb-12".into(), query: query.map(Into::into), message, page: None })
    };
    assert_eq!(parse("recall sb-12 the --force flag"), recall(Some("the --force flag"), None));
    assert_eq!(parse("recall sb-12 --message [７]"), recall(None, Some(7)));
    assert_eq!(parse("dismiss ALL"), Ok(Command::DismissAll));
}

#[test]
fn what_a_shell_has_split_means_what_was_typed() {
    let split =
        |words: &[&str]| parse(&line_of(&words.iter().map(|word| word.to_string()).collect::<Vec<_>>()));
    assert_eq!(
        split(&["claude:Fix it", "agent:codex@/My Code", "--focus", "say \"hi\" --all twice", "--last", "3"]),
        parse("claude:“Fix it” agent:codex@“/My Code” --focus 「say \"hi\" --all twice」 --last 3")
    );
    assert_eq!(split(&["note", "a b", "it is", "done"]), parse("note “a b” it is done"));
}

#[test]
fn the_other_verbs_take_a_job() {
    let job = || Some("sb-12ab".to_owned());
    assert_eq!(parse("STATUS"), Ok(Command::Status(None)));
    assert_eq!(parse("show `SB－12AB`."), Ok(Command::Show("sb-12ab".into())));
    assert_eq!(parse("cancel"), Ok(Command::Act { action: Action::Cancel, job: None, no_model: false }));
    assert_eq!(
        parse("retry —no-model sb-12ab"),
        Ok(Command::Act { action: Action::Retry, job: job(), no_model: true })
    );
    assert_eq!(
        parse("dismiss sb-12ab"),
        Ok(Command::Act { action: Action::Dismiss, job: job(), no_model: false })
    );
}

#[test]
fn an_error_names_the_word_and_the_fix() {
    for (line, word, fix) in [
        ("new --lats 5", "--lats", "did you mean --last?"),
        ("new --focus risks --lats 5", "--lats", "did you mean --last?"),
        ("new --focus risks —lats 5", "—lats", "did you mean --last?"),
        ("new --focus the --verbose flag", "--verbose", "put the focus in quotes"),
        ("new --last 0", "--last 0", "1 or more"),
        ("new --last -3", "--last -3", "1 or more"),
        ("new --last 99999999999", "99999999999", "--all"),
        ("new --last --all", "--last", "needs a number"),
        ("new --all --last 3", "--all and --last 3", "keep one"),
        ("new --wakeup --delivery quiet", "--wakeup and --delivery quiet", "keep one"),
        ("new --delivery loud", "loud", "quiet or"),
        ("new --preview=no", "--preview", "takes no value"),
        ("new --focus", "--focus", "needs text"),
        ("new --focus \"risks --all", "quote", "never closed"),
        ("new --focus a --focus b", "--focus", "twice"),
        ("--focus risks new", "target", "before --focus"),
        ("send session: --all", "session:", "needs a name"),
        ("stauts", "stauts", "`status`"),
        ("status a b", "\"b\"", "one job"),
        ("targets all", "\"all\"", "nothing more"),
        ("cancel --all", "--all", "does not take"),
        ("dismiss", "dismiss", "needs a job"),
        ("new --with tools", "tools", "work, originals"),
        ("note abc123", "note", "then text"),
        ("pull --focus why", "pull", "one source"),
        ("continue cursor", "cursor", "claude-code or codex"),
    ] {
        let error = parse(line).unwrap_err().to_string();
        assert!(error.contains(word) && error.contains(fix), "{line}: {error}");
    }
}

/// Text that is thick with whatever the grammar gives a meaning to.
fn noise() -> impl Strategy<Value = String> {
    let syntax = [
        "--", "—", "focus", "--focus", "--last", "send", "session:", "@", "\"", "'", "“", "”", "「", "」",
        "\\", " ", "=", "new",
    ];
    prop::collection::vec(
        prop_oneof![prop::sample::select(syntax.to_vec()).prop_map(String::from), ".{0,3}"],
        0..14,
    )
    .prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config { cases: 2_000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_line_gives_a_command_or_a_one_line_error(line in noise()) {
        match parse(&line) {
            Ok(Command::Send(order)) => prop_assert!(!order.targets.is_empty()),
            Ok(_) => {}
            Err(error) => {
                let words = error.to_string();
                prop_assert!(!words.is_empty() && !words.contains(char::is_control));
            }
        }
    }

    #[test]
    fn a_quoted_focus_is_text_whatever_it_holds(text in noise(), quotes in prop::sample::select(vec![("\"", "\""), ("“", "”"), ("「", "」"), ("«", "»")])) {
        let same_family = if quotes.0.len() == 1 || quotes.0 == "“" { "\"＂“”„".into() } else { format!("{}{}", quotes.0, quotes.1) };
        let focus = format!("x{}", text.replace(|letter| same_family.contains(letter), ""));
        let order = order(&format!("new --focus {}{focus}{} --all", quotes.0, quotes.1));
        prop_assert_eq!((order.focus, order.scope), (Some(focus), Some(Scope::All)));
    }

    #[test]
    fn case_width_dashes_and_order_change_nothing(
        flags in Just(vec!["--last 7", "--preview", "--delivery wakeup", "--no-model", "room:r9"]).prop_shuffle(),
        dash in prop::sample::select(vec!["--", "—", "–", "－－", "-", "——"]),
        disguises in prop::collection::vec(0..3_u8, 80),
    ) {
        let line = format!("send {}", flags.join(" "));
        let typed: String = line.replace("--", dash).chars().zip(disguises).map(|(letter, disguise)| match disguise {
            1 if letter.is_ascii_graphic() => char::from_u32(u32::from(letter) + 0xFEE0).unwrap(),
            2 => letter.to_ascii_uppercase(),
            _ => letter,
        }).collect();
        prop_assert_eq!(order(&typed), order("room:r9 --last 7 --preview --wakeup --no-model"));
    }
}
