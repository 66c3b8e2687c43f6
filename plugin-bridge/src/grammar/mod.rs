//! The grammar of `/sideband`. Syntax is forgiven; the focus arrives as typed.

mod scanner;

use sideband_actors::{Order, Target};
use sideband_events::{Delivery, Route, Scope};
use sideband_projections::{Action, Refusal, words::excerpt};

use self::scanner::{FLAGS, Flag, Result, Scanner, fold, nearest};

/// A longer line is no command that anyone typed.
const MAX_LINE: usize = 1 << 20;
const VERBS: [&str; 10] =
    ["send", "targets", "status", "show", "cancel", "retry", "approve", "inbox", "dismiss", "help"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    Send(Order),
    Targets,
    Status(Option<String>),
    Show(String),
    Act { action: Action, job: Option<String>, no_model: bool },
    Inbox,
    Help,
}

/// Reads what follows `/sideband`.
pub fn parse(line: &str) -> Result<Command> {
    if line.len() > MAX_LINE {
        return refuse(Refusal::CommandTooLong);
    }
    let mut after_verb = Scanner::new(line);
    let first = after_verb.word().unwrap_or("help");
    let verb = fold(first);
    match verb.as_str() {
        "help" | "?" => Ok(Command::Help),
        "send" => send(after_verb),
        verb if VERBS.contains(&verb) => other(verb, after_verb),
        // An id is hexadecimal, so a word of other letters that is close to a verb is a slip.
        word if word != "new"
            && word.chars().all(|letter| letter.is_ascii_alphabetic())
            && !word.chars().all(|letter| letter.is_ascii_hexdigit()) =>
        {
            match nearest(word, VERBS) {
                Some(verb) => refuse(Refusal::UnknownCommand { typed: first.into(), nearest: verb.into() }),
                None => send(Scanner::new(line)),
            }
        }
        _ => send(Scanner::new(line)),
    }
}

/// One whole target, as the command line and MCP clients give it: a title needs no quotes there.
pub fn target(text: &str) -> Target {
    let text = text.trim();
    match Scanner::new(text).kind() {
        Some((kind, mut rest)) if kind != "session" => named(kind, rest.remainder()),
        Some((_, mut rest)) => Target::Named(rest.remainder().into()),
        None if fold(text) == "new" => Target::New,
        None => Target::Named(text.strip_prefix(['@', '＠']).unwrap_or(text).into()),
    }
}

fn named(kind: &str, name: &str) -> Target {
    match (kind, name.split_once(['@', '＠'])) {
        ("room", _) => Target::Room(fold(name)),
        // A folder's letters count as they are.
        ("agent", Some((name, folder))) => Target::Agent { name: fold(name), folder: Some(folder.into()) },
        ("agent", None) => Target::Agent { name: fold(name), folder: None },
        _ => Target::Session(fold(name)),
    }
}

fn refuse<T>(refusal: Refusal) -> Result<T> {
    Err(Box::new(refusal))
}

fn other(verb: &str, mut words: Scanner) -> Result<Command> {
    let takes_job = !matches!(verb, "targets" | "inbox");
    let (mut job, mut no_model) = (None, false);
    while !words.is_done() {
        match words.flag() {
            Some(Flag { name, .. }) if name == "help" || name == "h" => return Ok(Command::Help),
            Some(Flag { name, .. }) if name == "nomodel" && verb == "retry" => no_model = true,
            Some(flag) => {
                return refuse(Refusal::OptionNotTaken { verb: verb.into(), typed: flag.typed.into() });
            }
            None => match words.word().unwrap_or_default() {
                word if takes_job && job.is_none() => {
                    job = Some(fold(word).trim_matches(|letter: char| !letter.is_alphanumeric()).to_owned())
                }
                word if takes_job => {
                    return refuse(Refusal::SecondJob { verb: verb.into(), typed: word.into() });
                }
                word => return refuse(Refusal::StrayWord { verb: verb.into(), typed: word.into() }),
            },
        }
    }
    let needed = || Box::new(Refusal::JobNeeded { verb: verb.into() });
    let (action, job) = match verb {
        "targets" => return Ok(Command::Targets),
        "inbox" => return Ok(Command::Inbox),
        "status" => return Ok(Command::Status(job)),
        "show" => return job.map(Command::Show).ok_or_else(needed),
        "dismiss" => (Action::Dismiss, Some(job.ok_or_else(needed)?)),
        "cancel" => (Action::Cancel, job),
        "retry" => (Action::Retry, job),
        _ => (Action::Approve, job),
    };
    Ok(Command::Act { action, job, no_model })
}

