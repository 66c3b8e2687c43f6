//! The `codex` profile: two files that make `dsh --profile codex` run `sideband mcp`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::{Error, Installation, file, paths};

pub(crate) const NAME: &str = "codex";
const MANIFEST_FILE: &str = "package.json";
const PATCH_FILE: &str = "cordis.patch.yml";

/// `managedBy` marks the profile as ours.
const MANIFEST: &str = r#"{
  "name": "dsh-profile-codex",
  "private": true,
  "managedBy": "sideband",
  "dsh": { "profile": { "bundles": [] } }
}
"#;
const PATCH_HEADING: &str =
    "# Written by Sideband's relay setup, which replaces this file each time it runs.";

pub(crate) fn folder(home: &Path) -> PathBuf {
    home.join("profiles").join(NAME)
}

/// Whether both files are there.
pub(crate) fn is_complete(home: &Path) -> bool {
    [MANIFEST_FILE, PATCH_FILE].iter().all(|name| folder(home).join(name).exists())
}

/// The files that must be written, with their text, for the profile to be current.
///
/// The marked manifest comes first, so that an interrupted setup leaves a profile that is ours.
pub(crate) fn outdated(installation: &Installation) -> Result<Vec<(PathBuf, String)>, Error> {
    let folder = folder(&paths::home(installation));
    let (manifest_path, patch_path) = (folder.join(MANIFEST_FILE), folder.join(PATCH_FILE));
    let (old_manifest, old_patch) = (file::read(&manifest_path)?, file::read(&patch_path)?);
    let is_ours = match (&old_manifest, &old_patch) {
        (Some(manifest), _) => serde_json::from_str::<Value>(manifest.trim_start_matches('\u{feff}'))
            .is_ok_and(|manifest| manifest["managedBy"] == "sideband"),
        (None, Some(patch)) => patch.starts_with(PATCH_HEADING),
        (None, None) => true,
    };
    if !is_ours {
        return Err(Error::ForeignProfile(folder));
    }

    let mut files = Vec::new();
    // `dsh plugin` may have added to our manifest, so an existing one stays as it is.
    if old_manifest.is_none() {
        files.push((manifest_path, MANIFEST.into()));
    }
    let patch = patch(installation)?;
    if old_patch.as_ref() != Some(&patch) {
        files.push((patch_path, patch));
    }
    Ok(files)
}

/// Values are written as JSON, which YAML reads as it stands.
fn patch(installation: &Installation) -> Result<String, Error> {
    let module = json!(paths::launch_module(installation, "serve-mcp.js")?);
    let (command, args) = paths::server(installation)?;
    let (command, args) = (json!(command), json!(args));
    Ok(format!(
        "{PATCH_HEADING}
- insert:
    - id: sideband-mcp
      name: {module}
      config:
        command: {command}
        args: {args}
"
    ))
}
