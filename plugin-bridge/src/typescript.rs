//! The plugin's types and schemas, generated from both directions' methods.

use sideband_actors::Settings;
use ts_rs::TypeVisitor;

use crate::{VERSION, host_methods, methods, rpc::ErrorAnswer, tools, wire::Declarations};

/// The files of `plugin-bridge/dsh/generated`, by name.
pub fn generated() -> [(&'static str, String); 4] {
    let mut types = Declarations::default();
    types.visit::<ErrorAnswer>();
    let engine: String = methods::descriptions().map(|describe| describe(&mut types)).collect();
    let host: String = host_methods::ALL.iter().map(|describe| describe(&mut types)).collect();
    let declarations = types.by_name.into_values().collect::<Vec<_>>().join("\n");
    let heading =
        "// Generated from the Rust types: run `UPDATE=1 cargo test -p sideband-bridge --test generated`.";
    let wire = format!(
        "{heading}\n\nexport const VERSION = \"{VERSION}\";\n\nexport interface EngineMethods {{\n{engine}}}\n\nexport interface HostMethods {{\n{host}}}\n\n{declarations}"
    );
    let draft = || schemars::generate::SchemaSettings::draft07().into_generator();
    let pretty = |schema: schemars::Schema| {
        // Any dependency can switch on serde_json's `preserve_order`, which must not change the file.
        let mut value = schema.to_value();
        value.sort_all_objects();
        format!("{value:#}\n")
    };
    let mut offerings = methods::relay::offerings();
    offerings["modelTools"] = tools::for_dsh();
    offerings.sort_all_objects();
    [
        ("wire.ts", wire),
        ("offerings.ts", format!("{heading}\n\nexport const OFFERINGS = {offerings:#} as const;\n")),
        ("settings.schema.json", pretty(draft().into_root_schema_for::<Settings>())),
        ("relay.schema.json", pretty(draft().into_root_schema_for::<sideband_relay::Settings>())),
    ]
}
