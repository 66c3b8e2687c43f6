//! Times as people type and read them. One with no offset is local.

use jiff::{Span, Timestamp, ZonedDateTime, civil, tz::TimeZone};
use sideband_events::Time;

const FORMS: &str = "use 2h, 3d, yesterday, 14:30, 2026-08-14, \"2026-08-14 14:30\" or 2026-08-14T14:30:00Z";

pub fn parse(typed: &str) -> Result<Time, &'static str> {
    let instant = instant(typed.trim(), &ZonedDateTime::now());
    instant.and_then(|instant| Time::from_timestamp_millis(instant.as_millisecond())).ok_or(FORMS)
}

/// To the minute, in a form that [`parse`] takes.
pub fn local(time: Time) -> String {
    let instant = Timestamp::from_millisecond(time.timestamp_millis()).unwrap_or_default();
    TimeZone::system().to_datetime(instant).strftime("%Y-%m-%d %H:%M").to_string()
}

pub fn local_day(time: Time) -> String {
    local(time).split(' ').next().unwrap_or_default().into()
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
