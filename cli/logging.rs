//! Tracing and panics. Only Sideband's own events are traced, since a library's could quote a conversation.

use std::{env, io, panic, process};

use sideband_bridge::trace;
use tracing::Level;
use tracing_subscriber::{
    filter::{Targets, dynamic_filter_fn},
    fmt,
    prelude::*,
};

/// For a command, which has a standard error.
pub fn start_for_command() {
    let level = env::var("SIDEBAND_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(Level::ERROR);
    let lines = fmt::layer().with_writer(io::stderr).with_target(false).log_internal_errors(false);
    tracing_subscriber::registry().with(lines).with(Targets::new().with_target("sideband", level)).init();
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        report(panic);
        process::exit(1);
    }));
}

/// For the engine, whose clients choose the level.
pub fn start_for_engine() {
    let lines = fmt::layer().with_writer(|| trace::Writer).with_target(false).log_internal_errors(false);
    let wanted = dynamic_filter_fn(|event, _| *event.level() <= trace::level());
    let own = Targets::new().with_target("sideband", Level::DEBUG);
    tracing_subscriber::registry().with(lines.with_filter(wanted)).with(own).init();
    panic::set_hook(Box::new(|panic| {
        // A panic's message can quote the text that it choked on, so only the place is traced.
        tracing::error!(at = panic.location().map(ToString::to_string), "the engine panicked");
        // An actor that panics is not replaced. Stopping lets the next engine recover from the log.
        if !sideband_actors::is_panic_contained() {
            process::exit(1);
        }
    }));
}
