//! Shows how far long work has got.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar over the log's events, on standard error if that is a terminal. It goes when it is dropped.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(verb: &'static str, events: u64) -> Self {
        Self::styled(verb, events, "{msg} {wide_bar} {human_pos}/{human_len} events")
    }

    /// For work that the engine does, whose progress is not known here.
    pub fn waiting(what: &'static str) -> Self {
        let this = Self::styled(what, 0, "{spinner} {msg} {elapsed}");
        this.0.enable_steady_tick(std::time::Duration::from_millis(200));
        this
    }

    fn styled(message: &'static str, events: u64, template: &str) -> Self {
        let style = ProgressStyle::with_template(template).expect("the templates are valid");
        Self(
            ProgressBar::new(events)
                .with_style(style)
                .with_message(message)
                .with_finish(ProgressFinish::AndClear),
        )
    }

    /// Short work never gets far enough to show a bar.
    pub fn reach(&self, seq: u64) {
        if seq.is_multiple_of(4096) {
            self.0.set_position(seq);
        }
    }
}
