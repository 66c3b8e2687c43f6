//! However a file is laid out, our entry ends up right and nothing else changes.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use sideband_relay::*;

use crate::world::*;

/// Ways to write a list of servers. `#` starts a comment; keys named `mine` are the user's.
const TOML: &[&str] = &[
    "",
    "[mcp_servers]\n",
    "mcp_servers = {}\n",
    "mcp_servers = { o = { mine = 1 } } # c\n",
    "mcp_servers = {\n  o = { mine = 1 }, # c, }\n}\n",
    "mcp_servers = { dsh-relay = {}, o.mine = 1 }\n",
    "mcp_servers = { dsh-relay.command = 'x', o.mine = 1, dsh-relay.env.mine = '1' }\n",
    "mcp_servers = {\n  o.mine = 1 # c,\n  , # c\n  dsh-relay = { env = { DSH_MCP_WORKSPACE_ROOTS = '/' } }\n}\n",
    "mcp_servers.o.mine = 1\nx = 1\nmcp_servers.p.mine = 2\n",
    "mcp_servers.dsh-relay.command = 'x'\nx = 1\nmcp_servers.dsh-relay.mine = 2\ny = 1\n",
    "[mcp_servers]\ndsh-relay = { args = [], env.mine = '1', }\no = { mine = 1 }\n",
    "[mcp_servers]\n  dsh-relay.env = { mine = '1' }\n  o.mine = 1\n",
    "[mcp_servers]\ndsh-relay.command = 'x'\n[mcp_servers.dsh-relay.env]\nmine = '1'\n",
    "[mcp_servers.dsh-relay]\n",
    "[mcp_servers.dsh-relay.env]\nmine = '1'\n",
    "[mcp_servers.dsh-relay.tools.a]\nmine = 1\n",
    "[mcp_servers.dsh-relay]\n# c\nenv.mine = '1'\nargs = [\n  'a',\n]\n[['mcp_servers'.dsh-relay.l]]\nmine = 1\n",
    "[mcp_servers.dsh-relay]\ncommand = '''\nx'''\n['mcp_servers'.o]\nmine = 1\n[mcp_servers.dsh-relay.env]\n",
];
const TOML_BEFORE: &[&str] = &["", "\u{feff}", "# 注释\n\n", "a.x = 1\nb = 1_0\na.y = '''\r\n'''\r\n"];
const TOML_AFTER: &[&str] = &["", "# end", "\n[z]\nk = 1979-05-27", "[[p.q]]\n[r]\r\n[['p'.q]]\n\n\n"];

/// Every leaf of a TOML text, by its dotted key.
fn leaves(text: &str) -> BTreeMap<String, String> {
    fn walk(key: String, item: &toml_edit::Item, found: &mut BTreeMap<String, String>) {
        if let Some(table) = item.as_table_like() {
            table.iter().for_each(|(name, item)| walk(format!("{key}.{name}"), item, found));
        } else {
            let strings = |list: &toml_edit::Array| list.iter().map(|item| json!(item.as_str())).collect();
            let plain = item.as_str().map(Value::from).or(item.as_array().map(strings));
            found.insert(key, plain.map_or(item.type_name().into(), |value| value.to_string()));
        }
    }
    let mut found = BTreeMap::new();
    let document: toml_edit::DocumentMut = text.parse().unwrap_or_else(|error| panic!("{error}\n{text}"));
    walk(String::new(), document.as_item(), &mut found);
    found
}

fn check_toml(world: &World, [head, servers, tail]: [&str; 3]) {
    const ENTRY: &str = ".mcp_servers.dsh-relay.";
    let before = [head, servers, tail].concat();
    let after = world.set_up(Host::Codex, &before);
    let block = world.block(Host::Codex);
    let mut expected = leaves(&before);
    expected.remove(&format!("{ENTRY}env.DSH_MCP_WORKSPACE_ROOTS"));
    expected.insert(format!("{ENTRY}command"), json!(block.command).to_string());
    expected.insert(format!("{ENTRY}args"), json!(block.args).to_string());
    expected.extend(
        block.env.iter().map(|(name, value)| (format!("{ENTRY}env.{name}"), json!(value).to_string())),
    );
    assert_eq!(leaves(&after), expected, "{after}");

    let removed = world.take_out(Host::Codex);
    expected.retain(|key, _| !key.starts_with(ENTRY));
    assert_eq!(leaves(&removed), expected, "{removed}");
    for result in [&after, &removed] {
        assert!(result.starts_with(head.trim_end()) && result.contains(tail.trim()), "{result}");
        assert_eq!(result.matches("# c").count(), before.matches("# c").count(), "{result}");
    }
    if !servers.contains("dsh-relay") && !servers.contains("{}") {
        assert_eq!(removed, before);
    }
}

