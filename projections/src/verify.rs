//! Checks the chain, the texts and the projections.
