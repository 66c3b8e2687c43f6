//! Where Sideband's parts go for one user, and the steps that put them there or take them out.

use std::{
    env::consts::EXE_SUFFIX,
    path::{Path, PathBuf},
};

use serde_json::Value;
use sideband_actors::ports::Environment;
use sideband_hosts::{
    Home, Host, plugin,
    program::{Program, on_path},
};
use sideband_relay::{ClaudeCodeFiles, CodexFiles, Error, Step};

const HOSTS: [Host; 2] = [Host::ClaudeCode, Host::Codex];

/// A store, and the variables and folder of the terminal that asks.
pub struct Site {
    pub store: PathBuf,
    pub environment: Environment,
    pub folder: PathBuf,
}

impl Site {
    pub fn new(store: &Path, environment: Environment, folder: PathBuf) -> Self {
        // One spelling, whoever asks: another would change the hook, and so void its approval.
        Self { store: sideband_relay::real_file(store), environment, folder }
    }

    /// The program that the hosts run. Its path outlasts upgrades, and so does Codex's approval of the hook.
    pub fn executable(&self) -> PathBuf {
        self.store.join("bin").join(format!("sideband{EXE_SUFFIX}"))
    }

    /// The hosts that have run here, or could.
    pub fn hosts_found(&self) -> Vec<Host> {
        let is_found = |host: &Host| {
            self.home(*host).is_ok_and(|home| home.is_dir())
                || on_path(Program::name(*host), &self.environment).is_some()
        };
        HOSTS.into_iter().filter(is_found).collect()
    }

    /// `running` is the program to copy. It comes first, so that no hook ever names a missing one.
    pub fn install(&self, hosts: &[Host], running: &Path) -> Result<Vec<Step>, Error> {
        let mut steps = vec![Step::copy(self.executable(), "the program".into(), running.into())];
        for &host in hosts {
            steps.extend(self.install_in(host)?);
        }
        Ok(steps)
    }

    /// With no `hosts` it takes out everything, the program included.
    pub fn uninstall(&self, hosts: &[Host]) -> Result<Vec<Step>, Error> {
        let mut steps = Vec::new();
        for host in HOSTS.into_iter().filter(|host| hosts.is_empty() || hosts.contains(host)) {
            let home = self.home(host)?;
            steps.extend(match host {
                Host::ClaudeCode => ClaudeCodeFiles { home: &home }.uninstall()?,
                Host::Codex => codex_files(&home).uninstall()?,
            });
        }
        if hosts.is_empty() {
            steps.push(Step::delete(self.executable(), "the program".into(), self.store.clone()));
        }
        Ok(steps)
    }

    pub(super) fn install_in(&self, host: Host) -> Result<Vec<Step>, Error> {
        let (home, executable) = (self.home(host)?, self.executable());
        // A path that is not UTF-8 is refused below, with the server's entry.
        let (program, store) = (executable.to_string_lossy(), self.store.to_string_lossy());
        match host {
            Host::ClaudeCode => ClaudeCodeFiles { home: &home }.install(
                plugin::claude_code_files(&program, &store),
                &executable,
                &self.store,
            ),
            Host::Codex => {
                let hooks = plugin::codex_hooks(&program, &store);
                let events = hooks["hooks"].as_object().into_iter().flatten();
                let groups = events.map(|(event, groups)| (event.clone(), groups[0].clone())).collect();
                codex_files(&home).install(groups, &executable, &self.store)
            }
        }
    }

    pub(super) fn is_set_up(&self, host: Host) -> Result<bool, Error> {
        let home = self.home(host)?;
        match host {
            Host::ClaudeCode => Ok(ClaudeCodeFiles { home: &home }.has_plugin()),
            Host::Codex => codex_files(&home).has_hook(),
        }
    }

    pub(super) fn server_file(&self, host: Host) -> Result<PathBuf, Error> {
        let home = self.home(host)?;
        Ok(match host {
            Host::ClaudeCode => ClaudeCodeFiles { home: &home }.server_file(),
            Host::Codex => codex_files(&home).server_file(),
        })
    }

    pub(super) fn home(&self, host: Host) -> Result<PathBuf, Error> {
        let home = Home::from_env(host, &self.environment).ok_or(Error::NoHome)?;
        Ok(self.folder.join(home.path).components().collect())
    }

    pub(super) fn program(&self, host: Host) -> Program<'_> {
        Program { host, environment: &self.environment, folder: &self.folder }
    }
}

/// The word for `host` on the command line.
pub(super) fn word(host: Host) -> &'static str {
    match host {
        Host::ClaudeCode => "claude-code",
        Host::Codex => "codex",
    }
}

/// Whether a handler is ours, whichever program and store it names.
pub(super) fn is_own_codex_hook(handler: &Value) -> bool {
    handler["command"]
        .as_str()
        .is_some_and(|command| command.contains("sideband") && command.contains(" hook codex "))
}

fn codex_files(home: &Path) -> CodexFiles<'_> {
    CodexFiles { home, is_own_hook: is_own_codex_hook }
}
