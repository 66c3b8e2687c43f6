//! Whether a host would run Sideband's hook. The host itself is asked, since it skips a hook in silence.

use semver::Version;
use serde_json::{Value, json};
use sideband_hosts::{Host, program::ProgramError};
use sideband_relay::read_json;

use super::{
    check::Problem,
    site::{Site, is_own_codex_hook, word},
};

pub const APPROVE_IN_CODEX: &str =
    "Start `codex`, and trust Sideband's hooks when it asks, or under `/hooks`.";
const PLUGIN_ID: &str = "sideband@skills-dir";
/// The first Claude Code that runs a plugin's module.
const OLDEST_CLAUDE_CODE: Version = Version::new(2, 1, 287);

/// Gives what was proved.
pub(crate) async fn check_hook(site: &Site, host: Host) -> Result<String, Problem> {
    check_files(site, host)?;
    match host {
        Host::ClaudeCode => ask_claude_code(site).await,
        Host::Codex => ask_codex(site).await,
    }
}

pub(super) fn run_setup(host: Host) -> String {
    format!("Run `sideband setup {}`.", word(host))
}

fn check_files(site: &Site, host: Host) -> Result<(), Problem> {
    let problem = |message| Err(Problem::new(message, run_setup(host)));
    if !site.is_set_up(host).map_err(Problem::of)? {
        return problem(format!("Sideband is not set up in {host}."));
    }
    if !site.executable().is_file() {
        return problem(format!("The hook needs {}, which is not there.", site.executable().display()));
    }
    let server_file = site.server_file(host).map_err(Problem::of)?;
    for step in site.install_in(host).map_err(Problem::of)?.iter().filter(|step| step.path != server_file) {
        if step.plan().map_err(Problem::of)?.is_some() {
            return problem(format!(
                "{} is not as this version writes it for this store.",
                step.path.display()
            ));
        }
    }
    Ok(())
}

fn unusable(error: ProgramError) -> Problem {
    match error {
        ProgramError::NotFound(name) => {
            Problem::new(format!("{error}."), format!("Install `{name}`, or put it on PATH."))
        }
        error => Problem::of(error),
    }
}

async fn ask_claude_code(site: &Site) -> Result<String, Problem> {
    let claude = site.program(Host::ClaudeCode);
    let version = claude.output(&["--version"]).await.map_err(unusable)?;
    let version = version.split_whitespace().next().unwrap_or_default();
    if Version::parse(version).is_ok_and(|version| version < OLDEST_CLAUDE_CODE) {
        let message =
            format!("The plugin needs Claude Code {OLDEST_CLAUDE_CODE} or later, and this is {version}.");
        return Err(Problem::new(message, "Run `claude update`."));
    }
    check_hooks_are_on(site)?;

    let listed = claude.output(&["plugin", "list", "--json"]).await.map_err(unusable)?;
    let plugins: Vec<Value> = serde_json::from_str(&listed).unwrap_or_default();
    let Some(plugin) = plugins.iter().find(|plugin| plugin["id"] == PLUGIN_ID) else {
        let fix = "Run `claude update`. If it is up to date, ask whether your organization's policy allows plugins.";
        return Err(Problem::new("Claude Code does not list the plugin.", fix));
    };
    if plugin["enabled"] != true {
        return Err(Problem::new(
            "The plugin is switched off.",
            format!("Run `claude plugin enable {PLUGIN_ID}`."),
        ));
    }
    if let Some(error) = plugin["errors"][0].as_str() {
        return Err(Problem::of(format!("Claude Code cannot load the plugin: {error}")));
    }
    Ok(format!("Claude Code {version} loads the plugin."))
}

/// The plugin is listed as enabled even while `disableAllHooks` keeps it from running.
fn check_hooks_are_on(site: &Site) -> Result<(), Problem> {
    let (home, project) = (site.home(Host::ClaudeCode).map_err(Problem::of)?, site.folder.join(".claude"));
    // The first file that has the key decides.
    for path in
        [project.join("settings.local.json"), project.join("settings.json"), home.join("settings.json")]
    {
        // Claude Code too passes over a file that it cannot read.
        match read_json(&path).unwrap_or_default()["disableAllHooks"].as_bool() {
            Some(true) => {
                let message = format!("`disableAllHooks` in {} turns the plugin off.", path.display());
                return Err(Problem::new(message, "Delete that setting."));
            }
            Some(false) => break,
            None => {}
        }
    }
    Ok(())
}

async fn ask_codex(site: &Site) -> Result<String, Problem> {
    let question = json!({ "cwds": [site.folder.to_string_lossy()] });
    let answer = site.program(Host::Codex).ask_app_server("hooks/list", question).await.map_err(unusable)?;
    let report = &answer["data"][0];
    let hooks = report["hooks"].as_array().into_iter().flatten();
    let own: Vec<_> = hooks.filter(|hook| hook["source"] == "user" && is_own_codex_hook(hook)).collect();
    if own.is_empty() {
        return Err(match report["errors"][0]["message"].as_str().or(report["warnings"][0].as_str()) {
            Some(why) => Problem::of(format!("Codex does not load the hooks: {why}")),
            None => Problem::new("Hooks are switched off in Codex.", "Run `codex features enable hooks`."),
        });
    }
    if own.iter().any(|hook| hook["enabled"] != true) {
        return Err(Problem::new(
            "Sideband's hook is switched off in Codex.",
            "Switch it on there, under `/hooks`.",
        ));
    }
    if own.iter().any(|hook| hook["trustStatus"] != "trusted") {
        return Err(Problem::new("Codex skips Sideband's hooks until you trust them.", APPROVE_IN_CODEX));
    }
    Ok("Codex loads the hooks, and you have trusted them.".into())
}
