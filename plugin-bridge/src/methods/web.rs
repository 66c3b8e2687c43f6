//! What the browser half reads and does.

methods! {}
