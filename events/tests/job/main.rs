//! A job's pure rules: its transitions, its next effect, its receipt, and how format 1's events are read.

mod decide;
mod effect;
mod format_1;
mod receipt;
mod story;
