//! What the engine asks of the plugin, and the TypeScript that is generated from both directions' types.
//! What the plugin asks of the engine is in [`crate::methods`].

use std::{
    any::TypeId,
    collections::{BTreeMap, HashSet},
};

use serde::{Deserialize, Serialize};
use sideband_actors::{
    Settings,
    ports::{
        BeginRun, Completion, Mail, MemberMessage, ModelName, ModelRequest, NewSession, Page, RoomInfo,
        RunPrompt, RunQuery, RunView, SessionInfo, Span, Trace, TraceQuery, Wake,
    },
};
use sideband_relay::Permission;
use ts_rs::{TS, TypeVisitor};

use crate::{methods, rpc::Method};

#[derive(Serialize, Deserialize, TS)]
pub struct ListSessions {
    /// Absent: all of them.
    pub ids: Option<Vec<String>>,
}

#[derive(Serialize, Deserialize, TS)]
pub struct ListRooms {
    pub leader: String,
}

#[derive(Serialize, Deserialize, TS)]
pub struct ListWorkspaces {}

#[derive(Serialize, Deserialize, TS)]
pub struct GetPermission {
    pub session: String,
}

#[derive(Serialize, Deserialize, TS)]
pub struct GetDefaultRoute {}

/// Goes to the client that submitted the capture, which need not be the plugin.
#[derive(Serialize, Deserialize, TS)]
pub struct ReadConversation {
    pub capture: String,
    pub span: Span,
}

#[derive(Serialize, Deserialize, TS)]
pub struct CountConversation {
    pub capture: String,
    pub span: Span,
}

#[derive(Serialize, Deserialize, TS)]
pub struct Complete {
    pub model: ModelName,
    pub request: ModelRequest,
}

#[derive(Serialize, Deserialize, TS)]
pub struct StopRun(pub RunQuery);

#[derive(Serialize, Deserialize, TS)]
pub struct GetUrl {}

macro_rules! host_methods {
    ($($name:literal: $params:ty => $result:ty,)*) => {
        $(impl Method for $params {
            const NAME: &'static str = $name;
            type Result = $result;
        })*
        const HOST_METHODS: &[Describe] = &[$(describe::<$params>),*];
    };
}

host_methods! {
    "sessions": ListSessions => Vec<SessionInfo>,
    "createSession": NewSession => (),
    "setMail": Mail => (),
    "setWake": Wake => (),
    "trace": TraceQuery => Vec<Trace>,
    "rooms": ListRooms => Option<Vec<RoomInfo>>,
    "sendToMember": MemberMessage => (),
    "workspaces": ListWorkspaces => Vec<String>,
    "permission": GetPermission => Option<Permission>,
    "defaultRoute": GetDefaultRoute => Option<ModelName>,
    "readConversation": ReadConversation => Page,
    "countConversation": CountConversation => usize,
    "complete": Complete => Completion,
    "beginRun": BeginRun => (),
    "steerRun": RunPrompt => (),
    "lookAtRun": RunQuery => RunView,
    "stopRun": StopRun => (),
    "url": GetUrl => Option<String>,
}

/// The TypeScript declarations of every type that has been visited.
pub(crate) struct Declarations {
    config: ts_rs::Config,
    seen: HashSet<TypeId>,
    by_name: BTreeMap<String, String>,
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

/// The files of `plugin-bridge/dsh/generated`, by name.
pub fn generated() -> [(&'static str, String); 4] {
    let config = ts_rs::Config::new().with_large_int("number");
    let mut types = Declarations { config, seen: HashSet::new(), by_name: BTreeMap::new() };
    let engine: String = methods::descriptions().map(|describe| describe(&mut types)).collect();
    let host: String = HOST_METHODS.iter().map(|describe| describe(&mut types)).collect();
    let declarations = types.by_name.into_values().collect::<Vec<_>>().join("\n");
    let heading =
        "// Generated from the Rust types: run `UPDATE=1 cargo test -p sideband-bridge --test generated`.";
    let wire = format!(
        "{heading}\n\nexport interface EngineMethods {{\n{engine}}}\n\nexport interface HostMethods {{\n{host}}}\n\n{declarations}"
    );
    let draft = || schemars::generate::SchemaSettings::draft07().into_generator();
    let pretty = |schema: schemars::Schema| {
        // Any dependency can switch on serde_json's `preserve_order`, which must not change the file.
        let mut value = schema.to_value();
        value.sort_all_objects();
        format!("{value:#}\n")
    };
    let mut offerings = methods::relay::offerings();
    offerings.sort_all_objects();
    [
        ("wire.ts", wire),
        ("offerings.ts", format!("{heading}\n\nexport const OFFERINGS = {offerings:#} as const;\n")),
        ("settings.schema.json", pretty(draft().into_root_schema_for::<Settings>())),
        ("relay.schema.json", pretty(draft().into_root_schema_for::<sideband_relay::Settings>())),
    ]
}
