//! The grammar of `/sideband`. Syntax is forgiven; the focus arrives as typed.

mod order;
mod scanner;
mod target;

use sideband_actors::{Order, Target};
use sideband_events::{HostKind, Scope};
use sideband_projections::{Action, Refusal};

use self::scanner::{Flag, Result, Scanner, fold, nearest, refuse};
pub use self::{
    order::with,
    target::{host, target},
};

/// A longer line is no command that anyone typed.
const MAX_LINE: usize = 1 << 20;
pub const VERBS: [&str; 14] = [
    "send", "continue", "note", "pull", "recall", "targets", "status", "show", "cancel", "retry", "approve",
    "inbox", "dismiss", "help",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    Send(Order),
    Continue {
        host: Option<HostKind>,
        summarize: bool,
    },
    /// The order has no target yet.
    Pull {
        source: Target,
        order: Order,
    },
    Recall {
        job: String,
        query: Option<String>,
        message: Option<usize>,
        page: Option<usize>,
    },
    DismissAll,
    Targets,
    Status(Option<String>),
    Show(String),
    Act {
        action: Action,
        job: Option<String>,
        no_model: bool,
    },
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
        "continue" => carry_on(after_verb),
        "note" => order::note(after_verb).map(Command::Send),
        "pull" => pull(after_verb),
        "recall" => recall(after_verb),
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

/// The line that a shell has split into `arguments`, and taken the quotes off.
pub fn line_of(arguments: &[String]) -> String {
    let requote = |argument: &String| {
        if !argument.contains(char::is_whitespace) {
            return argument.clone();
        }
        // What says what the text is stays before the quote.
        let mark = match Scanner::new(argument).kind() {
            Some(("agent", _)) => argument.find('@'),
            Some(_) => argument.find(':'),
            None => argument.find('=').filter(|_| argument.starts_with("--focus=")),
        };
        let (prefix, text) = argument.split_at(mark.map_or(0, |at| at + 1));
        format!("{prefix}\"{}\"", text.replace('"', "\\\""))
    };
    // In a note's text, a quote would be sent.
    let syntax = match arguments.first().map(|verb| fold(verb)).as_deref() {
        Some("note") => {
            arguments.iter().skip(1).position(|word| !word.starts_with('-')).map_or(0, |at| at + 2)
        }
        _ => arguments.len(),
    };
    let (syntax, text) = arguments.split_at(syntax);
    syntax.iter().map(requote).chain(text.iter().cloned()).collect::<Vec<_>>().join(" ")
}

/// A question is about the whole conversation, unless the asker says otherwise.
pub fn to_pull(order: Order) -> Order {
    Order { scope: order.scope.or(order.focus.as_ref().map(|_| Scope::All)), ..order }
}

fn send(words: Scanner) -> Result<Command> {
    match order::read(words)? {
        None => Ok(Command::Help),
        Some(order) if !order.targets.is_empty() => Ok(Command::Send(order)),
        Some(Order { focus: Some(_), .. }) => refuse(Refusal::NoTargetBeforeFocus),
        Some(_) => refuse(Refusal::NoTarget),
    }
}

fn pull(words: Scanner) -> Result<Command> {
    let Some(mut order) = order::read(words)? else { return Ok(Command::Help) };
    match <[Target; 1]>::try_from(std::mem::take(&mut order.targets)) {
        Ok([source]) => Ok(Command::Pull { source, order: to_pull(order) }),
        Err(_) => refuse(Refusal::OneSourceNeeded),
    }
}

fn carry_on(mut words: Scanner) -> Result<Command> {
    let (verb, mut wanted, mut summarize) = (String::from("continue"), None, false);
    while !words.is_done() {
        match words.flag() {
            Some(Flag { name, .. }) if name == "help" || name == "h" => return Ok(Command::Help),
            Some(Flag { name, .. }) if name == "summarize" || name == "summarise" => summarize = true,
            Some(flag) => return refuse(Refusal::OptionNotTaken { verb, typed: flag.typed.into() }),
            None => match (words.word().unwrap_or_default(), wanted) {
                (word, None) => wanted = Some(host(word)?),
                (word, Some(HostKind::ClaudeCode)) if fold(word) == "code" => {}
                (word, Some(_)) => return refuse(Refusal::StrayWord { verb, typed: word.into() }),
            },
        }
    }
    Ok(Command::Continue { host: wanted, summarize })
}

fn recall(mut words: Scanner) -> Result<Command> {
    let job = job_id(words.value().ok_or_else(|| Refusal::JobNeeded { verb: "recall".into() })?);
    let (mut message, mut page) = (None, None);
    while !words.is_done() {
        let mut rest = words;
        let slot = match rest.flag().map(|flag| flag.name).as_deref() {
            Some("message") => &mut message,
            Some("page") => &mut page,
            _ => break,
        };
        let number = rest.value().and_then(|word| fold(word).trim_matches(['[', ']', '#']).parse().ok());
        *slot = Some(number.ok_or(Refusal::QueryNeeded)?);
        words = rest;
    }
    let query = Some(words.remainder()).filter(|query| !query.is_empty()).map(String::from);
    Ok(Command::Recall { job, query, message, page })
}

/// Without the marks that come along when it is copied out of a sentence.
fn job_id(word: &str) -> String {
    fold(word).trim_matches(|letter: char| !letter.is_alphanumeric()).into()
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
                word if takes_job && job.is_none() => job = Some(job_id(word)),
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
        "dismiss" if job.as_deref() == Some("all") => return Ok(Command::DismissAll),
        "dismiss" => (Action::Dismiss, Some(job.ok_or_else(needed)?)),
        "cancel" => (Action::Cancel, job),
        "retry" => (Action::Retry, job),
        _ => (Action::Approve, job),
    };
    Ok(Command::Act { action, job, no_model })
}