#[test]
fn every_toml_layout() {
    let world = World::new().launcher(Launcher::Direct);
    for servers in TOML {
        let crlf = servers.replace('\n', "\r\n");
        for (head, tail) in TOML_BEFORE.iter().zip(TOML_AFTER) {
            check_toml(&world, [head, servers, tail]);
            check_toml(&world, [head, &crlf, ""]);
        }
    }
}

#[test]
fn json_layouts_come_back_byte_for_byte() {
    let world = World::new().launcher(Launcher::Direct);
    for before in [
        r#"{"a":1,"mcpServers":{"o":{"command":"o"},"p":{}},"z":[1, 2]}"#,
        r#"{ "mcpServers": { "o": {}, "p": {} } }"#,
        "{\n    \"mcpServers\": {\n        \"o\": {} // c\n    }\n}",
        "// c\r\n{\r\n\t\"mcpServers\": {\r\n\t\t\"o\": {}\r\n\t\t// c\r\n\t}\n}\r\n\r\n",
        "{\n  \"mcpServers\": {},\n  \"projects\": {\"/p\": {\"mcpServers\": {\"dsh-relay\": {}}}}\n}\n",
    ] {
        assert_has(world.set_up(Host::Cursor, before), "SIDEBAND_HOST");
        assert_eq!(world.take_out(Host::Cursor), before);
    }
}

/// Tokens, to be set apart by any of `GAPS`.
const JSON: &[&str] = &[
    "",
    "{ }",
    r#"{ "a" : "\\ud83d\ud83d\ude00" , }"#,
    r#"{ "mcpServers" : null }"#,
    r#"{ "mcpServers" : { } , "z" : 1 }"#,
    r#"{ "mcpServers" : { "o" : { } , } }"#,
    r#"{ "mcpServers" : { "dsh-relay" : { } , "o" : { } } }"#,
    r#"{ "mcpServers" : { "dsh-relay" : 1 , "o" : { } , "dsh-relay" : { "args" : [ 1 ] , "env" : null } } }"#,
    r#"{ "mcpServers" : { "dsh-relay" : { "env" : { "DSH_MCP_WORKSPACE_ROOTS" : "/" } } , } }"#,
    r#"{ "mcpServers" : { "dsh-relay" : { "env" : { "A" : "" , "DSH_MCP_WORKSPACE_ROOTS" : "/" } } } }"#,
];
const GAPS: &[&str] = &["", " ", "\n", "\r\n\t", "\n\n  ", " // c, }\n", "/* c, } */", "\n/* c,\n*/ "];

fn jsonc(text: &str) -> Value {
    let options = jsonc_parser::ParseOptions { allow_missing_commas: false, ..Default::default() };
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &options);
    parsed.unwrap_or_else(|error| panic!("{error}\n{text}")).value.map_or(Value::Null, Value::from)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_json_layout(
        gaps in prop::collection::vec(prop::sample::select(GAPS), 40),
        layout in prop::sample::select(JSON),
    ) {
        let world = World::new().launcher(Launcher::Direct);
        let before: String = layout.split(' ').zip(gaps.iter().cycle()).flat_map(|(token, gap)| [token, gap]).collect();
        let after = world.set_up(Host::ClaudeCode, &before);
        let removed = world.take_out(Host::ClaudeCode);

        let mut expected = jsonc(&before);
        let entry = &mut expected["mcpServers"]["dsh-relay"];
        let block = world.block(Host::ClaudeCode);
        (entry["command"], entry["args"]) = (json!(block.command), json!(block.args));
        block.env.iter().for_each(|(name, value)| entry["env"][name] = json!(value));
        entry["env"].as_object_mut().unwrap().remove("DSH_MCP_WORKSPACE_ROOTS");
        prop_assert_eq!(&jsonc(&after), &expected);
        expected["mcpServers"].as_object_mut().unwrap().remove("dsh-relay");
        prop_assert_eq!(jsonc(&removed), expected);
        if !layout.contains("dsh-relay") && !layout.contains("null") && !before.trim().is_empty() {
            let mut rest = after.chars();
            prop_assert!(before.chars().all(|kept| rest.any(|found| found == kept)), "{}", after);
            prop_assert_eq!(removed.matches("c,").count(), before.matches("c,").count());
        }
    }

    #[test]
    fn any_path_stays_text(name in r#"[a"'\\\n\r\t\x01\x7f\u{85}\u{2028}#=\[\]{} 界😀]{1,12}"#, layout in 0..TOML.len()) {
        let mut world = World::new().launcher(Launcher::Direct);
        let path = format!("/{name}");
        world.settings.data_directory = Some(path.clone().into());
        check_toml(&world, ["", TOML[layout], ""]);
        let written = json(&world.set_up(Host::Cursor, ""));
        prop_assert_eq!(&written["mcpServers"]["dsh-relay"]["env"]["DSH_MCP_DATA_DIR"], &path);
    }
}
