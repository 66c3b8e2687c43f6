//! The grammar of `/sideband`. Syntax is forgiven; the focus arrives as typed.

mod scanner;

use sideband_actors::{Order, Target};
use sideband_events::{Delivery, Route, Scope};
use sideband_projections::{capsule::excerpt, status::Action};

use self::scanner::{FLAGS, Flag, Scanner, fold, nearest};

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

/// An error names the word and the fix.
type Result<T> = std::result::Result<T, String>;

/// Reads what follows `/sideband`.
pub fn parse(line: &str) -> Result<Command> {
    if line.len() > MAX_LINE {
        return Err("the command is over 1 MB; shorten the focus".into());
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
            && word.chars().all(|it| it.is_ascii_alphabetic())
            && !word.chars().all(|it| it.is_ascii_hexdigit()) =>
        {
            match nearest(word, VERBS) {
                Some(verb) => Err(format!("unknown command {}; did you mean `{verb}`?", shown(first))),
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
        Some((kind, mut rest)) if kind != "session" => named(kind, fold(rest.remainder())),
        Some((_, mut rest)) => Target::Named(rest.remainder().into()),
        None if fold(text) == "new" => Target::New,
        None => Target::Named(text.strip_prefix(['@', '＠']).unwrap_or(text).into()),
    }
}

fn named(kind: &str, name: String) -> Target {
    match kind {
        "room" => Target::Room(name),
        "agent" => Target::Agent(name),
        _ => Target::Session(name),
    }
}

/// Typed text, as an error may repeat it.
fn shown(text: &str) -> String {
    format!("\"{}\"", excerpt(text, 60))
}

fn other(verb: &str, mut words: Scanner) -> Result<Command> {
    let takes_job = !matches!(verb, "targets" | "inbox");
    let (mut job, mut no_model) = (None, false);
    while !words.is_done() {
        match words.flag() {
            Some(Flag { name, .. }) if name == "help" || name == "h" => return Ok(Command::Help),
            Some(Flag { name, .. }) if name == "nomodel" && verb == "retry" => no_model = true,
            Some(flag) => {
                return Err(format!(
                    "`{verb}` does not take {}; leave it out, or see `help`",
                    shown(flag.typed)
                ));
            }
            None => match words.word().unwrap_or_default() {
                word if takes_job && job.is_none() => {
                    job = Some(fold(word).trim_matches(|it: char| !it.is_alphanumeric()).to_owned())
                }
                word => {
                    let takes = if takes_job { "one job" } else { "nothing more" };
                    return Err(format!("stray word {}: `{verb}` takes {takes}; leave it out", shown(word)));
                }
            },
        }
    }
    let needed = || format!("`{verb}` needs a job: `{verb} JOB`; `status` lists them");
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
                return Err("--focus is given twice; put the whole focus in quotes".into());
            }
            "focus" => order.focus = Some(words.focus()?),
            "to" => {}
            name if !FLAGS.contains(&name) => return Err(unknown_flag(&flag, order.focus.is_some())),
            _ if flag.has_value => return Err(format!("{} takes no value; leave it out", shown(flag.typed))),
            "all" | "full" => choose(&mut scope, Scope::All, format!("--{}", flag.name))?,
            "new" => choose(&mut scope, Scope::New, "--new".into())?,
            "quiet" => choose(&mut delivery, Delivery::Quiet, "--quiet".into())?,
            "wakeup" => choose(&mut delivery, Delivery::Wakeup, "--wakeup".into())?,
            "preview" => order.preview = true,
            _ => order.route = Some(Route::BuiltIn),
        }
    }
    if order.targets.is_empty() {
        let place = if order.focus.is_some() { " before --focus" } else { "" };
        return Err(format!(
            "name a target{place}, such as session:<id>, \"a title\" or new; `targets` lists them"
        ));
    }
    Ok(Command::Send(Order { scope: scope.map(|(it, _)| it), delivery: delivery.map(|(it, _)| it), ..order }))
}

/// Saying the same thing twice is harmless; saying two things is an error.
fn choose<T: PartialEq>(slot: &mut Option<(T, String)>, value: T, words: String) -> Result<()> {
    match slot {
        Some((earlier, said)) if *earlier != value => {
            return Err(format!("{said} and {words} contradict each other; keep one"));
        }
        _ => *slot = Some((value, words)),
    }
    Ok(())
}

fn count(word: Option<&str>) -> Result<u32> {
    let word = word.ok_or("--last needs a number of messages, such as --last 12")?;
    let count = fold(word).parse().ok().filter(|count| *count > 0);
    count.ok_or_else(|| {
        format!(
            "--last {} is not a number of messages; use 1 or more, such as --last 12, or --all",
            excerpt(word, 60)
        )
    })
}

fn mode(word: Option<&str>) -> Result<Delivery> {
    let word = word.ok_or("--delivery needs quiet or wakeup")?;
    match fold(word).replace(['-', '_'], "").as_str() {
        "quiet" => Ok(Delivery::Quiet),
        "wakeup" => Ok(Delivery::Wakeup),
        _ => Err(format!("unknown delivery {}; use --delivery quiet or --delivery wakeup", shown(word))),
    }
}

fn unknown_flag(flag: &Flag, follows_focus: bool) -> String {
    let fix = match nearest(&flag.name, FLAGS) {
        Some("nomodel") => "did you mean --no-model?".into(),
        Some(name) => format!("did you mean --{name}?"),
        None if follows_focus => "if it is part of the focus, put the focus in quotes".into(),
        None => "`help` lists the options".to_owned(),
    };
    format!("unknown option {}; {fix}", shown(flag.typed))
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
        (Some(kind), Some(name)) => Ok(named(kind, fold(&name))),
        (Some(kind), None) => {
            let name = words
                .value()
                .ok_or_else(|| format!("\"{kind}:\" needs a name after it; `targets` lists them"))?;
            Ok(named(kind, fold(name)))
        }
        (None, None) => Ok(match fold(words.word().unwrap_or_default()) {
            word if word == "new" => Target::New,
            word => Target::Session(word),
        }),
    }
}
