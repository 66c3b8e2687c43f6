//! A time in the past, as people type it. One with no offset is local.

use jiff::{Span, Timestamp, ZonedDateTime, civil};
use sideband_events::Time;

const FORMS: &str = "use 2h, 3d, yesterday, 14:30, 2026-08-14, \"2026-08-14 14:30\" or 2026-08-14T14:30:00Z";

pub fn parse(typed: &str) -> Result<Time, &'static str> {
    let instant = instant(typed.trim(), &ZonedDateTime::now());
    instant.and_then(|it| Time::from_timestamp_millis(it.as_millisecond())).ok_or(FORMS)
}

fn instant(typed: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    if let Ok(exact) = typed.parse() {
        return Some(exact);
    }
    let typed = typed.to_lowercase().replace('/', "-");
    let local = match typed.as_str() {
        "today" => now.date().into(),
        "yesterday" => now.date().yesterday().ok()?.into(),
        _ => match (typed.parse::<civil::DateTime>(), typed.parse::<civil::Time>()) {
            (Ok(local), _) => local,
            // A bare number would pass for an hour.
            (_, Ok(time)) if typed.contains(':') => now.date().to_datetime(time),
            _ => return Some(now.checked_sub(typed.parse::<Span>().ok()?.abs()).ok()?.timestamp()),
        },
    };
    now.time_zone().to_timestamp(local).ok()
}
