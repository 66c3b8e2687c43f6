//! Erasing text and rebuilding projections.

methods! {}
