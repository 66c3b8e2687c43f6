//! A scratch machine with DSH's home, an installed plugin and a project.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;
use sideband_relay::*;
use tempfile::TempDir;

pub struct World {
    _scratch: TempDir,
    pub root: PathBuf,
    pub settings: Settings,
    pub installation: Installation,
}

pub fn put(path: &Path, contents: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

pub fn text(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}

pub fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

pub fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[track_caller]
pub fn assert_has(text: impl ToString, part: &str) {
    assert!(text.to_string().contains(part), "{part:?} is not in:\n{}", text.to_string());
}

impl World {
    pub fn new() -> Self {
        Self::with_home("home")
    }

    pub fn with_home(name: &str) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap();
        let package = root.join(name).join("profiles/web/node_modules").join(PACKAGE_NAME);
        install(&package);
        put(&root.join("node"), "");
        put(&root.join("dsh/bin.js"), "");
        fs::create_dir(root.join("project")).unwrap();
        let installation = Installation {
            node: Some(root.join("node")),
            node_version: Some("v24.0.0".into()),
            dsh_entry: Some(root.join("dsh/bin.js")),
            dsh_version: Some("0.1.0-rc.8".into()),
            package_dir: Some(package.clone()),
            ..Installation::new(root.join(name), package.join("bin/sideband"))
        };
        Self { _scratch: scratch, root, settings: Settings::default(), installation }
    }

    pub fn launcher(mut self, launcher: Launcher) -> Self {
        self.settings.launcher = Some(launcher);
        self
    }

    pub fn home(&self, inside: &str) -> PathBuf {
        self.installation.dsh_home.join(inside)
    }

    pub fn file(&self, host: Host) -> PathBuf {
        self.root.join("config").join(if host == Host::Codex { "config.toml" } else { "mcp.json" })
    }

    pub fn block(&self, host: Host) -> Block {
        block(&self.settings, &self.installation, host).unwrap()
    }

    pub fn write(&self, host: Host) -> Result<Outcome, WriteError> {
        write(&self.settings, &self.installation, host, Some(&self.file(host)))
    }

    pub fn plan(&self, host: Host) -> Plan {
        plan(&self.settings, &self.installation, host, Some(&self.file(host))).unwrap()
    }

    /// The file after a setup on `before`. A second setup must change nothing.
    pub fn set_up(&self, host: Host, before: &str) -> String {
        put(&self.file(host), before);
        self.write(host).unwrap_or_else(|error| panic!("{error}\n{before}"));
        assert_eq!(self.write(host).unwrap().changes, []);
        text(&self.file(host))
    }

    /// The file after a removal.
    pub fn take_out(&self, host: Host) -> String {
        remove(&self.settings, host, &self.file(host)).unwrap();
        text(&self.file(host))
    }

    /// The error of a setup on `before`, which must write nothing at all.
    pub fn refusal(&self, host: Host, before: impl AsRef<[u8]>) -> String {
        put(&self.file(host), &before);
        let error = self.write(host).unwrap_err();
        assert_eq!(fs::read(self.file(host)).unwrap(), before.as_ref());
        assert!(error.changes.is_empty() && !self.home("profiles/codex").exists());
        error.to_string()
    }

    /// The project, with no variables but these.
    pub fn environment(&self, variables: &[(&str, &str)]) -> Environment {
        let variables = variables.iter().map(|(name, value)| (name.into(), value.into())).collect();
        Environment { folder: self.root.join("project"), variables }
    }

    pub fn probe(&self, host: Host, variables: &[(&str, &str)]) -> Probe {
        probe(&self.settings, host, &self.file(host), &self.environment(variables), Duration::from_secs(60))
    }
}

/// Lays out the plugin's package in `folder`.
pub fn install(folder: &Path) {
    put(&folder.join("package.json"), r#"{"type":"module"}"#);
    put(&folder.join("lib/launch/chdir.js"), "");
    put(&folder.join("lib/launch/serve-mcp.js"), "");
    fs::create_dir(folder.join("bin")).unwrap();
    symlink(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/relay/stand-in.sh"), folder.join("bin/sideband"))
        .unwrap();
}