fn send(mut words: Scanner) -> Result<Command> {
    let mut order = Order::default();
    let (mut scope, mut delivery) = (None, None);
    while !words.is_done() {
        let Some(flag) = words.flag() else {
            order.targets.push(next_target(&mut words)?);
            continue;
        };
        match flag.name.as_str() {
            "help" | "h" => return Ok(Command::Help),
            "last" => {
                let count = count(words.value())?;
                choose(&mut scope, Scope::Last(count), format!("--last {count}"))?;
            }
            "delivery" => {
                let mode = mode(words.value())?;
                choose(&mut delivery, mode, format!("--delivery {mode}"))?;
            }
            "focus" if order.focus.is_some() => {
                return refuse(Refusal::FocusTwice);
            }
            "focus" => order.focus = Some(words.focus()?),
            "to" => {}
            name if !FLAGS.contains(&name) => return refuse(unknown_flag(&flag, order.focus.is_some())),
            _ if flag.has_value => return refuse(Refusal::ValueNotTaken { typed: flag.typed.into() }),
            "all" | "full" => choose(&mut scope, Scope::All, format!("--{}", flag.name))?,
            "new" => choose(&mut scope, Scope::New, "--new".into())?,
            "quiet" => choose(&mut delivery, Delivery::Quiet, "--quiet".into())?,
            "wakeup" => choose(&mut delivery, Delivery::Wakeup, "--wakeup".into())?,
            "preview" => order.preview = true,
            _ => order.route = Some(Route::BuiltIn),
        }
    }
    if order.targets.is_empty() {
        return refuse(if order.focus.is_some() { Refusal::NoTargetBeforeFocus } else { Refusal::NoTarget });
    }
    Ok(Command::Send(Order {
        scope: scope.map(|(scope, _)| scope),
        delivery: delivery.map(|(mode, _)| mode),
        ..order
    }))
}

/// Saying the same thing twice is harmless; saying two things is an error.
fn choose<T: PartialEq>(slot: &mut Option<(T, String)>, value: T, words: String) -> Result<()> {
    match slot {
        Some((earlier, said)) if *earlier != value => {
            return refuse(Refusal::Contradiction { one: said.clone(), other: words });
        }
        _ => *slot = Some((value, words)),
    }
    Ok(())
}

fn count(word: Option<&str>) -> Result<u32> {
    let word = word.ok_or(Refusal::CountNeeded)?;
    match fold(word).parse() {
        Ok(count) if count > 0 => Ok(count),
        _ => refuse(Refusal::NotACount { typed: excerpt(word, 60) }),
    }
}

fn mode(word: Option<&str>) -> Result<Delivery> {
    let word = word.ok_or(Refusal::DeliveryNeeded)?;
    match fold(word).replace(['-', '_'], "").as_str() {
        "quiet" => Ok(Delivery::Quiet),
        "wakeup" => Ok(Delivery::Wakeup),
        _ => refuse(Refusal::UnknownDelivery { typed: word.into() }),
    }
}

fn unknown_flag(flag: &Flag, follows_focus: bool) -> Refusal {
    let typed = flag.typed.into();
    match nearest(&flag.name, FLAGS) {
        Some("nomodel") => Refusal::MisspeltOption { typed, nearest: "no-model".into() },
        Some(name) => Refusal::MisspeltOption { typed, nearest: name.into() },
        None if follows_focus => Refusal::OptionInFocus { typed },
        None => Refusal::UnknownOption { typed },
    }
}

fn next_target(words: &mut Scanner) -> Result<Target> {
    if let Some(title) = words.mention()? {
        return Ok(Target::Named(title));
    }
    let kind = words.kind().map(|(kind, rest)| {
        *words = rest;
        kind
    });
    match (kind, words.quoted()?) {
        (None | Some("session"), Some(title)) => Ok(Target::Named(title)),
        (Some(kind), Some(name)) => Ok(named(kind, &name)),
        (Some(kind), None) => {
            if let Some((name, folder)) = words.name_at_quoted_folder()?.filter(|_| kind == "agent") {
                return Ok(Target::Agent { name, folder: Some(folder.into()) });
            }
            Ok(named(kind, words.value().ok_or_else(|| Refusal::NameNeeded { prefix: kind.into() })?))
        }
        (None, None) => Ok(match fold(words.word().unwrap_or_default()) {
            word if word == "new" => Target::New,
            word => Target::Session(word),
        }),
    }
}
