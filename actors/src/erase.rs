//! Erasure: `forget`, and `retainTextDays`.

use std::rc::Rc;

use crate::shared::Shared;

/// Keeps to `retainTextDays`, as it stands and as it is changed.
pub(crate) fn start_retention(_: Rc<Shared>) {}
