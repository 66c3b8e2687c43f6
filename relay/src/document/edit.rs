//! A change to a host's file, in either format.

use serde_json::Value;

/// Sets or removes one key. `keys` lead there from the document's root, and none needs quoting.
pub(super) struct Edit<'a> {
    pub keys: Vec<&'a str>,
    pub value: Option<Value>,
}
