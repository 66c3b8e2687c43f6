//! Describes a method's types in TypeScript.

use std::{
    any::TypeId,
    collections::{BTreeMap, HashSet},
};

use ts_rs::{TS, TypeVisitor};

use crate::rpc::Method;

/// The TypeScript declarations of every type that has been visited.
pub(crate) struct Declarations {
    config: ts_rs::Config,
    seen: HashSet<TypeId>,
    pub by_name: BTreeMap<String, String>,
}

impl Default for Declarations {
    fn default() -> Self {
        Self {
            config: ts_rs::Config::new().with_large_int("number"),
            seen: HashSet::new(),
            by_name: BTreeMap::new(),
        }
    }
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if !self.seen.insert(TypeId::of::<T>()) {
            return;
        }
        if T::output_path().is_some() {
            let declaration = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
            let clash = self.by_name.insert(T::ident(&self.config), declaration);
            assert!(clash.is_none(), "two wire types are named {}", T::ident(&self.config));
        }
        T::visit_dependencies(self);
        T::visit_generics(self);
    }
}

/// Declares a method's types, and gives its line in the table of methods.
pub(crate) type Describe = fn(&mut Declarations) -> String;

pub(crate) fn describe<M: Method<Result: TS> + TS>(types: &mut Declarations) -> String {
    types.visit::<M>();
    types.visit::<M::Result>();
    format!(
        "  {}: {{ params: {}; result: {} }};\n",
        M::NAME,
        M::name(&types.config),
        M::Result::name(&types.config)
    )
}
