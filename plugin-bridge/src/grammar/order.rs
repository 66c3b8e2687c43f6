//! What to send, and how.

use sideband_actors::{Order, With};
use sideband_events::{Delivery, Route, Scope};
use sideband_projections::{Refusal, words::excerpt};

use super::{
    scanner::{FLAGS, Flag, Result, Scanner, fold, nearest, refuse},
    target::next_target,
};

/// Names and flags, in any order. `None` if it asks for help.
pub(super) fn read(mut words: Scanner) -> Result<Option<Order>> {
    let mut order = Order::default();
    let (mut scope, mut delivery) = (None, None);
    while !words.is_done() {
        let Some(flag) = words.flag() else {
            order.targets.push(next_target(&mut words)?);
            continue;
        };
        match flag.name.as_str() {
            "help" | "h" => return Ok(None),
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
            "with" => loop {
                order.with = with(order.with, words.value().unwrap_or_default())?;
                let mut rest = words;
                // After a comma there may come a target.
                if !rest.comma() || with(order.with, { rest }.value().unwrap_or_default()).is_err() {
                    break;
                }
            },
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
    Ok(Some(Order {
        scope: scope.map(|(scope, _)| scope),
        delivery: delivery.map(|(mode, _)| mode),
        ..order
    }))
}

/// `so_far`, and the part that `name` names.
pub fn with(so_far: With, name: &str) -> Result<With> {
    match fold(name.trim()).as_str() {
        "work" => Ok(With { work: true, ..so_far }),
        "originals" | "original" => Ok(With { originals: true, ..so_far }),
        "received" => Ok(With { received: true, ..so_far }),
        "all" => Ok(With::ALL),
        _ => refuse(Refusal::UnknownPart { typed: name.into() }),
    }
}

/// The targets, perhaps how to deliver, and then text, in which nothing is syntax.
pub(super) fn note(mut words: Scanner) -> Result<Order> {
    let mut order = Order::default();
    loop {
        words.skip_space();
        let mut rest = words;
        match rest.flag().map(|flag| flag.name).as_deref() {
            Some("wakeup") => order.delivery = Some(Delivery::Wakeup),
            Some("quiet") => order.delivery = Some(Delivery::Quiet),
            Some("delivery") => order.delivery = Some(mode(rest.value())?),
            Some("preview") => order.preview = true,
            _ if order.targets.is_empty() && !rest.is_done() => {
                rest = words;
                order.targets.push(next_target(&mut rest)?);
                while rest.comma() {
                    order.targets.push(next_target(&mut rest)?);
                }
            }
            _ => break,
        }
        words = rest;
    }
    match words.remainder() {
        "" => refuse(Refusal::NoteNeeded),
        text => Ok(Order { note: Some(text.into()), ..order }),
    }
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
