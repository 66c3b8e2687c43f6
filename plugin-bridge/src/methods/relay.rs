//! Relay setup and runs.

methods! {}
