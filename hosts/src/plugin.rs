//! What goes into Claude Code and Codex so that they call Sideband.
//!
//! Both name the store, since a host's hooks do not get the environment of the terminal that the user types in.

use serde_json::{Value, json};

use crate::own_words::WAKE_LINE;

/// Sideband sets this in the hosts that it runs as summarizers. Their hooks then do nothing.
pub const SUMMARIZER_VARIABLE: &str = "SIDEBAND_SUMMARIZER";

/// A hook gives up by itself, and sooner. This only keeps Codex from waiting ten minutes for one that is frozen.
const CODEX_TIMEOUT_SECONDS: u32 = 10;

/// Claude Code's plugin, by path within its folder. It is a mod: a command hook carries only 10,000 characters.
pub fn claude_code_files(executable: &str, store: &str) -> Vec<(&'static str, String)> {
    let manifest = json!({
        "name": "sideband",
        "version": env!("CARGO_PKG_VERSION"),
        "description": "Hands context to and from other coding agents",
    });
    let installation = json!({ "executable": executable, "store": store, "wakeLine": WAKE_LINE });
    vec![
        (".claude-plugin/plugin.json", format!("{manifest:#}\n")),
        ("hooks/hooks.json", format!("{:#}\n", json!({ "modules": ["./register.ts"] }))),
        ("hooks/register.ts", include_str!("../plugin/register.ts").into()),
        ("hooks/api.ts", include_str!("../plugin/api.ts").into()),
        ("hooks/installation.ts", format!("export const installation = {installation:#};\n")),
    ]
}

/// The entries for Codex's `hooks.json`. Any change to them voids every user's approval.
pub fn codex_hooks(executable: &str, store: &str) -> Value {
    let handler = |event: &str| {
        let (executable, store) = (quoted(executable), quoted(store));
        // Exit status 2 would block the prompt, and any other but 0 would show an error.
        let command = format!("{executable} --store {store} hook codex {event} 2>/dev/null || true");
        json!({ "type": "command", "command": command, "timeout": CODEX_TIMEOUT_SECONDS })
    };
    let mut prompt = handler("prompt");
    // Else Codex cuts the middle out of anything over 10,000 bytes.
    prompt["additionalContextLimit"] = 0.into();
    json!({ "hooks": { "UserPromptSubmit": [{ "hooks": [prompt] }], "Stop": [{ "hooks": [handler("stop")] }] } })
}

/// One word for a shell.
fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}
