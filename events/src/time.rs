//! Time, as the log keeps it.

/// An instant, kept to the millisecond.
pub type Time = chrono::DateTime<chrono::Utc>;
